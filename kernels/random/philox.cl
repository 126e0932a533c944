// Philox4x64-10: ten rounds turn a counter into four random words.

#define PHILOX_ROUNDS 10

static Soft128 philox_product(ulong a, ulong b) {
#if (defined(__x86_64__) || defined(__aarch64__)) && !defined(__APPLE__)
    unsigned __int128 product = (unsigned __int128)a * b;
    return (Soft128){(ulong)(product >> 64), (ulong)product};
#elif defined(__NV_CL_C_VERSION)
    // The two halves share their four multiplications, whose carries are then free.
    Soft128 product;
    __asm__("mul.hi.u64 %0, %2, %3; mul.lo.u64 %1, %2, %3;"
            : "=&l"(product.high), "=&l"(product.low)
            : "l"(b), "l"(a));
    return product;
#else
    return soft_mul_full(a, b);
#endif
}

// `keys` has two words for each round.
INLINE void philox_block(ulong counter, const ulong *keys, ulong words[4]) {
    words[0] = counter;
    words[1] = words[2] = words[3] = 0;
    UNROLLED
    for (int i = 0; i < PHILOX_ROUNDS; i++) {
        Soft128 first = philox_product(0xD2E7470EE14C6C93, words[0]);
        Soft128 second = philox_product(0xCA5A826395121157, words[2]);
        words[0] = second.high ^ words[1] ^ keys[2 * i];
        words[1] = second.low;
        words[2] = first.high ^ words[3] ^ keys[2 * i + 1];
        words[3] = first.low;
    }
}
