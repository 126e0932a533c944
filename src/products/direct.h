// Products that read their operands in place, whatever their strides.
#ifndef XK_DIRECT_H
#define XK_DIRECT_H

#include "ops/expression.h"

typedef enum {
    XK_BY_MULTIPLY_ADD,
    XK_BY_MATRIX_UNITS, // Native float64.
    // int8 to int32. For the dot products, an operand's element is four bytes as a uint32.
    XK_BYTES_BY_FLOAT,
    XK_BYTES_BY_PTX_DOT,
    XK_BYTES_BY_KHR_DOT,
} XkArithmetic;

// `a` and `b` are computed, non-empty stacks of matrices of one real dtype. `result` has a storage
// of its own, and contiguous rows. Its value may be pending afterwards.
bool xk_multiply_direct(const XkCall *call, XkArithmetic arithmetic, const XkView *a,
                        const XkView *b, const XkView *result);

#endif
