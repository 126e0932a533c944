// What the kernels that read a product's operands in place have in common;
// src/products/direct.c plans them.

// Emulated arithmetic is too long to repeat.
#if EMULATED
#define INNER ROLLED
#else
#define INNER UNROLLED
#endif

// The part of an operand that one work-group reads. "Outer" runs along A's rows or B's columns.
typedef struct {
    Offset start, outer_stride, inner_stride, outer_length;
    // Which way it is read; whether that is with a stride of one; and in aligned packs too.
    bool along_depth, is_unit, is_aligned;
} Panel;

typedef struct {
    Panel a, b;
    Offset start, row_stride, depth;
    bool continues; // Whether it adds to an earlier stretch of the inner axis.
} Tile;

// The streams are A, B, the position along the inner axis, and the result.
INLINE Tile locate_tile(const Arguments *args) {
    const Offset *given = args->parameters;
    Cursor cursor = locate_item(args, group_number(args));
    const Offset *at = cursor.at + GUARDS;
    Tile tile = {{at[0], given[0], given[1], args->limits[1] - cursor.at[1], A_READING},
                 {at[1], given[2], given[3], args->limits[0] - cursor.at[0], B_READING},
                 at[3],
                 given[4],
                 min(given[5], given[6] - at[2]),
                 given[7] != 0};
    return tile;
}

INLINE Offset panel_offset(const Panel *panel, Offset outer, Offset inner) {
    return panel->start +
           outer * (panel->is_unit && !panel->along_depth ? 1 : panel->outer_stride) +
           inner * (panel->is_unit && panel->along_depth ? 1 : panel->inner_stride);
}

INLINE void store_total(__global Result *entry, Total total, bool continues) {
    *entry = continues ? ADD(*entry, NARROW(total)) : NARROW(total);
}
