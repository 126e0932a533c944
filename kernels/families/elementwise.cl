// Evaluates an expression for packs of LANES elements and stores the results. With FRAME_AXES,
// that happens only inside a box, and the rest is copied from FRAME; see src/ops/frame.h.

#define PACKS_PER_ITEM args->parameters[0]
#define BOX_LENGTH(axis) args->parameters[1 + (axis)]
#define LAST (GUARDS + STREAMS - 1)

INLINE bool is_in_box(const Arguments *args, Cursor cursor) {
    bool inside = true;
#if FRAME_AXES
    UNROLLED
    for (int i = 0; i < FRAME_AXES; i++)
        inside &= (Index)cursor.at[LAST - 1 - FRAME_AXES + i] < (Index)BOX_LENGTH(i);
#endif
    return inside;
}

INLINE void process_element(BUFFERS, const Arguments *args, Cursor cursor) {
    if (is_in_box(args, cursor))
        evaluate_one(BUFFER_NAMES, args, cursor);
#if FRAME_AXES
    else
        OUTPUT[cursor.at[LAST]] = FRAME[cursor.at[LAST]];
#endif
}

INLINE void process_pack(BUFFERS, const Arguments *args, Cursor cursor) {
#if LANES == 1
    process_element(BUFFER_NAMES, args, cursor);
#else
    if (overhang(args, cursor) <= 0 && is_in_box(args, cursor) &&
        is_in_box(args, advance(cursor, &args->lane, LANES - 1))) {
        evaluate_lanes(BUFFER_NAMES, args, cursor);
        return;
    }
    ROLLED
    for (int lane = 0; lane < LANES && cursor.at[0] < args->limits[0]; lane++) {
        process_element(BUFFER_NAMES, args, cursor);
        cursor = advance(cursor, &args->lane, 1);
    }
#endif
}

__kernel void run(BUFFERS, Arguments arguments) {
    const Arguments copy = arguments, *args = &copy;
    Index item = group_number(args) * (Index)get_local_size(0) + (Index)get_local_id(0);
    if (item >= args->item_count)
        return;
    Cursor cursor = locate_item(args, item);
#if TILED
    if (cursor.at[0] >= args->limits[0] || cursor.at[1] >= args->limits[1])
        return;
#endif
#if SIMD
    Offset left = min(args->limits[0] - cursor.at[0], PACKS_PER_ITEM * LANES);
#if LANES > 1 && !FRAME_AXES
    // A pack of bytes is so little work that the loop around it matters.
    const Cursor lane = {{LANE_STRIDES}};
#pragma unroll PACKS_AT_ONCE
    for (; left >= LANES; left -= LANES) {
        evaluate_lanes(BUFFER_NAMES, args, cursor);
        cursor = advance(cursor, &lane, LANES);
    }
    ROLLED
    for (; left > 0; left--) {
        evaluate_one(BUFFER_NAMES, args, cursor);
        cursor = advance(cursor, &args->lane, 1);
    }
#else
    ROLLED
    for (; left > 0; left -= LANES) {
        process_pack(BUFFER_NAMES, args, cursor);
        cursor = advance(cursor, &args->lane, LANES);
    }
#endif
#else
    process_pack(BUFFER_NAMES, args, cursor);
#endif
}
