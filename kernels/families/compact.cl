// Finds the steps at which `item.a` is set. A group takes one tile, and with COUNTS only counts
// them. Otherwise it lists them in local memory, so that neighbouring work-items can move
// neighbours: from `item.b` to KEPT, or from SPREAD to the output.

#define TILE (GROUP * ROUND * ROUNDS)
#define FIELD_BITS 16

INLINE uint find_set(BUFFERS, const Arguments *args, Index first) {
    Item items[ROUND];
    load_round(BUFFER_NAMES, args, args->origin, first, GROUP * RUN, items);
    uint set = 0;
    UNROLLED
    for (int i = 0; i < ROUND; i++)
        set |= (uint)items[i].a << i;
    if (STEP_OF(ROUND - 1, first, GROUP * RUN) >= args->step_count) {
        UNROLLED
        for (int i = 0; i < ROUND; i++)
            set &= ~((uint)(STEP_OF(i, first, GROUP * RUN) >= args->step_count) << i);
    }
    return set;
}

#if GROUP == 1
INLINE uint list_steps(BUFFERS, const Arguments *args, Index start, __local ushort *steps) {
    uint count = 0;
    for (uint offset = 0; offset < TILE && start + offset < args->step_count; offset += ROUND) {
        uint set = find_set(BUFFER_NAMES, args, start + offset);
#ifdef COUNTS
        count += popcount(set);
#else
        for (; set; set &= set - 1)
            steps[count++] = (ushort)(offset + popcount(~set & (set - 1)));
#endif
    }
    return count;
}
#elif !defined COUNTS
// One word holds a count for each of the runs, so that one scan serves them all.
INLINE uint list_steps(BUFFERS, const Arguments *args, Index start, __local ushort *steps,
                       __local ulong *sums) {
    uint id = (uint)get_local_id(0), set = find_set(BUFFER_NAMES, args, start + id * RUN), side = 0;
    ulong own = 0;
    UNROLLED
    for (int run = 0; run < RUNS; run++)
        own |= (ulong)popcount(set >> run * RUN & ((1u << RUN) - 1)) << run * FIELD_BITS;
    ulong sum = sums[id] = own;
    BARRIER();
    UNROLLED
    for (uint distance = 1; distance < GROUP; distance *= 2) {
        sum += id >= distance ? sums[side + id - distance] : 0;
        side ^= GROUP;
        sums[side + id] = sum;
        BARRIER();
    }
    ulong all = sums[side + GROUP - 1];
    uint count = 0;
    UNROLLED
    for (int run = 0; run < RUNS; run++) {
        uint place = count + (ushort)((sum - own) >> run * FIELD_BITS);
        UNROLLED
        for (int i = run * RUN; i < (run + 1) * RUN; i++) {
            if (set >> i & 1)
                steps[place++] = (ushort)STEP_OF(i, id * RUN, GROUP * RUN);
        }
        count += (ushort)(all >> run * FIELD_BITS);
    }
    BARRIER();
    return count;
}
#endif

KERNEL void run(BUFFERS, Arguments arguments) {
    const Arguments copy = arguments, *args = &copy;
    uint id = (uint)get_local_id(0);
#ifdef COUNTS
    // Backwards, which leaves in the cache what the next kernel reads first.
    Index tile = (args->step_count - 1) / TILE - group_number(args);
#if GROUP == 1
    COUNTS[tile] = list_steps(BUFFER_NAMES, args, tile * TILE, 0);
#else
    __local uint count;
    if (id == 0)
        count = 0;
    BARRIER();
    atomic_add(&count, popcount(find_set(BUFFER_NAMES, args, tile * TILE + id * RUN)));
    BARRIER();
    if (id == 0)
        COUNTS[tile] = count;
#endif
#else
    Index tile = group_number(args), start = tile * TILE, before = tile ? (Index)ENDS[tile - 1] : 0;
    __local ushort steps[TILE];
#if GROUP == 1
    uint count = list_steps(BUFFER_NAMES, args, start, steps);
#else
    __local ulong sums[2 * GROUP];
    uint count = list_steps(BUFFER_NAMES, args, start, steps, sums);
#endif
    // Several loads go out before the first store has to wait.
    for (uint first = id; first < count; first += MOVES * GROUP) {
        Result values[MOVES];
        UNROLLED
        for (int i = 0; i < MOVES; i++) {
            uint place = min(first + i * GROUP, count - 1);
#ifdef KEPT
            Item item;
            load_item(BUFFER_NAMES, args, args->origin, start + steps[place], &item);
            values[i] = item.b;
#else
            values[i] = SPREAD[(Offset)(before + place) * args->parameters[0]];
#endif
        }
        UNROLLED
        for (int i = 0; i < MOVES; i++) {
            uint place = first + i * GROUP;
            if (place >= count)
                break;
#ifdef KEPT
            KEPT[before + place] = values[i];
#else
            OUTPUT[locate_step(args, args->origin, start + steps[place]).at[GUARDS + STREAMS - 1]] =
                values[i];
#endif
        }
    }
#endif
}
