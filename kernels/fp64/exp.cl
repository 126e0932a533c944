// Exponentials and hyperbolic functions, all by way of 2^t.
//
// Exponents saturate, so soft_unpack_normal serves for every argument but NaN: an infinity acts as
// a huge number, a zero or subnormal as a tiny one.

typedef struct {
    ulong fraction; // Q0.64
    int whole;
} SoftSplit;

// The floor of t, which saturates far outside binary64's range of exponents, and what is left.
static SoftSplit soft_split(SoftWide t) {
    Soft128 fixed = soft_shift_right_sticky128(t.mantissa, max(31 - t.exponent, 0)); // Q32.96
    ulong fraction = soft_join(soft_low(fixed.high), soft_high(fixed.low));
    int whole = min(soft_high(fixed.high), 4096u);
    return (SoftSplit){soft_negate_if(t.sign, fraction), t.sign ? -whole - (fraction != 0) : whole};
}

// 2^t from the slope (2^f - 1) / f at its fraction f, a form that is exact for whole numbers.
static SoftReal soft_exp2_from_slope(SoftSplit t, ulong slope) {
    return soft_normalize_once(0, t.whole + 1, (1UL << 62) + soft_mul_high(slope, t.fraction));
}

static SoftReal soft_exp2(SoftWide t) {
    SoftSplit split = soft_split(t);
    return soft_exp2_from_slope(split, soft_exp2_slope(split.fraction));
}

static SoftReal soft_exp(SoftWide x) { return soft_exp2(soft_multiply_wide(x, SOFT_WIDE_LOG2_E)); }

// e^|x| - 1.
static SoftReal soft_growth(SoftReal x) {
    SoftWide t = soft_multiply_wide(soft_wide(soft_absolute(x)), SOFT_WIDE_LOG2_E);
    SoftSplit split = soft_split(t);
    ulong slope = soft_exp2_slope(split.fraction);
    if (split.whole == 0)
        return soft_multiply_fixed(soft_normalize_once(0, t.exponent, t.mantissa.high), slope << 1);
    return soft_add_ordered(soft_exp2_from_slope(split, slope), soft_negative(SOFT_REAL_ONE));
}

// 1 - e^-|x|, from e^|x| - 1.
static SoftReal soft_decay(SoftReal growth) {
    return soft_divide(growth, soft_add(growth, SOFT_REAL_ONE));
}

// Whether a function that leaves the origin with slope one returns x itself.
static bool soft_is_tiny_or_nan(ulong x) { return soft_is_below(x, -54) || soft_is_nan(x); }

//@ soft64

static f64 f64_exp(f64 x) {
    return soft_is_nan(x) ? x : soft_round(soft_exp(soft_wide(soft_unpack_normal(x))));
}

static f64 f64_exp2(f64 x) {
    return soft_is_nan(x) ? x : soft_round(soft_exp2(soft_wide(soft_unpack_normal(x))));
}

static f64 f64_expm1(f64 x) {
    if (soft_is_tiny_or_nan(x))
        return x;
    SoftReal result = soft_growth(soft_unpack_normal(x));
    if (soft_sign(x))
        result = soft_negative(soft_decay(result));
    return soft_round(result);
}

static f64 f64_sinh(f64 x) {
    if (soft_is_tiny_or_nan(x))
        return x;
    SoftReal growth = soft_growth(soft_unpack_normal(x));
    SoftReal twice = soft_add(growth, soft_decay(growth));
    return soft_with_sign(soft_sign(x), soft_round(soft_scale(twice, -1)));
}

static f64 f64_cosh(f64 x) {
    if (soft_is_nan(x))
        return x;
    SoftReal rising = soft_exp(soft_wide(soft_absolute(soft_unpack_normal(x))));
    SoftReal twice = soft_add_ordered(rising, soft_divide(SOFT_REAL_ONE, rising));
    return soft_round(soft_scale(twice, -1));
}

static f64 f64_tanh(f64 x) {
    if (soft_is_tiny_or_nan(x))
        return x;
    SoftReal growth = soft_growth(soft_scale(soft_unpack_normal(x), 1));
    SoftReal ratio = soft_divide(growth, soft_add(growth, SOFT_REAL_TWO));
    return soft_round_normal(soft_signed(soft_sign(x), ratio));
}
