// Complex inverse trigonometric and hyperbolic functions, after Kahan's "Branch Cuts for Complex
// Elementary Functions". Each is computed in the first quadrant and takes its signs afterwards.

//@ T=complex
static T T_with_signs_of(T size, T a) {
    return (T)(R_copysign(size.x, a.x), R_copysign(size.y, a.y));
}

// What arcsin a and arccos a share: their real parts are the angles of a right triangle with
// the legs Re a and `.x`, and their imaginary parts have the magnitude `.y`.
static T T_leg_and_height(T a) {
    R x = R_absolute(a.x), y = R_absolute(a.y);
    if (!T_isfinite(a))
        return (T)(R_iszero(x) ? R_one() : y, T_isinf(a) ? R_highest() : R_nan());
    if (R_stored_exponent(T_larger_part(a)) < -R_digits())
        return (T)(R_one(), y);
    // Far out the height is a logarithm, and the leg is y.
    int power = min(T_headroom(a), 0);
    T scaled = T_scale((T)(x, y), power);
    T below = T_sqrt((T)(R_subtract(R_one(), scaled.x), scaled.y));
    T above = T_sqrt((T)(R_add(R_one(), scaled.x), scaled.y));
    R leg = R_add(R_multiply(below.x, above.x), R_multiply(below.y, above.y));
    R sinh_height = R_add(R_multiply(below.x, above.y), R_multiply(below.y, above.x));
    return (T)(power ? y : leg, R_add_octaves(R_arcsinh(sinh_height), power ? 2 : 0));
}

static T T_arcsin(T a) {
    T shape = T_leg_and_height(a);
    return (T)(R_arctan2(a.x, shape.x), R_copysign(shape.y, a.y));
}

static T T_arccos(T a) {
    T shape = T_leg_and_height(a);
    return (T)(R_arctan2(shape.x, a.x), R_copysign(shape.y, R_negative(a.y)));
}

static T T_arcsinh(T a) { return T_arcsin(a.yx).yx; }

static T T_arccosh(T a) {
    T turned = T_arccos(a);
    return (T)(R_absolute(turned.y), R_copysign(turned.x, a.y));
}

// log1p(4 x / |1 - a|^2) / 4 + i atan2(2 y, 1 - |a|^2) / 2.
static T T_arctanh(T a) {
    if (T_isinf(a))
        return T_with_signs_of((T)(R_zero(), R_isnan(a.y) ? a.y : R_half_pi()), a);
    R x = R_absolute(a.x), y = R_absolute(a.y), gap = R_subtract(R_one(), x);
    int far = min(T_headroom(a), 0);
    R distance = T_absolute(T_scale((T)(gap, y), far));
    // Beside the pole the quotient would overflow, but there log1p is a plain logarithm.
    int near = max(-R_digits() - R_frexp_exponent(distance), 0);
    distance = R_ldexp(distance, near);
    R quotient = R_divide(R_ldexp(R_divide(x, distance), 2 + 2 * far), distance);
    R real = R_ldexp(R_add_octaves(R_log1p(quotient), 2 * near), -2);
    R inside = R_subtract(R_multiply(gap, R_add(R_one(), x)), R_square(y));
    R imaginary = R_ldexp(R_arctan2(y, R_ldexp(inside, -1)), -1);
    return T_with_signs_of((T)(R_iszero(x) ? x : real, imaginary), a);
}

static T T_arctan(T a) { return T_arctanh(a.yx).yx; }
