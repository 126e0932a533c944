// Running totals.
#ifndef XK_SCAN_H
#define XK_SCAN_H

#include "ops/expression.h"

// The inclusive scan of `input`, as it is converted, with an `op` that has an identity.
bool xk_scan(const XkCall *call, XkOp op, XkInput input, int axis, XkDtype dtype, XkView *result);

#endif
