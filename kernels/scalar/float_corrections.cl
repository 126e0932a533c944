// Native functions that some driver gets wrong for a few arguments, which are steered around here.
// These definitions take precedence over those of float_native.cl, whose name sorts later.

// PoCL stops one ULP short of 1, even at infinity.
//@ T=f32 lanewise
static T T_tanh(T a) { return fabs(a) > 10 ? copysign((T)1, a) : tanh(a); }

// Just below their overflow thresholds, PoCL's exp is infinite and its sinh and cosh are NaN.
// There, all three are e times their value at an argument that is smaller by one.
//@
#define NEAR_OVERFLOW 709.75f

//@ T=f64 !emulated lanewise
static T T_step_back(T a) { return a > NEAR_OVERFLOW ? fmin(a, (T)710.5f) - 1 : a; }

static T T_step_forward(T value, T a) { return a > NEAR_OVERFLOW ? value * f64_e() : value; }

static T T_exp(T a) { return T_step_forward(exp(T_step_back(a)), a); }

static T T_cosh(T a) { return T_step_forward(cosh(T_step_back(fabs(a))), fabs(a)); }

static T T_sinh(T a) { return copysign(T_step_forward(sinh(T_step_back(fabs(a))), fabs(a)), a); }

// One huge angle makes PoCL reduce a whole vector by a method that fails for small angles, so the
// two kinds take separate calls.
//@
#define IS_HUGE_ANGLE(a) (fabs(a) >= 0x1p23f)
#define SEPARATING_HUGE(f, a)                                                                      \
    (any(IS_HUGE_ANGLE(a)) ? select(f(IS_HUGE_ANGLE(a) ? 0 : a), f(a), IS_HUGE_ANGLE(a)) : f(a))

//@ T=f32 vector
static T T_sin(T a) { return SEPARATING_HUGE(sin, a); }

static T T_cos(T a) { return SEPARATING_HUGE(cos, a); }

static T T_tan(T a) { return SEPARATING_HUGE(tan, a); }

// Rusticl's is over 40 ULP off where x^2 is just below a power of two.
//@ flush32 !fma32
static f32 f32_erfc(f32 a) {
    return f32_from_bits(soft_narrow(soft_erfc(soft_widen(f32_bits(a)))));
}

// PoCL's ldexp rounds twice into the subnormals, and Rusticl's wraps a large exponent around.
//@
static f32 f32_ldexp_on_bits(f32 a, i32 power) { return as_float(soft_ldexp32(as_uint(a), power)); }

static f64 f64_ldexp_on_bits(f64 a, i32 power) {
    return f64_from_bits(soft_ldexp(f64_bits(a), power));
}

//@ flush32
static f32 f32_ldexp(f32 a, i32 power) { return f32_ldexp_on_bits(a, power); }

//@ T=float !emulated
static T T_ldexp(T a, i32 power) {
    if (power <= -T_max_exponent() || power > T_max_exponent())
        return T_ldexp_on_bits(a, power);
    return a * T_from_bits((U)(power + T_max_exponent()) << (T_digits() - 1));
}

// Rusticl's fma ignores a zero addend, and so gives -0 for -0 + 0.
//@ flush32 !fma32
static f32 f32_fma(f32 a, f32 b, f32 c) {
    bool sums_zeros =
        (f32_iszero(a) | f32_iszero(b)) & f32_iszero(c) & f32_isfinite(a) & f32_isfinite(b);
    return sums_zeros ? f32_from_bits(f32_bits(f32_product_sign(a, b)) & f32_bits(c))
                      : fma(a, b, c);
}
