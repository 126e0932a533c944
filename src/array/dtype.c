#include "array/dtype.h"

#include <string.h>

const XkDtypeInfo xk_dtypes[XK_KERNEL_TYPE_COUNT] = {
    [XK_B8] = {"bool", "b8", "uchar", 1, XK_B8, XK_U8},
    [XK_I8] = {"int8", "i8", "char", 1, XK_I8, XK_U8},
    [XK_I16] = {"int16", "i16", "short", 2, XK_I16, XK_U16},
    [XK_I32] = {"int32", "i32", "int", 4, XK_I32, XK_U32},
    [XK_I64] = {"int64", "i64", "long", 8, XK_I64, XK_U64},
    [XK_U8] = {"uint8", "u8", "uchar", 1, XK_U8, XK_U8},
    [XK_U16] = {"uint16", "u16", "ushort", 2, XK_U16, XK_U16},
    [XK_U32] = {"uint32", "u32", "uint", 4, XK_U32, XK_U32},
    [XK_U64] = {"uint64", "u64", "ulong", 8, XK_U64, XK_U64},
    [XK_F16] = {"float16", "f16", "ushort", 2, XK_F16, XK_U16},
    [XK_BF16] = {"bfloat16", "bf16", "ushort", 2, XK_BF16, XK_U16},
    [XK_F32] = {"float32", "f32", "float", 4, XK_F32, XK_U32},
    [XK_F64] = {"float64", "f64", "double", 8, XK_F64, XK_U64},
    [XK_C64] = {"complex64", "c64", "float", 8, XK_F32, XK_U32},
    [XK_C128] = {"complex128", "c128", "double", 16, XK_F64, XK_U64},
    [XK_SCALED32] = {"partial products", "scaled32", "uint", 8, XK_U32, XK_U32},
    [XK_SCALED64] = {"partial products", "scaled64", "ulong", 16, XK_U64, XK_U64},
    [XK_RANKED32] = {"candidates", "ranked32", "ulong", 8, XK_RANKED32, XK_U64},
    [XK_RANKED64] = {"candidates", "ranked64", "ulong", 16, XK_U64, XK_U64},
    [XK_RUN64] = {"partial sums", "run64", "ulong", 16, XK_U64, XK_U64},
};

uint64_t xk_float_bits(double value, XkDtype dtype) {
    uint64_t bits = 0;
    float narrow = (float)value;
    memcpy(&bits, dtype == XK_F64 ? (void *)&value : (void *)&narrow, xk_itemsize(dtype));
    return bits;
}
