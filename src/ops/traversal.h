// How work-items find their elements; the host's half of kernels/families/traversal.cl.
//
// A work-item's number is taken apart into digits. Each stream (an array that the kernel reads
// or writes) is at a position that is linear in those digits and in a lane number. Two guards
// move in the same way and tell where a padded axis really ends.
#ifndef XK_TRAVERSAL_H
#define XK_TRAVERSAL_H

#include "array/dtype.h"
#include "array/layout.h"
#include "runtime/queue.h"

enum { XK_MAX_STREAMS = 20, XK_GUARDS = 2, XK_PARAMETERS = 8 };

// The first byte of every kernel's key.
typedef enum {
    XK_ELEMENTWISE,
    XK_REDUCE,
    XK_PRODUCT_DIRECT,
    XK_PRODUCT_PACK,
    XK_PRODUCT_UNITS,
    XK_PRODUCT_EXACT,
    XK_FED,
    XK_RANDOM,
    XK_SPARSE,
} XkFamily;

typedef struct {
    XkBuffer *buffer; // NULL for a counter.
    XkDtype dtype;
    int64_t offset, strides[XK_MAX_DIMS];
} XkStream;

// Strides count elements. The guards come first, then the streams.
typedef struct {
    int64_t length, strides[XK_GUARDS + XK_MAX_STREAMS];
} XkAxis;

// Fastest first.
typedef struct {
    int count;
    XkAxis axes[XK_MAX_DIMS + 2];
} XkDigits;

// The part of a traversal that is in the kernel's source.
typedef struct {
    uint8_t wide, lanes, stream_count, scalar_words, item_digits, step_digits;
} XkTraversalSpec;

typedef struct {
    const XkStream *streams;
    int stream_count, output_count; // The outputs come last.
    XkDigits items;                 // Pick a work-item's start.
    XkDigits steps;                 // Pick the elements that it reduces.
    XkAxis lane;
    int64_t limits[XK_GUARDS];
    int64_t parameters[XK_PARAMETERS]; // For the family's own use.
    const uint64_t *scalars;
    int scalar_words;
} XkTraversal;

// Starts with no digits and one lane.
void xk_traversal_init(XkTraversal *traversal, const XkStream *streams, int count, int outputs);
// An axis along which nothing moves.
void xk_axis_init(const XkTraversal *traversal, XkAxis *axis, int64_t length);
// Appends the axes in `mask` as digits, merged where possible; always at least one.
// `order` lists all axes from slowest to fastest.
void xk_add_digits(const XkTraversal *traversal, XkDigits *digits, int ndim, const int64_t *shape,
                   const int *order, uint32_t mask);
// Makes `outer` step over blocks of `length` of `axis`, which keeps one block. Lengths round up.
void xk_split_axis(const XkTraversal *traversal, XkAxis *axis, int64_t length, XkAxis *outer);
// Lets a guard count along `axis`.
void xk_guard_axis(XkTraversal *traversal, XkAxis *axis, int guard);
int64_t xk_digits_size(const XkDigits *digits);

// The most that a kernel's arguments can take, over `axes` axes longer than one.
int64_t xk_argument_bytes(int axes, int stream_count, int scalar_words, bool wide);
// Whether positions among this many elements, or a somewhat larger frame, might need 64 bits.
bool xk_may_be_wide(int64_t elements);
XkTraversalSpec xk_traversal_spec(const XkTraversal *traversal);
void xk_write_traversal(XkText *text, const XkTraversalSpec *spec);
// `launch` gives the geometry and the cost; the buffers and arguments are filled in here.
bool xk_launch_traversal(XkDevice *device, const XkKernel *kernel, const XkTraversal *traversal,
                         const XkTraversalSpec *spec, XkLaunch launch);

#endif
