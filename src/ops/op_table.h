// The elementwise operations. A row names the operation; NumPy's ufunc of that name decides the
// dtypes, and the kernel library's `T_<name>` computes it.
#ifndef XK_OP_TABLE_H
#define XK_OP_TABLE_H

#include "array/dtype.h"

// How much work an operation is.
typedef enum { XK_TRIVIAL, XK_SIMPLE, XK_DIVISION, XK_ELEMENTARY } XkEffort;

// X(id, NumPy's name, the Array API's name, operands, effort)
// clang-format off
#define XK_UFUNCS(X) \
    X(ADD, add, add, 2, SIMPLE) \
    X(SUBTRACT, subtract, subtract, 2, SIMPLE) \
    X(MULTIPLY, multiply, multiply, 2, SIMPLE) \
    X(DIVIDE, divide, divide, 2, DIVISION) \
    X(FLOOR_DIVIDE, floor_divide, floor_divide, 2, ELEMENTARY) \
    X(REMAINDER, remainder, remainder, 2, ELEMENTARY) \
    X(FMOD, fmod, fmod, 2, ELEMENTARY) \
    X(POWER, power, pow, 2, ELEMENTARY) \
    X(NEGATIVE, negative, negative, 1, TRIVIAL) \
    X(POSITIVE, positive, positive, 1, TRIVIAL) \
    X(ABSOLUTE, absolute, abs, 1, TRIVIAL) \
    X(SIGN, sign, sign, 1, TRIVIAL) \
    X(CONJUGATE, conjugate, conj, 1, TRIVIAL) \
    X(SQUARE, square, square, 1, SIMPLE) \
    X(RECIPROCAL, reciprocal, reciprocal, 1, DIVISION) \
    X(SQRT, sqrt, sqrt, 1, DIVISION) \
    X(MINIMUM, minimum, minimum, 2, TRIVIAL) \
    X(MAXIMUM, maximum, maximum, 2, TRIVIAL) \
    X(FMIN, fmin, fmin, 2, TRIVIAL) \
    X(FMAX, fmax, fmax, 2, TRIVIAL) \
    X(EQUAL, equal, equal, 2, TRIVIAL) \
    X(NOT_EQUAL, not_equal, not_equal, 2, TRIVIAL) \
    X(LESS, less, less, 2, TRIVIAL) \
    X(LESS_EQUAL, less_equal, less_equal, 2, TRIVIAL) \
    X(GREATER, greater, greater, 2, TRIVIAL) \
    X(GREATER_EQUAL, greater_equal, greater_equal, 2, TRIVIAL) \
    X(BITWISE_AND, bitwise_and, bitwise_and, 2, TRIVIAL) \
    X(BITWISE_OR, bitwise_or, bitwise_or, 2, TRIVIAL) \
    X(BITWISE_XOR, bitwise_xor, bitwise_xor, 2, TRIVIAL) \
    X(INVERT, invert, bitwise_invert, 1, TRIVIAL) \
    X(LEFT_SHIFT, left_shift, bitwise_left_shift, 2, TRIVIAL) \
    X(RIGHT_SHIFT, right_shift, bitwise_right_shift, 2, TRIVIAL) \
    X(LOGICAL_AND, logical_and, logical_and, 2, TRIVIAL) \
    X(LOGICAL_OR, logical_or, logical_or, 2, TRIVIAL) \
    X(LOGICAL_XOR, logical_xor, logical_xor, 2, TRIVIAL) \
    X(LOGICAL_NOT, logical_not, logical_not, 1, TRIVIAL) \
    X(ISNAN, isnan, isnan, 1, TRIVIAL) \
    X(ISINF, isinf, isinf, 1, TRIVIAL) \
    X(ISFINITE, isfinite, isfinite, 1, TRIVIAL) \
    X(SIGNBIT, signbit, signbit, 1, TRIVIAL) \
    X(COPYSIGN, copysign, copysign, 2, TRIVIAL) \
    X(NEXTAFTER, nextafter, nextafter, 2, SIMPLE) \
    X(LDEXP, ldexp, ldexp, 2, SIMPLE) \
    X(FLOOR, floor, floor, 1, SIMPLE) \
    X(CEIL, ceil, ceil, 1, SIMPLE) \
    X(TRUNC, trunc, trunc, 1, SIMPLE) \
    X(RINT, rint, rint, 1, SIMPLE) \
    X(EXP, exp, exp, 1, ELEMENTARY) \
    X(EXP2, exp2, exp2, 1, ELEMENTARY) \
    X(EXPM1, expm1, expm1, 1, ELEMENTARY) \
    X(LOG, log, log, 1, ELEMENTARY) \
    X(LOG2, log2, log2, 1, ELEMENTARY) \
    X(LOG10, log10, log10, 1, ELEMENTARY) \
    X(LOG1P, log1p, log1p, 1, ELEMENTARY) \
    X(LOGADDEXP, logaddexp, logaddexp, 2, ELEMENTARY) \
    X(CBRT, cbrt, cbrt, 1, ELEMENTARY) \
    X(HYPOT, hypot, hypot, 2, ELEMENTARY) \
    X(SIN, sin, sin, 1, ELEMENTARY) \
    X(COS, cos, cos, 1, ELEMENTARY) \
    X(TAN, tan, tan, 1, ELEMENTARY) \
    X(ARCSIN, arcsin, asin, 1, ELEMENTARY) \
    X(ARCCOS, arccos, acos, 1, ELEMENTARY) \
    X(ARCTAN, arctan, atan, 1, ELEMENTARY) \
    X(ARCTAN2, arctan2, atan2, 2, ELEMENTARY) \
    X(SINH, sinh, sinh, 1, ELEMENTARY) \
    X(COSH, cosh, cosh, 1, ELEMENTARY) \
    X(TANH, tanh, tanh, 1, ELEMENTARY) \
    X(ARCSINH, arcsinh, asinh, 1, ELEMENTARY) \
    X(ARCCOSH, arccosh, acosh, 1, ELEMENTARY) \
    X(ARCTANH, arctanh, atanh, 1, ELEMENTARY) \
    X(ERF, erf, erf, 1, ELEMENTARY) \
    X(ERFC, erfc, erfc, 1, ELEMENTARY) \
    X(FMA, fma, fma, 3, DIVISION)

