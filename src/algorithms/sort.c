// Short lines are merged in local memory. Long ones take a pass for each byte in which their keys
// differ, lowest first: count each chunk's digits, scan the counts, and move the items. No group
// waits for another.
#include "algorithms/sort.h"

#include "algorithms/scan.h"
#include "algorithms/visit.h"
#include "ops/access.h"
#include "ops/evaluate.h"
#include "ops/library.h"
#include "ops/tuning.h"

enum { PADDED_LOG2, USED };
enum { CHUNKS, ROUNDS, SHIFT };
enum { FLIP = 1 };
enum {
    MAX_MERGE_TILE = 2048,
    MAX_CPU_MERGE = 512,
    DIGITS = 256,
    TEAM = 32,
    MAX_RUNS = 16,
    // A chunk is a multiple of every tile, and of every round in which digits are counted.
    MIN_CHUNK = 4096,
    MAX_CHUNK = 1 << 13,
    MAX_CPU_CHUNK = 1 << 20,
    MOVE_COST = 100,
};

// The items of a pass, and where they go.
typedef struct {
    XkInput keys, payload;
    const XkLayout *shape;
    bool descending;
    XkView *sorted_keys, *sorted_payload;
} Pass;

static XkFeed start_feed(const Pass *pass) {
    const XkDtypeInfo *info = &xk_dtypes[pass->keys.converted];
    XkFeed feed = {.shape = pass->shape, .step_axes = 1U << (pass->shape->ndim - 1)};
    feed.scalars[FLIP] = pass->descending ? UINT64_MAX : 0;
    xk_feed_input(&feed, pass->keys);
    xk_feed_define(&feed, "typedef %s Value;\ntypedef %s Key;\n#define SORT_KEY %s_sort_key\n",
                   info->tag, xk_dtypes[info->bits].tag, info->tag);
    return feed;
}

static bool run_into_results(const XkCall *call, const Pass *pass, XkFeed *feed) {
    if (pass->sorted_keys)
        xk_feed_writes(feed, "SORTED_KEYS", pass->sorted_keys);
    if (pass->sorted_payload) {
        xk_feed_input(feed, pass->payload);
        xk_feed_writes(feed, "SORTED_PAYLOAD", pass->sorted_payload);
    }
    return xk_run_feed(call, feed);
}

static int64_t merge_tile(const XkDevice *device, XkDtype dtype) {
    int64_t room = xk_min(device->local_memory, 32 << 10) / (2 * (xk_itemsize(dtype) + 2));
    return xk_floor_pow2(xk_min(room, xk_tuning(device)->simd ? MAX_CPU_MERGE : MAX_MERGE_TILE));
}

static bool merge(const XkCall *call, const Pass *pass) {
    XkFeed feed = start_feed(pass);
    int64_t steps = xk_feed_steps(&feed), lines = xk_size(pass->shape) / steps;
    int64_t tile = merge_tile(call->device, pass->keys.converted), padded = xk_ceil_pow2(steps);
    int64_t used = xk_min(tile, padded * xk_ceil_pow2(lines));
    XkSkeleton *skeleton = &feed.skeleton;
    skeleton->name = "merge sort";
    skeleton->parts[0] = xk_merge_sort_cl;
    skeleton->group_size = xk_feed_group_size(call->device, 0, 0);
    skeleton->run = skeleton->runs = 1;
    feed.parameters[PADDED_LOG2] = xk_ceil_log2(padded);
    feed.parameters[USED] = used;
    feed.group_count = xk_ceil_div(lines * padded, used);
    feed.rounds = xk_ceil_div(used, skeleton->group_size);
    feed.step_cost = 4 * feed.parameters[PADDED_LOG2] * (feed.parameters[PADDED_LOG2] + 4);
    xk_feed_define(&feed, "#define TILE %d\n", (int)tile);
    return run_into_results(call, pass, &feed);
}

static int64_t choose_chunk(const XkDevice *device, int64_t size) {
    bool simd = xk_tuning(device)->simd;
    int64_t share = xk_floor_pow2(size / (device->compute_units * (simd ? 4 : 32)));
    return xk_min(xk_max(share, MIN_CHUNK), simd ? MAX_CPU_CHUNK : MAX_CHUNK);
}

