// Deviations from the mean of a sixteenth of the data are summed along with their squares, and the
// first sum corrects the second. That mean is within 4 standard deviations of the true one whatever
// the data, so the correction cancels at most four bits.
#include "algorithms/variance.h"

#include <math.h>

#include "ops/reduce.h"

enum { SAMPLE_SHARE = 16, MAX_STRIPES = 16, MIN_LENGTH = 4 * SAMPLE_SHARE, MIN_BYTES = 1 << 25 };

static int longest_axis(const XkLayout *layout, uint32_t axes) {
    int longest = -1;
    for (int i = 0; i < layout->ndim; i++) {
        if (axes >> i & 1 && (longest < 0 || layout->shape[i] > layout->shape[longest]))
            longest = i;
    }
    return longest;
}

bool xk_variance_suits_one_pass(const XkView *input, uint32_t axes) {
    const XkLayout *layout = &input->layout;
    return axes && layout->ndim < XK_MAX_DIMS &&
           layout->shape[longest_axis(layout, axes)] >= MIN_LENGTH &&
           xk_size(layout) * xk_itemsize(input->dtype) >= MIN_BYTES;
}

// The sample is taken in stripes, so that a trend does not mislead it.
static bool find_rough_mean(const XkCall *call, XkView sample, uint32_t axes, XkDtype dtype,
                            XkView *mean) {
    XkLayout *layout = &sample.layout;
    int ndim = layout->ndim, axis = longest_axis(layout, axes);
    int64_t length = layout->shape[axis];
    int64_t stripes = xk_min(xk_ceil_div(length, SAMPLE_SHARE), MAX_STRIPES);
    layout->shape[axis] = xk_ceil_div(length, stripes * SAMPLE_SHARE);
    xk_insert_axis(layout, ndim);
    layout->shape[ndim] = stripes;
    layout->strides[ndim] = length / stripes * layout->strides[axis];
    XkReduction average = {.op = XK_OP_ADD,
                           .axes = axes | 1U << ndim,
                           .operand_dtype = dtype,
                           .result_dtype = dtype,
                           .averages = true};
    if (!xk_reduce(call, &average, &sample, mean))
        return false;
    for (int i = 0; i < ndim; i++) {
        if (axes >> i & 1)
            xk_insert_axis(&mean->layout, i);
    }
    return true;
}

static bool combine(const XkCall *call, XkOp op, XkInput a, XkInput b, XkView *result) {
    XkDtype dtype = op != XK_OP_COMPLEX ? a.converted : a.converted == XK_F32 ? XK_C64 : XK_C128;
    return xk_derive(call, &(XkOperation){op, dtype, {a, b}}, result);
}

// The sums of the deviations and of their squares are the parts of one complex number.
static bool sum_deviations(const XkCall *call, const XkView *input, uint32_t axes, XkDtype dtype,
                           XkView *sums) {
    XkView mean = {0}, deviations = {0}, pairs = {0};
    bool ok = find_rough_mean(call, *input, axes, dtype, &mean) &&
              combine(call, XK_OP_SUBTRACT, xk_array_input(input, dtype),
                      xk_array_input(&mean, dtype), &deviations);
    XkInput deviation = xk_array_input(&deviations, dtype);
    ok = ok && combine(call, XK_OP_MULTIPLY, deviation, deviation, &pairs) &&
         combine(call, XK_OP_COMPLEX, deviation, xk_array_input(&pairs, dtype), &pairs);
    XkReduction sum = {
        .op = XK_OP_ADD, .axes = axes, .operand_dtype = pairs.dtype, .result_dtype = pairs.dtype};
    ok = ok && xk_reduce(call, &sum, &pairs, sums);
    XK_RELEASE(&mean, &deviations, &pairs);
    return ok;
}

static XkInput number(double value, XkDtype dtype) {
    return xk_scalar_input(dtype, xk_float_bits(value, dtype), dtype);
}

bool xk_variance(const XkCall *call, const XkView *input, uint32_t axes, XkDtype dtype,
                 double correction, XkView *result) {
    XkView sums = {0};
    if (!sum_deviations(call, input, axes, dtype, &sums))
        return false;
    double count = (double)xk_size(&input->layout) / (double)xk_size(&sums.layout);
    XkView linear = sums, squares = sums;
    xk_view_keep_part(&linear, false);
    xk_view_keep_part(&squares, true);
    XkInput sum = xk_array_input(&linear, dtype);
    bool ok =
        combine(call, XK_OP_DIVIDE, sum, number(count, dtype), result) &&
        combine(call, XK_OP_MULTIPLY, sum, xk_array_input(result, dtype), result) &&
        combine(call, XK_OP_SUBTRACT, xk_array_input(&squares, dtype),
                xk_array_input(result, dtype), result) &&
        combine(call, XK_OP_MAXIMUM, xk_array_input(result, dtype), number(0, dtype), result) &&
        combine(call, XK_OP_DIVIDE, xk_array_input(result, dtype),
                number(fmax(count - correction, 0), dtype), result);
    xk_view_release(&sums);
    return ok;
}
