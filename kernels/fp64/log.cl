// Logarithms and inverse hyperbolic functions, from ln((1 + s) / (1 - s)) = 2 atanh(s).

// The number 2^power * (1 + s) / (1 - s), where s = numerator / denominator and |s| < 0.172.
typedef struct {
    SoftReal numerator;
    ulong denominator; // Q2.62, with its top bit set
    int power;
} SoftLogRatio;

// For a mantissa m in [1, 2), s is (m - 1) / (m + 1) below sqrt(2) and (m - 2) / (m + 2) above.
static SoftLogRatio soft_log_ratio(SoftReal x) {
    bool upper = soft_high(x.mantissa) > soft_high(SOFT_SQRT2.mantissa);
    ulong distance = upper ? -x.mantissa : x.mantissa ^ SOFT_SIGN;
    ulong denominator = (x.mantissa >> 1) + (upper ? 1UL << 63 : 1UL << 62);
    return (SoftLogRatio){soft_normalize(soft_sign_if(upper), 0, distance), denominator,
                          x.exponent + upper};
}

// 16 (atanh(s) / s - 1), from 16 s^2. Both are Q0.64.
static ulong soft_atanh_excess(ulong square) {
    return soft_mul_high(soft_atanh_series(square), square);
}

static SoftReal soft_log_of_ratio(SoftLogRatio x) {
    SoftReal s = soft_divide(x.numerator, (SoftReal){x.denominator, 1, 0});
    ulong excess = soft_atanh_excess(soft_square_fraction(soft_scale(s, 2)));
    SoftReal near_one = soft_multiply(s, (SoftReal){SOFT_SIGN | excess >> 5, 1, 0});
    if (x.power == 0)
        return near_one;
    return soft_add_ordered(soft_multiply(soft_from_int(x.power), SOFT_LN2), near_one);
}

static SoftReal soft_log(SoftReal x) { return soft_log_of_ratio(soft_log_ratio(x)); }

static SoftReal soft_log1p(SoftReal x) {
    SoftReal sum = soft_add(x, SOFT_REAL_ONE);
    SoftLogRatio ratio = soft_log_ratio(sum);
    // Near one, the sum has lost the low bits of x.
    ratio.numerator = soft_choose(ratio.power == 0, soft_scale(x, -sum.exponent), ratio.numerator);
    return soft_log_of_ratio(ratio);
}

static bool soft_has_finite_log(ulong x) { return soft_is_regular(x) && !soft_sign(x); }

static ulong soft_nonfinite_log(ulong x) {
    return soft_is_zero(x) ? SOFT_SIGN | SOFT_INFINITY : soft_sign(x) ? SOFT_NAN : x;
}

// The logarithm to the base whose own natural logarithm is 1 / factor.
static ulong soft_log_times(ulong x, SoftReal factor) {
    if (!soft_has_finite_log(x))
        return soft_nonfinite_log(x);
    return soft_round(soft_multiply(soft_log(soft_unpack(x)), factor));
}

//@ soft64

static f64 f64_log(f64 x) {
    return soft_has_finite_log(x) ? soft_round(soft_log(soft_unpack(x))) : soft_nonfinite_log(x);
}

static f64 f64_log2(f64 x) { return soft_log_times(x, SOFT_LOG2_E); }

static f64 f64_log10(f64 x) { return soft_log_times(x, SOFT_LOG10_E); }

static f64 f64_log1p(f64 x) {
    if (soft_is_tiny_or_nan(x) || x == SOFT_INFINITY)
        return x;
    if (soft_sign(x) && !soft_is_below(x, 0))
        return soft_magnitude(x) == SOFT_ONE ? SOFT_SIGN | SOFT_INFINITY : SOFT_NAN;
    return soft_round_normal(soft_log1p(soft_unpack_normal(x)));
}

// ln(1 + x + x^2 / (1 + sqrt(1 + x^2))), in which nothing cancels.
static f64 f64_arcsinh(f64 x) {
    if (soft_is_tiny_or_nan(x) || soft_is_infinite(x))
        return x;
    SoftReal size = soft_absolute(soft_unpack_normal(x));
    SoftReal square = soft_multiply(size, size);
    SoftReal root = soft_sqrt(soft_add(square, SOFT_REAL_ONE));
    SoftReal rest = soft_divide(square, soft_add(root, SOFT_REAL_ONE));
    return soft_round_normal(soft_signed(soft_sign(x), soft_log1p(soft_add(size, rest))));
}

// ln(1 + (x - 1) + sqrt((x - 1) (x + 1))).
static f64 f64_arccosh(f64 x) {
    if (x <= SOFT_ONE || x >= SOFT_INFINITY)
        return x == SOFT_ONE ? 0 : x == SOFT_INFINITY ? x : SOFT_NAN;
    SoftReal real = soft_unpack_normal(x);
    SoftReal below = soft_add_ordered(real, soft_negative(SOFT_REAL_ONE));
    SoftReal root = soft_sqrt(soft_multiply(below, soft_add_ordered(real, SOFT_REAL_ONE)));
    return soft_round_normal(soft_log1p(soft_add(below, root)));
}

// ln(1 + 2 x / (1 - x)) / 2.
static f64 f64_arctanh(f64 x) {
    if (soft_is_tiny_or_nan(x))
        return x;
    if (!soft_is_below(x, 0))
        return soft_magnitude(x) == SOFT_ONE ? x | SOFT_INFINITY : SOFT_NAN;
    SoftReal size = soft_absolute(soft_unpack_normal(x));
    SoftReal ratio = soft_divide(size, soft_add_ordered(SOFT_REAL_ONE, soft_negative(size)));
    SoftReal twice = soft_log1p(soft_scale(ratio, 1));
    return soft_round_normal(soft_signed(soft_sign(x), soft_scale(twice, -1)));
}

// Where the two terms cancel, the error is about 2^-58 of the larger argument, not of the result.
static f64 f64_logaddexp(f64 a, f64 b) {
    if (!soft_are_ordered(a, b))
        return SOFT_NAN;
    bool swap = soft_precedes(a, b);
    ulong greater = swap ? b : a, lesser = swap ? a : b;
    if (soft_is_infinite(greater) || soft_is_infinite(lesser))
        return soft_is_zero(greater) ? 0 : greater;
    SoftReal base = soft_unpack(greater);
    SoftReal gap = soft_add(soft_unpack_normal(lesser), soft_negative(base));
    return soft_round(soft_add(base, soft_log1p(soft_exp(soft_wide(gap)))));
}
