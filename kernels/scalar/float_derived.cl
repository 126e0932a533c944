// Float operations written on primitives, and so the same for native and emulated types.

//@ T=float
static T T_reciprocal(T a) { return T_divide(T_one(), a); }

// A zero with the sign of a * b.
static T T_product_sign(T a, T b) { return T_from_bits((T_bits(a) ^ T_bits(b)) & T_sign_bit()); }

// Whether `fmod` has left `rest` on the wrong side of zero for a floored division by `b`.
static b8 T_rounds_up(T rest, T b) { return !T_iszero(rest) & (T_signbit(rest) != T_signbit(b)); }

static T T_remainder(T a, T b) {
    T rest = T_fmod(a, b);
    return T_rounds_up(rest, b) ? T_add(rest, b) : T_copysign(rest, b);
}

static T T_floor_divide(T a, T b) {
    T rest = T_fmod(a, b);
    T quotient = T_divide(T_iszero(b) ? a : T_subtract(a, rest), b);
    if (T_iszero(b))
        return quotient;
    if (T_rounds_up(rest, b))
        quotient = T_subtract(quotient, T_one());
    if (T_iszero(quotient))
        return T_product_sign(a, b);
    // The quotient is an integer but for rounding.
    T below = T_floor(quotient);
    return T_less(T_from_f32(0.5f), T_subtract(quotient, below)) ? T_add(below, T_one()) : below;
}

//@ T=float !emulated
static T T_logaddexp(T a, T b) {
    T gap = T_equal(a, b) ? T_zero() : T_absolute(T_subtract(a, b));
    return T_add(T_maximum(a, b), T_log1p(T_exp(T_negative(gap))));
}
