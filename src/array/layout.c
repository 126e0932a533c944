#include "array/layout.h"

#include <inttypes.h>

int64_t xk_shape_size(int ndim, const int64_t *shape) {
    int64_t size = 1;
    for (int i = 0; i < ndim; i++)
        size *= shape[i];
    return size;
}

void xk_layout_copy(XkLayout *to, const XkLayout *from) {
    to->ndim = from->ndim;
    to->offset = from->offset;
    for (int i = 0; i < from->ndim; i++) {
        to->shape[i] = from->shape[i];
        to->strides[i] = from->strides[i];
    }
}

bool xk_same_shape(const XkLayout *a, const XkLayout *b) {
    bool same = a->ndim == b->ndim;
    for (int i = 0; same && i < a->ndim; i++)
        same = a->shape[i] == b->shape[i];
    return same;
}

bool xk_check_shape(const XkLayout *layout, int64_t itemsize) {
    double bytes = (double)itemsize;
    for (int i = 0; i < layout->ndim; i++) {
        if (layout->shape[i] < 0)
            return XK_FAIL(XK_ERROR_VALUE, "negative dimensions are not allowed");
        bytes *= (double)xk_max(layout->shape[i], 1);
    }
    if (bytes <= 0x1p62)
        return true;
    xk_set_error(XK_ERROR_VALUE, "array is too big: its size in bytes overflows with the shape ");
    xk_extend_error_with_shape(layout);
    return false;
}

void xk_extend_error_with_shape(const XkLayout *layout) {
    xk_extend_error("(");
    for (int i = 0; i < layout->ndim; i++)
        xk_extend_error("%s%" PRId64, i ? "," : "", layout->shape[i]);
    xk_extend_error("%s", layout->ndim == 1 ? ",)" : ")");
}

void xk_layout_pack(XkLayout *layout, int64_t itemsize, const int *order) {
    int64_t stride = itemsize;
    layout->offset = 0;
    for (int i = layout->ndim - 1; i >= 0; i--) {
        int axis = order ? order[i] : i;
        layout->strides[axis] = stride;
        stride *= xk_max(layout->shape[axis], 1);
    }
}

void xk_layout_pack_like(XkLayout *layout, int64_t itemsize, const int64_t *const *models,
                         int model_count) {
    int order[XK_MAX_DIMS];
    xk_memory_order(layout->ndim, layout->shape, models, model_count, order);
    xk_layout_pack(layout, itemsize, order);
}

void xk_layout_repack(XkLayout *layout, int64_t itemsize) {
    const int64_t *model = layout->strides;
    xk_layout_pack_like(layout, itemsize, &model, 1);
}

// Positive if all who have a say find `axis` slower than `other`, zero if nobody has a say.
static int vote_on_slower(int axis, int other, const int64_t *const *strides, int count) {
    int verdict = 0;
    for (int k = 0; k < count; k++) {
        int64_t a = xk_abs(strides[k][axis]), b = xk_abs(strides[k][other]);
        if (a == 0 || b == 0)
            continue;
        if (a <= b)
            return -1;
        verdict = 1;
    }
    return verdict;
}

void xk_memory_order(int ndim, const int64_t *shape, const int64_t *const *strides, int count,
                     int *order) {
    for (int axis = 0; axis < ndim; axis++) {
        int position = axis;
        for (int i = axis - 1; i >= 0 && shape[axis] > 1; i--) {
            int verdict = shape[order[i]] > 1 ? vote_on_slower(axis, order[i], strides, count) : 0;
            if (verdict < 0)
                break;
            if (verdict > 0)
                position = i;
        }
        for (int i = axis; i > position; i--)
            order[i] = order[i - 1];
        order[position] = axis;
    }
}

static bool strides_match(const XkLayout *a, const XkLayout *b) {
    for (int i = 0; i < a->ndim; i++) {
        if (a->shape[i] > 1 && a->strides[i] != b->strides[i])
            return xk_size(a) == 0;
    }
    return true;
}

bool xk_is_packed(const XkLayout *layout, int64_t itemsize) {
    XkLayout packed;
    xk_layout_copy(&packed, layout);
    xk_layout_repack(&packed, itemsize);
    return strides_match(layout, &packed);
}

