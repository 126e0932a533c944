// Copies a matrix to PLANES padded planes of narrow elements; src/products/pack.h has the layouts.
// A work-item handles 8 bytes along the inner axis in each of two rows, and 32 of them a block of
// 16 rows by 32 bytes. `prepare` reads an element, and `plane_element` gives its bits in a plane.

#define PER_WORD (4 / ELEMENT_BYTES)

typedef struct {
    ulong first_group;
    Matrix matrix;
    long blocks_outer, blocks_inner, is_left;
} Arguments;

INLINE void store_words(__global uint4 *plane, const Arguments *args, uint2 block, uint2 rows,
                        uint lane, uint4 words) {
#if FOR_UNITS
    long stage = (long)(block.x / 8) * (args->blocks_inner / 2) + block.y / 2;
    uint core = block.x % 8 * 8 + block.y % 2 * 2 + lane % 4 / 2;
    __global uint2 *pairs =
        (__global uint2 *)(plane + stage * 512 + core * 8 + lane / 4) + lane % 2;
    pairs[0] = words.xy;
    pairs[64] = words.zw;
#else
    __global uint2 *pairs = (__global uint2 *)plane + block.y * 4 + lane % 4;
    pairs[rows.x * args->blocks_inner * 4] = words.xy;
    pairs[rows.y * args->blocks_inner * 4] = words.zw;
#endif
}

__kernel void run(SOURCES, __global uint4 *planes, Arguments arguments) {
    const Arguments copy = arguments, *args = &copy;
    const Matrix *matrix = &args->matrix;
    uint item = item_number(args->first_group), lane = item % 32, g = lane / 4;
    // Neighbouring blocks follow the matrix's memory.
    bool along_inner = abs(matrix->inner_stride) < abs(matrix->outer_stride);
    uint fast = (uint)(along_inner ? args->blocks_inner : args->blocks_outer);
    uint2 block = (uint2)(item / 32 % fast, item / 32 / fast);
    block = along_inner ? block.yx : block;
    if (block.x >= args->blocks_outer || block.y >= args->blocks_inner)
        return;
    // B's columns are dealt so that a work-item's totals come out as four neighbours.
    uint2 rows =
        block.x * 16 + (args->is_left ? (uint2)(0, 8) + g : (uint2)(0, 2) + g / 2 * 4 + g % 2);
    long first = ((long)block.y * 8 + lane % 4 * 2) * PER_WORD;

    Prepared elements[4][PER_WORD];
    UNROLLED
    for (int n = 0; n < 4 * PER_WORD; n++) {
        long row = n < 2 * PER_WORD ? rows.x : rows.y, inner = first + n % (2 * PER_WORD);
        bool exists = row < matrix->outer && inner < matrix->inner;
        elements[n / PER_WORD][n % PER_WORD] = prepare(
            SOURCE_NAMES, exists, min(row, matrix->outer - 1), matrix_offset(matrix, row, inner));
    }
    long plane_size = args->blocks_outer * args->blocks_inner * 32;
    UNROLLED
    for (int plane = 0; plane < PLANES; plane++) {
        uint words[4] = {0};
        UNROLLED
        for (int n = 0; n < 4 * PER_WORD; n++)
            words[n / PER_WORD] |= plane_element(elements[n / PER_WORD][n % PER_WORD], plane)
                                   << (n % PER_WORD * 8 * ELEMENT_BYTES);
        store_words(planes + plane * plane_size, args, block, rows, lane,
                    (uint4)(words[0], words[1], words[2], words[3]));
    }
}
