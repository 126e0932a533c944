// Wide integers built from 32-bit limbs. GPUs without float64 tend to emulate 64-bit integers as
// well, so a ulong is only ever added, compared or shifted by a constant. Variable shifts go limb
// by limb there; they avoid rotate(), since Intel's compiler drops the sign of a negated count.
//
// "Qi.f" in comments is a fixed-point number with i integer bits and f fraction bits.

typedef struct {
    ulong high;
    ulong low;
} Soft128;

// Limbs pass through a vector, or the optimiser would merge their operations into 64-bit ones.
static uint soft_high(ulong x) { return as_uint2(x).y; }

static uint soft_low(ulong x) { return as_uint2(x).x; }

static ulong soft_join(uint high, uint low) { return as_ulong((uint2)(low, high)); }

static ulong soft_negate_if(bool negate, ulong x) { return negate ? -x : x; }

static ulong soft_mul_32x32(uint a, uint b) { return (ulong)a * b; }

// The high 64 bits of the 96-bit product.
static ulong soft_mul_64x32(ulong a, uint b) {
    return soft_mul_32x32(soft_high(a), b) + mul_hi(soft_low(a), b);
}

// The high 64 bits of the product, up to two units short: the lowest carries are not worth having.
static ulong soft_mul_high(ulong a, ulong b) {
    return soft_mul_64x32(a, soft_high(b)) + mul_hi(soft_high(a), soft_low(b));
}

// As soft_mul_high, where a and the result are in two's complement.
static ulong soft_mul_high_signed(ulong a, ulong b) {
    return soft_mul_high(a, b) - ((long)a < 0 ? b : 0);
}

static ulong soft_mul_low(ulong a, ulong b) {
    ulong low = soft_mul_32x32(soft_low(a), soft_low(b));
    uint cross = soft_high(a) * soft_low(b) + soft_low(a) * soft_high(b);
    return soft_join(soft_high(low) + cross, soft_low(low));
}

static Soft128 soft_mul_full(ulong a, ulong b) {
    ulong low = soft_mul_32x32(soft_low(a), soft_low(b));
    ulong cross = soft_mul_32x32(soft_high(a), soft_low(b)) + soft_high(low);
    ulong middle = soft_mul_32x32(soft_low(a), soft_high(b)) + soft_low(cross);
    ulong high = soft_mul_32x32(soft_high(a), soft_high(b)) + soft_high(cross) + soft_high(middle);
    return (Soft128){high, soft_join(soft_low(middle), soft_low(low))};
}

// The bits that x << count loses, at the bottom of a limb. Counts are taken modulo 32.
static uint soft_spill_left(uint x, int count) { return x >> 1 >> ~count; }

// The bits that x >> count loses, at the top of a limb.
static uint soft_spill_right(uint x, int count) { return x << 1 << ~count; }

// Whether a ulong shifts by a variable count in an instruction or two. The results are the same.
static bool soft_has_wide_shifts(void) {
#if defined(__NV_CL_C_VERSION) || defined(__x86_64__) || defined(__aarch64__)
    return true;
#else
    return false;
#endif
}

// The high limb of the pair after a shift to the left. Counts are taken modulo 32.
static uint soft_funnel_left(uint high, uint low, int count) {
    if (soft_has_wide_shifts())
        return soft_high(soft_join(high, low) << (count & 31));
    return high << count | soft_spill_left(low, count);
}

// The low limb of the pair after a shift to the right.
static uint soft_funnel_right(uint high, uint low, int count) {
    if (soft_has_wide_shifts())
        return soft_low(soft_join(high, low) >> (count & 31));
    return low >> count | soft_spill_right(high, count);
}

// For a count from 0 to 31.
static ulong soft_shift_left(ulong x, int count) {
    if (soft_has_wide_shifts())
        return x << (count & 31);
    return soft_join(soft_funnel_left(soft_high(x), soft_low(x), count), soft_low(x) << count);
}

// For any count from 0 up.
static ulong soft_shift_right(ulong x, int count) {
    if (soft_has_wide_shifts())
        return count < 64 ? x >> count : 0;
    uint high = count < 32 ? soft_high(x) : 0;
    uint low = count < 32 ? soft_low(x) : count < 64 ? soft_high(x) : 0;
    return soft_join(high >> count, soft_funnel_right(high, low, count));
}

// For any count from 0 up. The lowest bit also records whether a set bit was shifted out, which is
// all that rounding needs to know about those.
static ulong soft_shift_right_sticky(ulong x, int count) {
    count = min(count, 63);
    if (soft_has_wide_shifts())
        return x >> count | ((x & ~(~0UL << count)) != 0);
    bool far = count >= 32;
    uint high = far ? 0 : soft_high(x), low = far ? soft_high(x) : soft_low(x);
    uint sticky = min(soft_spill_right(low, count) | (far ? soft_low(x) : 0), 1u);
    return soft_join(high >> count, soft_funnel_right(high, low, count) | sticky);
}

static Soft128 soft_add128(Soft128 a, Soft128 b) {
    ulong low = a.low + b.low;
    return (Soft128){a.high + b.high + (low < a.low), low};
}

static Soft128 soft_negate128_if(bool negate, Soft128 x) {
    return (Soft128){negate ? ~x.high + (x.low == 0) : x.high, soft_negate_if(negate, x.low)};
}

// As soft_shift_right_sticky.
static Soft128 soft_shift_right_sticky128(Soft128 x, int count) {
    uint4 limbs = (uint4)(soft_low(x.low), soft_high(x.low), soft_low(x.high), soft_high(x.high));
    count = min(count, 127);
    uint lost = count & 64 ? limbs.x | limbs.y : 0;
    limbs = count & 64 ? (uint4)(limbs.zw, 0, 0) : limbs;
    lost |= count & 32 ? limbs.x : 0;
    limbs = count & 32 ? (uint4)(limbs.yzw, 0) : limbs;
    uint sticky = min(lost | soft_spill_right(limbs.x, count), 1u);
    return (Soft128){soft_join(limbs.w >> count, soft_funnel_right(limbs.w, limbs.z, count)),
                     soft_join(soft_funnel_right(limbs.z, limbs.y, count),
                               soft_funnel_right(limbs.y, limbs.x, count) | sticky)};
}

// The high 128 bits of the product, of which the top 94 are right.
static Soft128 soft_mul_high128(Soft128 a, Soft128 b) {
    ulong cross = (ulong)mul_hi(soft_high(a.high), soft_high(b.low)) +
                  mul_hi(soft_high(a.low), soft_high(b.high));
    return soft_add128(soft_mul_full(a.high, b.high), (Soft128){cross >> 32, cross << 32});
}
