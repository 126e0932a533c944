// A work-group computes a ROWS x COLUMNS tile of a product on a GPU. It stages DEPTH steps of both
// operands in local memory, and each work-item keeps ITEM_ROWS x ITEM_COLUMNS totals in
// registers. Everything moves in packs of PACK neighbours.

#define ITEMS_DOWN (ROWS / ITEM_ROWS)
#define ITEMS_ACROSS (COLUMNS / ITEM_COLUMNS)
#define ITEMS (ITEMS_DOWN * ITEMS_ACROSS)
// In packs. The four spare elements avoid bank conflicts.
#define PITCH(width) (((width) + 4) / PACK)
#define PACKS_PER_ITEM(width) (((width)*DEPTH / PACK + ITEMS - 1) / ITEMS)

#if PACK == 4
#define EACH_LANE(f) f(0), f(1), f(2), f(3)
#else
#define EACH_LANE(f) f(0), f(1)
#endif

typedef struct __attribute__((aligned(PACK * sizeof(Factor)))) {
    Factor at[PACK];
} FactorPack;

// Widening waits until a pack is staged, or it would wait for the load.
typedef struct {
    Operand at[PACK];
} Fetched;

// The outer and inner position of a panel's pack. Along the depth, up to four work-items share a
// cache line: fewer would touch too many lines at once, and more would collide in local memory.
#define SHARING (DEPTH / PACK < 4 ? DEPTH / PACK : 4)
INLINE int2 pack_position(const Panel *panel, int width, int pack) {
    if (panel->along_depth)
        return (int2)(pack / SHARING % width,
                      (pack % SHARING + pack / (SHARING * width) * SHARING) * PACK);
    return (int2)(pack % (width / PACK) * PACK, pack / (width / PACK));
}

INLINE bool has_pack(int width, int pack) {
    return width * DEPTH / PACK % ITEMS == 0 || pack < width * DEPTH / PACK;
}

// Reads this work-item's share of the stage at `done`. Only a ragged stage looks for the end of
// the inner axis. Whatever lies outside the operand keeps its value.
INLINE void fetch(const __global Operand *data, const Panel *panel, int width, Offset done,
                  Offset depth, bool is_ragged, Fetched *packs) {
    Offset start = panel_offset(panel, 0, done) - panel->start;
    INNER
    for (int i = 0; i < PACKS_PER_ITEM(width); i++) {
        int pack = i * ITEMS + (int)get_local_id(0);
        int2 at = pack_position(panel, width, pack);
        if (!has_pack(width, pack) || at.x >= panel->outer_length)
            continue;
        const __global Operand *first = data + (start + panel_offset(panel, at.x, at.y));
        if (panel->is_aligned && !is_ragged) {
            OperandPack loaded = *(const __global OperandPack *)first;
#define KEEP_LANE(j) packs[i].at[j] = loaded.s##j
            EACH_LANE(KEEP_LANE);
            continue;
        }
        Offset stride = panel_offset(panel, !panel->along_depth, panel->along_depth) - panel->start;
        UNROLLED
        for (int j = 0; j < PACK; j++) {
            if ((panel->along_depth || at.x + j < panel->outer_length) &&
                (!is_ragged || done + at.y + (panel->along_depth ? j : 0) < depth))
                packs[i].at[j] = first[j * stride];
        }
    }
}

INLINE void stage(__local FactorPack *staged, const Panel *panel, int width, const Fetched *packs) {
    INNER
    for (int i = 0; i < PACKS_PER_ITEM(width); i++) {
        int pack = i * ITEMS + (int)get_local_id(0);
        if (!has_pack(width, pack))
            break;
        int2 at = pack_position(panel, width, pack);
        __local FactorPack *first = &staged[at.y * PITCH(width) + at.x / PACK];
        if (panel->along_depth) {
            UNROLLED
            for (int j = 0; j < PACK; j++)
                first[j * PITCH(width)].at[at.x % PACK] = WIDEN(packs[i].at[j]);
        } else {
#define WIDEN_LANE(j) WIDEN(packs[i].at[j])
            FactorPack widened = {{EACH_LANE(WIDEN_LANE)}};
            *first = widened;
        }
    }
}

// Work-items go in blocks of 32, which hardware runs together: BLOCK_ACROSS wide, and the rest
// down.
#if MATRIX_UNITS
#define BLOCK_ACROSS 4
#else
#define BLOCK_ACROSS (ITEMS_ACROSS % 8 == 0 && ITEMS_DOWN % 4 == 0 ? 8 : 1)
#endif
#define BLOCK_DOWN (BLOCK_ACROSS == 1 ? 1 : 32 / BLOCK_ACROSS)
// A work-item's neighbouring columns.
#define RUN (MATRIX_UNITS ? 4 : PACK)

INLINE int block_number(void) { return (int)get_local_id(0) / (BLOCK_DOWN * BLOCK_ACROSS); }
INLINE int row_in_block(void) { return (int)get_local_id(0) / BLOCK_ACROSS % BLOCK_DOWN; }
INLINE int column_in_block(void) { return (int)get_local_id(0) % BLOCK_ACROSS; }

INLINE int block_row(void) {
    return block_number() / (ITEMS_ACROSS / BLOCK_ACROSS) * BLOCK_DOWN * ITEM_ROWS;
}

INLINE int block_column(void) {
    return block_number() % (ITEMS_ACROSS / BLOCK_ACROSS) * BLOCK_ACROSS * ITEM_COLUMNS;
}

INLINE int row_of(int i) {
    return block_row() + (i / PACK * BLOCK_DOWN + row_in_block()) * PACK + i % PACK;
}

