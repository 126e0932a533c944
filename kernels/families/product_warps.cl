// For product_units.cl: each 32 work-items compute 64 x 64 with matrix steps.

#define ITEMS COLUMNS

typedef struct {
    uint4 a[4], b[4];
} Fragments;

INLINE void copy_stage(const Tile *tile, int stage, __local uint4 *slot) {
    int id = (int)get_local_id(0);
    UNROLLED
    for (int i = 0; i < STAGE_SIZE; i += ITEMS)
        start_copy(slot + i + id,
                   tile->strips[i / STRIP_SIZE] + (long)stage * STRIP_SIZE + i % STRIP_SIZE + id);
    end_copy_group();
}

// `corner` is the first row and column of these 32 work-items. A stage has two steps.
INLINE Fragments read_fragments(const __local uint4 *slot, int2 corner, int step) {
    int lane = (int)get_local_id(0) % 32, core = lane / 8;
    slot += step * 16 + lane % 8;
    const __local uint4 *a = slot + corner.x * 4 + core % 2 * 32 + core / 2 * 8;
    const __local uint4 *b = slot + STRIP_SIZE + corner.y * 4 + core / 2 * 32 + core % 2 * 8;
    Fragments fragments;
    UNROLLED
    for (int i = 0; i < 4; i++) {
        fragments.a[i] = load_cores(a + 64 * i);
        fragments.b[i] = load_cores(b + 64 * i);
    }
    return fragments;
}

INLINE void multiply(const Fragments *fragments, Total totals[4][8][4]) {
    UNROLLED
    for (int n = 0; n < 32; n++) {
        // Going back and forth reuses an operand at each turn.
        int j = n / 4, i = j % 2 ? 3 - n % 4 : n % 4;
        uint4 b = fragments->b[j / 2];
        MATRIX_STEP(fragments->a[i], j % 2 ? b.zw : b.xy, totals[i][j]);
    }
}

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void
run(const __global uint4 *a, const __global uint4 *b, __global Result *c, Arguments args) {
    __local uint4 slots[STAGES][STAGE_SIZE];
    const Tile tile = locate_tile(a, b, c, &args);
    int last = (int)args.stages - 1, warp = (int)get_local_id(0) / 32;
    int2 corner = (int2)(warp / (COLUMNS / 64), warp % (COLUMNS / 64)) * 64;
    UNROLLED
    for (int stage = 0; stage < STAGES - 1; stage++)
        copy_stage(&tile, min(stage, last), slots[stage]);
    Total totals[4][8][4] = {{{0}}};
    WAIT_FOR_COPIES(STAGES - 2);
    barrier(CLK_LOCAL_MEM_FENCE);

    // Each step's fragments are read while the step before is multiplied, across stages too.
    Fragments even = read_fragments(slots[0], corner, 0);
    int reading = 0, writing = STAGES - 1;
    ROLLED
    for (int stage = 0; stage <= last; stage++) {
        Fragments odd = read_fragments(slots[reading], corner, 1);
        copy_stage(&tile, min(stage + STAGES - 1, last), slots[writing]);
        multiply(&even, totals);
        WAIT_FOR_COPIES(STAGES - 2);
        barrier(CLK_LOCAL_MEM_FENCE);
        writing = reading;
        reading = reading == STAGES - 1 ? 0 : reading + 1;
        even = read_fragments(slots[reading], corner, 0);
        multiply(&odd, totals);
    }
    WAIT_FOR_COPIES(0);
    UNROLLED
    for (int n = 0; n < 16; n++)
        store_block(&tile, &args.result, corner.x + n / 4 * 16, corner.y + n % 4 * 16,
                    &totals[n / 4][n % 4 * 2]);
}
