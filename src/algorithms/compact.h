// Between an array's elements under a mask, in C order, and a vector. Both wait for their number.
#ifndef XK_COMPACT_H
#define XK_COMPACT_H

#include "ops/expression.h"

// The `values` at which `mask` is nonzero.
bool xk_compact(const XkCall *call, const XkView *mask, XkInput values, XkView *result);
// `target[mask] = values`, for a vector of the target's dtype that has to fit exactly.
bool xk_spread(const XkCall *call, const XkView *target, const XkView *mask, const XkView *values);

#endif
