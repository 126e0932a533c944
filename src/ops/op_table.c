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

const char *xk_identity_name(XkOp op) {
    static const char *const names[XK_OP_COUNT] = {[XK_OP_ADD] = "zero",
                                                   [XK_OP_MULTIPLY] = "one",
                                                   [XK_OP_MINIMUM] = "highest",
                                                   [XK_OP_MAXIMUM] = "lowest",
                                                   [XK_OP_FMIN] = "fmin_identity",
                                                   [XK_OP_FMAX] = "fmax_identity",
                                                   [XK_OP_BITWISE_AND] = "all_ones",
                                                   [XK_OP_BITWISE_OR] = "zero",
                                                   [XK_OP_BITWISE_XOR] = "zero",
                                                   [XK_OP_LOGADDEXP] = "lowest",
                                                   [XK_OP_HYPOT] = "zero"};
    return names[op];
}

XkDtype xk_total_dtype(XkOp op, XkDtype dtype) {
    dtype = xk_compute_dtype(dtype);
    if (op == XK_OP_MULTIPLY && xk_dtype_in(dtype, XK_SET_FLOAT))
        return dtype == XK_F32 ? XK_SCALED32 : XK_SCALED64;
    return dtype;
}
