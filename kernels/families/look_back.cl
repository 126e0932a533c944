// Lets a scan finish in one pass on NVIDIA's GPUs, which start groups in order and let one wait
// for another. Each part publishes its total, each 32nd part the total of those 32, and so on. A
// part's carry is a fixed tree over these, so unlike a chained scan's it repeats bit for bit.

#define WORDS ((sizeof(Total) + 3) / 4)
#define LEVELS 6

typedef union {
    Total total;
    uint words[WORDS];
} TotalWords;

// Each word travels with a flag in its upper half, so no fence is needed.
INLINE void publish(volatile __global ulong *status, Index slot, Total total) {
    TotalWords value = {total};
    UNROLLED
    for (uint i = 0; i < WORDS; i++)
        status[slot * WORDS + i] = upsample(1u, value.words[i]);
}

INLINE Total await(volatile __global ulong *status, Index slot) {
    TotalWords value;
    UNROLLED
    for (uint i = 0; i < WORDS; i++) {
        ulong word = 0;
        while (!word)
            word = status[slot * WORDS + i];
        value.words[i] = (uint)word;
    }
    return value.total;
}

INLINE Total from_lane_below(Total total, uint distance) {
    TotalWords value = {total};
    UNROLLED
    for (uint i = 0; i < WORDS; i++)
        __asm__ volatile("shfl.sync.up.b32 %0, %0, %1, 0, 0xFFFFFFFF;"
                         : "+r"(value.words[i])
                         : "r"(distance));
    return value.total;
}

// Each warp serves one level, so that publishing a level never waits for a higher one.
INLINE Total carry_from_levels(volatile __global ulong *status, Index parts, Index part,
                               Total total, __local Total *levels) {
    uint id = (uint)get_local_id(0), level = id / 32, lane = id % 32;
    if (id == 0)
        publish(status, part, total);
    if (level < LEVELS) {
        Index start = 0, position = part >> 5 * level;
        for (uint i = 0; i < level; i++)
            start += parts >> 5 * i;
        uint digit = (uint)position % 32;
        bool closes = (part + 1) % ((Index)32 << 5 * level) == 0;
        Total sum =
            lane < digit || closes ? await(status, start + position - digit + lane) : IDENTITY;
        UNROLLED
        for (uint distance = 1; distance < 32; distance *= 2) {
            Total below = from_lane_below(sum, distance);
            sum = lane >= distance ? COMBINE(below, sum) : sum;
        }
        if (closes && lane == 31)
            publish(status, start + (parts >> 5 * level) + position / 32, sum);
        if (lane == max(digit, 1u) - 1)
            levels[level] = digit ? sum : IDENTITY;
    }
    BARRIER();
    Total carry = levels[0];
    for (uint i = 1; part >> 5 * i; i++)
        carry = COMBINE(levels[i], carry);
    return carry;
}