bool xk_is_contiguous(const XkLayout *layout, int64_t itemsize, bool fortran) {
    XkLayout seen, packed;
    xk_layout_copy(&seen, layout);
    if (fortran)
        xk_reverse_axes(layout, &seen);
    xk_layout_copy(&packed, &seen);
    xk_layout_pack(&packed, itemsize, NULL);
    return strides_match(&seen, &packed);
}

XkSpan xk_span(int ndim, const int64_t *shape, const int64_t *strides, int64_t offset,
               int64_t itemsize) {
    XkSpan span = {offset, offset + itemsize};
    for (int i = 0; i < ndim; i++) {
        if (shape[i] == 0)
            return (XkSpan){offset, offset};
        *(strides[i] < 0 ? &span.begin : &span.end) += (shape[i] - 1) * strides[i];
    }
    return span;
}

bool xk_broadcast_shape(XkLayout *result, const XkLayout *layout) {
    while (result->ndim < layout->ndim)
        xk_insert_axis(result, 0);
    int64_t *shape = result->shape + result->ndim - layout->ndim;
    for (int i = 0; i < layout->ndim; i++) {
        if (shape[i] == 1)
            shape[i] = layout->shape[i];
        else if (layout->shape[i] != 1 && layout->shape[i] != shape[i])
            return false;
    }
    return true;
}

bool xk_broadcast_strides(const XkLayout *layout, const XkLayout *to, int64_t *strides) {
    int added = to->ndim - layout->ndim;
    for (int i = 0; i < to->ndim; i++) {
        int64_t length = i < added ? 1 : layout->shape[i - added];
        if (length != 1 && length != to->shape[i])
            return false;
        strides[i] = length == 1 ? 0 : layout->strides[i - added];
    }
    return added >= 0;
}

// Walks both shapes from the fastest axis. `run` is what is left of a stretch of source axes
// that are evenly spaced in memory; each new axis must come out of one such stretch.
bool xk_try_reshape(const XkLayout *from, int64_t itemsize, XkLayout *to) {
    xk_layout_pack(to, itemsize, NULL);
    to->offset = from->offset;
    if (xk_size(from) == 0)
        return true;
    int source = from->ndim - 1;
    int64_t run = 1, stride = itemsize;
    for (int axis = to->ndim - 1; axis >= 0; axis--) {
        for (; run % to->shape[axis] != 0; source--) {
            if (from->shape[source] == 1)
                continue;
            if (run == 1)
                stride = from->strides[source];
            else if (from->strides[source] != stride * run)
                return false;
            run *= from->shape[source];
        }
        to->strides[axis] = stride;
        stride *= to->shape[axis];
        run /= to->shape[axis];
    }
    return true;
}

void xk_permute_axes(const XkLayout *from, const int *axes, XkLayout *to) {
    to->ndim = from->ndim;
    to->offset = from->offset;
    for (int i = 0; i < from->ndim; i++) {
        to->shape[i] = from->shape[axes[i]];
        to->strides[i] = from->strides[axes[i]];
    }
}

void xk_reverse_axes(const XkLayout *from, XkLayout *to) {
    int axes[XK_MAX_DIMS];
    for (int i = 0; i < from->ndim; i++)
        axes[i] = from->ndim - 1 - i;
    xk_permute_axes(from, axes, to);
}

void xk_insert_axis(XkLayout *layout, int position) {
    for (int i = layout->ndim++; i > position; i--) {
        layout->shape[i] = layout->shape[i - 1];
        layout->strides[i] = layout->strides[i - 1];
    }
    layout->shape[position] = 1;
    layout->strides[position] = 0;
}

void xk_remove_axis(XkLayout *layout, int position) {
    layout->ndim--;
    for (int i = position; i < layout->ndim; i++) {
        layout->shape[i] = layout->shape[i + 1];
        layout->strides[i] = layout->strides[i + 1];
    }
}

void xk_remove_axes(XkLayout *layout, uint32_t axes) {
    for (int axis = layout->ndim - 1; axis >= 0; axis--) {
        if (axes >> axis & 1)
            xk_remove_axis(layout, axis);
    }
}
