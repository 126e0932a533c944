// Products of 8-bit and 16-bit elements on matrix units.
#ifndef XK_UNITS_H
#define XK_UNITS_H

#include "ops/expression.h"

// `a` and `b` are packed planes of `dtype`; `result` has contiguous rows, and one matrix or
// one for each plane.
bool xk_multiply_packed(const XkCall *call, XkDtype dtype, const XkView *a, const XkView *b,
                        const XkView *result);
// Packs two computed matrices and multiplies them.
bool xk_multiply_on_units(const XkCall *call, const XkView *a, const XkView *b,
                          const XkView *result);

#endif
