// From random bits to variates. xpukern/_random_stream.py makes the same choices on cpu.

// Multiplies a Q0.64 fraction by `range`, takes the whole part away and returns it.
static uint take_digit(ulong *fraction, uint range) {
    ulong low = soft_mul_32x32(soft_low(*fraction), range);
    ulong high = soft_mul_32x32(soft_high(*fraction), range) + soft_high(low);
    *fraction = soft_join(soft_low(high), soft_low(low));
    return soft_high(high);
}

// The whole part of a Q0.128 fraction times `range`.
static ulong wide_digit(ulong high, ulong low, ulong range) {
    Soft128 carried = {0, philox_product(low, range).high};
    return soft_add128(philox_product(high, range), carried).high;
}

//@ T=float
// The top bits as a multiple of the spacing just below 1.
static T T_unit_uniform(U bits) {
    int digits = T_digits();
    return T_multiply(T_from_U(bits >> (8 * sizeof(T) - digits)), T_power_of_half(digits));
}

static T T_power_of_half(int n) {
    return T_from_bits((U)(T_max_exponent() - n) << (T_digits() - 1));
}

// The Box-Muller transform, with `high` and `low` as a Q0.64 fraction for the radius. The bits of
// `angle` give a direction within 45 degrees of the x axis, and two mirror images of it.
INLINE void T_normal_pair(uint high, uint low, U angle, T pair[2]) {
    T fraction = T_add(T_multiply(T_from_u32(high), T_power_of_half(32)),
                       T_multiply(T_from_u32(low), T_power_of_half(64)));
    T radius = T_normal_radius(fraction);
    radius = angle & 1 ? T_negative(radius) : radius;
    // Half a step, which makes the angles symmetric about zero, takes the place of those two bits.
    T one_to_two =
        T_from_bits(T_bits(T_one()) | (angle >> 1 & (((U)1 << (T_digits() - 1)) - 1)) | 1);
    T radians = T_multiply(T_subtract(one_to_two, T_constant(0x3FF8000000000000)), T_half_pi());
    T x = T_multiply(radius, T_small_cos(radians)), y = T_multiply(radius, T_small_sin(radians));
    pair[0] = angle & 2 ? y : x;
    pair[1] = angle & 2 ? x : y;
}

// NVIDIA's are within two units, at a fraction of the cost of rounding correctly.
//@
static f32 f32_rough_divide(f32 a, f32 b) {
#ifdef __NV_CL_C_VERSION
    return a * native_recip(b);
#else
    return a / b;
#endif
}

static f32 f32_rough_sqrt(f32 a) {
#ifdef __NV_CL_C_VERSION
    return native_sqrt(a);
#else
    return sqrt(a);
#endif
}

//@ !soft64
static f64 f64_rough_divide(f64 a, f64 b) { return a / b; }

static f64 f64_rough_sqrt(f64 a) { return sqrt(a); }

// sqrt(-2 log u) for a normal number u <= 1, and the sine and cosine up to pi/4. With no special
// case or argument reduction, series are shorter than a driver's functions, and have no branch.
//@ T=float !emulated
INLINE T T_inverse_series(T x, const long *denominators, int terms) {
    T sum = 1 / (T)denominators[terms - 1];
    UNROLLED
    for (int k = terms - 2; k >= 0; k--)
        sum = T_multiply_add(sum, x, 1 / (T)denominators[k]);
    return sum;
}

INLINE T T_normal_radius(T u) {
    const long odd_numbers[] = {1, 3, 5, 7, 9, 11, 13, 15, 17, 19};
    // u = m / 2^n, with m from sqrt(1/2) to sqrt(2).
    U n = (T_bits(T_constant(0x3FF6A09E667F3BCD)) - T_bits(u)) >> (T_digits() - 1);
    T m = T_from_bits(T_bits(u) + (n << (T_digits() - 1)));
    T ratio = T_rough_divide(1 - m, 1 + m);
    T series = T_inverse_series(ratio * ratio, odd_numbers, sizeof(T) == 4 ? 5 : 10);
    return T_rough_sqrt(T_multiply_add((int)n, 2 * T_ln2(), 4 * ratio * series));
}

INLINE T T_small_sin(T x) {
    const long factorials[] = {1, 6, 120, 5040, 362880, 39916800, 6227020800, 1307674368000};
    return x * T_inverse_series(-x * x, factorials, sizeof(T) == 4 ? 5 : 8);
}

INLINE T T_small_cos(T x) {
    const long factorials[] = {1,       2,         24,          720,           40320,
                               3628800, 479001600, 87178291200, 20922789888000};
    return T_inverse_series(-x * x, factorials, sizeof(T) == 4 ? 5 : 9);
}

//@ T=f64 emulated
static T T_normal_radius(T u) { return T_sqrt(T_multiply(T_log(u), T_from_i32(-2))); }

static T T_small_sin(T x) { return T_sin(x); }

static T T_small_cos(T x) { return T_cos(x); }
