// Conversions between binary64 and integers.

static ulong soft_from_magnitude32(uint sign, uint magnitude) {
    int zeros = clz(magnitude);
    SoftReal real = {soft_join(magnitude << zeros, 0), 31 - zeros, sign};
    return magnitude == 0 ? 0 : soft_round_normal(real);
}

static ulong soft_from_magnitude64(uint sign, ulong magnitude) {
    return magnitude == 0 ? 0 : soft_round_normal(soft_normalize(sign, 63, magnitude));
}

// The whole part of |x|, saturating; 0 for NaN.
static ulong soft_whole_part(ulong x) {
    SoftReal real = soft_unpack_normal(x);
    if (real.exponent > 63)
        return soft_is_nan(x) ? 0 : ~0UL;
    return soft_shift_right(real.mantissa, 63 - real.exponent);
}

//@ soft64

static f64 f64_from_u32(u32 x) { return soft_from_magnitude32(0, x); }

static f64 f64_from_i32(i32 x) {
    return soft_from_magnitude32(x & 0x80000000u, x < 0 ? -(uint)x : (uint)x);
}

static f64 f64_from_u64(u64 x) { return soft_from_magnitude64(0, x); }

static f64 f64_from_i64(i64 x) {
    return soft_from_magnitude64(soft_sign(x), soft_negate_if(x < 0, x));
}

static i64 i64_from_f64(f64 x) {
    ulong whole = soft_whole_part(x);
    if (soft_sign(whole))
        return soft_sign(x) ? LONG_MIN : LONG_MAX;
    return soft_negate_if(soft_sign(x) != 0, whole);
}

static u64 u64_from_f64(f64 x) { return soft_sign(x) ? (u64)i64_from_f64(x) : soft_whole_part(x); }
