// Inverse trigonometric functions, all as the angle of a point.

// The angle of (x, y), which is a multiple of pi/4 plus an arctangent of at most pi/8.
static SoftReal soft_angle(SoftReal y, SoftReal x) {
    bool steep = soft_exceeds(y, x);
    SoftReal rise = soft_absolute(soft_choose(steep, x, y));
    SoftReal run = soft_absolute(soft_choose(steep, y, x));

    // Near the diagonal, atan(rise / run) = pi/4 - atan((run - rise) / (run + rise)).
    ulong long_side = run.mantissa >> 1;
    ulong short_side = soft_shift_right(rise.mantissa, max(run.exponent - rise.exponent, 0) + 1);
    bool diagonal = soft_high(short_side) > mul_hi(soft_high(long_side), SOFT_TAN_EIGHTH_PI);
    SoftReal tangent =
        soft_divide(soft_choose(diagonal, soft_normalize(0, 0, long_side - short_side), rise),
                    soft_choose(diagonal, soft_normalize_once(0, 0, long_side + short_side), run));
    ulong series = soft_atan_series(soft_square_fraction(soft_scale(tangent, 1)));
    SoftReal arc = soft_multiply_fixed(tangent, series);

    int eighths = diagonal ? 1 : steep ? 2 : 0;
    eighths = x.sign ? 4 - eighths : eighths;
    arc.sign = soft_sign_if(diagonal != steep) ^ x.sign;
    SoftReal base = soft_multiply(soft_from_int(eighths), soft_scale(SOFT_PI, -2));
    if (eighths != 0)
        arc = soft_add_ordered(base, arc);
    return soft_signed(y.sign, arc);
}

// An infinity becomes a number that dwarfs every finite one.
static SoftReal soft_unpack_coordinate(ulong x) {
    return soft_scale(soft_unpack(x), soft_is_finite(x) ? 0 : 4096);
}

// sqrt(1 - x^2), for |x| <= 1. The factors 1 - x and 1 + x are exact where it matters.
static SoftReal soft_other_leg(SoftReal x) {
    SoftReal below = soft_add_ordered(SOFT_REAL_ONE, soft_negative(x));
    return soft_sqrt(soft_multiply(below, soft_add_ordered(SOFT_REAL_ONE, x)));
}

//@ soft64

static f64 f64_arctan2(f64 y, f64 x) {
    if (!soft_are_ordered(y, x))
        return SOFT_NAN;
    return soft_round(soft_angle(soft_unpack_coordinate(y), soft_unpack_coordinate(x)));
}

static f64 f64_arctan(f64 x) {
    if (soft_is_tiny_or_nan(x))
        return x;
    return soft_round_normal(soft_angle(soft_unpack_normal(x), SOFT_REAL_ONE));
}

static f64 f64_arcsin(f64 x) {
    if (soft_magnitude(x) > SOFT_ONE)
        return SOFT_NAN;
    if (soft_is_tiny_or_nan(x))
        return x;
    SoftReal sine = soft_unpack_normal(x);
    return soft_round_normal(soft_angle(sine, soft_other_leg(sine)));
}

static f64 f64_arccos(f64 x) {
    if (soft_magnitude(x) >= SOFT_ONE && x != (SOFT_SIGN | SOFT_ONE))
        return x == SOFT_ONE ? 0 : SOFT_NAN;
    SoftReal cosine = soft_unpack_normal(x); // zeros and subnormals act as tiny numbers
    return soft_round_normal(soft_angle(soft_other_leg(cosine), cosine));
}