// With `varying`, also finds the bytes in which the keys of some line differ.
static bool count_digits(const XkCall *call, const Pass *pass, int byte, const XkView *counts,
                         unsigned *varying) {
    XkFeed feed = start_feed(pass);
    XkVisitor visitor = {.name = "count digits",
                         .source = xk_radix_cl,
                         .run = 4,
                         .runs = 4,
                         .chunk_steps = choose_chunk(call->device, xk_size(pass->shape)),
                         .local_counts = DIGITS,
                         .marks = varying ? (int)xk_itemsize(pass->keys.converted) : 0};
    feed.parameters[SHIFT] = 8 * (int64_t)byte;
    xk_feed_writes(&feed, "COUNTS", counts);
    bool ok = xk_visit(call, &feed, &visitor);
    if (varying)
        *varying = visitor.marked;
    return ok;
}

static void fit_tile(const XkDevice *device, int64_t item_bytes, XkSkeleton *skeleton) {
    const int64_t team_bytes = 4 * DIGITS / TEAM, shared_bytes = 21 * (int64_t)DIGITS;
    int group_size = xk_feed_group_size(device, 2 * team_bytes, shared_bytes);
    int64_t room = (device->local_memory - shared_bytes) / group_size - team_bytes;
    skeleton->group_size = group_size < TEAM ? 1 : group_size;
    skeleton->run = 1;
    skeleton->runs =
        group_size < TEAM ? 1 : (int)xk_floor_pow2(xk_min(room / item_bytes, MAX_RUNS));
}

static bool move_items(const XkCall *call, const Pass *pass, int byte, const XkView *ends) {
    XkFeed feed = start_feed(pass);
    XkDtype payload = pass->sorted_payload ? pass->payload.converted : XK_U8;
    XkSkeleton *skeleton = &feed.skeleton;
    int64_t steps = xk_feed_steps(&feed), chunk = choose_chunk(call->device, xk_size(pass->shape));
    skeleton->name = "radix sort";
    skeleton->parts[0] = xk_radix_cl;
    skeleton->parts[1] = xk_radix_move_cl;
    fit_tile(call->device, xk_max(xk_itemsize(pass->keys.converted), xk_itemsize(payload)),
             skeleton);
    feed.parameters[CHUNKS] = xk_ceil_div(steps, chunk);
    feed.parameters[ROUNDS] = feed.rounds = chunk / skeleton->group_size / skeleton->runs;
    feed.parameters[SHIFT] = 8 * (int64_t)byte;
    feed.group_count = xk_size(pass->shape) / steps * feed.parameters[CHUNKS];
    feed.step_cost = MOVE_COST;
    xk_feed_define(&feed, "typedef %s Payload;\n#define IN_WARPS %d\n", xk_dtypes[payload].tag,
                   call->device->ptx_generation >= 70);
    xk_feed_reads(&feed, "ENDS", ends);
    return run_into_results(call, pass, &feed);
}

static bool allocate_like(const XkCall *call, const XkLayout *shape, XkDtype dtype, XkView *view) {
    return !view || xk_scratch(call->device, dtype, shape->ndim, shape->shape, view);
}

// Releases `view` and leaves in it what `other` held.
static void take_over(XkView *view, XkView *other) {
    xk_view_release(view);
    *view = *other;
    other->storage = NULL;
}

typedef struct {
    XkView counts, ends, keys, payload, next_keys, next_payload;
} Scratch;

