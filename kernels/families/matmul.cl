// A work-group computes a ROWS x COLUMNS tile of a product. It stages DEPTH steps of both
// operands in local memory, and each work-item keeps ITEM_ROWS x ITEM_COLUMNS totals in
// registers. Everything moves in quads of four neighbours; a work-item's quads are spread over
// the tile so that neighbouring work-items read neighbouring quads.

#define ITEMS_DOWN (ROWS / ITEM_ROWS)
#define ITEMS_ACROSS (COLUMNS / ITEM_COLUMNS)
#define ITEMS (ITEMS_DOWN * ITEMS_ACROSS)
// A staged panel's rows are one quad longer than needed, which avoids bank conflicts.
#define PITCH(width) ((width) / 4 + 1)
#define QUADS_PER_ITEM(width) (((width)*DEPTH / 4 + ITEMS - 1) / ITEMS)

// A GPU keeps arrays in registers only if every loop over them unrolls. On a CPU that matters in
// the inner loop alone, and emulated arithmetic is too long to repeat anywhere.
#if EMULATED
#define INNER ROLLED
#else
#define INNER UNROLLED
#endif
#if EMULATED || SIMD
#define OUTER ROLLED
#else
#define OUTER UNROLLED
#endif

typedef struct __attribute__((aligned(4 * sizeof(Operand)))) {
    Operand at[4];
} OperandQuad;

typedef struct __attribute__((aligned(4 * sizeof(Total)))) {
    Total at[4];
} Quad;

typedef struct {
    Total at[ITEM_ROWS][ITEM_COLUMNS];
} Totals;

// The part of an operand that one work-group reads. "Outer" runs along A's rows or B's columns.
typedef struct {
    Offset start, outer_stride, inner_stride, outer_length;
    int width;
    bool along_depth, aligned;
} Panel;

// The outer and inner position of a panel's quad.
INLINE int2 quad_position(const Panel *panel, int quad) {
    return panel->along_depth ? (int2)(quad / (DEPTH / 4), quad % (DEPTH / 4) * 4)
                              : (int2)(quad % (panel->width / 4) * 4, quad / (panel->width / 4));
}

INLINE bool has_quad(const Panel *panel, int quad) {
    return panel->width * DEPTH / 4 % ITEMS == 0 || quad < panel->width * DEPTH / 4;
}

// Reads this work-item's share of the next stage. What lies outside the operand is zero.
INLINE void fetch(const __global Operand *data, const Panel *panel, Offset done, Offset depth,
                  Quad *quads) {
    bool inside = panel->outer_length >= panel->width && depth - done >= DEPTH;
    OUTER
    for (int i = 0; i < QUADS_PER_ITEM(panel->width); i++) {
        int quad = i * ITEMS + (int)get_local_id(0);
        if (!has_quad(panel, quad))
            break;
        int2 at = quad_position(panel, quad);
        Offset start =
            panel->start + at.x * panel->outer_stride + (done + at.y) * panel->inner_stride;
        Offset stride = panel->along_depth ? panel->inner_stride : panel->outer_stride;
        if (panel->aligned && inside) {
            const __global OperandQuad *loaded = (const __global OperandQuad *)(data + start);
            UNROLLED
            for (int j = 0; j < 4; j++)
                quads[i].at[j] = WIDEN(loaded->at[j]);
            continue;
        }
        UNROLLED
        for (int j = 0; j < 4; j++) {
            bool exists = at.x + (panel->along_depth ? 0 : j) < panel->outer_length &&
                          done + at.y + (panel->along_depth ? j : 0) < depth;
            quads[i].at[j] = exists ? WIDEN(data[start + j * stride]) : ZERO;
        }
    }
}

INLINE void stage(__local Quad *staged, const Panel *panel, const Quad *quads) {
    OUTER
    for (int i = 0; i < QUADS_PER_ITEM(panel->width); i++) {
        int quad = i * ITEMS + (int)get_local_id(0);
        if (!has_quad(panel, quad))
            break;
        int2 at = quad_position(panel, quad);
        __local Quad *first = &staged[at.y * PITCH(panel->width) + at.x / 4];
        if (panel->along_depth) {
            UNROLLED
            for (int j = 0; j < 4; j++)
                first[j * PITCH(panel->width)].at[at.x % 4] = quads[i].at[j];
        } else {
            *first = quads[i];
        }
    }
}

