// One pass of a scan; src/algorithms/scan.c plans it. Lines are cut into parts. A team takes one
// part in a single round, or a lone work-item takes it in several.
//
// With TOTALS it stores each part's total, and otherwise the running totals.

#define PARTS ((Index)args->parameters[0])
#define ROUNDS ((uint)args->parameters[1])
#define TEAM_LOG2 (IN_TEAMS ? (uint)args->parameters[2] : 0)
// Spreads a column over the banks of local memory.
#define PADDED(i) ((i) + (i) / 32)

#if IN_TEAMS
// Replaces each run's total with the total of the part's earlier runs, and returns that of all.
INLINE Total scan_runs(Total *totals, uint team, __local Total *runs, __local Total *members) {
    uint id = (uint)get_local_id(0), member = id & (team - 1), own = (id - member) * RUNS + member;
    UNROLLED
    for (int i = 0; i < RUNS; i++)
        runs[PADDED(own + i * team)] = totals[i];
    BARRIER();
    Total sum = IDENTITY;
    UNROLLED
    for (int i = 0; i < RUNS; i++) {
        totals[i] = sum;
        sum = COMBINE(sum, runs[PADDED(id * RUNS + i)]);
    }
    uint side = 0;
    members[id] = sum;
    BARRIER();
    for (uint distance = 1; distance < team; distance *= 2) {
        if (member >= distance)
            sum = COMBINE(members[side + id - distance], sum);
        side ^= GROUP;
        members[side + id] = sum;
        BARRIER();
    }
    Total before = member ? members[side + id - 1] : IDENTITY;
    UNROLLED
    for (int i = 0; i < RUNS; i++)
        runs[PADDED(id * RUNS + i)] = COMBINE(before, totals[i]);
    BARRIER();
    UNROLLED
    for (int i = 0; i < RUNS; i++)
        totals[i] = runs[PADDED(own + i * team)];
    return members[side + (id | (team - 1))];
}
#endif

KERNEL void run(BUFFERS, Arguments arguments) {
    const Arguments copy = arguments, *args = &copy;
    uint id = (uint)get_local_id(0), team = 1u << TEAM_LOG2;
    Index item = group_number(args) * (GROUP >> TEAM_LOG2) + (id >> TEAM_LOG2);
    bool active = item < args->item_count * PARTS;
#ifdef TOTALS
    // Backwards, which leaves in the cache what the last kernel reads first.
    item = args->item_count * PARTS - 1 - item;
#endif
    item = active ? item : 0;
    Index number = LINES_FIRST ? item % args->item_count : item / PARTS;
    Index part = LINES_FIRST ? item / args->item_count : item - number * PARTS;
    Cursor line = locate_item(args, number);
    Index stride = team * RUN, first = part * ROUNDS * team * ROUND + (id & (team - 1)) * RUN;

    Total carry = IDENTITY, total = IDENTITY;
#ifdef CARRIES
    if (part > 0)
        carry = CARRIES[item - (LINES_FIRST ? args->item_count : 1)];
#endif
#if IN_TEAMS
    __local Total runs[PADDED(GROUP * RUNS)], members[2 * GROUP];
#else
    Index end = min(first + ROUNDS * ROUND, args->step_count);
    for (; first < end; first += ROUND)
#endif
    {
        Item items[ROUND];
        Total sums[ROUND], starts[RUNS];
        load_round(BUFFER_NAMES, args, line, first, stride, items);
        UNROLLED
        for (int i = 0; i < ROUND; i++) {
            Total value =
                STEP_OF(i, first, stride) < args->step_count ? START(items[i].a) : IDENTITY;
            starts[i / RUN] = sums[i] = i % RUN ? COMBINE(sums[max(i - 1, 0)], value) : value;
        }
#if IN_TEAMS
        total = scan_runs(starts, team, runs, members);
#else
        starts[0] = total;
        total = COMBINE(total, sums[RUN - 1]);
#endif
#if HAS_OUTPUT
        Result results[ROUND];
        UNROLLED
        for (int i = 0; i < ROUND; i++)
            results[i] = FINISH(COMBINE(COMBINE(carry, starts[i / RUN]), sums[i]));
        if (active)
            store_round(BUFFER_NAMES, args, line, first, stride, results);
#endif
    }
#ifdef TOTALS
    if (active && (id & (team - 1)) == 0)
        TOTALS[item] = total;
#endif
}
