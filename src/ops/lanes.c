#include "ops/lanes.h"

#include "ops/codegen.h"
#include "ops/library.h"
#include "ops/tuning.h"

enum {
    MAX_VECTOR_WIDTH = 16,
    // Lanes repeat code. Past this many instructions, computing hides the memory's latency anyway.
    MAX_REPEATED_COST = 640,
    MAX_SPREAD_LANES = 8,
    // Gathering a vector is slower than a scalar loop, unless there is much to compute with it.
    MIN_COST_TO_GATHER = 16,
    // A row must have this many packs for its ragged end not to matter.
    MIN_RAGGED_PACKS = 8,
};

void xk_traverse_program(const XkProgram *program, XkTraversal *traversal) {
    xk_traversal_init(traversal, program->streams, program->stream_count,
                      program->spec.output_count);
    traversal->scalars = program->scalars;
    traversal->scalar_words = program->scalar_words;
}

static int64_t repeated_cost(const XkProgram *program) {
    const XkProgramSpec *spec = &program->spec;
    bool simd = xk_tuning(program->device)->simd;
    unsigned conditions = xk_library_conditions(program->device, spec->emulate64);
    int64_t cost = 0;
    for (int i = 0; i < spec->step_count; i++) {
        const XkStep *step = &spec->steps[i];
        bool computes = step->op < XK_OP_COUNT || step->op == XK_STEP_CAST;
        if (!computes || (simd && xk_step_has_vector_form(step, spec->steps, conditions)))
            continue;
        XkDtype from = spec->steps[step->operands[0]].dtype;
        if (step->op == XK_STEP_CAST)
            cost += xk_max(xk_op_cost(XK_OP_ADD, from, spec->emulate64),
                           xk_op_cost(XK_OP_ADD, step->dtype, spec->emulate64));
        else
            cost += xk_op_cost(step->op, from, spec->emulate64);
    }
    return cost;
}

static int lanes_in(int bytes, XkDtype dtype) {
    return (int)xk_min(bytes / xk_itemsize(dtype), MAX_VECTOR_WIDTH >> xk_is_pair(dtype));
}

int xk_lane_limit(const XkDevice *device, XkDtype dtype) {
    return lanes_in(xk_tuning(device)->pack_bytes, dtype);
}

int xk_lane_count(const XkProgram *program) {
    if (program->size < XK_MIN_SIZE_FOR_LANES)
        return 1;
    const XkProgramSpec *spec = &program->spec;
    bool reduces = spec->family == XK_REDUCE;
    int64_t lanes = MAX_VECTOR_WIDTH, cost = repeated_cost(program);
    for (int i = 0; i < program->stream_count - reduces; i++) {
        if (!spec->streams[i].is_counter)
            lanes = xk_min(lanes, xk_lane_limit(program->device, program->streams[i].dtype));
    }
    if (reduces) {
        // Totals stay in registers, so twice the bytes do no harm.
        XkDtype total = spec->steps[spec->streams[program->stream_count - 1].step].dtype;
        lanes = xk_min(lanes, lanes_in(2 * xk_tuning(program->device)->pack_bytes, total));
        cost += xk_op_cost(spec->reducer, total, spec->emulate64);
    }
    return (int)xk_floor_pow2(xk_min(lanes, MAX_REPEATED_COST / xk_max(cost, 1)));
}

static bool is_aligned(const XkTraversal *traversal, const XkAxis *axis, int stream, int lanes) {
    const XkStream *described = &traversal->streams[stream];
    bool aligned = described->offset % (lanes * xk_itemsize(described->dtype)) == 0;
    const XkDigits *lists[] = {&traversal->items, &traversal->steps};
    for (int list = 0; list < XK_LENGTH(lists); list++) {
        for (int i = 0; i < lists[list]->count; i++) {
            const XkAxis *other = &lists[list]->axes[i];
            aligned &= other == axis || other->strides[XK_GUARDS + stream] % lanes == 0;
        }
    }
    return aligned;
}

static XkAccess packed_access(const XkProgram *program, const XkTraversal *traversal,
                              const XkAxis *axis, int stream, int lanes) {
    int64_t stride = axis->strides[XK_GUARDS + stream];
    if (stride == 0)
        return XK_SAME;
    bool adjacent = stride == 1 && (xk_tuning(program->device)->simd ||
                                    is_aligned(traversal, axis, stream, lanes));
    return adjacent ? XK_ADJACENT : XK_STRIDED;
}

bool xk_all_streams_pack(const XkProgram *program, const XkTraversal *traversal, const XkAxis *axis,
                         int lanes) {
    for (int i = 0; i < program->stream_count; i++) {
        if (program->streams[i].buffer &&
            packed_access(program, traversal, axis, i, lanes) == XK_STRIDED)
            return false;
    }
    return true;
}

void xk_pack_lanes(XkProgram *program, XkTraversal *traversal, XkAxis *axis, int lanes) {
    for (int i = 0; lanes > 1 && i < program->stream_count; i++)
        program->spec.streams[i].access = packed_access(program, traversal, axis, i, lanes);
    xk_guard_axis(traversal, axis, 0);
    traversal->lane = *axis;
    xk_split_axis(traversal, &traversal->lane, lanes, axis);
}

void xk_spread_lanes(XkProgram *program, XkTraversal *traversal, XkAxis *axis, int lanes) {
    lanes = (int)xk_min(lanes, MAX_SPREAD_LANES);
    if (axis->length < (int64_t)lanes * MIN_RAGGED_PACKS)
        return;
    for (int i = 0; i < program->stream_count; i++)
        program->spec.streams[i].access = axis->strides[XK_GUARDS + i] ? XK_STRIDED : XK_SAME;
    xk_guard_axis(traversal, axis, 0);
    xk_split_axis(traversal, axis, xk_ceil_div(axis->length, lanes), &traversal->lane);
    traversal->lane.length = lanes;
}

bool xk_place_lanes(XkProgram *program, XkTraversal *traversal, XkAxis *axis, int lanes) {
    if (xk_tuning(program->device)->simd) {
        lanes = xk_simd_lanes(program, traversal, axis, lanes);
        if (lanes > 1)
            xk_pack_lanes(program, traversal, axis, lanes);
    } else if (lanes > 1) {
        bool long_enough =
            axis->length % lanes == 0 || axis->length >= (int64_t)lanes * MIN_RAGGED_PACKS;
        if (long_enough && xk_all_streams_pack(program, traversal, axis, lanes))
            xk_pack_lanes(program, traversal, axis, lanes);
        else
            xk_spread_lanes(program, traversal, axis, lanes);
    }
    return traversal->lane.length > 1;
}

int xk_simd_lanes(const XkProgram *program, const XkTraversal *traversal, const XkAxis *axis,
                  int lanes) {
    if (program->cost < MIN_COST_TO_GATHER && !xk_all_streams_pack(program, traversal, axis, lanes))
        return 1;
    while (lanes > 1 && axis->length % lanes != 0 && axis->length < 2 * (int64_t)lanes)
        lanes /= 2;
    return lanes;
}
