// What can be read off a float's bits. These serve half types, emulated float64 and hardware
// that flushes subnormals alike, and no compiler can fold them away.

static u16 f16_infinity_bits(void) { return 0x7C00; }

static u16 bf16_infinity_bits(void) { return 0x7F80; }

static u32 f32_infinity_bits(void) { return 0x7F800000; }

static u64 f64_infinity_bits(void) { return 0x7FF0000000000000; }

static u32 f32_bits(f32 a) { return as_uint(a); }

static f32 f32_from_bits(ulong bits) { return as_float((uint)bits); }

static u64 f64_bits(f64 a) { return as_ulong(a); }

//@ !soft64
static f64 f64_from_bits(ulong bits) { return as_double(bits); }

//@ soft64
static f64 f64_from_bits(ulong bits) { return bits; }

//@ T=half
static U T_bits(T a) { return a; }

static T T_from_bits(ulong bits) { return (T)bits; }

//@ T=half,float
static U T_sign_bit(void) { return (U)((U)1 << (8 * sizeof(T) - 1)); }

static U T_magnitude_bits(T a) { return T_bits(a) & (U)~T_sign_bit(); }

static b8 T_signbit(T a) { return T_bits(a) >= T_sign_bit(); }

static b8 T_isnan(T a) { return T_magnitude_bits(a) > T_infinity_bits(); }

static b8 T_isinf(T a) { return T_magnitude_bits(a) == T_infinity_bits(); }

static b8 T_isfinite(T a) { return T_magnitude_bits(a) < T_infinity_bits(); }

static b8 T_iszero(T a) { return T_magnitude_bits(a) == 0; }

static T T_negative(T a) { return T_from_bits(T_bits(a) ^ T_sign_bit()); }

static T T_absolute(T a) { return T_from_bits(T_magnitude_bits(a)); }

static T T_copysign(T a, T b) {
    return T_from_bits(T_magnitude_bits(a) | (T_bits(b) & T_sign_bit()));
}

static T T_highest(void) { return T_from_bits(T_infinity_bits()); }

static T T_lowest(void) { return T_negative(T_highest()); }

static T T_nan(void) { return T_from_bits(T_infinity_bits() | T_infinity_bits() >> 1); }

static T T_sign(T a) { return T_isnan(a) ? a : T_iszero(a) ? T_zero() : T_copysign(T_one(), a); }

// Rises with the value, and is the same for both zeros.
static U T_rank(T a) {
    return T_signbit(a) ? T_sign_bit() - T_magnitude_bits(a) : T_sign_bit() + T_magnitude_bits(a);
}

static T T_nextafter(T a, T b) {
    if (T_isnan(a) | T_isnan(b))
        return T_nan();
    if (T_rank(a) == T_rank(b))
        return b;
    if (T_iszero(a))
        return T_copysign(T_from_bits(1), b);
    bool outwards = (T_rank(a) < T_rank(b)) != T_signbit(a);
    return T_from_bits(outwards ? T_bits(a) + 1 : T_bits(a) - 1);
}

//@ flush32
static b8 f32_are_ordered(f32 a, f32 b) { return !(f32_isnan(a) | f32_isnan(b)); }

static b8 f32_equal(f32 a, f32 b) { return f32_are_ordered(a, b) & (f32_rank(a) == f32_rank(b)); }

static b8 f32_less(f32 a, f32 b) { return f32_are_ordered(a, b) & (f32_rank(a) < f32_rank(b)); }

static b8 f32_less_equal(f32 a, f32 b) {
    return f32_are_ordered(a, b) & (f32_rank(a) <= f32_rank(b));
}
