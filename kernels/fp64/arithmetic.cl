// Correctly rounded arithmetic. Each operation tests its operands once, so that the special ones
// cost the common path a single branch.

typedef struct {
    ulong larger;
    ulong smaller;
} SoftPair;

// By magnitude, which puts NaN above infinity.
static SoftPair soft_order(ulong a, ulong b) {
    bool swap = soft_magnitude(a) < soft_magnitude(b);
    return (SoftPair){swap ? b : a, swap ? a : b};
}

// The exponent field in place, where a subnormal counts as having the lowest normal exponent.
static uint soft_scale_field(ulong x) { return max(soft_high(x) & 0x7ff00000u, 0x00100000u); }

// The mantissa one place below the top, where a subnormal keeps its leading zeros.
static ulong soft_stored_mantissa(ulong x) {
    return soft_join(soft_high(x) - soft_scale_field(x) + 0x00100000u, soft_low(x)) << 10;
}

// For a term that is infinite or NaN, and another that is NaN only if the first is.
static ulong soft_nonfinite_sum(ulong term, ulong other) {
    return (term ^ other) == SOFT_SIGN ? SOFT_NAN : term;
}

// For a larger factor that is infinite or NaN.
static ulong soft_nonfinite_product(SoftPair factors) {
    return soft_is_zero(factors.smaller) ? SOFT_NAN
                                         : factors.larger ^ (factors.smaller & SOFT_SIGN);
}

// For operands that are not both regular.
static ulong soft_irregular_quotient(ulong a, ulong b) {
    ulong top = soft_magnitude(a), bottom = soft_magnitude(b);
    bool invalid = soft_is_nan(a) || soft_is_nan(b) || top == bottom;
    return soft_with_sign(soft_sign(a ^ b), invalid ? SOFT_NAN : top > bottom ? SOFT_INFINITY : 0);
}

// A mantissa that rounds as the exact result does, from the nearest 54-bit integer to an estimate
// and the remainder that this integer leaves.
static ulong soft_settle(ulong nearest, long remainder) {
    return (nearest << 10) + (remainder < 0 ? -1L : remainder != 0);
}

//@ soft64

// Subnormals take the common path: it only has to stop normalising at the lowest exponent.
static f64 f64_add(f64 a, f64 b) {
    SoftPair terms = soft_order(a, b);
    uint sign = soft_sign(terms.larger), field = soft_scale_field(terms.larger);
    int gap = (field - soft_scale_field(terms.smaller)) >> 20;
    ulong aligned = soft_shift_right_sticky(soft_stored_mantissa(terms.smaller), gap);
    uint flip = (int)soft_high(a ^ b) >> 31;
    ulong sum = soft_stored_mantissa(terms.larger) + (aligned ^ soft_join(flip, flip)) + (flip & 1);
    int exponent = (int)(field >> 20) - SOFT_BIAS + 1;
    if (soft_high(sum) == 0 || exponent > SOFT_BIAS) {
        if (!soft_is_finite(terms.larger))
            return soft_nonfinite_sum(terms.larger, terms.smaller);
        if (sum == 0)
            return a & b & SOFT_SIGN;
        if (exponent > SOFT_BIAS && soft_sign(sum))
            return soft_with_sign(sign, SOFT_INFINITY);
        if (soft_high(sum) == 0 && exponent - 32 > -SOFT_BIAS) {
            sum = soft_join(soft_low(sum), 0);
            exponent -= 32;
        }
    }
    int zeros = min((int)clz(soft_high(sum)), exponent + SOFT_BIAS - 1);
    return soft_round_normal((SoftReal){soft_shift_left(sum, zeros), exponent - zeros, sign});
}

static f64 f64_subtract(f64 a, f64 b) { return f64_add(a, b ^ SOFT_SIGN); }

static f64 f64_multiply(f64 a, f64 b) {
    SoftReal x = soft_unpack_normal(a), y = soft_unpack_normal(b);
    if (!soft_is_normal(a) || !soft_is_normal(b)) {
        SoftPair factors = soft_order(a, b);
        if (!soft_is_finite(factors.larger))
            return soft_nonfinite_product(factors);
        x = soft_unpack_normal(factors.larger); // if subnormal too, the product underflows anyway
        y = soft_unpack(factors.smaller);
    }
    Soft128 product = soft_mul_full(x.mantissa, y.mantissa);
    uint sticky = min(soft_high(product.low) | soft_low(product.low), 1u);
    ulong bits = soft_join(soft_high(product.high), soft_low(product.high) | sticky);
    return soft_round(soft_normalize_once(soft_sign(a ^ b), x.exponent + y.exponent + 1, bits));
}

