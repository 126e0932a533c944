// Pairs that let a plain reduction or scan do more than add.

//@ T=carrier vector
typedef T __attribute__((aligned(1))) T_unaligned;

//@ T=carrier S=carrier
static T T_from_T(T a) { return a; }

// A scaled number is a float's bits and a power of two. Products are taken in another order than
// NumPy's, where one part could overflow and then meet another that is zero.
//@ T=scaled32,scaled64 S=float
static T T_from_S(S a) {
    R bits = S_bits(a), fraction_bits = S_digits() - 1, bias = S_max_exponent();
    R field = S_magnitude_bits(a) >> fraction_bits;
    if (field - 1 < 2 * bias)
        return (T)(bits - ((field - bias) << fraction_bits), field - bias);
    if (field > 0 || S_iszero(a))
        return (T)(bits, 0);
    R shift = clz(S_magnitude_bits(a)) - (8 * sizeof(R) - S_digits());
    R mantissa = (S_magnitude_bits(a) << shift) + ((bias - 1) << fraction_bits);
    return (T)((bits & S_sign_bit()) | mantissa, 1 - bias - shift);
}

//@ T=scaled32 S=half
static T T_from_S(S a) { return T_from_f32(f32_from_S(a)); }

//@ T=scaled32,scaled64
static T T_rescale(T product, T a, T b) {
    int exponent = (int)product.y + (int)a.y + (int)b.y;
    return (T)(product.x, (R)clamp(exponent, -(1 << 29), 1 << 29));
}

//@
static scaled32 scaled32_one(void) { return scaled32_from_f32(f32_one()); }

static scaled64 scaled64_one(void) { return scaled64_from_f64(f64_one()); }

static scaled32 scaled32_multiply(scaled32 a, scaled32 b) {
    f32 product = f32_multiply(f32_from_bits(a.x), f32_from_bits(b.x));
    return scaled32_rescale(scaled32_from_f32(product), a, b);
}

static scaled64 scaled64_multiply(scaled64 a, scaled64 b) {
    f64 product = f64_multiply(f64_from_bits(a.x), f64_from_bits(b.x));
    return scaled64_rescale(scaled64_from_f64(product), a, b);
}

static f64 f64_from_scaled64(scaled64 a) { return f64_ldexp(f64_from_bits(a.x), (int)a.y); }

//@ T=half,f32 S=scaled32
static T T_from_S(S a) { return T_from_f32(f32_ldexp(f32_from_bits(a.x), (int)a.y)); }

// A sort key and an inverted position: the greatest is the first place of the greatest key.
//@
static ranked32 u32_ranked(u32 key, u32 position) { return upsample(key, ~position); }

static ranked32 ranked32_lowest(void) { return 0; }

static ranked32 ranked32_maximum(ranked32 a, ranked32 b) { return max(a, b); }

static i64 i64_from_ranked32(ranked32 a) { return ~(u32)a; }

static ranked64 u64_ranked(u64 key, u64 position) { return (ranked64)(key, ~position); }

static ranked64 ranked64_lowest(void) { return (ranked64)(0, 0); }

static ranked64 ranked64_maximum(ranked64 a, ranked64 b) {
    return a.x > b.x || (a.x == b.x && a.y > b.y) ? a : b;
}

static i64 i64_from_ranked64(ranked64 a) { return (i64)~a.y; }

// A sum, and whether it includes the start of a run. Adding these restarts at each run.
static run64 f64_in_run(f64 a, b8 starts) { return (run64)(f64_bits(a), starts); }

static f64 f64_from_run64(run64 a) { return f64_from_bits(a.x); }

static run64 run64_zero(void) { return (run64)(0, 0); }

static run64 run64_add(run64 a, run64 b) {
    return b.y ? b : (run64)(f64_bits(f64_add(f64_from_run64(a), f64_from_run64(b))), a.y);
}

static c64 f32_complex(f32 a, f32 b) { return (c64)(a, b); }

static c128 f64_complex(f64 a, f64 b) { return (c128)(a, b); }
