// What an array holds.
//
// A view is a dtype and a layout over a storage. A storage holds a value: a buffer, or a node
// that says how to compute one from other values. Nodes read values, not storages, so a write
// to a whole storage just gives it a new value and leaves the old one to its readers.
// A value lives while a storage holds it or a node reads it.
#ifndef XK_VALUE_H
#define XK_VALUE_H

#include "array/dtype.h"
#include "array/layout.h"
#include "runtime/pool.h"

enum { XK_MAX_OPERANDS = 3 };

typedef struct XkValue XkValue;

typedef enum {
    XK_OPERAND_ARRAY,
    XK_OPERAND_SCALAR,
    XK_OPERAND_COUNTER, // The int64 that its offset and strides address; it has no memory.
} XkOperandKind;

typedef struct {
    XkOperandKind kind;
    XkDtype dtype, converted; // As it is read, and as the operation takes it.
    XkScalar scalar;
    int64_t offset, *strides; // Over the node's shape.
    XkValue *source, *reader; // The source is NULL unless the operand is an array.
    XkLink among_readers;
} XkOperand;

typedef struct {
    int op;
    XkDtype dtype;
    bool emulate64;
    int inlined; // How many kernels have computed it without storing it.
    // Upper bounds for the whole expression, kept by ops/expression.c.
    int64_t weight, cost, created_at, oldest;
    int ndim, operand_count;
    int64_t *shape, *strides;
    XkOperand operands[XK_MAX_OPERANDS];
    int64_t dimensions[];
} XkNode;

struct XkValue {
    XkDevice *device;
    int64_t bytes;
    XkBuffer *buffer; // An empty value has neither a buffer nor a node.
    XkNode *node;
    bool held; // By a storage.
    XkLink readers;
    int reader_count;
    XkLink in_graph; // In the graph's `pending` or `orphans`.
    int64_t mark;    // Scratch for walks.
};

typedef struct XkStorage {
    XkValue *value;
    struct XkStorage *next_unused; // While it waits to be freed.
} XkStorage;

typedef struct {
    XkStorage *storage;
    XkDtype dtype;
    XkLayout layout;
} XkView;

// The values of one device.
typedef struct {
    XkLink pending; // Held and not yet computed, oldest first.
    XkLink orphans; // Buffers that only pending nodes keep alive.
    int64_t pending_bytes, orphan_bytes;
    int64_t clock; // The weight of all nodes made so far.
    int64_t last_mark;
} XkGraph;

XkGraph *xk_graph(const XkDevice *device);

// Room for a node over `layout`, with no operand yet.
XkNode *xk_node_new(const XkLayout *layout, int operand_count);
// Takes ownership of the node or buffer that is given, even on failure.
XkStorage *xk_storage_new(XkDevice *device, int64_t bytes, XkNode *node, XkBuffer *buffer);
// Gives `view`, whose dtype and packed layout are set, a storage with arbitrary contents.
bool xk_view_allocate(XkDevice *device, XkView *view);
// Frees the view's storage, if any, and leaves it with none.
void xk_view_release(XkView *view);
// The same for several views, of which any may be NULL.
#define XK_RELEASE(...)                                                                            \
    xk_views_release((XkView *[]){__VA_ARGS__},                                                    \
                     sizeof((XkView *[]){__VA_ARGS__}) / sizeof(XkView *))
void xk_views_release(XkView *const *views, size_t count);
void xk_storage_free(XkStorage *storage);
void xk_storage_swap(XkStorage *a, XkStorage *b);

static inline XkBuffer *xk_buffer_of(const XkView *view) { return view->storage->value->buffer; }
// Up to `length` of `axis`, from `start` on.
XkView xk_slice(const XkView *view, int axis, int64_t start, int64_t length);
// A new C-order array of arbitrary contents.
bool xk_scratch(XkDevice *device, XkDtype dtype, int ndim, const int64_t *shape, XkView *view);
// Narrows a view to its real part, or a complex one to its imaginary part.
void xk_view_keep_part(XkView *view, bool imaginary);

// Gives a pending value its result, which frees what only its node kept alive.
void xk_value_resolve(XkValue *value, XkBuffer *buffer);
// Gives a pending value another way to the same result.
void xk_value_replace_node(XkValue *value, XkNode *node);
// Takes the buffer of a value whose last readers are about to be resolved.
XkBuffer *xk_value_take_buffer(XkValue *value);
// A held value whose expression reads `value` other than through `spared`, or NULL.
XkValue *xk_find_held_reader(XkValue *value, const XkValue *spared);

#endif
