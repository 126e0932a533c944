#include "algorithms/selection.h"

#include <inttypes.h>

#include "algorithms/compact.h"
#include "ops/access.h"
#include "ops/library.h"
#include "ops/reduce.h"

uint32_t xk_indexed_axes(const XkSelection *selection) {
    uint32_t axes = 0;
    for (int i = 0; i < selection->count; i++) {
        const XkIndex *index = &selection->indices[i];
        axes |= xk_all_axes(xk_is_mask(index) ? index->array.layout.ndim : 1) << index->axis;
    }
    return axes;
}

static XkInput integer(int64_t value) { return xk_scalar_input(XK_I64, value, XK_I64); }

static bool add_to(const XkCall *call, XkView *sum, XkInput term) {
    return xk_derive(call, &(XkOperation){XK_OP_ADD, XK_I64, {xk_array_input(sum, XK_I64), term}},
                     sum);
}

static bool make_term(const XkCall *call, const XkIndex *index, const XkLayout *layout,
                      XkView *term) {
    const XkView *array = &index->array;
    if (!xk_is_mask(index)) {
        XkOperation locate = {XK_OP_LOCATE,
                              XK_I64,
                              {xk_array_input(array, XK_I64), integer(layout->shape[index->axis]),
                               integer(layout->strides[index->axis])}};
        return xk_make_repeatable(call, array) && xk_derive(call, &locate, term);
    }
    XkLayout covered = array->layout;
    covered.offset = 0;
    for (int i = 0; i < covered.ndim; i++)
        covered.strides[i] = layout->strides[index->axis + i];
    return xk_compact(call, array, xk_counter_input(&covered, XK_I64), term);
}

static bool check_broadcast(const XkLayout *sum, const XkLayout *term) {
    XkLayout common = *sum;
    if (xk_broadcast_shape(&common, term))
        return true;
    xk_set_error(XK_ERROR_INDEX,
                 "shape mismatch: indexing arrays could not be broadcast together with shapes ");
    xk_extend_error_with_shape(sum);
    xk_extend_error(" ");
    xk_extend_error_with_shape(term);
    return false;
}

bool xk_combine_indices(const XkCall *call, const XkSelection *selection, const XkLayout *layout,
                        XkView *result) {
    bool ok = make_term(call, &selection->indices[0], layout, result);
    for (int i = 1; ok && i < selection->count; i++) {
        XkView term = {0};
        ok = make_term(call, &selection->indices[i], layout, &term) &&
             check_broadcast(&result->layout, &term.layout) &&
             add_to(call, result, xk_array_input(&term, XK_I64));
        xk_view_release(&term);
    }
    return ok && (layout->offset == 0 || add_to(call, result, integer(layout->offset)));
}

// `layout`, which has the picks' axes or the others, among axes of length one for the rest.
static XkLayout spaced_out(const XkPicks *picks, const XkLayout *layout) {
    XkLayout spaced = *layout;
    if (layout == &picks->others) {
        for (int i = 0; i < picks->picks.layout.ndim; i++)
            xk_insert_axis(&spaced, picks->position);
        return spaced;
    }
    for (int i = 0; i < picks->others.ndim; i++)
        xk_insert_axis(&spaced, i < picks->position ? 0 : spaced.ndim);
    return spaced;
}

bool xk_shape_picks(XkPicks *picks) {
    if (picks->others.ndim + picks->picks.layout.ndim > XK_MAX_DIMS)
        return XK_FAIL(XK_ERROR_INDEX, "an array has at most %d dimensions", XK_MAX_DIMS);
    XkLayout others = spaced_out(picks, &picks->others);
    picks->shape = spaced_out(picks, &picks->picks.layout);
    xk_broadcast_shape(&picks->shape, &others);
    return xk_check_shape(&picks->shape, xk_itemsize(XK_C128));
}

bool xk_find_picks(const XkCall *call, const XkSelection *selection, XkPicks *picks) {
    XkLayout layout = selection->base.layout;
    int64_t itemsize = xk_itemsize(selection->base.dtype);
    layout.offset /= itemsize;
    for (int i = 0; i < layout.ndim; i++)
        layout.strides[i] /= itemsize;
    picks->picks.storage = NULL;
    picks->position = selection->position;
    picks->others = layout;
    picks->others.offset = 0;
    xk_remove_axes(&picks->others, xk_indexed_axes(selection));
    return xk_combine_indices(call, selection, &layout, &picks->picks) && xk_shape_picks(picks);
}

bool xk_expand_picks(const XkCall *call, const XkPicks *picks, XkView *positions) {
    XkView spaced = picks->picks;
    XkLayout others = spaced_out(picks, &picks->others);
    spaced.layout = spaced_out(picks, &picks->picks.layout);
    XkOperation sum = {others.ndim > picks->picks.layout.ndim ? XK_OP_ADD : XK_OP_COPY,
                       XK_I64,
                       {xk_array_input(&spaced, XK_I64), xk_counter_input(&others, XK_I64)}};
    return xk_derive(call, &sum, positions);
}

static bool check_extreme(const XkCall *call, const XkIndex *index, XkOp op, int64_t length) {
    XkReduction reduction = {.op = op,
                             .axes = xk_all_axes(index->array.layout.ndim),
                             .operand_dtype = XK_I64,
                             .result_dtype = XK_I64};
    XkView extreme = {0};
    int64_t value = 0;
    bool ok = xk_reduce(call, &reduction, &index->array, &extreme) &&
              xk_read(call, &extreme, &extreme.layout, &value);
    xk_view_release(&extreme);
    return ok && ((value >= -length && value < length) ||
                  XK_FAIL(XK_ERROR_INDEX,
                          "index %" PRId64 " is out of bounds for axis %d with size %" PRId64,
                          value, index->named_axis, length));
}

bool xk_check_indices(const XkCall *call, const XkSelection *selection) {
    for (int i = 0; i < selection->count; i++) {
        const XkIndex *index = &selection->indices[i];
        int64_t length = selection->base.layout.shape[index->axis];
        if (!xk_is_mask(index) && !(check_extreme(call, index, XK_OP_MAXIMUM, length) &&
                                    check_extreme(call, index, XK_OP_MINIMUM, length)))
            return false;
    }
    return true;
}

// Scattered accesses keep a GPU's memory busy however few each work-item makes.
XkVisitor xk_mover(const XkPicks *picks) {
    bool is_scattered = picks->position == picks->others.ndim;
    return (XkVisitor){.run = is_scattered ? 1 : 4, .runs = is_scattered ? 1 : 2};
}

bool xk_visit_positions(const XkCall *call, XkFeed *feed, const XkView *positions,
                        const char *action, XkVisitor *visitor) {
    feed->shape = &positions->layout;
    feed->step_axes = xk_all_axes(positions->layout.ndim);
    feed->inputs[1] = feed->inputs[0];
    feed->inputs[0] = xk_array_input(positions, XK_I64);
    feed->input_count++;
    xk_feed_define(feed, "#define ACTION_%s\n", action);
    visitor->name = action;
    visitor->source = xk_indexing_cl;
    return xk_visit(call, feed, visitor);
}

XkView xk_whole_storage(const XkView *view) {
    return (XkView){.storage = view->storage, .dtype = view->dtype};
}
