// A work-item combines a few packs in sequence, a team of work-items combines its totals in a
// tree, and longer axes leave partial totals for another pass. So no value passes through more
// than MAX_STEPS roundings per pass beyond a pairwise sum's, the order is fixed, and no loop is
// long.
#include "ops/reduce.h"

#include <math.h>

#include "ops/access.h"
#include "ops/codegen.h"
#include "ops/evaluate.h"
#include "ops/lanes.h"
#include "ops/tuning.h"

enum { MAX_STEPS = 32, MIN_STEPS = 4, COALESCED_TEAM = 8, MIN_CHECKED_PRODUCT = 1 << 16 };
// The kernel's parameters.
enum { TEAM_LOG2, MEMBER_SHIFT, SLOT_SHIFT, STEPS_PER_PART };

typedef struct {
    int64_t group_size, team, parts, steps_per_part;
    bool along_rows; // Whether the fastest axis in memory is a reduced one.
} Plan;

static XkDtype total_dtype(const XkReduction *reduction) {
    return reduction->may_overflow ? xk_compute_dtype(reduction->operand_dtype)
                                   : xk_total_dtype(reduction->op, reduction->operand_dtype);
}

static void find_order(const XkProgram *program, int *order) {
    const int64_t *strides[XK_MAX_STREAMS];
    int count = 0;
    for (int i = 0; i < program->stream_count; i++) {
        if (program->streams[i].buffer)
            strides[count++] = program->streams[i].strides;
    }
    xk_memory_order(program->ndim, program->shape, strides, count, order);
}

static bool fastest_is_reduced(const XkProgram *program, const int *order, uint32_t axes) {
    for (int i = program->ndim - 1; i >= 0; i--) {
        if (program->shape[order[i]] > 1)
            return axes >> order[i] & 1;
    }
    return true;
}

// Lays out the result in the input's memory order, and gives its strides over all the axes.
static void lay_out_result(const XkProgram *program, const int *order, uint32_t axes,
                           XkLayout *result) {
    result->ndim = program->ndim;
    for (int i = 0; i < program->ndim; i++)
        result->shape[i] = axes >> i & 1 ? 1 : program->shape[i];
    xk_layout_pack(result, 1, order);
    for (int i = 0; i < program->ndim; i++)
        result->strides[i] = axes >> i & 1 ? 0 : result->strides[i];
}

static void place_lanes(XkProgram *program, XkTraversal *traversal, bool along_rows) {
    int lanes = xk_lane_count(program);
    bool simd = xk_tuning(program->device)->simd;
    XkAxis *columns = &traversal->items.axes[0], *steps = &traversal->steps.axes[0];
    if (along_rows) {
        xk_place_lanes(program, traversal, steps, lanes);
        return;
    }
    // A ragged last pack steps back to overlap its neighbour, which only a CPU can load.
    int packed = simd ? xk_simd_lanes(program, traversal, columns, lanes) : lanes;
    if (packed > 1 && (simd || (columns->length % packed == 0 &&
                                xk_all_streams_pack(program, traversal, columns, packed)))) {
        xk_pack_lanes(program, traversal, columns, packed);
        program->spec.lanes_are_outputs = true;
    } else if (!simd && lanes > 1) {
        xk_spread_lanes(program, traversal, steps, lanes);
    }
}

static void divide_work(const XkDevice *device, const XkTraversal *traversal, Plan *plan) {
    const XkTuning *tuning = xk_tuning(device);
    int64_t outputs = xk_digits_size(&traversal->items), steps = xk_digits_size(&traversal->steps);
    int64_t busy = device->compute_units * tuning->items_per_unit;
    int64_t columns = xk_min(xk_ceil_pow2(traversal->items.axes[0].length), tuning->reduce_columns);
    int64_t largest =
        tuning->simd ? 1 : xk_max(plan->group_size / (plan->along_rows ? 1 : columns), 1);

    int64_t team = xk_ceil_pow2(xk_ceil_div(steps, MAX_STEPS));
    if (plan->along_rows)
        team = xk_max(team, xk_min(xk_floor_pow2(steps / MIN_STEPS), COALESCED_TEAM));
    while (team * MIN_STEPS < steps && outputs * team < busy)
        team *= 2;
    plan->team = xk_min(team, largest);

    int64_t per_item = MAX_STEPS;
    if (steps > plan->team * MAX_STEPS)
        per_item = xk_min(xk_max(outputs * steps / busy, MIN_STEPS), MAX_STEPS);
    plan->steps_per_part = plan->team * per_item;
    plan->parts = xk_ceil_div(steps, plan->steps_per_part);
}

