// Arithmetic on unpacked numbers. Nothing here rounds to binary64 or knows of infinity and NaN.

// To 57 bits. Ignores the sign.
static SoftReal soft_sqrt(SoftReal x) {
    ulong root = soft_root(x.exponent & 1 ? x.mantissa : x.mantissa >> 1);
    return soft_normalize_once(0, x.exponent >> 1, root);
}
