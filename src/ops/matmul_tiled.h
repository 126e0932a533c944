// Plans and launches kernels/families/matmul.cl.
#ifndef XK_MATMUL_TILED_H
#define XK_MATMUL_TILED_H

#include "ops/expression.h"

// `a` and `b` are non-empty stacks of matrices. `result` has its dtype and C-order layout set.
bool xk_matmul_tiled(const XkCall *call, const XkView *a, const XkView *b, XkView *result);

#endif
