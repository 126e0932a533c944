// Shapes and strides. Offsets and strides count bytes, as in NumPy.
#ifndef XK_LAYOUT_H
#define XK_LAYOUT_H

#include "runtime/error.h"

enum { XK_MAX_DIMS = 32 };

typedef struct {
    int ndim;
    int64_t offset;
    int64_t shape[XK_MAX_DIMS], strides[XK_MAX_DIMS];
} XkLayout;

// The bytes from `begin` up to `end`.
typedef struct {
    int64_t begin, end;
} XkSpan;

int64_t xk_shape_size(int ndim, const int64_t *shape);
static inline int64_t xk_size(const XkLayout *layout) {
    return xk_shape_size(layout->ndim, layout->shape);
}

// Copies only the axes in use, which small operations notice.
void xk_layout_copy(XkLayout *to, const XkLayout *from);
bool xk_same_shape(const XkLayout *a, const XkLayout *b);
// Rejects negative lengths and sizes past 2^62 bytes.
bool xk_check_shape(const XkLayout *layout, int64_t itemsize);
// Appends a shape such as "(2,3)" to the last error.
void xk_extend_error_with_shape(const XkLayout *layout);

// Gives `layout` packed strides. `order` lists its axes from slowest to fastest; NULL is C order.
void xk_layout_pack(XkLayout *layout, int64_t itemsize, const int *order);
// Packs `layout` with its axes in the memory order of `models`, which have its shape.
void xk_layout_pack_like(XkLayout *layout, int64_t itemsize, const int64_t *const *models,
                         int model_count);
// Packs `layout` with its axes in their present memory order.
void xk_layout_repack(XkLayout *layout, int64_t itemsize);
// Lists axes from slowest to fastest. Zero strides have no say; C order settles disagreements.
void xk_memory_order(int ndim, const int64_t *shape, const int64_t *const *strides, int count,
                     int *order);
static inline void xk_layout_order(const XkLayout *layout, int *order) {
    xk_memory_order(layout->ndim, layout->shape, &(const int64_t *){layout->strides}, 1, order);
}
// Whether the elements fill a block without gaps, in any order of the axes.
bool xk_is_packed(const XkLayout *layout, int64_t itemsize);
bool xk_is_contiguous(const XkLayout *layout, int64_t itemsize, bool fortran);
XkSpan xk_span(int ndim, const int64_t *shape, const int64_t *strides, int64_t offset,
               int64_t itemsize);

// Widens the shape of `result` so that `layout` broadcasts to it. Records no error.
bool xk_broadcast_shape(XkLayout *result, const XkLayout *layout);
// The strides of `layout` seen with the shape of `to`; false, with no error, if it does not fit.
bool xk_broadcast_strides(const XkLayout *layout, const XkLayout *to, int64_t *strides);

// Fills in the strides of `to`, whose shape is set, if it can view `from` in C order.
bool xk_try_reshape(const XkLayout *from, int64_t itemsize, XkLayout *to);
void xk_permute_axes(const XkLayout *from, const int *axes, XkLayout *to);
void xk_reverse_axes(const XkLayout *from, XkLayout *to);
void xk_insert_axis(XkLayout *layout, int position);
void xk_remove_axis(XkLayout *layout, int position);
// `axes` has one bit for each.
void xk_remove_axes(XkLayout *layout, uint32_t axes);
static inline uint32_t xk_all_axes(int ndim) { return (uint32_t)(((uint64_t)1 << ndim) - 1); }

#endif
