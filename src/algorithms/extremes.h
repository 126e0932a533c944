// argmin and argmax.
#ifndef XK_EXTREMES_H
#define XK_EXTREMES_H

#include "ops/expression.h"

// The first position, counted in C order over `axes`, of NaN or else of the greatest or least of
// real values.
bool xk_find_extreme(const XkCall *call, const XkView *input, uint32_t axes, bool least,
                     XkView *result);

#endif
