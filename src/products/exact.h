// Float products from exact products of bytes.
#ifndef XK_EXACT_H
#define XK_EXACT_H

#include "ops/expression.h"

// `a` and `b` are computed float32 or float64 matrices. `result` has a storage of its own, and
// contiguous rows. Its value may be pending afterwards.
bool xk_multiply_exact(const XkCall *call, const XkView *a, const XkView *b, const XkView *result);
// Whether the engine would use a four-way dot product on this device.
bool xk_has_byte_dot(const XkDevice *device);

#endif
