// How a skeleton gets its items and stores its results; see src/ops/feed.h. A work-item's round is
// RUNS runs of RUN steps, of which the first starts at `first` and the next `stride` later.

#define ROUND (RUN * RUNS)
#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#define STEP_OF(i, first, stride) ((first) + (Index)((i) / RUN) * (stride) + (Index)((i) % RUN))

#if LANES == 1
#define evaluate_lanes evaluate_one
#endif

#if GROUP == 1
#define BARRIER()
#else
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#endif

INLINE Cursor locate_step(const Arguments *args, Cursor line, Index step) {
    return walk_digits(args, ITEM_DIGITS, ITEM_DIGITS + STEP_DIGITS - 1, line, step);
}

// Items are never copied whole: in a branch, Rusticl gets that wrong if they have padding.
INLINE void load_item(BUFFERS, const Arguments *args, Cursor line, Index step, Item *item) {
    evaluate_one(BUFFER_NAMES, args, locate_step(args, line, step), item);
}

// Whether the line's end cuts through none of the round's packs.
INLINE bool has_whole_packs(const Arguments *args, Index first, Index stride) {
    return args->step_count % LANES == 0 || STEP_OF(ROUND - 1, first, stride) < args->step_count;
}

// Steps past the line's end repeat earlier items, so that no load waits for a branch.
INLINE void load_round(BUFFERS, const Arguments *args, Cursor line, Index first, Index stride,
                       Item *items) {
    if (has_whole_packs(args, first, stride)) {
        UNROLLED
        for (int i = 0; i < ROUND; i += LANES) {
            Index step = min(STEP_OF(i, first, stride), args->step_count - LANES);
            evaluate_lanes(BUFFER_NAMES, args, locate_step(args, line, step), items + i);
        }
        return;
    }
#if LANES > 1
    UNROLLED
    for (int i = 0; i < ROUND; i++) {
        Index step = min(STEP_OF(i, first, stride), args->step_count - 1);
        load_item(BUFFER_NAMES, args, line, step, items + i);
    }
#endif
}

#if HAS_OUTPUT
INLINE void store_round(BUFFERS, const Arguments *args, Cursor line, Index first, Index stride,
                        const Result *results) {
#ifdef STORE_LANES
    if (has_whole_packs(args, first, stride)) {
        UNROLLED
        for (int i = 0; i < ROUND; i += LANES) {
            Index step = STEP_OF(i, first, stride);
            if (step < args->step_count)
                STORE_LANES(locate_step(args, line, step).at[GUARDS + STREAMS - 1], results + i);
        }
        return;
    }
#endif
    UNROLLED
    for (int i = 0; i < ROUND; i++) {
        Index step = STEP_OF(i, first, stride);
        if (step < args->step_count)
            OUTPUT[locate_step(args, line, step).at[GUARDS + STREAMS - 1]] = results[i];
    }
}
#endif
