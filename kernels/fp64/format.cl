// The binary64 format: classifying its bits, unpacking them, and the one place that rounds.

#define SOFT_SIGN 0x8000000000000000UL
#define SOFT_INFINITY 0x7ff0000000000000UL
#define SOFT_NAN 0x7ff8000000000000UL
#define SOFT_ONE 0x3ff0000000000000UL
#define SOFT_BIAS 1023

// So low that a zero loses every alignment and rounds to zero, whatever it is multiplied by.
#define SOFT_ZERO_EXPONENT (-0x100000)

// A finite number, mantissa * 2^(exponent - 63), with 11 more bits than binary64 and no range
// limit. The mantissa has its top bit set, or is zero. The sign is 0 or the top bit of the word.
typedef struct {
    ulong mantissa;
    int exponent;
    uint sign;
} SoftReal;

static uint soft_sign(ulong x) { return soft_high(x) & 0x80000000u; }

static ulong soft_magnitude(ulong x) { return x & ~SOFT_SIGN; }

static ulong soft_with_sign(uint sign, ulong magnitude) { return magnitude | soft_join(sign, 0); }

static int soft_biased_exponent(ulong x) { return soft_high(x) >> 20 & 0x7ff; }

// Whether |x| < 2^power, for a power in the normal range. False for NaN.
static bool soft_is_below(ulong x, int power) {
    return (soft_high(x) & 0x7fffffffu) < (uint)(power + SOFT_BIAS) << 20;
}

static bool soft_is_zero(ulong x) { return ((soft_high(x) & 0x7fffffffu) | soft_low(x)) == 0; }

static bool soft_is_finite(ulong x) { return soft_is_below(x, 1024); }

static bool soft_is_infinite(ulong x) { return soft_magnitude(x) == SOFT_INFINITY; }

static bool soft_is_nan(ulong x) {
    return ((soft_high(x) & 0x7fffffffu) | min(soft_low(x), 1u)) > 0x7ff00000u;
}

static bool soft_is_normal(ulong x) { return (uint)(soft_biased_exponent(x) - 1) < 0x7fe; }

static bool soft_is_positive_normal(ulong x) { return soft_high(x) - 0x00100000u < 0x7fe00000u; }

// Normal or subnormal: neither zero, infinite nor NaN.
static bool soft_is_regular(ulong x) { return soft_is_finite(x) && !soft_is_zero(x); }

// The number bits * 2^(exponent - 63).
static SoftReal soft_normalize(uint sign, int exponent, ulong bits) {
    bool far = soft_high(bits) == 0;
    uint high = far ? soft_low(bits) : soft_high(bits), low = far ? 0 : soft_low(bits);
    int zeros = clz(high);
    exponent = high == 0 ? SOFT_ZERO_EXPONENT : (far ? exponent - 32 : exponent) - zeros;
    return (SoftReal){soft_shift_left(soft_join(high, low), zeros), exponent, sign};
}

// As soft_normalize, for bits that have at most one leading zero.
static SoftReal soft_normalize_once(uint sign, int exponent, ulong bits) {
    uint zeros = ~soft_high(bits) >> 31;
    uint high = soft_high(bits) << zeros | (soft_low(bits) >> 31 & zeros);
    return (SoftReal){soft_join(high, soft_low(bits) << zeros), exponent - (int)zeros, sign};
}

// The number bits * 2^(exponent - 127), with a sticky lowest bit.
static SoftReal soft_normalize128(uint sign, int exponent, Soft128 bits) {
    if (soft_high(bits.high) == 0) {
        bool far = soft_low(bits.high) == 0;
        bits.high = far ? bits.low : soft_join(soft_low(bits.high), soft_high(bits.low));
        bits.low = soft_join(far ? 0 : soft_low(bits.low), 0);
        exponent -= far ? 64 : 32;
    }
    SoftReal x = soft_normalize(sign, exponent, bits.high);
    int zeros = exponent - x.exponent;
    uint sticky = min(soft_high(bits.low) << zeros | soft_low(bits.low), 1u);
    x.mantissa |= soft_spill_left(soft_high(bits.low), zeros) | sticky;
    return x;
}

static SoftReal soft_unpack_normal(ulong x) {
    return (SoftReal){x << 11 | SOFT_SIGN, soft_biased_exponent(x) - SOFT_BIAS, soft_sign(x)};
}

// For any finite x.
static SoftReal soft_unpack(ulong x) {
    SoftReal real = soft_unpack_normal(x);
    if (real.exponent == -SOFT_BIAS)
        real = soft_normalize(real.sign, 1 - SOFT_BIAS, real.mantissa ^ SOFT_SIGN);
    return real;
}

// Rounds to nearest-even, for an exponent in the normal range. The leading bit of the mantissa and
// any carry from rounding add into the exponent field, up to infinity if need be.
static ulong soft_round_normal(SoftReal x) {
    ulong kept = x.mantissa >> 11;
    uint dropped = soft_low(x.mantissa) << 21;
    uint up = (dropped | (soft_low(kept) & 1)) > 0x80000000u;
    return kept + soft_join(x.sign + ((uint)(x.exponent + SOFT_BIAS - 1) << 20), up);
}

static ulong soft_round(SoftReal x) {
    if ((uint)(x.exponent + SOFT_BIAS - 1) >= 0x7fe) {
        if (x.exponent > 0)
            return soft_with_sign(x.sign, SOFT_INFINITY);
        x.mantissa = soft_shift_right_sticky(x.mantissa, 1 - SOFT_BIAS - x.exponent);
        x.exponent = 1 - SOFT_BIAS;
    }
    return soft_round_normal(x);
}
