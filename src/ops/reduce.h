// Reductions run at once, with their input's pending expression as their load.
#ifndef XK_REDUCE_H
#define XK_REDUCE_H

#include "ops/expression.h"

typedef struct {
    XkOp op;       // One that has an `xk_identity_name`.
    uint32_t axes; // One bit each.
    XkDtype operand_dtype, result_dtype;
    bool averages;
    bool may_overflow; // Whether partial products can do without an exponent of their own.
} XkReduction;

// The result has none of the reduced axes.
bool xk_reduce(const XkCall *call, const XkReduction *reduction, const XkView *input,
               XkView *result);

#endif
