// The error function and its complement.

// 28, where erfc has underflowed: larger arguments act as this one.
#define SOFT_ERFC_LIMIT 0x403c000000000000UL

// erfc |x| = e^(-x^2) p(t) / (|x| + 4), where p varies gently with t = (|x| - 4) / (|x| + 4).
static SoftReal soft_erfc_of_magnitude(ulong x) {
    SoftReal size = soft_unpack_normal(min(soft_magnitude(x), SOFT_ERFC_LIMIT));
    SoftWide square = soft_multiply_wide(soft_wide(size), soft_wide(soft_negative(size)));
    SoftReal inverse = soft_divide(SOFT_REAL_ONE, soft_add(size, soft_scale(SOFT_REAL_ONE, 2)));

    // The quotient is always short, so 4 / (|x| + 4) is a fraction even at zero.
    ulong share = soft_fraction(soft_scale(inverse, 2));
    bool far = !soft_sign(share);
    ulong series = soft_erfc_series((far ? ~share : share) << 1, far);
    return soft_multiply(soft_multiply(soft_exp(square), inverse), soft_normalize(0, 3, series));
}

static ulong soft_erfc(ulong x) {
    if (soft_is_nan(x))
        return x;
    SoftReal tail = soft_erfc_of_magnitude(x);
    if (soft_sign(x))
        tail = soft_add_ordered(SOFT_REAL_TWO, soft_negative(tail));
    return soft_round(tail);
}

//@ soft64

static f64 f64_erf(f64 x) {
    if (soft_is_nan(x))
        return x;
    if (soft_is_below(x, 0)) {
        SoftReal real = soft_unpack(x);
        return soft_round(soft_multiply_fixed(real, soft_erf_series(soft_square_fraction(real))));
    }
    SoftReal size = soft_add_ordered(SOFT_REAL_ONE, soft_negative(soft_erfc_of_magnitude(x)));
    return soft_round_normal(soft_signed(soft_sign(x), size));
}

static f64 f64_erfc(f64 x) { return soft_erfc(x); }
