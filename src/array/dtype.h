// The element types and what the kernel generator needs to know about them.
#ifndef XK_DTYPE_H
#define XK_DTYPE_H

#include "runtime/common.h"

typedef enum {
    XK_B8,
    XK_I8,
    XK_I16,
    XK_I32,
    XK_I64,
    XK_U8,
    XK_U16,
    XK_U32,
    XK_U64,
    XK_F16,
    XK_BF16,
    XK_F32,
    XK_F64,
    XK_C64,
    XK_C128,
    XK_DTYPE_COUNT,
    // Pairs that reductions and scans carry their totals in; see kernels/totals/.
    XK_SCALED32 = XK_DTYPE_COUNT,
    XK_SCALED64,
    XK_RANKED32,
    XK_RANKED64,
    XK_RUN64,
    XK_KERNEL_TYPE_COUNT,
} XkDtype;

// Sets of dtypes, one bit each.
enum {
    XK_SET_SIGNED = 1 << XK_I8 | 1 << XK_I16 | 1 << XK_I32 | 1 << XK_I64,
    XK_SET_UNSIGNED = 1 << XK_U8 | 1 << XK_U16 | 1 << XK_U32 | 1 << XK_U64,
    XK_SET_INTEGER = XK_SET_SIGNED | XK_SET_UNSIGNED,
    XK_SET_HALF = 1 << XK_F16 | 1 << XK_BF16,
    XK_SET_FLOAT = 1 << XK_F32 | 1 << XK_F64,
    XK_SET_COMPLEX = 1 << XK_C64 | 1 << XK_C128,
    XK_SET_REAL = 1 << XK_B8 | XK_SET_INTEGER | XK_SET_HALF | XK_SET_FLOAT,
    XK_SET_ANY = XK_SET_REAL | XK_SET_COMPLEX,
    XK_SET_CARRIER = (1 << XK_KERNEL_TYPE_COUNT) - (1 << XK_DTYPE_COUNT),
    XK_SET_NEEDS_FP64 = 1 << XK_F64 | 1 << XK_C128 | 1 << XK_SCALED64 | 1 << XK_RUN64,
};

typedef struct {
    const char *name;    // NumPy's.
    const char *tag;     // The type's name, and its functions' prefix, in kernels.
    const char *cl_type; // Of one component. Half types are held as their bits.
    int size;
    XkDtype real; // Of one component.
    XkDtype bits; // The unsigned type of a component's size.
} XkDtypeInfo;

extern const XkDtypeInfo xk_dtypes[XK_KERNEL_TYPE_COUNT];

// One value of any dtype, in the first bytes; the rest are zero.
typedef struct {
    uint64_t words[2];
} XkScalar;

static inline bool xk_dtype_in(XkDtype dtype, unsigned set) { return set >> dtype & 1; }
static inline int64_t xk_itemsize(XkDtype dtype) { return xk_dtypes[dtype].size; }

static inline bool xk_is_pair(XkDtype dtype) { return xk_dtypes[dtype].real != dtype; }

// The bits of `value` rounded to float32 or float64.
uint64_t xk_float_bits(double value, XkDtype dtype);

// Half types compute in float32.
static inline XkDtype xk_compute_dtype(XkDtype dtype) {
    return xk_dtype_in(dtype, XK_SET_HALF) ? XK_F32 : dtype;
}

#endif
