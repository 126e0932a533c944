#include "algorithms/visit.h"

#include "ops/library.h"
#include "ops/tuning.h"
#include "runtime/transfer.h"

enum { CHUNKS, ROUNDS };
enum { MAX_MARKS = 8, MIN_LOCAL_COUNTS = 256, MAX_ROUNDS = 64, STEPS_PER_COUNT = 16 };
enum { SMALL_SIZE = 1 << 12, CPU_CHUNK_STEPS = 1 << 12 };

// A chunk must be long enough to pay for its counters, as long as all units get some.
static int64_t choose_rounds(const XkDevice *device, const XkVisitor *visitor, int64_t steps,
                             const XkSkeleton *skeleton) {
    int64_t round = (int64_t)skeleton->group_size * skeleton->run * skeleton->runs;
    if (visitor->chunk_steps)
        return xk_ceil_div(visitor->chunk_steps, round);
    if (xk_tuning(device)->simd)
        return xk_max(CPU_CHUNK_STEPS, STEPS_PER_COUNT * visitor->local_counts) / round;
    if (!visitor->local_counts && visitor->marks < 2)
        return 1;
    int64_t share = xk_ceil_div(steps, 4 * device->compute_units);
    int64_t wanted = xk_max(STEPS_PER_COUNT * visitor->local_counts, 8 * round);
    return xk_min(xk_ceil_div(xk_min(share, wanted), round), MAX_ROUNDS);
}

static bool launch(const XkCall *call, XkFeed feed, const XkVisitor *visitor) {
    XkSkeleton *skeleton = &feed.skeleton;
    int64_t steps = xk_feed_steps(&feed), size = xk_size(feed.shape);
    bool is_small = size < SMALL_SIZE, simd = xk_tuning(call->device)->simd;
    skeleton->name = visitor->name;
    skeleton->parts[0] = xk_visitor_cl;
    skeleton->parts[1] = visitor->source;
    skeleton->parts[2] = xk_visit_cl;
    skeleton->group_size = xk_feed_group_size(call->device, 0, 0);
    skeleton->run = is_small ? 1 : visitor->run;
    skeleton->runs = is_small || simd ? 1 : visitor->runs;
    int64_t counts = xk_max(xk_ceil_pow2(visitor->local_counts), MIN_LOCAL_COUNTS);
    xk_feed_define(&feed, "#define MARKS %d\n#define LOCAL_COUNTS %d\n", visitor->marks,
                   visitor->local_counts ? (int)counts : 0);
    feed.parameters[ROUNDS] = feed.rounds = choose_rounds(call->device, visitor, steps, skeleton);
    feed.parameters[CHUNKS] =
        xk_ceil_div(steps, feed.rounds * skeleton->group_size * skeleton->run * skeleton->runs);
    feed.group_count = size / steps * feed.parameters[CHUNKS];
    return xk_run_feed(call, &feed);
}

static bool launch_fitted(const XkCall *call, const XkFeed *feed, const XkVisitor *visitor) {
    bool ok = false;
    XK_REPLANNING(ok, call, launch(call, *feed, visitor));
    return ok;
}

// A mark is a number that no earlier kernel has written, which saves a launch to clear them.
bool xk_visit(const XkCall *call, const XkFeed *feed, XkVisitor *visitor) {
    if (!visitor->marks)
        return launch_fitted(call, feed, visitor);
    static uint64_t token;
    uint64_t words[MAX_MARKS];
    XkView report = {0};
    XkFeed marking = *feed;
    marking.scalars[0] = token += 0x9E3779B97F4A7C15;
    xk_feed_writes(&marking, "REPORT", &report);
    bool ok = xk_scratch(call->device, XK_U64, 1, &(int64_t){MAX_MARKS}, &report) &&
              launch_fitted(call, &marking, visitor) &&
              xk_download(call->device, xk_buffer_of(&report), 0, words, sizeof words);
    visitor->marked = 0;
    for (int i = 0; ok && i < visitor->marks; i++)
        visitor->marked |= (unsigned)(words[i] == marking.scalars[0]) << i;
    xk_view_release(&report);
    return ok;
}
