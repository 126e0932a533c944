// Work-items that write one place race, but the last pick has to win. So unless the picks are
// known to differ, or to bring the same values, their winners are found first: by an atomic
// maximum for each place where the target is small, and otherwise by sorting the picks. On a CPU
// one core that writes in order is faster than either.
#include "algorithms/compact.h"
#include "algorithms/selection.h"
#include "algorithms/sort.h"
#include "ops/access.h"
#include "ops/evaluate.h"
#include "ops/tuning.h"

enum { OUT_OF_RANGE = 1, MAY_REPEAT = 2 };
enum {
    MAX_PLACES_PER_PICK = 4,
    MIN_ROW = 4,
    // Past this, a GPU's atomics miss its cache.
    MAX_CLAIMED_PLACES = 1 << 24,
};

// With `in_order`, one work-item makes all the writes.
static bool write_picks(const XkCall *call, const XkView *base, const XkPicks *picks,
                        const XkView *values, bool in_order) {
    XkView target = xk_whole_storage(base), positions = {0}, held = {0};
    XkOperation copy = xk_copy_of(xk_array_input(values, values->dtype));
    XkVisitor visitor = xk_mover(picks);
    visitor.chunk_steps = in_order ? xk_size(&picks->shape) : 0;
    // As held values, both are computed first if they read the target.
    bool ok = xk_expand_picks(call, picks, &positions) && xk_derive(call, &copy, &held) &&
              xk_prepare_to_overwrite(&target);
    XkFeed feed = {.overwrites = true};
    xk_feed_input(&feed, xk_array_input(&held, base->dtype));
    xk_feed_writes(&feed, "TARGET", &target);
    ok = ok && xk_visit_positions(call, &feed, &positions, "scatter", &visitor);
    XK_RELEASE(&positions, &held);
    return ok;
}

// `may_repeat` is NULL if that does not matter.
static bool inspect(const XkCall *call, const XkSelection *selection, const XkPicks *picks,
                    bool *may_repeat) {
    XkVisitor visitor = {.run = 4, .runs = 2, .marks = may_repeat ? 2 : 1};
    bool ok = xk_visit_positions(call, &(XkFeed){0}, &picks->picks, "inspect", &visitor);
    if (may_repeat)
        *may_repeat = visitor.marked & MAY_REPEAT;
    return ok && (!(visitor.marked & OUT_OF_RANGE) || xk_check_indices(call, selection));
}

// `view` as `shape`, whose strides are set here. `copy` gets a copy if that takes one.
static bool reshape(const XkCall *call, XkView *view, XkLayout shape, XkView *copy) {
    if (!xk_try_reshape(&view->layout, xk_itemsize(view->dtype), &shape)) {
        XkOperation packing = xk_copy_of(xk_array_input(view, view->dtype));
        copy->layout = view->layout;
        xk_layout_pack(&copy->layout, xk_itemsize(view->dtype), NULL);
        if (!xk_defer(call, &packing, copy))
            return false;
        *view = *copy;
        xk_layout_pack(&shape, xk_itemsize(view->dtype), NULL);
    }
    view->layout = shape;
    return true;
}

// Sets `rows` to the values with all the picks on one axis.
static bool flatten_values(const XkCall *call, const XkPicks *picks, const XkView *values,
                           XkView *rows, XkView *copy) {
    XkLayout shape = picks->others;
    xk_insert_axis(&shape, picks->position);
    shape.shape[picks->position] = xk_size(&picks->picks.layout);
    *rows = *values;
    return reshape(call, rows, shape, copy);
}

static bool take_rows(const XkCall *call, const XkView *rows, int axis, const XkView *numbers,
                      XkView *result) {
    XkSelection selection = {*rows, 1, axis, true, {{*numbers, axis, axis}}};
    return xk_gather(call, &selection, result);
}

// The indexed axes of the base in C order, with strides in ones; the others have length one.
static XkLayout number_places(const XkSelection *selection) {
    XkLayout places = selection->base.layout;
    uint32_t axes = xk_indexed_axes(selection);
    for (int i = 0; i < places.ndim; i++)
        places.shape[i] = axes >> i & 1 ? places.shape[i] : 1;
    xk_layout_pack(&places, 1, NULL);
    return places;
}

// The base with its indexed axes together, where the picks stand in the result.
static XkView align_with_result(const XkSelection *selection) {
    XkView aligned = selection->base;
    uint32_t indexed = xk_indexed_axes(selection);
    int ndim = aligned.layout.ndim, axes[XK_MAX_DIMS] = {0}, count = 0, others = 0, picked = 0;
    for (int i = 0; i < ndim; i++)
        count += (int)(indexed >> i & 1);
    for (int i = 0; i < ndim; i++) {
        if (indexed >> i & 1)
            axes[selection->position + picked++] = i;
        else if (others++ < selection->position)
            axes[others - 1] = i;
        else
            axes[others - 1 + count] = i;
    }
    xk_permute_axes(&selection->base.layout, axes, &aligned.layout);
    return aligned;
}