// Operations whose callers choose the dtypes.
#define XK_OTHER_OPS(X) \
    X(COPY, copy, copy, 1, TRIVIAL) \
    X(FREXP_MANTISSA, frexp_mantissa, frexp_mantissa, 1, SIMPLE) \
    X(FREXP_EXPONENT, frexp_exponent, frexp_exponent, 1, SIMPLE) \
    X(SELECT, select, select, 3, TRIVIAL) \
    X(COMPARE_SIGNED, compare_signed, compare_signed, 2, TRIVIAL) \
    X(COMPLEX, complex, complex, 2, TRIVIAL) \
    X(LOCATE, locate, locate, 3, TRIVIAL) \
    X(SORT_KEY, sort_key, sort_key, 2, TRIVIAL) \
    X(RANKED, ranked, ranked, 2, TRIVIAL) \
    X(IN_RUN, in_run, in_run, 2, TRIVIAL)
// clang-format on

#define XK_OP_ID(id, name, standard_name, operands, effort) XK_OP_##id,
typedef enum { XK_UFUNCS(XK_OP_ID) XK_OTHER_OPS(XK_OP_ID) XK_OP_COUNT } XkOp;
enum { XK_UFUNC_COUNT = XK_OP_COPY };

typedef struct {
    const char *name, *standard_name;
    int operand_count;
    XkEffort effort;
} XkOpInfo;

extern const XkOpInfo xk_ops[XK_OP_COUNT];

// Whether there is a kernel for `op` with a first operand of `dtype`.
bool xk_op_has_kernel(XkOp op, XkDtype dtype);
// Roughly the instructions for one element, which is also the size of its code.
int64_t xk_op_cost(XkOp op, XkDtype dtype, bool emulate64);

// The library function `T_<name>` that a reduction with `op` starts from; NULL if the order of
// its operands matters.
const char *xk_identity_name(XkOp op);
// What reductions and scans with `op` accumulate elements of `dtype` in.
XkDtype xk_total_dtype(XkOp op, XkDtype dtype);

#endif
