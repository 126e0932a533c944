// Complex arithmetic and comparison, on the primitives of the component type R.

static c64 c64_from_bits(ulong bits) { return as_float2(bits); }

//@ T=complex
static T T_add(T a, T b) { return (T)(R_add(a.x, b.x), R_add(a.y, b.y)); }

static T T_subtract(T a, T b) { return (T)(R_subtract(a.x, b.x), R_subtract(a.y, b.y)); }

static T T_multiply(T a, T b) {
    return (T)(R_subtract(R_multiply(a.x, b.x), R_multiply(a.y, b.y)),
               R_add(R_multiply(a.x, b.y), R_multiply(a.y, b.x)));
}

static T T_multiply_add(T a, T b, T c) { return T_add(T_multiply(a, b), c); }

// Smith's method: scaling by the divisor's larger part avoids squaring it.
static T T_divide(T a, T b) {
    bool swapped = R_less(R_absolute(b.x), R_absolute(b.y));
    T top = swapped ? (T)(a.y, R_negative(a.x)) : a;
    T bottom = swapped ? (T)(b.y, R_negative(b.x)) : b;
    bool by_zero = !b8_from_T(b);
    R ratio = R_divide(bottom.y, bottom.x);
    R scale = by_zero ? R_zero() : R_add(bottom.x, R_multiply(bottom.y, ratio));
    T sum = by_zero ? a
                    : (T)(R_add(top.x, R_multiply(top.y, ratio)),
                          R_subtract(top.y, R_multiply(top.x, ratio)));
    return (T)(R_divide(sum.x, scale), R_divide(sum.y, scale));
}

static T T_reciprocal(T a) { return T_divide(T_one(), a); }

static T T_negative(T a) { return (T)(R_negative(a.x), R_negative(a.y)); }

static T T_conjugate(T a) { return (T)(a.x, R_negative(a.y)); }

static R T_absolute(T a) { return R_hypot(a.x, a.y); }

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
