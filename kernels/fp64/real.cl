// Arithmetic on unpacked numbers, which joins the fixed-point pieces of the elementary functions.
// It truncates at about 60 bits and knows nothing of infinity and NaN.

#define SOFT_REAL_ONE ((SoftReal){SOFT_SIGN, 0, 0})
#define SOFT_REAL_TWO ((SoftReal){SOFT_SIGN, 1, 0})

// mantissa * 2^(exponent - 127), for the arguments of exponentials, whose whole part uses up bits.
// The mantissa may have up to 16 leading zeros.
typedef struct {
    Soft128 mantissa;
    int exponent;
    uint sign;
} SoftWide;

static SoftWide soft_wide(SoftReal x) { return (SoftWide){{x.mantissa, 0}, x.exponent, x.sign}; }

static SoftWide soft_multiply_wide(SoftWide x, SoftWide y) {
    Soft128 product = soft_mul_high128(x.mantissa, y.mantissa);
    return (SoftWide){product, x.exponent + y.exponent + 1, x.sign ^ y.sign};
}

static uint soft_sign_if(bool negative) { return negative ? 0x80000000u : 0; }

static SoftReal soft_signed(uint sign, SoftReal x) {
    return (SoftReal){x.mantissa, x.exponent, sign};
}

static SoftReal soft_absolute(SoftReal x) { return soft_signed(0, x); }

static SoftReal soft_negative(SoftReal x) { return soft_signed(x.sign ^ 0x80000000u, x); }

// x * 2^power.
static SoftReal soft_scale(SoftReal x, int power) {
    return (SoftReal){x.mantissa, x.exponent + power, x.sign};
}

// Field by field: selecting a whole structure selects between addresses, which may spill it.
static SoftReal soft_choose(bool first, SoftReal x, SoftReal y) {
    return (SoftReal){first ? x.mantissa : y.mantissa, first ? x.exponent : y.exponent,
                      first ? x.sign : y.sign};
}

static SoftReal soft_from_int(int n) {
    return soft_normalize(soft_sign_if(n < 0), 31, soft_join(max(n, -n), 0));
}

// |x| in Q0.64, for |x| < 1.
static ulong soft_fraction(SoftReal x) { return soft_shift_right(x.mantissa, -1 - x.exponent); }

// x^2 in Q0.64, for |x| < 1.
static ulong soft_square_fraction(SoftReal x) {
    ulong fraction = soft_fraction(x);
    return soft_mul_high(fraction, fraction);
}

// Whether |x| > |y|.
static bool soft_exceeds(SoftReal x, SoftReal y) {
    return x.exponent == y.exponent ? x.mantissa > y.mantissa : x.exponent > y.exponent;
}

// For |larger| >= |smaller|. A zero comes out positive.
static SoftReal soft_add_ordered(SoftReal larger, SoftReal smaller) {
    ulong aligned = soft_shift_right(smaller.mantissa, larger.exponent - smaller.exponent + 1);
    ulong bits = (larger.mantissa >> 1) + soft_negate_if(larger.sign != smaller.sign, aligned);
    SoftReal sum = soft_normalize(0, larger.exponent + 1, bits);
    return soft_signed(larger.sign & soft_high(sum.mantissa), sum);
}

static SoftReal soft_add(SoftReal x, SoftReal y) {
    bool swap = soft_exceeds(y, x);
    return soft_add_ordered(soft_choose(swap, y, x), soft_choose(swap, x, y));
}

static SoftReal soft_multiply(SoftReal x, SoftReal y) {
    ulong product = soft_mul_high(x.mantissa, y.mantissa);
    return soft_normalize_once(x.sign ^ y.sign, x.exponent + y.exponent + 1, product);
}

// x times a Q1.63 factor of at least 1/2.
static SoftReal soft_multiply_fixed(SoftReal x, ulong factor) {
    return soft_multiply(x, soft_normalize_once(0, 0, factor));
}

static SoftReal soft_divide(SoftReal x, SoftReal y) {
    ulong quotient = soft_quotient(x.mantissa, y.mantissa);
    return soft_normalize(x.sign ^ y.sign, x.exponent - y.exponent, quotient);
}

// To 57 bits. Ignores the sign.
static SoftReal soft_sqrt(SoftReal x) {
    ulong root = soft_root(x.exponent & 1 ? x.mantissa : x.mantissa >> 1);
    return soft_normalize_once(0, x.exponent >> 1, root);
}
