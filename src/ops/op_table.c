#include "ops/op_table.h"

#include "ops/library.h"

#define ROW(id, name, standard_name, operands, effort)                                             \
    {#name, #standard_name, operands, XK_##effort},
const XkOpInfo xk_ops[XK_OP_COUNT] = {XK_UFUNCS(ROW) XK_OTHER_OPS(ROW)};

bool xk_op_has_kernel(XkOp op, XkDtype dtype) {
    return xk_library_has(0, "%s_%s", xk_dtypes[xk_compute_dtype(dtype)].tag, xk_ops[op].name);
}

int64_t xk_op_cost(XkOp op, XkDtype dtype, bool emulate64) {
    static const int64_t native[] = {1, 1, 12, 40}, emulated[] = {8, 80, 160, 600};
    bool needs_hypot =
        xk_dtype_in(dtype, XK_SET_COMPLEX) && (op == XK_OP_ABSOLUTE || op == XK_OP_SIGN);
    XkEffort effort = needs_hypot ? XK_DIVISION : xk_ops[op].effort;
    int64_t cost =
        emulate64 && xk_dtype_in(dtype, XK_SET_NEEDS_FP64) ? emulated[effort] : native[effort];
    return xk_dtype_in(dtype, XK_SET_COMPLEX) ? 4 * cost : cost;
}
