// Float primitives that the hardware and its driver supply. kernels/fp64 defines the same names
// for emulated float64; a definition for one dtype takes precedence over a template.

//@ T=float !emulated lanewise
static T T_add(T a, T b) { return a + b; }

static T T_subtract(T a, T b) { return a - b; }

static T T_multiply(T a, T b) { return a * b; }

static T T_fma(T a, T b, T c) { return fma(a, b, c); }

static T T_floor(T a) { return floor(a); }

static T T_ceil(T a) { return ceil(a); }

static T T_trunc(T a) { return trunc(a); }

static T T_rint(T a) { return rint(a); }

static T T_exp(T a) { return exp(a); }

static T T_exp2(T a) { return exp2(a); }

static T T_expm1(T a) { return expm1(a); }

static T T_log(T a) { return log(a); }

static T T_log2(T a) { return log2(a); }

static T T_log10(T a) { return log10(a); }

static T T_log1p(T a) { return log1p(a); }

static T T_cbrt(T a) { return cbrt(a); }

static T T_hypot(T a, T b) { return hypot(a, b); }

static T T_sin(T a) { return sin(a); }

static T T_cos(T a) { return cos(a); }

static T T_tan(T a) { return tan(a); }

static T T_arcsin(T a) { return asin(a); }

static T T_arccos(T a) { return acos(a); }

static T T_arctan(T a) { return atan(a); }

static T T_arctan2(T a, T b) { return atan2(a, b); }

static T T_sinh(T a) { return sinh(a); }

static T T_cosh(T a) { return cosh(a); }

static T T_tanh(T a) { return tanh(a); }

static T T_arcsinh(T a) { return asinh(a); }

static T T_arccosh(T a) { return acosh(a); }

static T T_arctanh(T a) { return atanh(a); }

static T T_erf(T a) { return erf(a); }

static T T_erfc(T a) { return erfc(a); }

// These have no vector form for float64. On PoCL that of `fmod` can loop for ever, and that of
// `pow` is wrong for subnormal bases, for huge exponents and for (-16)^32.
//@ T=f32 lanewise
static T T_fmod(T a, T b) { return fmod(a, b); }

static T T_power(T a, T b) { return pow(a, b); }

//@ !soft64
static f64 f64_fmod(f64 a, f64 b) { return fmod(a, b); }

static f64 f64_power(f64 a, f64 b) { return pow(a, b); }

//@ T=float !emulated vector
static T T_negative(T a) { return -a; }

static T T_absolute(T a) { return fabs(a); }

//@ T=float !emulated
static b8 T_equal(T a, T b) { return a == b; }

static b8 T_less(T a, T b) { return a < b; }

static b8 T_less_equal(T a, T b) { return a <= b; }

static T T_frexp_mantissa(T a) {
    i32 exponent;
    return frexp(a, &exponent);
}

static i32 T_frexp_exponent(T a) {
    i32 exponent;
    frexp(a, &exponent);
    return T_isfinite(a) ? exponent : 0;
}

// Division and square root must round correctly, which OpenCL promises only for float64.
//@ T=f64 !emulated lanewise
static T T_divide(T a, T b) { return a / b; }

static T T_sqrt(T a) { return sqrt(a); }

//@ T=f32 rounded_division32 lanewise
static T T_divide(T a, T b) { return a / b; }

static T T_sqrt(T a) { return sqrt(a); }

//@ !rounded_division32
static f32 f32_divide(f32 a, f32 b) { return soft_divide32(a, b); }

static f32 f32_sqrt(f32 a) { return soft_sqrt32(a); }
