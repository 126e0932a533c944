// Rebuilds each entry from its residues, if the guard proves it accurate enough. It lists the
// others for exact_repair.cl, or computes them at once if they are short.

#define SHORT_SPAN 16

// The rounding of the operands must cost less than the contract allows a plain sum of this many
// products, with one unit left for the final rounding. `guard` bounds |A||B| from below.
INLINE bool is_accurate(const Scale *row, const Scale *column, int guard, int terms) {
    float count = (float)terms;
    float error = row->rounding * min(column->sum, count * column->largest) +
                  column->rounding * min(row->sum, count * row->largest) +
                  row->rounding * column->rounding * count;
    float allowed = min(count - 1, 2 * sqrt(count) + 6) * (float)guard *
                    power_of_two(row->guard_shift + column->guard_shift - MANTISSA_BITS - 1);
    return row->is_finite && column->is_finite && error * MARGIN <= allowed;
}

INLINE void add_multiple(ulong *sums, uint factor, uint4 limbs) {
    sums[0] += (ulong)factor * limbs.x;
    sums[1] += (ulong)factor * limbs.y;
    sums[2] += (ulong)factor * limbs.z;
    sums[3] += (ulong)factor * limbs.w;
}

// A weight is 1 modulo its own modulus and 0 modulo the others; `fraction` is its share of their
// product. The plane's total is at most 2^30 in magnitude.
#define ADD_RESIDUE(index, modulus, fraction, weight)                                              \
    {                                                                                              \
        uint residue =                                                                             \
            ((uint)planes[(index)*plane_size] + (modulus) * ((1u << 30) / (modulus) + 1)) %        \
            (modulus);                                                                             \
        add_multiple(sums, residue, weight);                                                       \
        wraps += (float)residue * (fraction);                                                      \
    }

// The Chinese remainder theorem, in two's complement: the low and the high 64 bits.
INLINE ulong2 combine_residues(const __global int *planes, long plane_size) {
    ulong sums[4] = {0};
    float wraps = 0.5f;
    FOR_EACH_MODULUS(ADD_RESIDUE)
    add_multiple(sums, (uint)wraps, MINUS_PRODUCT);
    sums[1] += sums[0] >> 32;
    ulong low = upsample((uint)sums[1], (uint)sums[0]);
#if MANTISSA_BITS > 32
    return (ulong2)(low, sums[2] + (sums[1] >> 32) + (sums[3] << 32));
#else
    return (ulong2)(low, (ulong)((long)low >> 63));
#endif
}

// Rounds once: the bits that do not fit 64 leave a sticky bit.
INLINE Real to_real(ulong2 integer, int exponent) {
    bool is_negative = (long)integer.y < 0;
    ulong low = is_negative ? 0 - integer.x : integer.x;
    ulong high = is_negative ? ~integer.y + (low == 0) : integer.y;
    if (high != 0) {
        int zeros = (int)clz(high);
        low = high << zeros | low >> (64 - zeros) | (low << zeros != 0);
        exponent += 64 - zeros;
    }
    Real magnitude = LDEXP(FROM_U64(low), exponent);
    return is_negative ? NEGATIVE(magnitude) : magnitude;
}

__kernel void run(const __global Real *a, const __global Real *b, const __global Scale *row_scales,
                  const __global Scale *column_scales, const __global int *planes,
                  __global uint *failures, __global Real *c, Block arguments) {
    const Block block = arguments;
    uint entry = item_number(block.first_group), columns = (uint)block.result.inner;
    long plane_size = block.result.outer * columns;
    if (entry >= plane_size)
        return;
    uint i = entry / columns, j = entry % columns;
    Scale row = row_scales[i], column = column_scales[j];
    int2 span = shared_span(&row, &column);
    int terms = span.y - span.x + 1;
    __global Real *result = c + matrix_offset(&block.result, i, j);
    if (terms > 0 && is_accurate(&row, &column, planes[MODULI * plane_size + entry], terms)) {
        *result = to_real(combine_residues(planes + entry, plane_size), -row.shift - column.shift);
    } else if (terms <= SHORT_SPAN) {
        *result = plain_dot(a, &block.a, i, b, &block.b, j, span.x, span.y, 1);
    } else {
        uint position = atomic_inc(failures);
        if (position < block.capacity)
            failures[1 + position] = entry;
    }
}
