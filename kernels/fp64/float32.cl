// Exact float32 conversions, scalings, quotients and roots. They work on the bits, so they keep
// subnormals on devices that flush them.

#define SOFT_INFINITY32 0x7f800000u
#define SOFT_NAN32 0x7fc00000u

// As SoftReal, with a 32-bit mantissa: mantissa * 2^(exponent - 31).
typedef struct {
    uint mantissa;
    int exponent;
    uint sign;
} SoftReal32;

static bool soft_is_regular32(uint x) { return (x & 0x7fffffffu) - 1 < SOFT_INFINITY32 - 1; }

// For a normal or subnormal x.
static SoftReal32 soft_unpack32(uint x) {
    int biased = x >> 23 & 0xff;
    uint bits = biased ? x << 8 | 0x80000000u : x << 9;
    int zeros = clz(bits);
    return (SoftReal32){bits << zeros, biased - 127 - zeros, x & 0x80000000u};
}

// As soft_round.
static uint soft_round32(SoftReal32 x) {
    if (x.exponent < -126) {
        int count = min(-126 - x.exponent, 31);
        x.mantissa = x.mantissa >> count | min(x.mantissa << -count, 1u);
        x.exponent = -126;
    }
    uint kept = x.mantissa >> 8;
    bool up = (x.mantissa << 24 | (kept & 1)) > 0x80000000u;
    uint magnitude = kept + up + ((uint)(x.exponent + 126) << 23);
    return x.sign | (x.exponent > 127 ? SOFT_INFINITY32 : magnitude);
}

static uint soft_ldexp32(uint x, int power) {
    SoftReal32 real = soft_unpack32(x);
    real.exponent += clamp(power, -512, 512);
    return soft_is_regular32(x) ? soft_round32(real) : x;
}

static ulong soft_widen(uint float32_bits) {
    SoftReal32 x = soft_unpack32(float32_bits);
    uint magnitude = float32_bits & 0x7fffffffu;
    uint biased = magnitude >= SOFT_INFINITY32 ? 0x7ff : magnitude ? x.exponent + SOFT_BIAS : 0;
    uint quiet = magnitude > SOFT_INFINITY32 ? 0x00080000u : 0;
    return soft_join(x.sign | biased << 20 | quiet | x.mantissa << 1 >> 12, x.mantissa << 21);
}

// Zeros and subnormals underflow and infinities overflow, so only NaN needs a case of its own.
static uint soft_narrow(ulong float64_bits) {
    SoftReal x = soft_unpack_normal(float64_bits);
    uint mantissa = soft_high(x.mantissa) | min(soft_low(x.mantissa), 1u);
    if (soft_is_nan(float64_bits))
        return x.sign | SOFT_NAN32 | soft_high(x.mantissa) >> 8;
    return soft_round32((SoftReal32){mantissa, x.exponent, x.sign});
}

// As soft_settle, for a 25-bit integer within one of the exact result.
static uint soft_settle32(uint nearest, int remainder) {
    return (nearest << 7) + clamp(remainder, -1, 1);
}

// The nearest integer, for |x| < 64. Converting a positive number makes truncation a floor.
static int soft_nearest_small(float x) { return (int)(x + 64.5f) - 64; }

// The hardware's estimate may be 14 ULP off before the correction leaves its range.
static float soft_divide32(float a, float b) {
    uint a_bits = as_uint(a), b_bits = as_uint(b);
    uint sign = (a_bits ^ b_bits) & 0x80000000u;
    if (!soft_is_regular32(a_bits) || !soft_is_regular32(b_bits)) {
        uint top = a_bits & 0x7fffffffu, bottom = b_bits & 0x7fffffffu;
        bool invalid = max(top, bottom) > SOFT_INFINITY32 || top == bottom;
        return as_float(sign | (invalid ? SOFT_NAN32 : top > bottom ? SOFT_INFINITY32 : 0));
    }
    SoftReal32 x = soft_unpack32(a_bits), y = soft_unpack32(b_bits);
    bool below_one = x.mantissa < y.mantissa;
    uint dividend = x.mantissa >> (8 - below_one), divisor = y.mantissa >> 8;
    float inverse = 1.0f / (float)divisor;
    uint quotient = (uint)((float)dividend * 0x1p24f * inverse);
    int remainder = (dividend << 24) - quotient * divisor;
    int step = soft_nearest_small((float)remainder * inverse);
    uint mantissa = soft_settle32(quotient + step, remainder - step * divisor);
    return as_float(
        soft_round32((SoftReal32){mantissa, x.exponent - y.exponent - below_one, sign}));
}

// The hardware's estimate may be 7 ULP off before its remainder overflows an int.
static float soft_sqrt32(float a) {
    uint bits = as_uint(a);
    if (bits - 1 >= SOFT_INFINITY32 - 1)
        return as_float(bits << 1 == 0 || bits == SOFT_INFINITY32 ? bits : SOFT_NAN32);
    SoftReal32 x = soft_unpack32(bits);
    uint square = x.mantissa >> (7 - (x.exponent & 1));
    float inverse = rsqrt((float)square);
    uint root = (uint)((float)square * 0x1p12f * inverse);
    int remainder = (square << 24) - root * root;
    root += soft_nearest_small((float)remainder * 0x1p-13f * inverse);
    uint mantissa = soft_settle32(root, (square << 24) - root * root);
    return as_float(soft_round32((SoftReal32){mantissa, x.exponent >> 1, 0}));
}
