// Chooses among the product kernels by dtype, shape and device.
#ifndef XK_ROUTES_H
#define XK_ROUTES_H

#include "ops/expression.h"

// `a` and `b` are non-empty stacks of matrices. `result` has its dtype and C-order layout set.
bool xk_multiply_matrices(const XkCall *call, const XkView *a, const XkView *b, XkView *result);

#endif
