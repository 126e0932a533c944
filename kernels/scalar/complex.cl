// Complex arithmetic and comparison, on the primitives of the component type R.

static c64 c64_from_bits(ulong bits) { return as_float2(bits); }

//@ T=complex
static T T_add(T a, T b) { return (T)(R_add(a.x, b.x), R_add(a.y, b.y)); }

static T T_subtract(T a, T b) { return (T)(R_subtract(a.x, b.x), R_subtract(a.y, b.y)); }

static T T_multiply(T a, T b) {
    return (T)(R_subtract(R_multiply(a.x, b.x), R_multiply(a.y, b.y)),
               R_add(R_multiply(a.x, b.y), R_multiply(a.y, b.x)));
}

static T T_times_real(T a, R b) { return (T)(R_multiply(a.x, b), R_multiply(a.y, b)); }

static T T_over_real(T a, R b) { return (T)(R_divide(a.x, b), R_divide(a.y, b)); }

// a * 2^power.
static T T_scale(T a, int power) { return (T)(R_ldexp(a.x, power), R_ldexp(a.y, power)); }

static T T_times_i(T a) { return (T)(R_negative(a.y), a.x); }

static T T_over_i(T a) { return (T)(a.y, R_negative(a.x)); }

static T T_nan(void) { return (T)(R_nan()); }

// The magnitude of the larger part, where NaN is the largest.
static R T_larger_part(T a) {
    return R_from_bits(max(R_magnitude_bits(a.x), R_magnitude_bits(a.y)));
}

// The even power of two that takes `a` far enough from the ends of the range for its parts to be
// added without overflow, and multiplied by fractions without losing bits. Usually 0.
static int T_headroom(T a) {
    int exponent = R_stored_exponent(T_larger_part(a));
    if (exponent >= R_max_exponent() - 1)
        return -2;
    return exponent < R_digits() - R_max_exponent() ? 2 * R_digits() : 0;
}

// Smith's method: dividing through by the divisor's larger part avoids squaring it.
static T T_quotient_in_range(T a, T b) {
    bool swapped = R_magnitude_bits(b.x) < R_magnitude_bits(b.y);
    T top = swapped ? T_over_i(a) : a, bottom = swapped ? T_over_i(b) : b;
    bool by_zero = !b8_from_T(b);
    R ratio = R_divide(bottom.y, bottom.x);
    T sum =
        (T)(R_multiply_add(top.y, ratio, top.x), R_multiply_add(R_negative(top.x), ratio, top.y));
    R size = R_multiply_add(bottom.y, ratio, bottom.x);
    return T_over_real(by_zero ? a : sum, by_zero ? R_absolute(b.x) : size);
}

static T T_divide(T a, T b) {
    int top = T_headroom(a), bottom = T_headroom(b);
    return T_scale(T_quotient_in_range(T_scale(a, top), T_scale(b, bottom)), bottom - top);
}

static T T_reciprocal(T a) { return T_divide(T_one(), a); }

static T T_negative(T a) { return (T)(R_negative(a.x), R_negative(a.y)); }

static T T_conjugate(T a) { return (T)(a.x, R_negative(a.y)); }

static R T_absolute(T a) { return R_hypot(a.x, a.y); }

static T T_sign(T a) {
    if (R_isinf(a.x))
        return R_isinf(a.y) ? T_nan() : (T)(R_sign(a.x), R_zero());
    if (R_isinf(a.y))
        return (T)(R_zero(), R_sign(a.y));
    T scaled = T_scale(a, T_headroom(a));
    return b8_from_T(a) ? T_over_real(scaled, T_absolute(scaled)) : T_zero();
}

static T T_rint(T a) { return (T)(R_rint(a.x), R_rint(a.y)); }

static b8 T_isnan(T a) { return R_isnan(a.x) | R_isnan(a.y); }

static b8 T_isinf(T a) { return R_isinf(a.x) | R_isinf(a.y); }

static b8 T_isfinite(T a) { return R_isfinite(a.x) & R_isfinite(a.y); }

static b8 T_equal(T a, T b) { return R_equal(a.x, b.x) & R_equal(a.y, b.y); }

// NumPy orders complex numbers by their real parts, and then by their imaginary parts.
static b8 T_real_is_less(T a, T b) { return R_less(a.x, b.x) & !R_isnan(a.y) & !R_isnan(b.y); }

static b8 T_less(T a, T b) { return T_real_is_less(a, b) | (R_equal(a.x, b.x) & R_less(a.y, b.y)); }

static b8 T_less_equal(T a, T b) { return T_less(a, b) | T_equal(a, b); }

static T T_highest(void) { return (T)(R_highest()); }

static T T_lowest(void) { return (T)(R_lowest()); }
