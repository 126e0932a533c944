#include "ops/elementwise.h"

#include "ops/codegen.h"
#include "ops/lanes.h"
#include "ops/tuning.h"

// The kernel's parameters.
enum { PACKS_PER_ITEM, BOX_LENGTHS };
// Elements in the run of one work-item on a CPU.
enum { SHORT_RUN = 128, LONG_RUN = 2048, TILED_RUN = 64, MIN_RUN = 8, RUNS_PER_UNIT = 256 };
enum { MIN_TILED_SIZE = 1 << 14, MIN_TILED_LENGTH = 16 };

// The digit along which some stream is closer-knit than along the first, or 0.
static int transposed_digit(const XkTraversal *traversal) {
    const XkDigits *digits = &traversal->items;
    for (int stream = 0; stream < traversal->stream_count; stream++) {
        int best = 0, position = XK_GUARDS + stream;
        for (int i = 1; i < digits->count && traversal->streams[stream].buffer; i++) {
            int64_t stride = xk_abs(digits->axes[i].strides[position]);
            if (stride != 0 && stride < xk_abs(digits->axes[best].strides[position]))
                best = i;
        }
        if (best)
            return best;
    }
    return 0;
}

// Visits the first digit and `second` in blocks, so that each stream uses whole cache lines
// whichever of the two it runs along. That needs no local memory.
static void visit_in_tiles(XkProgram *program, XkTraversal *traversal, int second, int64_t width) {
    const XkTuning *tuning = xk_tuning(program->device);
    XkDigits *digits = &traversal->items;
    XkAxis *axes = digits->axes, rows = axes[second];
    xk_guard_axis(traversal, &rows, 1);
    for (int i = second; i > 1; i--)
        axes[i] = axes[i - 1];
    for (int i = digits->count - 1; i > 1; i--)
        axes[i + 2] = axes[i];
    digits->count += 2;
    axes[1] = rows;
    xk_split_axis(traversal, &axes[0], xk_min(width, axes[0].length), &axes[2]);
    xk_split_axis(traversal, &axes[1], xk_min(rows.length, tuning->tile_rows), &axes[3]);
    program->spec.tiled = true;
}

// Where a GPU cannot store a pack at once, neighbouring work-items should take neighbours: lanes
// and the first digit swap their roles within a tile.
static void interleave_lanes(XkTraversal *traversal) {
    XkAxis *first = &traversal->items.axes[0], single = traversal->lane;
    int64_t lanes = single.length;
    xk_split_axis(traversal, &single, first->length, &traversal->lane);
    traversal->lane.length = lanes;
    *first = single;
}

static XkAxis *longest_axis(XkDigits *digits) {
    XkAxis *longest = digits->axes;
    for (int i = 1; i < digits->count; i++) {
        if (digits->axes[i].length > longest->length)
            longest = &digits->axes[i];
    }
    return longest;
}

// A work-item loops over a run of packs, which spreads the cost of finding its start.
static void plan_for_simd(XkProgram *program, XkTraversal *traversal, int second, int lanes) {
    XkAxis *axis = &traversal->items.axes[0];
    if (axis->length < MIN_RUN && !second)
        axis = longest_axis(&traversal->items);
    lanes = xk_simd_lanes(program, traversal, axis, lanes);
    xk_pack_lanes(program, traversal, axis, lanes);
    XkAxis packs = *axis;
    int64_t share = program->size / (program->device->compute_units * RUNS_PER_UNIT);
    int64_t wanted = xk_min(xk_max(share, SHORT_RUN), LONG_RUN);
    int64_t run = second ? TILED_RUN / lanes
                         : xk_ceil_div(packs.length, xk_ceil_div(packs.length * lanes, wanted));
    xk_split_axis(traversal, &packs, run, axis);
    traversal->parameters[PACKS_PER_ITEM] = run;
    if (second)
        visit_in_tiles(program, traversal, second, 1);
}

static void plan_for_gpu(XkProgram *program, XkTraversal *traversal, int second, int lanes) {
    const XkTuning *tuning = xk_tuning(program->device);
    XkAxis *axes = traversal->items.axes;
    if (second) {
        int64_t rows = xk_min(axes[second].length, tuning->tile_rows);
        xk_pack_lanes(program, traversal, &axes[0], lanes);
        visit_in_tiles(program, traversal, second,
                       xk_floor_pow2(tuning->tile_packs * tuning->tile_rows / rows));
        XkStreamSpec *streams = program->spec.streams;
        if (streams[program->stream_count - 1].access == XK_STRIDED) {
            for (int i = 0; i < program->stream_count; i++)
                streams[i].access = streams[i].access == XK_SAME ? XK_SAME : XK_STRIDED;
            interleave_lanes(traversal);
        }
    } else if (lanes > 1 && !xk_place_lanes(program, traversal, &axes[0], lanes)) {
        xk_spread_lanes(program, traversal, longest_axis(&traversal->items), lanes);
    }
}

static void plan(XkProgram *program, XkTraversal *traversal) {
    int order[XK_MAX_DIMS];
    const int64_t *first_output =
        program->streams[program->stream_count - program->spec.output_count].strides;
    xk_memory_order(program->ndim, program->shape, &first_output, 1, order);
    xk_traverse_program(program, traversal);
    xk_add_digits(traversal, &traversal->items, program->ndim, program->shape, order, UINT32_MAX);
    traversal->parameters[PACKS_PER_ITEM] = 1;
    for (int i = 0; i < program->spec.frame_axes; i++)
        traversal->parameters[BOX_LENGTHS + i] = program->box_lengths[i];

    bool may_tile =
        program->size >= MIN_TILED_SIZE && traversal->items.axes[0].length >= MIN_TILED_LENGTH;
    int second = may_tile ? transposed_digit(traversal) : 0;
    (xk_tuning(program->device)->simd ? plan_for_simd : plan_for_gpu)(program, traversal, second,
                                                                      xk_lane_count(program));
}

bool xk_run_elementwise(XkProgram *program) {
    XkTraversal traversal;
    program->spec.family = XK_ELEMENTWISE;
    plan(program, &traversal);
    const XkKernel *kernel = xk_program_kernel(program, &traversal);
    if (!kernel)
        return false;
    XkLaunch launch = {.group_size =
                           xk_fit_group_size(kernel, xk_tuning(program->device)->group_size),
                       .item_cost = traversal.parameters[PACKS_PER_ITEM] * traversal.lane.length *
                                    xk_element_cost(program)};
    launch.group_count = xk_ceil_div(xk_digits_size(&traversal.items), launch.group_size);
    return xk_launch_traversal(program->device, kernel, &traversal, &program->spec.traversal,
                               launch);
}
