// The variance of real values in one pass over them, and a short one over a sample.
#ifndef XK_VARIANCE_H
#define XK_VARIANCE_H

#include "ops/expression.h"

// Whether that beats two passes, which it does not while the data stays in a GPU's cache.
bool xk_variance_suits_one_pass(const XkView *input, uint32_t axes);
// Divides by the count less `correction`. `dtype` is float32 or float64.
bool xk_variance(const XkCall *call, const XkView *input, uint32_t axes, XkDtype dtype,
                 double correction, XkView *result);

#endif
