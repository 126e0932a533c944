// One kernel counts what each tile of the mask selects, a scan makes places of the counts, and a
// last kernel moves the elements.
#include "algorithms/compact.h"

#include <inttypes.h>

#include "algorithms/scan.h"
#include "ops/access.h"
#include "ops/feed.h"
#include "ops/library.h"
#include "ops/tuning.h"

enum { SPREAD_STRIDE };
enum { RUN = 8, RUNS = 2, CPU_RUN = 16, LONE_TILE = 4096, MOVES = 8, SMALL_SIZE = 1 << 12 };

static XkFeed start_feed(const XkCall *call, const XkView *mask) {
    XkFeed feed = {.shape = &mask->layout, .step_axes = xk_all_axes(mask->layout.ndim)};
    XkSkeleton *skeleton = &feed.skeleton;
    int64_t size = xk_size(&mask->layout);
    skeleton->parts[0] = xk_compact_cl;
    skeleton->group_size = xk_feed_group_size(call->device, 2 * RUN * RUNS + 16, 0);
    bool is_lone = skeleton->group_size == 1;
    skeleton->run = size < SMALL_SIZE ? 1 : is_lone ? CPU_RUN : RUN;
    skeleton->runs = size < SMALL_SIZE || is_lone ? 1 : RUNS;
    int64_t lone_tile = xk_floor_pow2(xk_min(LONE_TILE, call->device->local_memory / 4));
    feed.rounds = is_lone ? xk_max(lone_tile / skeleton->run, 1) : 1;
    feed.group_count =
        xk_ceil_div(size, feed.rounds * skeleton->group_size * skeleton->run * skeleton->runs);
    xk_feed_input(&feed, xk_array_input(mask, XK_B8));
    xk_feed_define(&feed, "#define ROUNDS %d\n#define MOVES %d\n", (int)feed.rounds,
                   is_lone || size < SMALL_SIZE ? 1 : MOVES);
    return feed;
}

// `ends` gets the running count at the end of each tile.
static bool count_selected(const XkCall *call, XkFeed feed, XkView *ends, int64_t *count) {
    XkDtype dtype = xk_size(feed.shape) > UINT32_MAX ? XK_U64 : XK_U32;
    XkView counts = {0};
    *count = 0;
    if (feed.group_count == 0)
        return true;
    feed.skeleton.name = "count selected";
    xk_feed_writes(&feed, "COUNTS", &counts);
    bool ok =
        xk_scratch(call->device, dtype, 1, &feed.group_count, &counts) && xk_run_feed(call, &feed);
    if (ok && feed.group_count > 1) {
        ok = xk_scan(call, XK_OP_ADD, xk_array_input(&counts, dtype), 0, dtype, ends);
        xk_view_release(&counts);
    } else {
        *ends = counts;
    }
    if (!ok)
        return false;
    XkView last = xk_slice(ends, 0, feed.group_count - 1, 1);
    return xk_read(call, &last, &last.layout, count);
}

static bool compact(const XkCall *call, const XkView *mask, XkInput values, XkView *result) {
    XkFeed feed = start_feed(call, mask);
    XkView ends = {0};
    int64_t count = 0;
    bool ok = count_selected(call, feed, &ends, &count) &&
              xk_scratch(call->device, values.converted, 1, &count, result);
    feed.skeleton.name = "compact";
    xk_feed_input(&feed, values);
    xk_feed_reads(&feed, "ENDS", &ends);
    xk_feed_writes(&feed, "KEPT", result);
    ok = ok && (count == 0 || xk_run_feed(call, &feed));
    XK_RELEASE(&ends, ok ? NULL : result);
    return ok;
}

bool xk_compact(const XkCall *call, const XkView *mask, XkInput values, XkView *result) {
    bool ok = xk_make_repeatable(call, mask);
    if (ok)
        XK_REPLANNING(ok, call, compact(call, mask, values, result));
    return ok;
}

static bool spread(const XkCall *call, const XkView *target, const XkView *mask,
                   const XkView *values) {
    XkFeed feed = start_feed(call, mask);
    XkView ends = {0};
    int64_t count = 0, given = values->layout.shape[0];
    bool ok = count_selected(call, feed, &ends, &count) &&
              (count == given || XK_FAIL(XK_ERROR_VALUE,
                                         "cannot assign %" PRId64 " input values to the %" PRId64
                                         " output values where the mask is true",
                                         given, count));
    feed.skeleton.name = "spread";
    feed.output = target;
    feed.overwrites = true;
    feed.parameters[SPREAD_STRIDE] = values->layout.strides[0] / xk_itemsize(values->dtype);
    xk_feed_reads(&feed, "ENDS", &ends);
    xk_feed_reads(&feed, "SPREAD", values);
    ok = ok && (count == 0 || (xk_prepare_to_overwrite(target) && xk_run_feed(call, &feed)));
    xk_view_release(&ends);
    return ok;
}

// Gives an operand that shares the target's storage a copy, which the write will compute first.
static bool set_apart(const XkCall *call, const XkView *target, const XkView **operand,
                      XkView *copy) {
    if ((*operand)->storage != target->storage)
        return true;
    XkOperation copying = xk_copy_of(xk_array_input(*operand, (*operand)->dtype));
    *operand = copy;
    return xk_derive(call, &copying, copy);
}

bool xk_spread(const XkCall *call, const XkView *target, const XkView *mask, const XkView *values) {
    XkView mask_copy = {0}, values_copy = {0};
    bool ok = xk_make_repeatable(call, mask) && set_apart(call, target, &mask, &mask_copy) &&
              set_apart(call, target, &values, &values_copy);
    if (ok)
        XK_REPLANNING(ok, call, spread(call, target, mask, values));
    XK_RELEASE(&mask_copy, &values_copy);
    return ok;
}
