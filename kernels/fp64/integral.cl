// Rounding to whole numbers, and scaling by powers of two.

// The bits of x that are worth less than one: for |x| < 1, all but the sign.
static ulong soft_fraction_mask(ulong x) {
    int count = max(SOFT_BIAS + 52 - soft_biased_exponent(x), 0);
    // Arithmetic shifts fill a limb with ones; for a selection, Intel's compiler would branch.
    uint low = ~(~0u << count) | (31 - count) >> 31;
    uint high = ~(~0u << max(count - 32, 0)) | (52 - count) >> 31;
    return soft_join(high & 0x7fffffffu, low);
}

static ulong soft_round_to_whole(ulong x, bool away_from_zero) {
    if (soft_is_below(x, 0))
        return soft_with_sign(soft_sign(x), away_from_zero && !soft_is_zero(x) ? SOFT_ONE : 0);
    ulong mask = soft_fraction_mask(x);
    return (away_from_zero ? x + mask : x) & ~mask;
}

// For |x| >= 1. The exponent of [1, 2) is odd, so it can stand in for the implicit bit.
static bool soft_has_odd_whole_part(ulong x) {
    return soft_is_below(x, 53) && (x & (soft_fraction_mask(x) + 1)) != 0;
}

static bool soft_is_whole(ulong x) { return (x & soft_fraction_mask(x)) == 0; }

static ulong soft_ldexp(ulong x, int power) {
    if (!soft_is_finite(x))
        return x;
    return soft_round(soft_scale(soft_unpack(x), clamp(power, -4096, 4096)));
}

//@ soft64

static f64 f64_trunc(f64 x) { return x & ~soft_fraction_mask(x); }

static f64 f64_floor(f64 x) { return soft_round_to_whole(x, soft_sign(x) != 0); }

static f64 f64_ceil(f64 x) { return soft_round_to_whole(x, soft_sign(x) == 0); }

static f64 f64_rint(f64 x) {
    if (soft_is_below(x, 0))
        return soft_round_to_whole(x, soft_magnitude(x) > 0x3fe0000000000000UL);
    ulong mask = soft_fraction_mask(x);
    return (x + ((mask + soft_has_odd_whole_part(x)) >> 1)) & ~mask;
}

static f64 f64_ldexp(f64 x, i32 power) { return soft_ldexp(x, power); }

static f64 f64_frexp_mantissa(f64 x) {
    SoftReal real = soft_unpack(x);
    real.exponent = -1;
    return soft_is_regular(x) ? soft_round_normal(real) : x;
}

static i32 f64_frexp_exponent(f64 x) {
    return soft_is_regular(x) ? soft_unpack(x).exponent + 1 : 0;
}
