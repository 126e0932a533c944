// Running totals, and keeping the elements that a mask selects.
#ifndef XK_SCAN_H
#define XK_SCAN_H

#include "ops/expression.h"

// The inclusive scan of `input`, as it is converted, with an `op` that has an identity.
bool xk_scan(const XkCall *call, XkOp op, XkInput input, int axis, XkDtype dtype, XkView *result);
// A vector of the `values` at which `mask` is nonzero, in C order. Waits for their number.
bool xk_compact(const XkCall *call, const XkView *mask, XkInput values, XkView *result);

#endif