// `owners` has the shape of the indexed axes, and -1 where nothing is picked.
static bool write_owned(const XkCall *call, const XkSelection *selection, const XkView *rows,
                        XkView owners) {
    XkView target = align_with_result(selection), won = {0}, is_owned = {0};
    XkDtype dtype = target.dtype;
    bool ok = take_rows(call, rows, selection->position, &owners, &won);
    while (selection->position + owners.layout.ndim < target.layout.ndim)
        xk_insert_axis(&owners.layout, owners.layout.ndim);
    XkOperation test = {XK_OP_GREATER_EQUAL,
                        XK_B8,
                        {xk_array_input(&owners, XK_I32), xk_scalar_input(XK_I32, 0, XK_I32)}};
    ok = ok && xk_derive(call, &test, &is_owned) &&
         xk_write(call, &target,
                  &(XkOperation){XK_OP_SELECT,
                                 dtype,
                                 {xk_array_input(&won, dtype), xk_array_input(&target, dtype),
                                  xk_array_input(&is_owned, XK_B8)}});
    XK_RELEASE(&won, &is_owned);
    return ok;
}

static bool write_by_claims(const XkCall *call, const XkSelection *selection, const XkPicks *picks,
                            const XkView *values) {
    XkLayout places = number_places(selection);
    XkView numbers = {0}, owners = {0}, rows, copy = {0};
    XkFeed feed = {0};
    // Whole rows are worth learning whether any pick repeats, since then they need no gathering.
    bool moves_rows = xk_size(&picks->others) >= MIN_ROW;
    XkVisitor visitor = {.run = 1, .runs = 1, .marks = moves_rows ? 2 : 1};
    xk_feed_writes(&feed, "OWNERS", &owners);
    bool ok = xk_combine_indices(call, selection, &places, &numbers) &&
              xk_fill_vector(call, XK_I32, xk_size(&places), -1, &owners) &&
              xk_visit_positions(call, &feed, &numbers, "claim", &visitor) &&
              (!(visitor.marked & OUT_OF_RANGE) || xk_check_indices(call, selection));
    owners.layout = places;
    xk_remove_axes(&owners.layout, ~xk_indexed_axes(selection));
    xk_layout_pack(&owners.layout, sizeof(int32_t), NULL);
    if (moves_rows && !(visitor.marked & MAY_REPEAT))
        ok = ok && write_picks(call, &selection->base, picks, values, false);
    else
        ok = ok && flatten_values(call, picks, values, &rows, &copy) &&
             write_owned(call, selection, &rows, owners);
    XK_RELEASE(&numbers, &owners, &copy);
    return ok;
}

// Makes each of the sorted `keys` invalid if the next one is the same.
static bool keep_last(const XkCall *call, const XkView *keys, XkView *picks) {
    int64_t count = keys->layout.shape[0];
    XkView is_last = {0}, earlier = xk_slice(keys, 0, 0, count - 1),
           later = xk_slice(keys, 0, 1, count);
    if (!xk_scratch(call->device, XK_B8, 1, &count, &is_last))
        return false;
    XkView head = xk_slice(&is_last, 0, 0, count - 1), tail = xk_slice(&is_last, 0, count - 1, 1);
    XkOperation differ = {
        XK_OP_NOT_EQUAL,
        XK_B8,
        {xk_array_input(&earlier, keys->dtype), xk_array_input(&later, keys->dtype)}};
    XkOperation set = xk_copy_of(xk_scalar_input(XK_B8, true, XK_B8));
    XkOperation choose = {XK_OP_SELECT,
                          XK_I64,
                          {xk_array_input(keys, XK_I64),
                           xk_scalar_input(XK_I64, INT64_MIN / 2, XK_I64),
                           xk_array_input(&is_last, XK_B8)}};
    bool ok = xk_write(call, &head, &differ) && xk_write(call, &tail, &set) &&
              xk_derive(call, &choose, picks);
    xk_view_release(&is_last);
    return ok;
}

static bool write_sorted(const XkCall *call, const XkView *base, const XkPicks *picks,
                         const XkView *rows) {
    int64_t count = xk_size(&picks->picks.layout), itemsize = xk_itemsize(base->dtype);
    bool is_wide = base->storage->value->bytes / itemsize > UINT32_MAX;
    bool carries_values = picks->others.ndim == 0 && itemsize <= 8;
    XkOperation narrow = xk_copy_of(xk_array_input(&picks->picks, is_wide ? XK_U64 : XK_U32));
    XkView keys = {.layout = picks->picks.layout}, sorted = {0}, payload = {0}, taken = {0};
    XkPicks winners = {.others = picks->others, .position = picks->position};
    xk_layout_pack(&keys.layout, xk_itemsize(narrow.dtype), NULL);
    bool ok = xk_defer(call, &narrow, &keys) && xk_compute(keys.storage->value);
    keys.layout = (XkLayout){.ndim = 1, .shape = {count}, .strides = {xk_itemsize(narrow.dtype)}};
    ok = ok &&
         xk_sort(call, &(XkSort){&keys, false, carries_values ? rows : NULL, &sorted, &payload}) &&
         keep_last(call, &sorted, &winners.picks) && xk_shape_picks(&winners) &&
         (carries_values || take_rows(call, rows, picks->position, &payload, &taken)) &&
         write_picks(call, base, &winners, carries_values ? &payload : &taken, false);
    XK_RELEASE(&keys, &sorted, &payload, &taken, &winners.picks);
    return ok;
}

