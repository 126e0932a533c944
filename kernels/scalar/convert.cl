// Conversions from S to T. Each rounds once. The first template that fits is used.

//@ T=b8 S=integer
static T T_from_S(S a) { return a != 0; }

//@ T=b8 S=half,float
static T T_from_S(S a) { return !S_iszero(a); }

//@ T=b8 S=c64
static T T_from_S(S a) { return b8_from_f32(a.x) | b8_from_f32(a.y); }

//@ T=b8 S=c128
static T T_from_S(S a) { return b8_from_f64(a.x) | b8_from_f64(a.y); }

//@ T=complex S=real
static T T_from_S(S a) { return (T)(R_from_S(a), R_from_bits(0)); }

//@ T=real S=c64
static T T_from_S(S a) { return T_from_f32(a.x); }

//@ T=real S=c128
static T T_from_S(S a) { return T_from_f64(a.x); }

//@
static c64 c64_from_c128(c128 a) { return (c64)(f32_from_f64(a.x), f32_from_f64(a.y)); }

static c128 c128_from_c64(c64 a) { return (c128)(f64_from_f32(a.x), f64_from_f32(a.y)); }

// Rusticl takes the result of its own widening for unsigned when it compares it with a constant.
//@ T=i64 S=i32 flush32 !fma32
static T T_from_S(S a) { return upsample(a >> 31, (uint)a); }

//@ T=integer,float S=b8,integer !emulated
static T T_from_S(S a) { return (T)a; }

//@ T=f64 S=b8
static T T_from_S(S a) { return a ? 0x3FF0000000000000 : 0; }

//@ T=f64 S=i8,i16,u8,u16
static T T_from_S(S a) { return f64_from_i32(a); }

// Floats truncate to int64, saturating and with NaN as 0, and then wrap; uint64 has its own range.
//@ T=i64 S=float !emulated
static T T_from_S(S a) {
    bool inside = S_less(S_absolute(a), 0x1p63f);
    return inside ? (T)a : S_isnan(a) ? 0 : S_signbit(a) ? T_lowest() : T_highest();
}

//@ T=u64 S=float !emulated
static T T_from_S(S a) {
    return S_less_equal(0x1p64f, a) ? T_highest() : S_less(1, a) ? (T)a : (T)i64_from_S(a);
}

// The 32-bit instruction covers nearly all values, and is much faster on many GPUs.
//@ T=integer S=float !emulated
static T T_from_S(S a) { return S_less(S_absolute(a), 0x1p31f) ? (T)(int)a : (T)i64_from_S(a); }

//@ T=integer S=f64
static T T_from_S(S a) { return (T)i64_from_S(a); }

//@ T=float S=float !emulated !flush32
static T T_from_S(S a) { return (T)a; }

//@ T=f64 S=f32
static T T_from_S(S a) { return f64_from_bits(soft_widen(f32_bits(a))); }

//@ T=f32 S=f64
static T T_from_S(S a) { return f32_from_bits(soft_narrow(f64_bits(a))); }

//@
static f32 f32_from_f16(f16 a) { return vload_half(0, (const half *)&a); }

static f16 f16_from_f32(f32 a) {
    f16 bits;
    vstore_half_rte(a, 0, (half *)&bits);
    return bits;
}

#define PASTED(name, lanes, suffix) name##lanes##suffix

#define FOR_LANES(name, lanes, suffix) PASTED(name, lanes, suffix)

static f32v f32v_from_f16v(f16v a) { return FOR_LANES(vload_half, LANES, )(0, (const half *)&a); }

static f16v f16v_from_f32v(f32v a) {
    f16v bits;
    FOR_LANES(vstore_half, LANES, _rte)(a, 0, (half *)&bits);
    return bits;
}

static f32 f32_from_bf16(bf16 a) { return as_float((uint)a << 16); }

static bf16 bf16_from_f32(f32 a) {
    uint bits = as_uint(a);
    return f32_isnan(a) ? bf16_nan() : (bf16)((bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
}

// Wider values reach a half type through float32. To round only once, they first drop the bits
// under `mask` and record in the lowest bit that is left whether any was set.
static u64 u64_with_sticky_bit(u64 bits, u64 mask) {
    return (bits | ((bits & mask) + mask)) & ~mask;
}

// Thirteen bits stay: two more than float16 has, and few enough for a float32 subnormal to hold
// wherever bfloat16 is not zero.
//@ T=half S=f64
static T T_from_S(S a) {
    return T_from_f32(f32_from_f64(f64_from_bits(u64_with_sticky_bit(f64_bits(a), 0xFFFFFFFFFF))));
}

//@ T=bf16 S=u32,u64
static T T_from_S(S a) {
    u64 mask = (u64)0xFFFFFFFFFF >> min(clz((u64)a), (u64)40);
    return T_from_f32(f32_from_u64(u64_with_sticky_bit(a, mask)));
}

//@ T=bf16 S=i32,i64
static T T_from_S(S a) {
    T magnitude = T_from_u64(a < 0 ? 0 - (u64)a : (u64)a);
    return a < 0 ? T_negative(magnitude) : magnitude;
}

// float32 holds these sources exactly, or else they overflow float16 anyway.
//@ T=half S=b8,integer,half
static T T_from_S(S a) { return T_from_f32(f32_from_S(a)); }

//@ T=integer,f64 S=half
static T T_from_S(S a) { return T_from_f32(f32_from_S(a)); }
