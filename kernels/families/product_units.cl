// What the kernels that multiply packed planes have in common; src/products/units.c plans them.
// A work-group computes 128 x COLUMNS. STAGES stages pass through local memory, each with one
// strip of A and then those of B.

#define STRIPS (1 + COLUMNS / 128)
// In uint4.
#define STRIP_SIZE 512
#define STAGE_SIZE (STRIPS * STRIP_SIZE)
// Tiles go down bands of this many strips, so that those in flight share operands in the cache.
#define BAND 16

typedef struct {
    ulong first_group;
    Matrix result; // Its inner axis is the columns.
    long strips_a, strips_b, stages;
} Arguments;

typedef struct {
    const __global uint4 *strips[STRIPS];
    __global Result *plane;
    long row, column;
} Tile;

typedef struct __attribute__((aligned(4 * sizeof(Result)))) {
    Result at[4];
} Results;

INLINE Tile locate_tile(const __global uint4 *a, const __global uint4 *b, __global Result *c,
                        const Arguments *args) {
    uint down = (uint)args->strips_a, across = ((uint)args->strips_b + STRIPS - 2) / (STRIPS - 1);
    uint plane = group_number(args->first_group) / (down * across);
    uint number = group_number(args->first_group) % (down * across);
    uint band = number / (BAND * across), height = min((uint)BAND, down - band * BAND);
    long row = band * BAND + number % (BAND * across) % height;
    long column = number % (BAND * across) / height * (STRIPS - 1);
    Tile tile = {{a + (plane * args->strips_a + row) * args->stages * STRIP_SIZE},
                 c + plane * args->result.outer * args->result.outer_stride,
                 row * 128,
                 column * 128};
    // A strip past the end repeats the last one; its totals are never stored.
    UNROLLED
    for (int i = 1; i < STRIPS; i++)
        tile.strips[i] = b + (plane * args->strips_b + min(column + i - 1, args->strips_b - 1)) *
                                 args->stages * STRIP_SIZE;
    return tile;
}

// Stores two matrix steps' totals, which make up the 16 x 16 block at (`row`, `column`) in the
// tile.
INLINE void store_block(const Tile *tile, const Matrix *result, int row, int column,
                        const Total totals[2][4]) {
    int lane = (int)get_local_id(0) % 32;
    UNROLLED
    for (int lower = 0; lower < 2; lower++) {
        long outer = tile->row + row + lane / 4 + 8 * lower,
             inner = tile->column + column + lane % 4 * 4;
        long position = result->offset + outer * result->outer_stride + inner;
        Results values;
        UNROLLED
        for (int j = 0; j < 4; j++)
            values.at[j] = NARROW(totals[j / 2][2 * lower + j % 2]);
        if (outer >= result->outer)
            continue;
        if ((result->offset | result->outer_stride) % 4 == 0 && inner + 4 <= result->inner) {
            *(__global Results *)(tile->plane + position) = values;
            continue;
        }
        UNROLLED
        for (int j = 0; j < 4; j++) {
            if (inner + j < result->inner)
                tile->plane[position + j] = values.at[j];
        }
    }
}
