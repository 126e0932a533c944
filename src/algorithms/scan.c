// A line is cut into parts. One kernel finds their totals, those are scanned in turn, and a last
// kernel scans each part on from its carry. So no group waits for another, the order of operations
// is fixed, and no sequence of them is long.
#include "algorithms/scan.h"

#include "ops/feed.h"
#include "ops/library.h"
#include "ops/tuning.h"

enum { PARTS, ROUNDS, TEAM_LOG2 };
enum {
    TEAM_RUN = 4,
    TEAM_BYTES = 128, // Of totals, that a member of a team holds.
    MIN_TEAM_STEPS = 32,
    LONE_RUN = 8,
    MIN_LONE_ROUNDS = 4,
    MAX_LONE_ROUNDS = 64,
    SMALL_SIZE = 1 << 10,
    CHEAP_COST = 8,
};

typedef struct {
    XkOp op;
    XkDtype total;
    XkFeed feed; // What all passes share.
    int64_t lines, parts;
    bool lines_first;
} Plan;

static void plan_teams(const XkCall *call, Plan *plan, int group_size, int64_t steps) {
    XkSkeleton *skeleton = &plan->feed.skeleton;
    int64_t size = xk_itemsize(plan->total);
    bool is_cheap = xk_op_cost(plan->op, plan->total, call->emulate64) <= CHEAP_COST &&
                    !xk_dtype_in(plan->total, XK_SET_CARRIER);
    skeleton->run = size > 4 ? TEAM_RUN / 2 : TEAM_RUN;
    skeleton->runs = is_cheap ? (int)(TEAM_BYTES / skeleton->run / size) : 4;
    skeleton->group_size = (int)xk_min(
        group_size, xk_feed_group_size(call->device, (skeleton->runs + 3) * size, 16 * size));
    int64_t team = xk_ceil_pow2(xk_ceil_div(steps, (int64_t)skeleton->run * skeleton->runs));
    plan->feed.parameters[TEAM_LOG2] = xk_ceil_log2(xk_min(team, skeleton->group_size));
    plan->feed.rounds = 1;
}

static void plan_lone_items(const XkCall *call, Plan *plan, int group_size, int64_t steps) {
    const XkTuning *tuning = xk_tuning(call->device);
    XkSkeleton *skeleton = &plan->feed.skeleton;
    int64_t size = plan->lines * steps, busy = call->device->compute_units * tuning->items_per_unit;
    bool is_costly = xk_op_cost(plan->op, plan->total, call->emulate64) > CHEAP_COST;
    skeleton->run = size < SMALL_SIZE || is_costly || steps < LONE_RUN ? 1 : LONE_RUN;
    skeleton->runs = 1;
    // Parts are too short for a CPU to schedule them one by one.
    skeleton->group_size =
        tuning->simd ? xk_fit_feed_group(call->device, tuning->group_size) : group_size;
    int64_t rounds = xk_max(xk_ceil_div(size, busy * skeleton->run), MIN_LONE_ROUNDS);
    // Going down a column, a CPU touches a cache line at each step and needs it for the next one.
    bool is_column = tuning->simd && plan->lines_first;
    plan->feed.rounds = size < SMALL_SIZE
                            ? MAX_LONE_ROUNDS
                            : xk_min(rounds, is_column ? MIN_LONE_ROUNDS : MAX_LONE_ROUNDS);
}

