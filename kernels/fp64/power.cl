// Powers and roots.

// The ratio's s to 80 bits: the usual quotient, corrected by its exact remainder.
static SoftWide soft_wide_ratio(SoftLogRatio x) {
    ulong dividend = x.numerator.mantissa >> 1;
    ulong quotient = soft_quotient(dividend, x.denominator);
    Soft128 product = soft_mul_full(quotient, x.denominator);
    Soft128 remainder = soft_add128((Soft128){dividend >> 1, 0}, soft_negate128_if(true, product));
    uint leading = soft_low(remainder.high) << 24 | soft_high(remainder.low) >> 8;
    ulong correction = soft_mul_32x32(leading, soft_reciprocal(x.denominator));
    Soft128 mantissa = {quotient + (correction >> 55), correction << 9};
    return (SoftWide){mantissa, x.numerator.exponent, x.numerator.sign};
}

// log2 |x| to 65 bits, since an exponent near the end of the range magnifies its error 745 times.
static SoftWide soft_wide_log2(SoftReal x) {
    SoftLogRatio ratio = soft_log_ratio(x);
    SoftWide s = soft_wide_ratio(ratio);
    ulong fourfold = soft_shift_right_sticky128(s.mantissa, 61 - s.exponent).low;
    ulong excess = soft_atanh_excess(soft_mul_high(fourfold, fourfold));
    Soft128 extra = soft_mul_full(s.mantissa.high, excess);
    extra = (Soft128){extra.high >> 4, extra.high << 60 | extra.low >> 4};
    SoftWide natural = {soft_add128(s.mantissa, extra), s.exponent + 1, s.sign};
    SoftWide near_one = soft_multiply_wide(natural, SOFT_WIDE_LOG2_E);
    if (ratio.power == 0)
        return near_one;

    uint sign = soft_sign_if(ratio.power < 0);
    Soft128 whole = {soft_join(max(ratio.power, -ratio.power) << 20, 0), 0}; // Q12.116
    Soft128 fraction = soft_shift_right_sticky128(near_one.mantissa, 11 - near_one.exponent);
    return (SoftWide){soft_add128(whole, soft_negate128_if(sign != s.sign, fraction)), 11, sign};
}

//@ soft64

static f64 f64_power(f64 x, f64 y) {
    if (x == SOFT_ONE || soft_is_zero(y))
        return SOFT_ONE;
    if (!soft_are_ordered(x, y))
        return SOFT_NAN;
    uint sign = 0;
    if (soft_sign(x)) {
        if (soft_is_whole(y))
            sign = soft_sign_if(soft_has_odd_whole_part(y));
        else if (soft_is_regular(x))
            return SOFT_NAN;
    }
    if (!soft_is_regular(x))
        return soft_with_sign(sign, soft_is_zero(x) == (soft_sign(y) != 0) ? SOFT_INFINITY : 0);
    // As in the exponentials, an infinite y acts as a huge one.
    SoftWide t =
        soft_multiply_wide(soft_wide_log2(soft_unpack(x)), soft_wide(soft_unpack_normal(y)));
    return soft_round(soft_signed(sign, soft_exp2(t)));
}

static f64 f64_hypot(f64 a, f64 b) {
    if (!soft_is_finite(a) || !soft_is_finite(b))
        return soft_is_infinite(a) || soft_is_infinite(b) ? SOFT_INFINITY : SOFT_NAN;
    SoftPair sides = soft_order(a, b);
    SoftReal x = soft_unpack(sides.larger), y = soft_unpack(sides.smaller);
    return soft_round(soft_sqrt(soft_add_ordered(soft_multiply(x, x), soft_multiply(y, y))));
}

static f64 f64_cbrt(f64 x) {
    if (!soft_is_regular(x))
        return x;
    SoftReal real = soft_unpack(x);
    int third = (((real.exponent + 1200) * 21846) >> 16) - 400; // the floor of exponent / 3
    int rest = real.exponent - 3 * third;
    ulong factor = rest == 0 ? SOFT_SIGN : rest == 1 ? SOFT_CBRT2.mantissa : SOFT_CBRT4.mantissa;
    SoftReal scale = {factor, third, real.sign};
    return soft_round_normal(soft_multiply_fixed(scale, soft_cbrt_series(real.mantissa << 1)));
}
