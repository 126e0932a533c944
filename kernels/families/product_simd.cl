// One work-item computes a ROWS x COLUMNS tile of a product on a CPU. It copies DEPTH steps of B
// to a block that stays in the second-level cache, and ITEM_ROWS rows of A to the first, and keeps
// ITEM_ROWS x ITEM_COLUMNS totals in vector registers.

#define VECTORS (ITEM_COLUMNS / LANES)

typedef union {
    Vector vectors[VECTORS];
    Total at[ITEM_COLUMNS];
} Row;

INLINE void copy_columns(const __global Operand *b, const Panel *panel, Offset done, int steps,
                         int columns, __local Row *block) {
    int strips = (columns + ITEM_COLUMNS - 1) / ITEM_COLUMNS;
    ROLLED
    for (int n = 0; n < strips * steps; n++) {
        // The loop follows the operand's memory.
        int strip = panel->along_depth ? n / steps : n % strips;
        int k = panel->along_depth ? n % steps : n / strips, first = strip * ITEM_COLUMNS;
        __local Total *row = block[strip * DEPTH + k].at;
        const __global Operand *source = b + panel_offset(panel, first, done + k);
        long stride = panel_offset(panel, 1, 0) - panel->start;
        if (first + ITEM_COLUMNS <= columns) {
            for (int j = 0; j < ITEM_COLUMNS; j++)
                row[j] = WIDEN(source[j * stride]);
            continue;
        }
        ROLLED
        for (int j = 0; j < ITEM_COLUMNS; j++)
            row[j] = first + j < columns ? WIDEN(source[j * stride]) : (Total)0;
    }
}

// Rows past the end repeat the last one; their totals are never stored.
INLINE void copy_rows(const __global Operand *a, const Panel *panel, int first, Offset done,
                      int steps, __local Total *rows) {
    long stride = panel_offset(panel, 0, 1) - panel->start;
    ROLLED
    for (int i = 0; i < ITEM_ROWS; i++) {
        Offset row = min((Offset)(first + i), panel->outer_length - 1);
        const __global Operand *source = a + panel_offset(panel, row, done);
        for (int k = 0; k < steps; k++)
            rows[i * DEPTH + k] = WIDEN(source[k * stride]);
    }
}

INLINE void multiply_strip(const __local Total *rows, const __local Row *strip, int steps,
                           Row *results) {
    Vector totals[ITEM_ROWS * VECTORS];
    INNER
    for (int n = 0; n < ITEM_ROWS * VECTORS; n++)
        totals[n] = (Vector)0;
    ROLLED
    for (long k = 0; k < steps; k++) {
        INNER
        for (int n = 0; n < ITEM_ROWS * VECTORS; n++)
            totals[n] = MULTIPLY_ADD((Vector)rows[n / VECTORS * DEPTH + k],
                                     strip[k].vectors[n % VECTORS], totals[n]);
    }
    INNER
    for (int n = 0; n < ITEM_ROWS * VECTORS; n++)
        results[n / VECTORS].vectors[n % VECTORS] = totals[n];
}

INLINE void store_strip(__global Result *c, const Tile *tile, int row, int column, bool continues,
                        const Row *results) {
    int rows = min(tile->a.outer_length - row, (Offset)ITEM_ROWS);
    int columns = min(tile->b.outer_length - column, (Offset)ITEM_COLUMNS);
    ROLLED
    for (int i = 0; i < rows; i++) {
        __global Result *entries = c + tile->start + (row + i) * tile->row_stride + column;
        if (columns == ITEM_COLUMNS && continues) {
            for (int j = 0; j < ITEM_COLUMNS; j++)
                store_total(entries + j, results[i].at[j], true);
            continue;
        }
        for (int j = 0; j < columns; j++)
            store_total(entries + j, results[i].at[j], continues);
    }
}

__kernel __attribute__((reqd_work_group_size(1, 1, 1))) void run(const __global Operand *restrict a,
                                                                 const __global Operand *restrict b,
                                                                 __global Result *restrict c,
                                                                 Arguments arguments) {
    __local Row block[COLUMNS / ITEM_COLUMNS * DEPTH];
    __local Total rows[ITEM_ROWS * DEPTH];
    const Tile tile = locate_tile(&arguments);
    int row_count = min(tile.a.outer_length, (Offset)ROWS);
    int column_count = min(tile.b.outer_length, (Offset)COLUMNS);
    for (Offset done = 0; done < tile.depth; done += DEPTH) {
        int steps = min(tile.depth - done, (Offset)DEPTH);
        copy_columns(b, &tile.b, done, steps, column_count, block);
        for (int row = 0; row < row_count; row += ITEM_ROWS) {
            copy_rows(a, &tile.a, row, done, steps, rows);
            for (int column = 0; column < column_count; column += ITEM_COLUMNS) {
                Row results[ITEM_ROWS];
                multiply_strip(rows, block + column / ITEM_COLUMNS * DEPTH, steps, results);
                store_strip(c, &tile, row, column, tile.continues || done > 0, results);
            }
        }
    }
}
