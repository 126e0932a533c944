// A group hands each item of one chunk of a line to `visit`, which an earlier part defines. See
// src/algorithms/visit.h for its marks and its counts.

#define CHUNKS ((Index)args->parameters[0])
#define ROUNDS ((Index)args->parameters[1])

#if MARKS
INLINE uint nonzero_bytes(ulong marks) {
    uint bytes = 0;
    UNROLLED
    for (int i = 0; i < MARKS; i++)
        bytes |= (uint)((uchar)(marks >> 8 * i) != 0) << i;
    return bytes;
}

INLINE void report(BUFFERS, const Arguments *args, uint bytes) {
    UNROLLED
    for (int i = 0; i < MARKS; i++) {
        if (bytes >> i & 1)
            REPORT[i] = SCALAR(0);
    }
}
#endif

KERNEL void run(BUFFERS, Arguments arguments) {
    const Arguments copy = arguments, *args = &copy;
    uint id = (uint)get_local_id(0);
    Index number = group_number(args) / CHUNKS, chunk = group_number(args) - number * CHUNKS;
    Cursor line = locate_item(args, number);
    __local uint counts[LOCAL_COUNTS ? LOCAL_COUNTS : 1];
#if LOCAL_COUNTS
    for (uint i = id; i < USED_COUNTS; i += GROUP)
        counts[i] = 0;
#endif
#if MARKS > 1
    __local uint marked;
    if (id == 0)
        marked = 0;
#endif
#if LOCAL_COUNTS || MARKS > 1
    BARRIER();
#endif

    ulong marks = 0;
    Item head;
    load_item(BUFFER_NAMES, args, line, 0, &head);
    Index first = chunk * ROUNDS * (GROUP * ROUND) + id * RUN;
    Index end = min(first + ROUNDS * (GROUP * ROUND), args->step_count);
    for (; first < end; first += GROUP * ROUND) {
        Item items[ROUND];
        Result results[ROUND];
        load_round(BUFFER_NAMES, args, line, first, GROUP * RUN, items);
        UNROLLED
        for (int i = 0; i < ROUND; i++) {
            Index step = STEP_OF(i, first, GROUP * RUN);
            marks |= visit(BUFFER_NAMES, args, items + i, &head, line, step,
                           step<args->step_count, i % RUN> 0, results + i, counts);
        }
#if HAS_OUTPUT
        store_round(BUFFER_NAMES, args, line, first, GROUP * RUN, results);
#endif
    }

    // One mark stands for an error. Several are routine, so a group reports them once.
#if MARKS == 1
    report(BUFFER_NAMES, args, nonzero_bytes(marks));
#elif MARKS
    atomic_or(&marked, nonzero_bytes(marks));
#endif
#if LOCAL_COUNTS || MARKS > 1
    BARRIER();
#endif
#if MARKS > 1
    if (id == 0)
        report(BUFFER_NAMES, args, marked);
#endif
#if LOCAL_COUNTS
    for (uint i = id; i < USED_COUNTS; i += GROUP)
        deliver_count(BUFFER_NAMES, args, number, chunk, i, counts[i]);
#endif
}
