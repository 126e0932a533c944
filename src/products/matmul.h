// Matrix products, with NumPy's rules for vectors and batches.
#ifndef XK_MATMUL_H
#define XK_MATMUL_H

#include "ops/expression.h"

bool xk_matmul(const XkCall *call, const XkView *a, const XkView *b, XkDtype dtype, XkView *result);

#endif
