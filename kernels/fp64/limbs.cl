// Wide integers built from 32-bit limbs. GPUs without float64 tend to emulate 64-bit integers as
// well, so a ulong is only ever added, compared or shifted by a constant. A variable shift is a
// multiplication by a power of two, which moves the bits between limbs in one instruction.
//
// "Qi.f" in comments is a fixed-point number with i integer bits and f fraction bits.

typedef struct {
    ulong high;
    ulong low;
} Soft128;

static uint soft_high(ulong x) { return (uint)(x >> 32); }

static uint soft_low(ulong x) { return (uint)x; }

static ulong soft_join(uint high, uint low) { return (ulong)high << 32 | low; }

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

// For a count from 0 to 31.
static ulong soft_shift_left(ulong x, int count) {
    uint factor = 1u << count;
    ulong low = soft_mul_32x32(soft_low(x), factor);
    return soft_join(soft_high(x) * factor + soft_high(low), soft_low(low));
}

// For any count from 0 up.
static ulong soft_shift_right(ulong x, int count) {
    uint high = count < 32 ? soft_high(x) : 0;
    uint low = count < 32 ? soft_low(x) : count < 64 ? soft_high(x) : 0;
    return soft_join(high >> count, low >> count | high << 1 << ~count);
}

// For any count from 1 up. The lowest bit also records whether a set bit was shifted out, which is
// all that rounding needs to know about those.
static ulong soft_shift_right_sticky(ulong x, int count) {
    bool far = count > 32;
    uint factor = 1u << -min(count, 64);
    ulong low = soft_mul_32x32(far ? soft_high(x) : soft_low(x), factor);
    ulong kept = soft_mul_32x32(far ? 0 : soft_high(x), factor) + soft_high(low);
    return kept | min(soft_low(low) | (far ? soft_low(x) : 0), 1u);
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
    int beyond_first = min(count, 128) - 1;
    uint lost = 0;
    if (beyond_first & 64) {
        lost = soft_high(x.low) | soft_low(x.low);
        x = (Soft128){0, x.high};
    }
    if (beyond_first & 32) {
        lost |= soft_low(x.low);
        x = (Soft128){x.high >> 32, soft_join(soft_low(x.high), soft_high(x.low))};
    }
    uint factor = 0x80000000u >> beyond_first;
    ulong first = soft_mul_32x32(soft_low(x.low), factor);
    ulong second = soft_mul_32x32(soft_high(x.low), factor) + soft_high(first);
    ulong third = soft_mul_32x32(soft_low(x.high), factor) + soft_high(second);
    ulong high = soft_mul_32x32(soft_high(x.high), factor) + soft_high(third);
    uint sticky = min(lost | soft_low(first), 1u);
    return (Soft128){high, soft_join(soft_low(third), soft_low(second) | sticky)};
}
