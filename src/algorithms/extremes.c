// Each element's sort key is joined with its position, and a plain reduction finds the greatest.
#include "algorithms/extremes.h"

#include "ops/reduce.h"

bool xk_find_extreme(const XkCall *call, const XkView *input, uint32_t axes, bool least,
                     XkView *result) {
    XkLayout positions;
    int64_t count = 1;
    xk_layout_copy(&positions, &input->layout);
    positions.offset = 0;
    for (int i = positions.ndim - 1; i >= 0; i--) {
        positions.strides[i] = axes >> i & 1 ? count : 0;
        count *= axes >> i & 1 ? positions.shape[i] : 1;
    }
    if (count == 0)
        return XK_FAIL(XK_ERROR_VALUE, "attempt to get %s of an empty sequence",
                       least ? "argmin" : "argmax");
    XkDtype bits = xk_dtypes[input->dtype].bits;
    XkDtype half = bits == XK_U64 || count > UINT32_MAX ? XK_U64 : XK_U32;
    XkReduction greatest = {.op = XK_OP_MAXIMUM,
                            .axes = axes,
                            .operand_dtype = half == XK_U64 ? XK_RANKED64 : XK_RANKED32,
                            .result_dtype = XK_I64};
    XkOperation key = {
        XK_OP_SORT_KEY,
        bits,
        {xk_array_input(input, input->dtype), xk_scalar_input(bits, least ? UINT64_MAX : 0, bits)}};
    XkView ranked = {0};
    bool ok = xk_derive(call, &key, &ranked) &&
              xk_derive(call,
                        &(XkOperation){
                            XK_OP_RANKED,
                            greatest.operand_dtype,
                            {xk_array_input(&ranked, half),
                             xk_counter_input(&positions, count > UINT32_MAX ? XK_U64 : XK_U32)}},
                        &ranked) &&
              xk_reduce(call, &greatest, &ranked, result);
    xk_view_release(&ranked);
    return ok;
}
