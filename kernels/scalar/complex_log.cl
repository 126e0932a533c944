// Complex logarithms, roots and powers. They are cut along the negative real axis, where the sign
// of a zero imaginary part chooses the side.

//@ T=float
// x + count * ln 2, which undoes a scaling of a logarithm's argument.
static T T_add_octaves(T x, int count) {
    return count ? T_add(x, T_multiply(T_from_i32(count), T_ln2())) : x;
}

//@ T=complex
// The larger part of the root is sqrt((|x| + |a|) / 2), and twice the parts' product is y.
static T T_sqrt(T a) {
    if (R_isinf(a.y))
        return (T)(R_highest(), a.y);
    int power = T_headroom(a);
    T scaled = T_scale(a, power);
    R sum = R_add(R_absolute(scaled.x), T_absolute(scaled));
    R larger = R_ldexp(R_sqrt(R_ldexp(sum, -1)), -power / 2);
    R smaller = R_iszero(larger) ? larger : R_divide(R_absolute(a.y), R_ldexp(larger, 1));
    T root = R_signbit(a.x) ? (T)(smaller, larger) : (T)(larger, smaller);
    return (T)(root.x, R_copysign(root.y, a.y));
}

static R T_angle(T a) { return R_arctan2(a.y, a.x); }

// ln |a|, from |a| itself.
static R T_log_of_magnitude(T a) {
    int power = T_headroom(a);
    return R_add_octaves(R_log(T_absolute(T_scale(a, power))), -power);
}

// ln a, given |a|^2 - 1, which near the unit circle says more than |a| does.
static T T_log_from_excess(T a, R excess) {
    bool usable = R_isfinite(excess) & R_less(R_from_f32(-0.625f), excess);
    return (T)(usable ? R_ldexp(R_log1p(excess), -1) : T_log_of_magnitude(a), T_angle(a));
}

static T T_log(T a) {
    R larger = T_larger_part(a);
    R smaller = R_from_bits(min(R_magnitude_bits(a.x), R_magnitude_bits(a.y)));
    // In this order, every sum but the last is exact when the terms cancel.
    T squares = (T)(R_square(larger), R_square(smaller));
    R excess = R_add(R_subtract(squares.x, R_one()), squares.y);
    excess = R_add(excess, R_fma(larger, larger, R_negative(squares.x)));
    return T_log_from_excess(a, R_add(excess, R_fma(smaller, smaller, R_negative(squares.y))));
}

static T T_log1p(T a) {
    R excess = R_multiply_add(a.x, a.x, R_multiply_add(a.y, a.y, R_ldexp(a.x, 1)));
    return T_log_from_excess((T)(R_add(a.x, R_one()), a.y), excess);
}

static T T_log2(T a) { return T_times_real(T_log(a), R_log2_e()); }

static T T_log10(T a) { return T_times_real(T_log(a), R_log10_e()); }

// For 0 < |n| < 100. A base whose power might leave the range is first scaled to about one.
static T T_whole_power(T a, int n) {
    int count = max(n, -n), exponent = R_frexp_exponent(T_larger_part(a));
    if ((max(exponent, -exponent) + 1) * count < R_max_exponent())
        exponent = 0;
    T base = T_scale(a, -exponent), result = base;
    // Each bit takes a squaring and perhaps a product with the base, which share one call.
    for (int step = 2 * (31 - (int)clz(count)) - 1; step >= 0; step--) {
        if (step & 1 || count >> (step >> 1) & 1)
            result = T_multiply(result, step & 1 ? result : base);
    }
    return T_scale(n < 0 ? T_quotient_in_range(T_one(), result) : result, exponent * n);
}

// The cases are NumPy's.
static T T_power(T a, T b) {
    if (!b8_from_T(b))
        return T_one();
    if (!b8_from_T(a))
        return R_less(R_zero(), b.x) ? T_zero() : T_nan();
    bool is_small = R_iszero(b.y) & R_less(R_absolute(b.x), R_from_f32(100.0f));
    if (is_small & R_equal(R_trunc(b.x), b.x))
        return T_whole_power(a, i32_from_R(b.x));
    T log_a = (T)(T_log_of_magnitude(a), T_angle(a));
    return T_exp((T)(R_subtract(R_multiply_or_zero(b.x, log_a.x), R_multiply_or_zero(b.y, log_a.y)),
                     R_add(R_multiply_or_zero(b.x, log_a.y), R_multiply_or_zero(b.y, log_a.x))));
}
