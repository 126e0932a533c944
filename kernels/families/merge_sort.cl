// Sorts short lines in local memory. Each is padded to a power of two, and a group takes as many
// as fill its tile.

#define PADDED_LOG2 ((uint)args->parameters[0])
#define USED ((uint)args->parameters[1])

// Merges pairs of runs from the half of the arrays that starts at `from` into the other half.
INLINE void merge_runs(__local Key *keys, __local ushort *sources, uint from, uint width,
                       uint used) {
#if GROUP == 1
    // Filling a pair's place from both ends at once, neither run can be used up too early.
    for (uint pair = from; pair < from + used; pair += 2 * width) {
        uint left = pair, right = pair + width, last_left = right - 1,
             last_right = last_left + width;
        for (uint low = pair ^ TILE, high = low + 2 * width - 1; low < high; low++, high--) {
            uint takes_right = keys[right] < keys[left], least = takes_right ? right : left;
            uint takes_left = keys[last_right] < keys[last_left];
            uint greatest = takes_left ? last_left : last_right;
            keys[low] = keys[least];
            sources[low] = sources[least];
            keys[high] = keys[greatest];
            sources[high] = sources[greatest];
            right += takes_right;
            left += 1 - takes_right;
            last_left -= takes_left;
            last_right -= 1 - takes_left;
        }
    }
#else
    // Each element finds its place by a search of the other run.
    for (uint i = (uint)get_local_id(0); i < used; i += GROUP) {
        Key key = keys[from + i];
        // Among equals the left run goes first. No key is below 0, and so none need pass it.
        bool is_left = !(i & width), passes_none = is_left && key == 0;
        Key limit = key - is_left;
        uint other = from + ((i ^ width) & ~(width - 1)), at = other;
        for (uint span = width / 2; span > 0; span /= 2)
            at += keys[at + span - 1] <= limit ? span : 0;
        uint passed = passes_none ? 0 : at - other + (keys[at] <= limit);
        uint to = (from ^ TILE) + (i & ~width) + passed;
        keys[to] = key;
        sources[to] = sources[from + i];
    }
#endif
}

KERNEL void run(BUFFERS, Arguments arguments) {
    const Arguments copy = arguments, *args = &copy;
    __local Key keys[2 * TILE];
    __local ushort sources[2 * TILE];
    uint id = (uint)get_local_id(0), padded = 1u << PADDED_LOG2, from = 0;
    Index first_line = group_number(args) * (USED >> PADDED_LOG2);
    for (uint i = id; i < USED; i += GROUP) {
        Index number = min(first_line + (i >> PADDED_LOG2), args->item_count - 1);
        Index step = i & (padded - 1);
        Item item;
        load_item(BUFFER_NAMES, args, locate_item(args, number), min(step, args->step_count - 1),
                  &item);
        keys[i] = step < args->step_count ? SORT_KEY(item.a, (Key)SCALAR(1)) : (Key)-1;
        sources[i] = (ushort)step;
    }
    BARRIER();
    for (uint width = 1; width < padded; width *= 2) {
        merge_runs(keys, sources, from, width, USED);
        from ^= TILE;
        BARRIER();
    }
    for (uint i = id; i < USED; i += GROUP) {
        Index number = first_line + (i >> PADDED_LOG2), step = i & (padded - 1);
        if (number >= args->item_count || step >= args->step_count)
            continue;
        Item item;
        load_item(BUFFER_NAMES, args, locate_item(args, number), sources[from + i], &item);
#ifdef SORTED_KEYS
        SORTED_KEYS[number * args->step_count + step] = item.a;
#endif
#ifdef SORTED_PAYLOAD
        SORTED_PAYLOAD[number * args->step_count + step] = item.b;
#endif
    }
}
