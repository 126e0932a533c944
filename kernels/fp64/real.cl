// Arithmetic on unpacked numbers. Nothing here rounds to binary64 or knows of infinity and NaN.

// For |larger| >= |smaller|. The result has a sticky lowest bit.
static SoftReal soft_add_ordered(SoftReal larger, SoftReal smaller) {
    int gap = larger.exponent - smaller.exponent;
    ulong aligned = soft_shift_right_sticky(smaller.mantissa, gap + 1);
    ulong sum = (larger.mantissa >> 1) + soft_negate_if(larger.sign != smaller.sign, aligned);
    return soft_normalize(larger.sign, larger.exponent + 1, sum);
}

// To 57 bits. Ignores the sign.
static SoftReal soft_sqrt(SoftReal x) {
    ulong root = soft_root(x.exponent & 1 ? x.mantissa : x.mantissa >> 1);
    return soft_normalize_once(0, x.exponent >> 1, root);
}
