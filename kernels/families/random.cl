// A work-item turns Philox blocks into PER_BLOCK values each; src/random/draw.h has the kinds. If
// STAGED, it has one block, whose values pass through local memory so that the stores coalesce.

#define PACK_BYTES 16
#define PER_PACK (PACK_BYTES / (int)sizeof(Bits))
#define PACKS (PER_BLOCK / PER_PACK)
#define PER_WORD (PER_BLOCK / 4)

typedef struct {
    ulong first_group, first_counter;
    long skipped, count, blocks_per_item;
    ulong scale, shift, is_scaled;
    ulong keys[2 * PHILOX_ROUNDS];
} Arguments;

// The stream as an array of Bits.
INLINE Bits piece(const ulong words[4], int i) {
    int per_word = 8 / sizeof(Bits);
    return (Bits)(words[i / per_word] >> (i % per_word * 8 * sizeof(Bits)));
}

#if KIND == UNIFORM || KIND == NORMAL
INLINE Bits finish(const Arguments *args, Real value) {
    if (args->is_scaled)
        value = real_add(real_multiply(value, real_from_bits(args->scale)),
                         real_from_bits(args->shift));
    return real_bits(value);
}
#endif

INLINE void convert_block(const Arguments *args, ulong words[4], Bits values[PER_BLOCK]) {
    UNROLLED
    for (int i = 0; i < PER_BLOCK; i += KIND == NORMAL ? 2 : 1) {
#if KIND == MASKED
        values[i] = (piece(words, i) & (Bits)(args->scale - 1)) + (Bits)args->shift;
#elif KIND == NARROW
        values[i] = take_digit(&words[i / PER_WORD], (uint)args->scale) + (Bits)args->shift;
#elif KIND == WIDE
        values[i] = wide_digit(words[2 * i], words[2 * i + 1], args->scale) + args->shift;
#elif KIND == UNIFORM
        values[i] = finish(args, real_unit_uniform(piece(words, i)));
#else
        // In float32 the angle has only the low 24 bits of a word, which leaves 40 for the tails.
        bool shares = sizeof(Bits) == 4;
        ulong word = words[shares ? i / 2 : i];
        uint low = shares ? (soft_low(word) & 0xFF000000) | 0x800000 : soft_low(word) | 1;
        Real pair[2];
        real_normal_pair(soft_high(word), low, (Bits)words[shares ? i / 2 : i + 1], pair);
        values[i] = finish(args, pair[0]);
        values[i + 1] = finish(args, pair[1]);
#endif
    }
}

INLINE bool is_whole(const Arguments *args, long start, uint length) {
    return args->skipped % PER_PACK == 0 && start >= 0 && start + length <= args->count;
}

INLINE void store_if_wanted(__global Bits *out, const Arguments *args, long at, Bits value) {
    if ((ulong)at < (ulong)args->count)
        out[at] = value;
}

INLINE void store_packs(__global Bits *out, const Bits values[PER_BLOCK]) {
    union {
        Bits values[PER_BLOCK];
        uint4 packs[PACKS];
    } block;
    UNROLLED
    for (int i = 0; i < PER_BLOCK; i++)
        block.values[i] = values[i];
    UNROLLED
    for (int i = 0; i < PACKS; i++)
        ((__global uint4 *)out)[i] = block.packs[i];
}

__kernel void run(__global Bits *out, Arguments arguments) {
    const Arguments copy = arguments, *args = &copy;
    uint item = (uint)get_local_id(0), items = (uint)get_local_size(0);
    uint blocks = items * (uint)args->blocks_per_item;
    ulong first_block = soft_mul_32x32((uint)args->first_group + get_group_id(0), blocks);
    long start = (long)first_block * PER_BLOCK - args->skipped;
    bool stores_packs = is_whole(args, start, blocks * PER_BLOCK);
    ulong words[4];
    Bits values[PER_BLOCK];
#if STAGED
    __local uint4 packs[MAX_GROUP_SIZE * PACKS];
    __local Bits *staged = (__local Bits *)packs;
    philox_block(args->first_counter + first_block + item, args->keys, words);
    convert_block(args, words, values);
    UNROLLED
    for (int i = 0; i < PER_BLOCK; i++)
        staged[item * PER_BLOCK + i] = values[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (stores_packs) {
        UNROLLED
        for (int i = 0; i < PACKS; i++)
            ((__global uint4 *)(out + start))[i * items + item] = packs[i * items + item];
        return;
    }
    UNROLLED
    for (int i = 0; i < PER_BLOCK; i++)
        store_if_wanted(out, args, start + (i * items + item), staged[i * items + item]);
#else
    ROLLED
    for (uint block = item; block < blocks; block += items) {
        philox_block(args->first_counter + first_block + block, args->keys, words);
        convert_block(args, words, values);
        if (stores_packs) {
            store_packs(out + start + block * PER_BLOCK, values);
            continue;
        }
        UNROLLED
        for (int i = 0; i < PER_BLOCK; i++)
            store_if_wanted(out, args, start + (block * PER_BLOCK + i), values[i]);
    }
#endif
}
