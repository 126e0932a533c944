// One work-item evaluates an expression for LANES elements and stores the results.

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
#if LANES == 1
    evaluate_one(BUFFER_NAMES, args, cursor);
#else
    if (overhang(args, cursor) <= 0) {
        evaluate_lanes(BUFFER_NAMES, args, cursor);
        return;
    }
#pragma unroll 1
    for (; cursor.at[0] < args->limits[0]; cursor = advance(cursor, &args->lane, 1))
        evaluate_one(BUFFER_NAMES, args, cursor);
#endif
}