// Parts are one more digit of the work-items, in memory order; guard 1 counts their first step.
static void describe_plan(XkTraversal *traversal, const Plan *plan, int64_t result_size) {
    XkAxis *parts = &traversal->items.axes[traversal->items.count++];
    for (; plan->along_rows && parts > traversal->items.axes; parts--)
        *parts = parts[-1];
    xk_axis_init(traversal, parts, plan->parts);
    parts->strides[1] = plan->steps_per_part;
    parts->strides[XK_GUARDS + traversal->stream_count - 1] = result_size;
    int team_log2 = xk_ceil_log2(plan->team);
    traversal->parameters[TEAM_LOG2] = team_log2;
    traversal->parameters[MEMBER_SHIFT] =
        plan->along_rows ? 0 : xk_ceil_log2(plan->group_size) - team_log2;
    traversal->parameters[SLOT_SHIFT] = plan->along_rows ? team_log2 : 0;
    traversal->parameters[STEPS_PER_PART] = plan->steps_per_part;
}

static void scale_strides(XkLayout *layout, XkDtype dtype) {
    for (int i = 0; i < layout->ndim; i++)
        layout->strides[i] *= xk_itemsize(dtype);
}

// Runs one kernel into `output`, which has an extra first axis if the plan has several parts.
// Sets `*refit` instead if the kernel turns out to need a smaller group.
static bool launch(XkProgram *program, const XkReduction *reduction, int64_t divisor, Plan *plan,
                   XkView *output, bool *refit) {
    int order[XK_MAX_DIMS];
    find_order(program, order);
    plan->along_rows = fastest_is_reduced(program, order, reduction->axes);
    lay_out_result(program, order, reduction->axes, &output->layout);
    int64_t result_size = xk_size(&output->layout);

    XkProgramSpec *spec = &program->spec;
    XkDtype total = total_dtype(reduction);
    int step = xk_add_cast(program, xk_root_step(program), total);
    xk_add_scalar_word(program, divisor);
    // Until it has a buffer, a stream's strides count elements, whichever dtype it ends up with.
    XkStream *stream = xk_add_output(program, total, step, 0, output->layout.strides);
    spec->family = XK_REDUCE;
    spec->reducer = (uint8_t)reduction->op;

    XkTraversal traversal;
    xk_traverse_program(program, &traversal);
    xk_add_digits(&traversal, &traversal.items, program->ndim, program->shape, order,
                  ~reduction->axes);
    xk_add_digits(&traversal, &traversal.steps, program->ndim, program->shape, order,
                  reduction->axes);
    place_lanes(program, &traversal, plan->along_rows);
    divide_work(program->device, &traversal, plan);
    describe_plan(&traversal, plan, result_size);

    xk_remove_axes(&output->layout, reduction->axes);
    if (plan->parts > 1) {
        xk_insert_axis(&output->layout, 0);
        output->layout.shape[0] = plan->parts;
        output->layout.strides[0] = result_size;
    }
    output->dtype = stream->dtype = plan->parts > 1 ? total : reduction->result_dtype;
    scale_strides(&output->layout, output->dtype);
    if (!xk_view_allocate(program->device, output))
        return false;
    stream->buffer = output->storage->value->buffer;
    spec->streams[program->stream_count - 1].dtype = (uint8_t)output->dtype;
    spec->in_teams = plan->team > 1;
    spec->averages = reduction->averages && plan->parts == 1;

    const XkKernel *kernel = xk_program_kernel(program, &traversal);
    if (!kernel)
        return false;
    *refit = kernel->max_group_size < plan->group_size;
    plan->group_size = xk_fit_group_size(kernel, plan->group_size);
    XkLaunch geometry = {
        .writes_scratch = true,
        .group_size = plan->group_size,
        .group_count = xk_ceil_div(xk_digits_size(&traversal.items) * plan->team, plan->group_size),
        .item_cost =
            xk_ceil_div(xk_min(xk_digits_size(&traversal.steps), plan->steps_per_part),
                        plan->team) *
            traversal.lane.length *
            (xk_op_cost(reduction->op, total, spec->emulate64) + xk_element_cost(program))};
    return *refit ||
           xk_launch_traversal(program->device, kernel, &traversal, &spec->traversal, geometry);
}

static bool reduce_value(const XkReduction *reduction, XkValue *value, int64_t divisor,
                         XkView *output, bool *partial) {
    XkProgram program;
    const XkDevice *device = value->device;
    Plan plan = {.group_size = xk_team_group_size(device)};
    for (bool refit = true; refit;) {
        xk_view_release(output);
        if (!xk_fuse(&program, value) ||
            !launch(&program, reduction, divisor, &plan, output, &refit))
            return false;
    }
    xk_note_inlined(&program);
    *partial = plan.parts > 1;
    return true;
}

