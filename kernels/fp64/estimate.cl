// Quotients and square roots by Newton's method. Even the seeds are integer polynomials: they cost
// about as much as a trip through float32, and leave no bit of a result up to the device.

static uint soft_refine_reciprocal(uint x, uint estimate) {
    uint shortfall = ~soft_low((soft_mul_32x32(x, estimate) + estimate) >> 31);
    return estimate + mul_hi(estimate, shortfall);
}

// 1/x in Q1.31 for x in [1/2, 1). Always short, by less than one part in 2^29.9.
static uint soft_reciprocal(ulong x) {
    uint top = soft_high(x);
    uint seed = soft_reciprocal_seed(top) << 4;
    return soft_refine_reciprocal(top, soft_refine_reciprocal(top, seed));
}

// The quotient in Q1.63, to 59 bits, for a divisor whose top bit is set.
static ulong soft_quotient(ulong dividend, ulong divisor) {
    uint reciprocal = soft_reciprocal(divisor);
    uint shortfall = soft_low(~soft_mul_64x32(divisor, reciprocal) >> 2); // in units of 2^-61
    ulong estimate = soft_mul_64x32(dividend, reciprocal);
    return estimate + (soft_mul_32x32(soft_high(estimate), shortfall) >> 29);
}

static uint soft_refine_inverse_root(uint x, uint estimate) {
    // Rounding the product up keeps the result below the true value.
    uint square = mul_hi(estimate, estimate) + 1;
    uint half_shortfall = ~soft_low((soft_mul_32x32(x, square) + square) >> 31) & 0x7fffffffu;
    return estimate + mul_hi(estimate, half_shortfall);
}

// The square root of x in [1/4, 1), to 57 bits and never too large. Both are Q0.64.
static ulong soft_root(ulong x) {
    uint top = soft_high(x);
    uint seed = soft_inverse_root_seed(top) << 6;
    uint inverse = soft_refine_inverse_root(top, soft_refine_inverse_root(top, seed));
    uint root = soft_low(soft_mul_32x32(top, inverse) >> 31);
    return soft_join(root, 0) + soft_mul_64x32(x - soft_mul_32x32(root, root), inverse);
}
