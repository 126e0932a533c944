#include "algorithms/compact.h"
#include "algorithms/selection.h"

static bool has_only_masks(const XkSelection *selection) {
    for (int i = 0; i < selection->count; i++) {
        if (!xk_is_mask(&selection->indices[i]))
            return false;
    }
    return true;
}

static bool read_picks(const XkCall *call, const XkSelection *selection, const XkPicks *picks,
                       XkView *result) {
    const XkLayout *shape = &picks->shape;
    if (!xk_scratch(call->device, selection->base.dtype, shape->ndim, shape->shape, result))
        return false;
    if (xk_size(shape) == 0 || xk_size(&selection->base.layout) == 0)
        return xk_size(&picks->picks.layout) == 0 || xk_check_indices(call, selection);
    XkView source = xk_whole_storage(&selection->base), positions = {0};
    XkFeed feed = {.output = result};
    XkVisitor visitor = xk_mover(picks);
    visitor.marks = !selection->is_in_range && !has_only_masks(selection);
    xk_feed_reads(&feed, "SOURCE", &source);
    bool ok = xk_expand_picks(call, picks, &positions) &&
              xk_visit_positions(call, &feed, &positions, "gather", &visitor);
    xk_view_release(&positions);
    return ok && (!visitor.marked || xk_check_indices(call, selection));
}

bool xk_gather(const XkCall *call, const XkSelection *selection, XkView *result) {
    const XkView *base = &selection->base, *first = &selection->indices[0].array;
    if (xk_is_mask(&selection->indices[0]) && first->layout.ndim == base->layout.ndim)
        return xk_compact(call, first, xk_array_input(base, base->dtype), result);
    XkPicks picks;
    bool ok = xk_find_picks(call, selection, &picks) && read_picks(call, selection, &picks, result);
    xk_view_release(&picks.picks);
    return ok;
}
