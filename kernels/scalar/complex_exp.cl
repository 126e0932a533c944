// Complex exponentials, and the hyperbolic and trigonometric functions. Special values are those of
// C's Annex G. Drivers inline every emulated primitive, so a formula selects the argument of one
// call rather than make a call in each branch.

//@ T=float
// A product in which zero wins over infinity and NaN, as an exact zero should.
static T T_multiply_or_zero(T a, T b) {
    return T_iszero(a) | T_iszero(b) ? T_product_sign(a, b) : T_multiply(a, b);
}

//@ T=complex !emulated
static T T_cos_sin(R angle) { return (T)(R_cos(angle), R_sin(angle)); }

//@ T=complex
// (cosh x, sinh x).
static T T_cosh_sinh(R x) {
    R growth = R_expm1(R_absolute(x));
    R decay = R_isinf(growth) ? R_one() : R_divide(growth, R_add(growth, R_one()));
    R cosh_x = R_add(R_ldexp(R_multiply(growth, decay), -1), R_one());
    return (T)(cosh_x, R_copysign(R_ldexp(R_add(growth, decay), -1), x));
}

// The direction of e^a. An infinite result keeps an infinite real part even if it has none.
static T T_direction(T a) {
    if (R_isfinite(a.y))
        return T_cos_sin(a.y);
    return (T)(R_isinf(a.x) ? R_one() : R_nan(), R_copysign(R_nan(), a.y));
}

// The product, part by part, of `direction` and `size`. A size that would overflow by itself comes
// as two factors, of which `rest` is the second.
static T T_stretch(T direction, T size, bool has_rest, R rest) {
    T product =
        (T)(R_multiply_or_zero(direction.x, size.x), R_multiply_or_zero(direction.y, size.y));
    if (!has_rest)
        return product;
    return (T)(R_multiply_or_zero(product.x, rest), R_multiply_or_zero(product.y, rest));
}

// e^a, given its direction and either its magnitude or the root of that.
static T T_exp_from_polar(T a, T direction, R size, bool is_root) {
    if (R_isfinite(a.x) & !R_isfinite(a.y))
        return T_nan();
    return T_stretch(direction, (T)(size), is_root, size);
}

static T T_exp_along(T a, T direction) {
    bool huge = R_less(R_exp_limit(), a.x);
    return T_exp_from_polar(a, direction, R_exp(huge ? R_ldexp(a.x, -1) : a.x), huge);
}

static T T_exp(T a) { return T_exp_along(a, T_direction(a)); }

static T T_exp2(T a) {
    bool huge = R_less(R_from_i32(R_max_exponent()), a.x);
    T direction = T_direction((T)(a.x, R_multiply(a.y, R_ln2())));
    return T_exp_from_polar(a, direction, R_exp2(huge ? R_ldexp(a.x, -1) : a.x), huge);
}

// Near the imaginary axis, the real part is expm1(x) cos y - (1 - cos y).
static T T_expm1(T a) {
    T direction = T_direction(a), whole = T_exp_along(a, direction);
    R minuend = whole.x, subtrahend = R_one();
    if (R_less(R_absolute(a.x), R_one()) & !R_signbit(direction.x)) {
        minuend = R_multiply(R_expm1(a.x), direction.x);
        subtrahend = R_divide(R_square(direction.y), R_add(direction.x, R_one()));
    }
    // As in exp(a) - 1, the real part is +0 for every zero.
    bool is_zero = R_iszero(a.x) & R_iszero(a.y);
    return (T)(is_zero ? R_zero() : R_subtract(minuend, subtrahend), whole.y);
}

// cosh x cos y + i sinh x sin y, or the same with cosh and sinh exchanged.
static T T_hyperbolic(T a, bool is_sinh) {
    bool huge = R_less(R_exp_limit(), R_absolute(a.x));
    T size = T_cosh_sinh(huge ? R_ldexp(a.x, -1) : a.x);
    return T_stretch(T_direction(a), is_sinh ? size.yx : size, huge, R_ldexp(size.x, 1));
}

static T T_sinh(T a) { return T_hyperbolic(a, true); }

static T T_cosh(T a) { return T_hyperbolic(a, false); }

// (sinh x cosh x + i sin y cos y) / (sinh^2 x + cos^2 y), in which nothing cancels.
static T T_tanh(T a) {
    R unit = R_copysign(R_one(), a.x);
    if (R_isinf(a.x) & !R_isfinite(a.y))
        return (T)(unit, R_copysign(R_zero(), a.y));
    T circular = T_direction(a), hyperbolic = T_cosh_sinh(a.x);
    // Far out, the real part is 1 and the divisor cosh^2 x, which must not be formed.
    bool far = R_less(R_from_f32(20.0f), R_absolute(a.x)) & R_isfinite(a.y);
    R divisor = far ? hyperbolic.x : R_add(R_square(hyperbolic.y), R_square(circular.x));
    R first = R_divide(R_multiply(circular.x, circular.y), divisor);
    R second = R_divide(far ? first : R_multiply(hyperbolic.x, hyperbolic.y), divisor);
    if (far)
        return (T)(unit, second);
    return (T)(R_iszero(a.x) ? a.x : second, R_iszero(a.y) ? a.y : first);
}

static T T_sin(T a) { return T_over_i(T_sinh(T_times_i(a))); }

static T T_cos(T a) { return T_cosh(T_times_i(a)); }

static T T_tan(T a) { return T_over_i(T_tanh(T_times_i(a))); }
