// Correctly rounded arithmetic. Each operation tests once for normal operands, so that zeros,
// subnormals, infinities and NaN cost the common path a single branch.

// Right if an operand is infinite or NaN.
static ulong soft_nonfinite_sum(ulong a, ulong b) {
    return soft_is_finite(a) ? b : soft_is_finite(b) || a == b ? a : SOFT_NAN;
}

// Right if an operand is zero, infinite or NaN.
static ulong soft_irregular_product(ulong a, ulong b) {
    bool has_zero = soft_is_zero(a) || soft_is_zero(b);
    bool finite = soft_is_finite(a) && soft_is_finite(b);
    bool invalid = soft_is_nan(a) || soft_is_nan(b) || has_zero;
    return soft_with_sign(soft_sign(a ^ b), finite ? 0 : invalid ? SOFT_NAN : SOFT_INFINITY);
}

// Exchanges zero and infinity, which turns the special cases of a quotient into a product's.
static ulong soft_irregular_reciprocal(ulong x) {
    return soft_is_zero(x) || soft_is_infinite(x) ? x ^ SOFT_INFINITY : x;
}

// A mantissa that rounds as the exact result does, from the nearest 54-bit integer to an estimate
// and the remainder that this integer leaves.
static ulong soft_settle(ulong nearest, long remainder) {
    return (nearest << 10) + (remainder < 0 ? -1L : remainder != 0);
}

//@ soft64

static f64 f64_add(f64 a, f64 b) {
    bool swap = soft_magnitude(a) < soft_magnitude(b);
    ulong larger = swap ? b : a, smaller = swap ? a : b;
    SoftReal x = soft_unpack_normal(larger), y = soft_unpack_normal(smaller);
    if (!soft_is_finite(larger) || soft_is_below(smaller, -1022)) {
        if (!soft_is_finite(larger))
            return soft_nonfinite_sum(larger, smaller);
        if (soft_is_zero(smaller))
            return soft_is_zero(larger) ? larger & smaller : larger;
        // Sums are exact below 2^-1021, where the bits of a magnitude count linearly.
        if (soft_is_below(larger, -1022)) {
            ulong sum = larger + soft_negate_if(x.sign != y.sign, soft_magnitude(smaller));
            return sum == SOFT_SIGN ? 0 : sum;
        }
        y = (SoftReal){smaller << 11, 1 - SOFT_BIAS, y.sign};
    }
    return soft_round(soft_add_ordered(x, y));
}

static f64 f64_subtract(f64 a, f64 b) { return f64_add(a, b ^ SOFT_SIGN); }

static f64 f64_multiply(f64 a, f64 b) {
    SoftReal x = soft_unpack_normal(a), y = soft_unpack_normal(b);
    if (!soft_is_normal(a) || !soft_is_normal(b)) {
        if (!soft_is_regular(a) || !soft_is_regular(b))
            return soft_irregular_product(a, b);
        x = soft_unpack(a);
        y = soft_unpack(b);
    }
    Soft128 product = soft_mul_full(x.mantissa, y.mantissa);
    ulong bits = product.high | (product.low != 0);
    return soft_round(soft_normalize_once(soft_sign(a ^ b), x.exponent + y.exponent + 1, bits));
}

static f64 f64_fma(f64 a, f64 b, f64 c) {
    SoftReal x = soft_unpack_normal(a), y = soft_unpack_normal(b), z = soft_unpack_normal(c);
    if (!soft_is_normal(a) || !soft_is_normal(b) || !soft_is_normal(c)) {
        if (!soft_is_regular(a) || !soft_is_regular(b)) {
            ulong product = soft_irregular_product(a, b);
            if (soft_is_zero(product))
                return soft_is_zero(c) ? product & c : c;
            return soft_nonfinite_sum(product, c);
        }
        if (!soft_is_finite(c))
            return c;
        x = soft_unpack(a);
        y = soft_unpack(b);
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
    return soft_round(soft_normalize128(sign, exponent, soft_negate128_if(flip != 0, sum)));
}

static f64 f64_divide(f64 a, f64 b) {
    SoftReal x = soft_unpack_normal(a), y = soft_unpack_normal(b);
    if (!soft_is_normal(a) || !soft_is_normal(b)) {
        if (!soft_is_regular(a) || !soft_is_regular(b))
            return soft_irregular_product(a, soft_irregular_reciprocal(b));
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
    return soft_with_sign(x.sign, soft_round(soft_normalize(0, y.exponent + 11, remainder)));
}