static bool suits_claims(const XkSelection *selection, int64_t picks) {
    XkLayout layout = number_places(selection);
    int64_t places = xk_size(&layout);
    for (int i = 0; i < selection->count; i++) {
        if (xk_is_mask(&selection->indices[i]))
            return false;
    }
    return picks <= INT32_MAX && places <= MAX_PLACES_PER_PICK * picks &&
           places <= MAX_CLAIMED_PLACES;
}

// `values` has the result's shape and the base's dtype.
static bool write_varied(const XkCall *call, const XkSelection *selection, const XkPicks *picks,
                         const XkView *values) {
    bool is_cpu = xk_tuning(call->device)->simd, may_repeat = true;
    if (!is_cpu && suits_claims(selection, xk_size(&picks->picks.layout)))
        return write_by_claims(call, selection, picks, values);
    if (!inspect(call, selection, picks, &may_repeat))
        return false;
    if (!may_repeat || is_cpu)
        return write_picks(call, &selection->base, picks, values, may_repeat);
    XkView rows, copy = {0};
    bool ok = flatten_values(call, picks, values, &rows, &copy) &&
              write_sorted(call, &selection->base, picks, &rows);
    xk_view_release(&copy);
    return ok;
}

// Leading axes of length one may be dropped.
static bool fit_values(XkLayout *layout, const XkLayout *shape) {
    XkLayout given = *layout;
    while (given.ndim > shape->ndim && given.shape[0] == 1)
        xk_remove_axis(&given, 0);
    XkLayout fitted = *shape;
    fitted.offset = given.offset;
    if (xk_broadcast_strides(&given, shape, fitted.strides)) {
        *layout = fitted;
        return true;
    }
    xk_set_error(XK_ERROR_VALUE, "shape mismatch: value array of shape ");
    xk_extend_error_with_shape(layout);
    xk_extend_error(" could not be broadcast to indexing result of shape ");
    xk_extend_error_with_shape(shape);
    return false;
}

static bool write_values(const XkCall *call, const XkSelection *selection, const XkPicks *picks,
                         const XkView *given) {
    XkView values = *given;
    if (!fit_values(&values.layout, &picks->shape))
        return false;
    if (xk_size(&picks->shape) == 0 || xk_size(&selection->base.layout) == 0)
        return xk_size(&picks->picks.layout) == 0 || xk_check_indices(call, selection);
    bool is_mask = selection->count == 1 && xk_is_mask(&selection->indices[0]), varies = false;
    for (int i = 0; i < picks->picks.layout.ndim; i++)
        varies |= values.layout.strides[picks->position + i] != 0;
    if (varies && !is_mask)
        return write_varied(call, selection, picks, &values);
    return (is_mask || inspect(call, selection, picks, NULL)) &&
           write_picks(call, &selection->base, picks, &values, false);
}

// One value under one mask needs no positions, and stays pending like any other assignment.
static bool write_masked(const XkCall *call, const XkSelection *selection, XkInput value) {
    const XkIndex *index = &selection->indices[0];
    const XkView *base = &selection->base;
    XkView mask = index->array;
    while (index->axis + mask.layout.ndim < base->layout.ndim)
        xk_insert_axis(&mask.layout, mask.layout.ndim);
    XkOperation choose = {XK_OP_SELECT,
                          base->dtype,
                          {value, xk_array_input(base, base->dtype), xk_array_input(&mask, XK_B8)}};
    return xk_write(call, base, &choose);
}

static bool write_array(const XkCall *call, const XkSelection *selection, const XkView *values) {
    const XkView *first = &selection->indices[0].array;
    if (xk_is_mask(selection->indices) && first->layout.ndim == selection->base.layout.ndim &&
        values->layout.ndim == 1 && values->layout.shape[0] != 1)
        return xk_spread(call, &selection->base, first, values);
    XkPicks picks;
    bool ok =
        xk_find_picks(call, selection, &picks) && write_values(call, selection, &picks, values);
    xk_view_release(&picks.picks);
    return ok;
}

bool xk_scatter(const XkCall *call, const XkSelection *selection, XkInput values) {
    if (selection->count == 1 && xk_is_mask(selection->indices) &&
        (!values.layout || values.layout->ndim == 0))
        return write_masked(call, selection, values);
    if (values.layout && values.dtype == values.converted)
        return write_array(call, selection,
                           &(XkView){values.storage, values.dtype, *values.layout});
    XkOperation convert = xk_copy_of(values);
    XkView converted = {0};
    bool ok = xk_derive(call, &convert, &converted) && write_array(call, selection, &converted);
    xk_view_release(&converted);
    return ok;
}