static f64 f64_fma(f64 a, f64 b, f64 c) {
    SoftReal x = soft_unpack_normal(a), y = soft_unpack_normal(b), z = soft_unpack_normal(c);
    if (!soft_is_normal(a) || !soft_is_normal(b) || !soft_is_normal(c)) {
        SoftPair factors = soft_order(a, b);
        if (!soft_is_finite(factors.larger) && !soft_is_nan(c))
            return soft_nonfinite_sum(soft_nonfinite_product(factors), c);
        if (!soft_is_finite(c))
            return c;
        if (soft_is_zero(factors.smaller))
            return soft_is_zero(c) ? (a ^ b) & c : c;
        x = soft_unpack_normal(factors.larger); // if subnormal too, only the product's sign counts
        y = soft_unpack(factors.smaller);
        z = soft_unpack(c);
    }
    Soft128 product = soft_mul_full(x.mantissa, y.mantissa);
    int gap = x.exponent + y.exponent + 1 - z.exponent;
    uint product_sign = soft_sign(a ^ b);

    // Both terms move right by at least one place, which leaves room for a carry or a sign.
    bool product_leads = gap >= 0;
    Soft128 leading = {product_leads ? product.high : z.mantissa, product_leads ? product.low : 0};
    Soft128 trailing = {product_leads ? z.mantissa : product.high, product_leads ? 0 : product.low};
    leading = (Soft128){leading.high >> 1, leading.high << 63 | leading.low >> 1};
    trailing = soft_shift_right_sticky128(trailing, max(gap, -gap) + 1);

    bool opposed = product_sign != z.sign;
    Soft128 sum = soft_add128(leading, soft_negate128_if(opposed, trailing));
    uint flip = opposed ? soft_sign(sum.high) : 0;
    uint sign = (product_leads ? product_sign : z.sign) ^ flip;
    int exponent = z.exponent + max(gap, 0) + 1;
    SoftReal result = soft_normalize128(sign, exponent, soft_negate128_if(flip != 0, sum));
    result.sign &= soft_high(result.mantissa); // exact cancellation gives +0
    return soft_round(result);
}

static f64 f64_divide(f64 a, f64 b) {
    SoftReal x = soft_unpack_normal(a), y = soft_unpack_normal(b);
    if (!soft_is_normal(a) || !soft_is_normal(b)) {
        if (!soft_is_regular(a) || !soft_is_regular(b))
            return soft_irregular_quotient(a, b);
        x = soft_unpack(a);
        y = soft_unpack(b);
    }
    bool below_one = x.mantissa < y.mantissa;
    ulong dividend = below_one ? x.mantissa : x.mantissa >> 1;
    ulong nearest = (soft_quotient(dividend, y.mantissa) + 0x100) >> 9;
    ulong remainder = (dividend << 43) - soft_mul_low(nearest, y.mantissa >> 11);
    int exponent = x.exponent - y.exponent - below_one;
    return soft_round((SoftReal){soft_settle(nearest, remainder), exponent, soft_sign(a ^ b)});
}

static f64 f64_sqrt(f64 a) {
    SoftReal x = soft_unpack_normal(a);
    if (!soft_is_positive_normal(a)) {
        if (soft_is_zero(a) || a >= SOFT_INFINITY)
            return soft_is_zero(a) || a == SOFT_INFINITY ? a : SOFT_NAN;
        x = soft_unpack(a);
    }
    ulong square = x.exponent & 1 ? x.mantissa : x.mantissa >> 1;
    ulong nearest = (soft_root(square) + 0x200) >> 10;
    ulong remainder = (square << 44) - soft_mul_low(nearest, nearest);
    return soft_round_normal((SoftReal){soft_settle(nearest, remainder), x.exponent >> 1, 0});
}

// Long division, 28 bits a step: at most 75 iterations.
static f64 f64_fmod(f64 a, f64 b) {
    if (!soft_is_finite(a) || soft_is_nan(b) || soft_is_zero(b))
        return SOFT_NAN;
    if (soft_magnitude(a) < soft_magnitude(b))
        return a;
    SoftReal x = soft_unpack(a), y = soft_unpack(b);
    uint reciprocal = soft_reciprocal(y.mantissa);
    ulong divisor = y.mantissa >> 11, remainder = x.mantissa >> 11;
    remainder -= remainder >= divisor ? divisor : 0;
    for (int gap = x.exponent - y.exponent; gap > 0; gap -= 28) {
        int step = min(gap, 28);
        uint digit = mul_hi(soft_low(remainder >> 21), reciprocal) >> (31 - step);
        remainder = soft_shift_left(remainder, step) - soft_mul_low(divisor, digit);
        remainder -= remainder >= divisor ? divisor : 0; // the digit may be one short
    }
    return soft_round(soft_normalize(x.sign, y.exponent + 11, remainder));
}
