// For product_pack.cl: a plane of centred residues for each modulus, and the guard plane.

#define PLANES (MODULI + 1)
#define SOURCES const __global Bits *data, const __global Scale *scales
#define SOURCE_NAMES data, scales

// The scaled element is low + middle * 2^20 + high * 2^40.
typedef struct {
    int low, middle, high;
    uint guard;
} Prepared;

INLINE Prepared prepare(SOURCES, bool exists, long row, long offset) {
    Parts parts = take_apart(exists ? data[offset] : 0);
    int shift = parts.exponent + scales[row].shift, right = min(-shift, 62);
    Bits mantissa = (Bits)parts.mantissa;
    // A row that is not finite gives nonsense here, and none of it is used.
    Bits magnitude = shift >= 0                  ? mantissa << shift
                     : right > MANTISSA_BITS + 1 ? 0
                                                 : (mantissa + ((Bits)1 << (right - 1))) >> right;
    Bits integer = parts.is_negative ? 0 - magnitude : magnitude;
    Prepared prepared = {
#if MANTISSA_BITS > 32
        (int)integer & 0xFFFFF,
        (int)(integer >> 20) & 0xFFFFF,
        (int)((long)integer >> 40),
#else
        (int)integer & 0xFFFFF,
        (int)integer >> 20,
        0,
#endif
        (uint)min(magnitude >> scales[row].guard_shift, (Bits)127)
    };
    return prepared;
}

INLINE uint residue(Prepared element, uint modulus) {
    uint unit = (1u << 20) % modulus;
    // The added multiple of the modulus makes the sum positive, and the half centres the result.
    uint sum = element.low + element.middle * unit + element.high * (unit * unit % modulus) +
               (modulus << 20) + modulus / 2;
    return (sum % modulus - modulus / 2) & 0xFF;
}

#define RESIDUE_CASE(index, modulus, fraction, weight)                                             \
    case index:                                                                                    \
        return residue(element, modulus);

INLINE uint plane_element(Prepared element, int plane) {
    switch (plane) {
        FOR_EACH_MODULUS(RESIDUE_CASE)
    default:
        return element.guard;
    }
}