static bool run_passes(const XkCall *call, Pass pass, XkDtype payload_dtype, Scratch *scratch) {
    const XkLayout *shape = pass.shape;
    int64_t size = xk_size(shape), steps = shape->shape[shape->ndim - 1];
    int64_t count = size / steps * DIGITS * xk_ceil_div(steps, choose_chunk(call->device, size));
    XkDtype count_dtype = size > UINT32_MAX ? XK_U64 : XK_U32, dtype = pass.keys.converted;
    XkView *sorted_keys = pass.sorted_keys, *sorted_payload = pass.sorted_payload;
    unsigned bytes = 0;
    if (!xk_scratch(call->device, count_dtype, 1, &count, &scratch->counts) ||
        !count_digits(call, &pass, 0, &scratch->counts, xk_itemsize(dtype) > 1 ? &bytes : NULL))
        return false;
    bytes = bytes ? bytes : 1;
    for (int byte = 0; bytes >> byte; byte++) {
        if (!(bytes >> byte & 1))
            continue;
        bool is_last = bytes >> byte == 1;
        pass.sorted_keys = is_last ? sorted_keys : &scratch->next_keys;
        pass.sorted_payload = is_last || !sorted_payload ? sorted_payload : &scratch->next_payload;
        xk_view_release(&scratch->ends);
        if ((byte > 0 && !count_digits(call, &pass, byte, &scratch->counts, NULL)) ||
            !xk_scan(call, XK_OP_ADD, xk_array_input(&scratch->counts, count_dtype), 0, count_dtype,
                     &scratch->ends) ||
            !allocate_like(call, shape, dtype, pass.sorted_keys) ||
            !allocate_like(call, shape, is_last ? payload_dtype : pass.payload.converted,
                           pass.sorted_payload) ||
            !move_items(call, &pass, byte, &scratch->ends))
            return false;
        take_over(&scratch->keys, &scratch->next_keys);
        take_over(&scratch->payload, &scratch->next_payload);
        pass.keys = xk_array_input(&scratch->keys, dtype);
        pass.payload = xk_array_input(&scratch->payload, pass.payload.converted);
    }
    return true;
}

static bool radix_sort(const XkCall *call, Pass pass, XkDtype payload_dtype) {
    Scratch scratch = {0};
    const XkLayout *shape = pass.shape;
    bool ok = true;
    // Reading across lines would waste most of each cache line, in two kernels.
    if (xk_abs(shape->strides[shape->ndim - 1]) > 2 * xk_itemsize(pass.keys.dtype)) {
        XkOperation copy = xk_copy_of(pass.keys);
        ok = allocate_like(call, shape, copy.dtype, &scratch.keys) &&
             xk_write(call, &scratch.keys, &copy) && xk_compute(scratch.keys.storage->value);
        pass.keys = xk_array_input(&scratch.keys, copy.dtype);
    }
    ok = ok && run_passes(call, pass, payload_dtype, &scratch);
    XK_RELEASE(&scratch.counts, &scratch.ends, &scratch.keys, &scratch.payload, &scratch.next_keys,
               &scratch.next_payload);
    return ok;
}

static bool sort_once(const XkCall *call, const XkSort *sort) {
    const XkLayout *shape = &sort->keys->layout;
    int64_t steps = shape->shape[shape->ndim - 1];
    XkLayout positions = {.ndim = 1, .shape = {steps}, .strides = {1}};
    XkDtype dtype = sort->keys->dtype,
            payload_dtype = sort->payload ? sort->payload->dtype : XK_I64;
    Pass pass = {.keys = xk_array_input(sort->keys, dtype),
                 .payload = sort->payload ? xk_array_input(sort->payload, payload_dtype)
                                          : xk_counter_input(&positions,
                                                             steps > UINT32_MAX ? XK_I64 : XK_U32),
                 .shape = shape,
                 .descending = sort->descending,
                 .sorted_keys = sort->sorted_keys,
                 .sorted_payload = sort->sorted_payload};
    bool ok = xk_size(shape) > 0 && steps > merge_tile(call->device, dtype)
                  ? radix_sort(call, pass, payload_dtype)
                  : allocate_like(call, shape, dtype, sort->sorted_keys) &&
                        allocate_like(call, shape, payload_dtype, sort->sorted_payload) &&
                        (xk_size(shape) == 0 || merge(call, &pass));
    if (!ok)
        XK_RELEASE(sort->sorted_keys, sort->sorted_payload);
    return ok;
}

bool xk_sort(const XkCall *call, const XkSort *sort) {
    bool ok = xk_check_shape(&sort->keys->layout, sizeof(int64_t)) &&
              xk_make_repeatable(call, sort->keys);
    if (ok)
        XK_REPLANNING(ok, call, sort_once(call, sort));
    return ok;
}
