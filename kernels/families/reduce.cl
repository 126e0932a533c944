// One pass of a reduction; src/ops/reduce.c plans it. A team of work-items shares one part of
// the steps to one output, or to LANES neighbouring outputs.

#define TEAM_LOG2 args->parameters[0]
#define MEMBER_SHIFT args->parameters[1]
#define SLOT_SHIFT args->parameters[2]
#define STEPS_PER_PART args->parameters[3]
#define OUTPUTS (LANES_ARE_OUTPUTS ? LANES : 1)

#if LANES == 1
#define evaluate_lanes evaluate_one
#endif

INLINE void accumulate(BUFFERS, const Arguments *args, Cursor cursor, Total *totals) {
    Total values[LANES];
#if LANES > 1 && !LANES_ARE_OUTPUTS
    if (overhang(args, cursor) > 0) {
        Total tail = IDENTITY;
        ROLLED
        for (; cursor.at[0] < args->limits[0]; cursor = advance(cursor, &args->lane, 1)) {
            evaluate_one(BUFFER_NAMES, args, cursor, values);
            tail = COMBINE(tail, values[0]);
        }
        totals[0] = COMBINE(totals[0], tail);
        return;
    }
#endif
    evaluate_lanes(BUFFER_NAMES, args, cursor, values);
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        totals[lane] = COMBINE(totals[lane], values[lane]);
}

INLINE void fold_lanes(Total *totals, int width) {
    UNROLLED
    for (int lane = 0; lane < width; lane++)
        totals[lane] = COMBINE(totals[lane], totals[lane + width]);
}

__kernel void run(BUFFERS, Arguments arguments) {
    const Arguments copy = arguments, *args = &copy;
    uint id = (uint)get_local_id(0);
#if IN_TEAMS
    uint team = 1u << TEAM_LOG2, slots = (uint)get_local_size(0) >> TEAM_LOG2;
    uint member = (id >> MEMBER_SHIFT) & (team - 1), slot = (id >> SLOT_SHIFT) & (slots - 1);
#else
    uint team = 1, slots = (uint)get_local_size(0), member = 0, slot = id;
#endif
    Index item = group_number(args) * slots + slot;
    bool active = item < args->item_count;
    Cursor start = locate_item(args, active ? item : 0);
#if LANES_ARE_OUTPUTS
    start = advance(start, &args->lane, -max(overhang(args, start), (Offset)0));
#endif

    Total totals[LANES];
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        totals[lane] = IDENTITY;
    Index first = (Index)start.at[1];
    Index end = active ? min(first + (Index)STEPS_PER_PART, args->step_count) : 0;
    for (Index step = first + member; step < end; step += team) {
        Cursor cursor = walk_digits(args, ITEM_DIGITS, ITEM_DIGITS + STEP_DIGITS - 1, start, step);
        accumulate(BUFFER_NAMES, args, cursor, totals);
    }
#if !LANES_ARE_OUTPUTS
    fold_lanes(totals, LANES >= 16 ? 8 : 0);
    fold_lanes(totals, LANES >= 8 ? 4 : 0);
    fold_lanes(totals, LANES >= 4 ? 2 : 0);
    fold_lanes(totals, LANES >= 2 ? 1 : 0);
#endif

#if IN_TEAMS
    __local Total shared[OUTPUTS][MAX_GROUP];
    for (uint width = team / 2; width > 0; width /= 2) {
        // Each round has new writers and new places, so one barrier is enough.
        if (member >= width && member < 2 * width) {
            UNROLLED
            for (int i = 0; i < OUTPUTS; i++)
                shared[i][id] = totals[i];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (member < width) {
            UNROLLED
            for (int i = 0; i < OUTPUTS; i++)
                totals[i] = COMBINE(totals[i], shared[i][id + (width << MEMBER_SHIFT)]);
        }
    }
#endif
    if (active && member == 0) {
        UNROLLED
        for (int i = 0; i < OUTPUTS; i++)
            OUTPUT[advance(start, &args->lane, i).at[GUARDS + STREAMS - 1]] = FINISH(totals[i]);
    }
}
