#include "algorithms/bins.h"

#include <string.h>

#include "algorithms/scan.h"
#include "algorithms/visit.h"
#include "ops/library.h"

enum { LENGTH = XK_VISITOR_PARAMETER };
enum { FIRST_EDGE = 1, BINS_PER_UNIT };
enum { MAX_LOCAL_COUNTS = 1 << 16, PROBE_COST = 16 };

static void add_edges(XkFeed *feed, const XkView *edges, const XkView *values) {
    const char *tag = xk_dtypes[edges->dtype].tag;
    xk_feed_input(feed, xk_array_input(values, edges->dtype));
    xk_feed_reads(feed, "EDGES", edges);
    xk_feed_define(feed, "typedef %s Edge;\n#define SORTS_BEFORE %s_sorts_before\n", tag, tag);
    feed->step_cost = PROBE_COST * (int64_t)xk_ceil_log2(edges->layout.shape[0]);
}

static XkFeed feed_in_memory_order(const XkLayout *layout, int *order) {
    xk_layout_order(layout, order);
    return (XkFeed){.shape = layout, .step_axes = xk_all_axes(layout->ndim), .order = order};
}

bool xk_search_sorted(const XkCall *call, const XkView *edges, const XkView *values, bool right,
                      XkView *result) {
    XkLayout *layout = &result->layout;
    result->dtype = XK_I64;
    xk_layout_copy(layout, &values->layout);
    if (!xk_check_shape(layout, sizeof(int64_t)))
        return false;
    xk_layout_repack(layout, sizeof(int64_t));
    XkOperation zeros = xk_copy_of(xk_scalar_input(XK_I64, 0, XK_I64));
    if (xk_size(layout) == 0 || edges->layout.shape[0] == 0)
        return xk_apply_with_layout(call, &zeros, result);
    int order[XK_MAX_DIMS];
    XkFeed feed = feed_in_memory_order(layout, order);
    add_edges(&feed, edges, values);
    xk_feed_define(&feed, "#define RIGHT %d\n", right);
    feed.parameters[LENGTH] = edges->layout.shape[0];
    feed.output = result;
    XkVisitor visitor = {.name = "search", .source = xk_bins_cl, .run = 1, .runs = 1};
    return xk_view_allocate(call->device, result) && xk_visit(call, &feed, &visitor);
}

bool xk_count_in_bins(const XkCall *call, const XkView *values, const XkBins *bins,
                      XkView *result) {
    if (!xk_fill_vector(call, XK_I64, bins->count, 0, result))
        return false;
    if (xk_size(&values->layout) == 0 || bins->count == 0)
        return true;
    int order[XK_MAX_DIMS];
    XkFeed feed = feed_in_memory_order(&values->layout, order);
    if (bins->edges) {
        add_edges(&feed, bins->edges, values);
        const char *tag = xk_dtypes[bins->edges->dtype].tag;
        xk_feed_define(&feed,
                       "#define TO_FLOAT f32_from_%s\n#define LESS %s_less\n#define LESS_EQUAL "
                       "%s_less_equal\n",
                       tag, tag, tag);
        memcpy(&feed.scalars[FIRST_EDGE], &bins->first_edge, sizeof(float));
        memcpy(&feed.scalars[BINS_PER_UNIT], &bins->bins_per_unit, sizeof(float));
    } else {
        xk_feed_input(&feed, xk_array_input(values, values->dtype));
    }
    feed.parameters[LENGTH] = bins->count;
    xk_feed_writes(&feed, "COUNTS", result);
    int64_t room = xk_min(call->device->local_memory / (int64_t)sizeof(uint32_t), MAX_LOCAL_COUNTS);
    XkVisitor visitor = {.name = "count in bins",
                         .source = xk_bins_cl,
                         .run = 4,
                         .runs = 2,
                         .local_counts = xk_ceil_pow2(bins->count) < room ? bins->count : 0};
    return xk_visit(call, &feed, &visitor);
}

bool xk_sum_runs(const XkCall *call, const XkView *values, const XkView *starts, XkView *result) {
    XkOperation join = {
        XK_OP_IN_RUN, XK_RUN64, {xk_array_input(values, XK_F64), xk_array_input(starts, XK_B8)}};
    XkView joined = {0};
    bool ok = xk_derive(call, &join, &joined) &&
              xk_scan(call, XK_OP_ADD, xk_array_input(&joined, XK_RUN64), 0, XK_F64, result);
    xk_view_release(&joined);
    return ok;
}