INLINE void multiply_stage(const __local Quad *a, const __local Quad *b, Totals *kept) {
    // A CPU runtime keeps what crosses a barrier in memory, but this copy in registers.
    Totals totals = *kept;
    OUTER
    for (int k = 0; k < DEPTH; k++) {
        INNER
        for (int i = 0; i < ITEM_ROWS / 4; i++) {
            Quad left = a[k * PITCH(ROWS) + i * ITEMS_DOWN];
            INNER
            for (int j = 0; j < ITEM_COLUMNS / 4; j++) {
                Quad right = b[k * PITCH(COLUMNS) + j * ITEMS_ACROSS];
                INNER
                for (int n = 0; n < 16; n++) {
                    Total *total = &totals.at[4 * i + n / 4][4 * j + n % 4];
                    *total = MULTIPLY_ADD(left.at[n / 4], right.at[n % 4], *total);
                }
            }
        }
    }
    *kept = totals;
}

// Where a work-item's total goes in the result, or -1 outside it.
INLINE Offset result_position(const Arguments *args, Cursor tile, int i, int j) {
    int id = (int)get_local_id(0);
    Offset row = (i / 4 * ITEMS_DOWN + id / ITEMS_ACROSS) * 4 + i % 4;
    Offset column = (j / 4 * ITEMS_ACROSS + id % ITEMS_ACROSS) * 4 + j % 4;
    bool inside = tile.at[1] + row < args->limits[1] && tile.at[0] + column < args->limits[0];
    return inside ? tile.at[GUARDS + 2] + row * args->limits[0] + column : -1;
}

__kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void
run(const __global Operand *restrict a, const __global Operand *restrict b, __global Result *c,
    Arguments arguments) {
    __local Quad staged_a[STAGES][DEPTH * PITCH(ROWS)], staged_b[STAGES][DEPTH * PITCH(COLUMNS)];
    const Arguments copy = arguments, *args = &copy;
    const Offset *given = args->parameters;
    Cursor tile = locate_item(args, group_number(args));
    const Panel left = {tile.at[GUARDS], given[0], given[1], args->limits[1] - tile.at[1], ROWS,
                        A_ALONG_DEPTH,   A_ALIGNED};
    const Panel right = {
        tile.at[GUARDS + 1], given[2], given[3], args->limits[0] - tile.at[0], COLUMNS,
        B_ALONG_DEPTH,       B_ALIGNED};
    Offset depth = given[4];
    bool continues = given[5];
    int id = (int)get_local_id(0);

    Totals totals;
    OUTER
    for (int i = 0; i < ITEM_ROWS; i++) {
        OUTER
        for (int j = 0; j < ITEM_COLUMNS; j++)
            totals.at[i][j] = ZERO;
    }

    // A GPU's loads for the next stage are in flight while it multiplies this one.
    Quad next_a[QUADS_PER_ITEM(ROWS)], next_b[QUADS_PER_ITEM(COLUMNS)];
#if !SIMD
    fetch(a, &left, 0, depth, next_a);
    fetch(b, &right, 0, depth, next_b);
#endif
    int current = 0;
    for (Offset done = 0; done < depth; done += DEPTH) {
#if SIMD
        fetch(a, &left, done, depth, next_a);
        fetch(b, &right, done, depth, next_b);
#endif
        stage(staged_a[current], &left, next_a);
        stage(staged_b[current], &right, next_b);
        barrier(CLK_LOCAL_MEM_FENCE);
#if !SIMD
        if (done + DEPTH < depth) {
            fetch(a, &left, done + DEPTH, depth, next_a);
            fetch(b, &right, done + DEPTH, depth, next_b);
        }
#endif
        // The condition also stops PoCL from moving the loop over work-items inside the stage.
        if (!SIMD || result_position(args, tile, 0, 0) >= 0)
            multiply_stage(&staged_a[current][id / ITEMS_ACROSS],
                           &staged_b[current][id % ITEMS_ACROSS], &totals);
#if STAGES == 1
        barrier(CLK_LOCAL_MEM_FENCE);
#else
        current ^= 1;
#endif
    }

    OUTER
    for (int i = 0; i < ITEM_ROWS; i++) {
        OUTER
        for (int j = 0; j < ITEM_COLUMNS; j++) {
            Offset position = result_position(args, tile, i, j);
            if (position >= 0)
                c[position] =
                    NARROW(continues ? ADD(RESUME(c[position]), totals.at[i][j]) : totals.at[i][j]);
        }
    }
}
