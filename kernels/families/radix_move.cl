// Moves the items of one chunk to their places for one digit, keeping the order of equals.
//
// The chunk goes a tile at a time. Each team of 32 ranks its stretch of the tile, the tile is
// sorted in local memory, and so each digit's items leave side by side.

#define CHUNKS ((Index)args->parameters[0])
#define ROUNDS ((uint)args->parameters[1])
#define TILE (GROUP * RUNS)
#define TEAM 32
#define TEAMS (GROUP / TEAM)

#if GROUP == 1
INLINE void move_item(BUFFERS, const Arguments *args, Cursor line, Index step,
                      __local Index *places) {
    Item item;
    load_item(BUFFER_NAMES, args, line, step, &item);
    Index place = places[DIGIT_OF(item.a)]++;
#ifdef SORTED_KEYS
    SORTED_KEYS[place] = item.a;
#endif
#ifdef SORTED_PAYLOAD
    SORTED_PAYLOAD[place] = item.b;
#endif
}
#else

typedef struct {
    uint counts[TEAMS][DIGITS];
    Index shifts[DIGITS]; // From a place in the sorted tile to one in the result.
    uint totals[DIGITS], block_totals[16];
    union {
        uint members[TEAMS][DIGITS];
        Value values[TILE];
        Payload payload[TILE];
    } tile;
} Shared;

#if IN_WARPS
#define TEAM_BARRIER() __asm__ volatile("bar.warp.sync 0xFFFFFFFF;" ::: "memory")
#else
#define TEAM_BARRIER() BARRIER()
#endif

// How many items with this digit come earlier in the team's stretch.
INLINE uint rank_in_team(uint digit, __local Shared *shared) {
    uint id = (uint)get_local_id(0), team = id / TEAM, own_bit = 1u << id % TEAM;
    atomic_or(&shared->tile.members[team][digit], own_bit);
    TEAM_BARRIER();
    uint alike = shared->tile.members[team][digit];
    uint rank = shared->counts[team][digit] + popcount(alike & (own_bit - 1));
    TEAM_BARRIER();
    if (alike / 2 < own_bit) {
        shared->counts[team][digit] = rank + 1;
        shared->tile.members[team][digit] = 0;
    }
    TEAM_BARRIER();
    return rank;
}

// Turns each team's counts into the places in the sorted tile at which its items start.
INLINE void place_teams(__local Shared *shared, __local Index *places) {
    uint id = (uint)get_local_id(0);
    for (uint digit = id; digit < DIGITS; digit += GROUP) {
        uint total = 0;
        UNROLLED
        for (int team = 0; team < TEAMS; team++)
            total += shared->counts[team][digit];
        shared->totals[digit] = total;
    }
    BARRIER();
    if (id < 16) {
        uint total = 0;
        UNROLLED
        for (int i = 0; i < 16; i++) {
            uint count = shared->totals[id * 16 + i];
            shared->totals[id * 16 + i] = total;
            total += count;
        }
        shared->block_totals[id] = total;
    }
    BARRIER();
    for (uint digit = id; digit < DIGITS; digit += GROUP) {
        uint start = shared->totals[digit];
        UNROLLED
        for (uint block = 0; block < 15; block++)
            start += block < digit / 16 ? shared->block_totals[block] : 0;
        Index shift = shared->shifts[digit] = places[digit] - start;
        UNROLLED
        for (int team = 0; team < TEAMS; team++) {
            uint count = shared->counts[team][digit];
            shared->counts[team][digit] = start;
            start += count;
        }
        places[digit] = shift + start;
    }
    BARRIER();
}

// Items past the line's end take the last digit, and so the last places.
INLINE void move_tile(BUFFERS, const Arguments *args, Cursor line, Index start,
                      __local Shared *shared, __local Index *places) {
    uint id = (uint)get_local_id(0), team = id / TEAM, own = team * TEAM * RUNS + id % TEAM;
    uint used = (uint)min(args->step_count - start, (Index)TILE), ranks[RUNS];
    Item items[RUNS];
    load_round(BUFFER_NAMES, args, line, start + own, TEAM, items);
    UNROLLED
    for (uint digit = id % TEAM; digit < DIGITS; digit += TEAM)
        shared->counts[team][digit] = shared->tile.members[team][digit] = 0;
    TEAM_BARRIER();
    UNROLLED
    for (int i = 0; i < RUNS; i++) {
        uint digit = own + i * TEAM < used ? DIGIT_OF(items[i].a) : DIGITS - 1;
        ranks[i] = rank_in_team(digit, shared) * DIGITS + digit;
    }
    BARRIER();
    place_teams(shared, places);
    UNROLLED
    for (int i = 0; i < RUNS; i++) {
        ranks[i] = ranks[i] / DIGITS + shared->counts[team][ranks[i] % DIGITS];
        shared->tile.values[ranks[i]] = items[i].a;
    }
    BARRIER();
    Index targets[RUNS];
    UNROLLED
    for (int i = 0; i < RUNS; i++) {
        Value value = shared->tile.values[i * GROUP + id];
        targets[i] = shared->shifts[DIGIT_OF(value)] + i * GROUP + id;
#ifdef SORTED_KEYS
        if (i * GROUP + id < used)
            SORTED_KEYS[targets[i]] = value;
#endif
    }
    BARRIER();
#ifdef SORTED_PAYLOAD
    UNROLLED
    for (int i = 0; i < RUNS; i++)
        shared->tile.payload[ranks[i]] = items[i].b;
    BARRIER();
    UNROLLED
    for (int i = 0; i < RUNS; i++) {
        if (i * GROUP + id < used)
            SORTED_PAYLOAD[targets[i]] = shared->tile.payload[i * GROUP + id];
    }
    BARRIER();
#endif
}
#endif

KERNEL void run(BUFFERS, Arguments arguments) {
    const Arguments copy = arguments, *args = &copy;
    Index number = group_number(args) / CHUNKS, chunk = group_number(args) - number * CHUNKS;
    Cursor line = locate_item(args, number);
    __local Index places[DIGITS];
    for (uint digit = (uint)get_local_id(0); digit < DIGITS; digit += GROUP) {
        Index index = COUNT_INDEX(number, digit, chunk);
        places[digit] = index ? (Index)ENDS[index - 1] : 0;
    }
#if GROUP > 1
    __local Shared shared;
#endif
    Index start = chunk * ROUNDS * TILE, end = min(start + ROUNDS * TILE, args->step_count);
    for (; start < end; start += TILE) {
#if GROUP == 1
        move_item(BUFFER_NAMES, args, line, start, places);
#else
        move_tile(BUFFER_NAMES, args, line, start, &shared, places);
#endif
    }
}