static bool reduce_pass(const XkCall *call, const XkReduction *reduction, const XkView *input,
                        int64_t divisor, XkView *result) {
    XkOperation load = xk_copy_of(xk_array_input(input, reduction->operand_dtype));
    XkView loaded;
    bool partial = false;
    result->storage = loaded.storage = NULL;
    bool ok = xk_derive(call, &load, &loaded) &&
              reduce_value(reduction, loaded.storage->value, divisor, result, &partial);
    xk_storage_free(loaded.storage);
    if (ok && !partial)
        return true;
    XkView parts = *result;
    XkReduction rest = *reduction;
    rest.axes = 1;
    rest.operand_dtype = total_dtype(reduction);
    result->storage = NULL;
    ok = ok && reduce_pass(call, &rest, &parts, divisor, result);
    xk_storage_free(parts.storage);
    return ok;
}

// An exponent of their own makes a CPU's products ten times slower. Plain ones are as good unless
// one is zero or not finite, which is when dividing it by itself gives NaN.
static bool multiply_on_cpu(const XkCall *call, const XkReduction *reduction, const XkView *input,
                            XkView *result) {
    XkReduction plain = *reduction;
    plain.may_overflow = true;
    if (!reduce_pass(call, &plain, input, 1, result))
        return false;
    XkInput products = xk_array_input(result, result->dtype);
    XkReduction sum = {.op = XK_OP_ADD,
                       .axes = xk_all_axes(result->layout.ndim),
                       .operand_dtype = XK_F32,
                       .result_dtype = XK_F32};
    XkView ones = {0}, total = {0};
    float check = 0;
    bool ok =
        xk_derive(call, &(XkOperation){XK_OP_DIVIDE, result->dtype, {products, products}}, &ones) &&
        xk_reduce(call, &sum, &ones, &total) && xk_read(call, &total, &total.layout, &check);
    XK_RELEASE(&ones, &total, ok && !isnan(check) ? NULL : result);
    return ok && (!isnan(check) || reduce_pass(call, reduction, input, 1, result));
}

static bool has_identity(XkOp op) {
    return op != XK_OP_MINIMUM && op != XK_OP_MAXIMUM && op != XK_OP_FMIN && op != XK_OP_FMAX;
}

static XkInput identity(const XkReduction *reduction) {
    const uint32_t float32_nan = 0x7FC00000, float32_minus_infinity = 0xFF800000;
    XkDtype dtype = reduction->result_dtype;
    if (reduction->averages || reduction->op == XK_OP_LOGADDEXP)
        return xk_scalar_input(XK_F32, reduction->averages ? float32_nan : float32_minus_infinity,
                               dtype);
    if (reduction->op == XK_OP_BITWISE_AND)
        return xk_scalar_input(XK_I8, UINT8_MAX, dtype);
    return xk_scalar_input(XK_B8, reduction->op == XK_OP_MULTIPLY, dtype);
}

static bool reduce_nothing(const XkCall *call, const XkReduction *reduction, XkView *result) {
    XkDtype dtype = reduction->result_dtype;
    XkOperation fill = xk_copy_of(identity(reduction));
    xk_layout_pack(&result->layout, xk_itemsize(dtype), NULL);
    return xk_apply_with_layout(call, &fill, result);
}

bool xk_reduce(const XkCall *call, const XkReduction *reduction, const XkView *input,
               XkView *result) {
    int64_t count = 1;
    for (int i = 0; i < input->layout.ndim; i++)
        count *= reduction->axes >> i & 1 ? input->layout.shape[i] : 1;
    result->storage = NULL;
    if (count == 0 && !has_identity(reduction->op))
        return XK_FAIL(XK_ERROR_VALUE,
                       "zero-size array to reduction operation %s which has no identity",
                       xk_ops[reduction->op].name);
    if (xk_dtype_in(total_dtype(reduction), 1 << XK_SCALED32 | 1 << XK_SCALED64) &&
        xk_tuning(call->device)->simd && xk_size(&input->layout) >= MIN_CHECKED_PRODUCT)
        return multiply_on_cpu(call, reduction, input, result);
    if (xk_size(&input->layout) > 0)
        return reduce_pass(call, reduction, input, count, result);
    xk_layout_copy(&result->layout, &input->layout);
    xk_remove_axes(&result->layout, reduction->axes);
    return reduce_nothing(call, reduction, result);
}