// `plan` has its op, its total, and its feed's shape and inputs.
static void make_plan(const XkCall *call, Plan *plan) {
    XkFeed *feed = &plan->feed;
    int64_t steps = xk_feed_steps(feed);
    int group_size = xk_feed_group_size(call->device, 0, 0);
    plan->lines = xk_size(feed->shape) / steps;
    feed->parameters[TEAM_LOG2] = 0;
    bool in_teams = group_size > 1 && !plan->lines_first && steps >= MIN_TEAM_STEPS;
    (in_teams ? plan_teams : plan_lone_items)(call, plan, group_size, steps);

    XkSkeleton *skeleton = &feed->skeleton;
    int64_t team = (int64_t)1 << feed->parameters[TEAM_LOG2];
    plan->parts = xk_ceil_div(steps, feed->rounds * team * skeleton->run * skeleton->runs);
    feed->parameters[PARTS] = plan->parts;
    feed->parameters[ROUNDS] = feed->rounds;
    feed->group_count = xk_ceil_div(plan->lines * plan->parts * team, skeleton->group_size);
    feed->step_cost = 3 * xk_op_cost(plan->op, plan->total, call->emulate64);
    skeleton->parts[0] = xk_scan_cl;
    const char *total = xk_dtypes[plan->total].tag;
    xk_feed_define(feed,
                   "typedef %s Total;\n#define IDENTITY %s_%s()\n#define COMBINE %s_%s\n"
                   "#define START %s_from_%s\n#define IN_TEAMS %d\n#define LINES_FIRST %d\n",
                   total, total,
                   plan->op == XK_OP_ADD ? "neutral_zero" : xk_identity_name(plan->op), total,
                   xk_ops[plan->op].name, total, xk_dtypes[feed->inputs[0].converted].tag, in_teams,
                   plan->lines_first);
}

// The running totals of each line's parts, in the order of the work-items.
static bool find_carries(const XkCall *call, const Plan *plan, XkView *carries) {
    XkFeed feed = plan->feed;
    XkView totals = {0};
    int64_t shape[] = {plan->lines, plan->parts, plan->lines};
    feed.skeleton.name = "totals";
    xk_feed_writes(&feed, "TOTALS", &totals);
    bool ok = xk_scratch(call->device, plan->total, 2, shape + plan->lines_first, &totals) &&
              xk_run_feed(call, &feed) &&
              xk_scan(call, plan->op, xk_array_input(&totals, plan->total), !plan->lines_first,
                      plan->total, carries);
    xk_view_release(&totals);
    return ok;
}

static bool scan_into(const XkCall *call, Plan plan, const XkView *result) {
    XkView carries = {0};
    bool ok = true;
    make_plan(call, &plan);
    if (plan.parts > 1) {
        ok = find_carries(call, &plan, &carries);
        xk_feed_reads(&plan.feed, "CARRIES", &carries);
    }
    plan.feed.skeleton.name = "scan";
    plan.feed.output = result;
    xk_feed_define(&plan.feed, "#define FINISH %s_from_%s\n", xk_dtypes[result->dtype].tag,
                   xk_dtypes[plan.total].tag);
    ok = ok && xk_run_feed(call, &plan.feed);
    xk_view_release(&carries);
    return ok;
}

// Narrow totals gain nothing in registers, and Rusticl's compiler crashes on some.
static XkDtype choose_total(XkOp op, XkDtype dtype) {
    XkDtype total = xk_total_dtype(op, dtype);
    return xk_itemsize(total) < 4 ? XK_I32 : total;
}

bool xk_scan(const XkCall *call, XkOp op, XkInput input, int axis, XkDtype dtype, XkView *result) {
    XkLayout *layout = &result->layout;
    result->dtype = dtype;
    xk_layout_copy(layout, input.layout);
    xk_layout_repack(layout, xk_itemsize(dtype));
    if (!xk_check_shape(layout, xk_itemsize(dtype)) || !xk_view_allocate(call->device, result))
        return false;
    if (xk_size(layout) == 0)
        return true;
    int order[XK_MAX_DIMS];
    xk_layout_order(layout, order);
    Plan plan = {.op = dtype == XK_B8 && op == XK_OP_ADD ? XK_OP_BITWISE_OR : op,
                 .total = choose_total(op, input.converted),
                 .feed = {.shape = layout, .step_axes = 1U << axis, .order = order},
                 .lines_first = layout->strides[axis] > xk_itemsize(dtype)};
    xk_feed_input(&plan.feed, input);
    bool ok = false;
    XK_REPLANNING(ok, call, scan_into(call, plan, result));
    if (!ok)
        xk_view_release(result);
    return ok;
}