INLINE int column_of(int j) {
    return block_column() + (j / RUN * BLOCK_ACROSS + column_in_block()) * RUN + j % RUN;
}

#if MATRIX_UNITS
// Which rows and columns a matrix step works on is ours to choose. With neighbours for its two
// rows, and the even and the odd columns as two steps, each work-item reads whole packs.
INLINE void multiply_stage(const __local FactorPack *a, const __local FactorPack *b,
                           Total totals[ITEM_ROWS][ITEM_COLUMNS]) {
    a += column_in_block() * PITCH(ROWS) + row_of(0) / 2;
    b += column_in_block() * PITCH(COLUMNS) + block_column() / 2 + row_in_block();
    UNROLLED
    for (int k = 0; k < DEPTH; k += 4) {
        UNROLLED
        for (int i = 0; i < ITEM_ROWS; i += 2) {
            FactorPack left = a[k * PITCH(ROWS) + 4 * i];
            UNROLLED
            for (int n = 0; n < ITEM_COLUMNS / 2; n++) {
                int j = n / 2 * 4 + n % 2;
                FactorPack right = b[k * PITCH(COLUMNS) + n / 2 * 8];
                Total *top = &totals[i][j], *bottom = &totals[i + 1][j];
                Total block[4] = {top[0], top[2], bottom[0], bottom[2]};
                MULTIPLY_ADD(left.at, right.at[n % 2], block);
                top[0] = block[0], top[2] = block[1], bottom[0] = block[2], bottom[2] = block[3];
            }
        }
    }
}
#else
INLINE void multiply_stage(const __local FactorPack *a, const __local FactorPack *b,
                           Total totals[ITEM_ROWS][ITEM_COLUMNS]) {
    a += row_of(0) / PACK;
    b += column_of(0) / PACK;
    // A longer body would not fit the instruction cache.
#if EMULATED
    ROLLED
#else
#pragma unroll 4
#endif
    for (int k = 0; k < DEPTH; k++) {
        FactorPack left[ITEM_ROWS / PACK], right[ITEM_COLUMNS / PACK];
        UNROLLED
        for (int i = 0; i < ITEM_ROWS / PACK; i++)
            left[i] = a[k * PITCH(ROWS) + i * BLOCK_DOWN];
        UNROLLED
        for (int j = 0; j < ITEM_COLUMNS / PACK; j++)
            right[j] = b[k * PITCH(COLUMNS) + j * BLOCK_ACROSS];
        INNER
        for (int i = 0; i < ITEM_ROWS; i++) {
            INNER
            for (int j = 0; j < ITEM_COLUMNS; j++)
                totals[i][j] = MULTIPLY_ADD(left[i / PACK].at[i % PACK],
                                            right[j / PACK].at[j % PACK], totals[i][j]);
        }
    }
}
#endif

INLINE void store_pack(__global Result *c, const Tile *tile, int row, int column,
                       const Total *totals) {
    if (row >= tile->a.outer_length)
        return;
    Offset position = tile->start + row * tile->row_stride + column;
    if (!tile->continues && position % PACK == 0 && column + PACK <= tile->b.outer_length) {
#define NARROW_LANE(j) NARROW(totals[j])
        *(__global ResultPack *)(c + position) = (ResultPack)(EACH_LANE(NARROW_LANE));
        return;
    }
    UNROLLED
    for (int j = 0; j < PACK; j++) {
        if (column + j < tile->b.outer_length)
            store_total(c + position + j, totals[j], tile->continues);
    }
}

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void
run(const __global Operand *restrict a, const __global Operand *restrict b, __global Result *c,
    Arguments arguments) {
    __local FactorPack staged_a[STAGES][DEPTH * PITCH(ROWS)];
    __local FactorPack staged_b[STAGES][DEPTH * PITCH(COLUMNS)];
    const Arguments copy = arguments;
    const Tile tile = locate_tile(&copy);

    Total totals[ITEM_ROWS][ITEM_COLUMNS];
    INNER
    for (int n = 0; n < ITEM_ROWS * ITEM_COLUMNS; n++)
        totals[n / ITEM_COLUMNS][n % ITEM_COLUMNS] = (Total)0;

    // The last stage, which may be ragged, goes first, so that the loop's loads need no checks.
    Offset last = (tile.depth - 1) / DEPTH * DEPTH;
    Fetched next_a[PACKS_PER_ITEM(ROWS)] = {{{0}}}, next_b[PACKS_PER_ITEM(COLUMNS)] = {{{0}}};
    fetch(a, &tile.a, ROWS, last, tile.depth, true, next_a);
    fetch(b, &tile.b, COLUMNS, last, tile.depth, true, next_b);
    stage(staged_a[0], &tile.a, ROWS, next_a);
    stage(staged_b[0], &tile.b, COLUMNS, next_b);
    int current = 0;
    for (Offset done = 0; done <= last; done += DEPTH) {
        barrier(CLK_LOCAL_MEM_FENCE);
        // The next stage's loads are in flight while this one is multiplied.
        if (done < last) {
            fetch(a, &tile.a, ROWS, done, 0, false, next_a);
            fetch(b, &tile.b, COLUMNS, done, 0, false, next_b);
        }
        multiply_stage(staged_a[current], staged_b[current], totals);
#if STAGES == 1
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
        current = (current + 1) % STAGES;
        stage(staged_a[current], &tile.a, ROWS, next_a);
        stage(staged_b[current], &tile.b, COLUMNS, next_b);
    }

    INNER
    for (int i = 0; i < ITEM_ROWS; i++) {
        INNER
        for (int j = 0; j < ITEM_COLUMNS; j += PACK)
            store_pack(c, &tile, row_of(i), column_of(j), &totals[i][j]);
    }
}
