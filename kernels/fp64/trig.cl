// Sine, cosine and tangent. Every argument takes the same reduction, however large it is: a
// product with the 192 bits of 2/pi that neither add whole turns nor are too small to matter.

// Below 2^-27, sin(x) and tan(x) round to x and cos(x) to one.
#define SOFT_SMALL_ANGLE_POWER (-27)

// |x| = (quadrant + offset) * pi/2, modulo whole turns, with |offset| < 1/2.
typedef struct {
    SoftReal offset;
    uint quadrant;
} SoftAngle;

// Eight limbs of 2/pi. They are selected, not loaded from a table: Rusticl warns on stderr about
// constant memory that is read under a branch, and NVIDIA GPUs serialise divergent reads of it.
static uint8 soft_two_over_pi_limbs(int first) {
    int block = first >> 3;
    uint16 limbs = (uint16)(soft_two_over_pi_block(block), soft_two_over_pi_block(block + 1));
    limbs = first & 4 ? limbs.s456789abcdef0123 : limbs;
    limbs = first & 2 ? limbs.s23456789abcdef01 : limbs;
    return first & 1 ? limbs.s12345678 : limbs.lo;
}

// The 64 bits that start `skipped` bits (modulo 32) into the first limb.
static ulong soft_window(uint3 limbs, int skipped) {
    return soft_join(soft_funnel_left(limbs.x, limbs.y, skipped),
                     soft_funnel_left(limbs.y, limbs.z, skipped));
}

// No binary64 comes closer than 2^-62 to a whole number of quadrants, so the 126 fraction bits
// always leave the offset a full mantissa.
static SoftAngle soft_reduce_angle(ulong x) {
    SoftReal real = soft_unpack_normal(x);
    ulong digits = real.mantissa >> 11;
    // The window starts at the bit of 2/pi that makes the lowest bit of x worth two quadrants.
    int start = real.exponent - 54 + SOFT_TWO_OVER_PI_PADDING;
    uint8 limbs = soft_two_over_pi_limbs(1); // folds to constants, for angles from 2^-12 to 2^20
    if (start >> 5 != 1)
        limbs = soft_two_over_pi_limbs(start >> 5);
    Soft128 outer = {soft_mul_low(digits, soft_window(limbs.s012, start)),
                     soft_mul_high(digits, soft_window(limbs.s456, start))};
    Soft128 quadrants = soft_add128(outer, soft_mul_full(digits, soft_window(limbs.s234, start)));

    uint nearest = (soft_high(quadrants.high) + (1u << 29)) >> 30;
    uint sign = soft_sign(quadrants.high << 2);
    ulong flip = sign ? ~0UL : 0;
    Soft128 distance = {(quadrants.high ^ flip) & ~0UL >> 2, quadrants.low ^ flip};
    return (SoftAngle){soft_normalize128(sign, 1, distance), nearest};
}

// The sine of the angle plus some more quadrants.
static SoftReal soft_sine(SoftAngle angle, uint more) {
    uint quadrant = angle.quadrant + more;
    bool cosine = quadrant & 1;
    ulong series = soft_sine_series(soft_square_fraction(soft_scale(angle.offset, 1)), cosine);
    SoftReal result = soft_multiply_fixed(soft_choose(cosine, SOFT_REAL_ONE, angle.offset), series);
    return soft_signed(result.sign ^ soft_sign_if(quadrant & 2), result);
}

static bool soft_needs_reduction(ulong x) {
    return soft_is_finite(x) && !soft_is_below(x, SOFT_SMALL_ANGLE_POWER);
}

//@ soft64

static f64 f64_sin(f64 x) {
    if (!soft_needs_reduction(x))
        return soft_is_finite(x) ? x : SOFT_NAN;
    return soft_round_normal(soft_sine(soft_reduce_angle(x), soft_sign(x) ? 2 : 0));
}

static f64 f64_cos(f64 x) {
    if (!soft_needs_reduction(x))
        return soft_is_finite(x) ? SOFT_ONE : SOFT_NAN;
    return soft_round_normal(soft_sine(soft_reduce_angle(x), 1));
}

// Both from one reduction, for a finite x.
static c128 c128_cos_sin(f64 x) {
    if (!soft_needs_reduction(x))
        return (c128)(SOFT_ONE, x);
    SoftAngle angle = soft_reduce_angle(x);
    return (c128)(soft_round_normal(soft_sine(angle, 1)),
                  soft_round_normal(soft_sine(angle, soft_sign(x) ? 2 : 0)));
}

static f64 f64_tan(f64 x) {
    if (!soft_needs_reduction(x))
        return soft_is_finite(x) ? x : SOFT_NAN;
    SoftAngle angle = soft_reduce_angle(x);
    SoftAngle near_zero = {angle.offset, 0};
    SoftReal sine = soft_sine(near_zero, 0), cosine = soft_sine(near_zero, 1);
    bool odd = angle.quadrant & 1;
    SoftReal ratio =
        soft_divide(soft_choose(odd, cosine, sine), soft_choose(odd, soft_negative(sine), cosine));
    return soft_round_normal(soft_signed(ratio.sign ^ soft_sign(x), ratio));
}
