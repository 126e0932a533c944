// Visitors that find an item's place among sorted EDGES, or count items in bins.

#define LENGTH ((Index)args->parameters[2])
#define USED_COUNTS ((uint)LENGTH)

#ifdef EDGES
// How many of the first `count` edges are before `value`, or with `right`, not after it.
INLINE Index search(BUFFERS, const Arguments *args, Edge value, Index count, bool right) {
    Index low = 0;
    while (count > 0) {
        Index middle = count / 2;
        Edge edge = EDGES[low + middle];
        bool passes = right ? !SORTS_BEFORE(value, edge) : SORTS_BEFORE(edge, value);
        low += passes ? count - middle : 0;
        count = middle;
    }
    return low;
}
#endif

#if HAS_OUTPUT
VISITOR {
    *result = search(BUFFER_NAMES, args, item->a, LENGTH, RIGHT);
    return 0;
}

#else
// Counts are int64, but only 32-bit atomics are everywhere.
INLINE void deliver_count(BUFFERS, const Arguments *args, Index line, Index chunk, Index bin,
                          uint count) {
    volatile __global uint *words = (volatile __global uint *)(COUNTS + bin);
#if WIDE
    if (count && atomic_add(words, count) > ~count)
        atomic_inc(words + 1);
#else
    if (count)
        atomic_add(words, count);
#endif
}

#ifdef EDGES
// Guesses as if the edges were evenly spaced. LENGTH or more stands for no bin.
INLINE Index find_bin(BUFFERS, const Arguments *args, Edge value) {
    float distance = TO_FLOAT(value) - as_float((uint)SCALAR(1));
    float guess = fmin(fmax(distance * as_float((uint)SCALAR(2)), 0.0f), 0x1p30f);
    Index bin = min((Index)(int)guess, LENGTH - 1);
    Edge low = EDGES[bin], high = EDGES[bin + 1];
    if (LESS_EQUAL(low, value) & LESS(value, high))
        return bin;
    if (SORTS_BEFORE(value, EDGES[0]) || SORTS_BEFORE(EDGES[LENGTH], value))
        return LENGTH;
    return search(BUFFER_NAMES, args, value, LENGTH, true) - 1;
}
#else
#define find_bin(names, args, value) ((u64)(value) < LENGTH ? (Index)(value) : LENGTH)
#endif

VISITOR {
    Index bin = find_bin(BUFFER_NAMES, args, item->a);
    if (exists && bin < LENGTH) {
#if LOCAL_COUNTS
        count_locally(counts + bin);
#else
        deliver_count(BUFFER_NAMES, args, 0, 0, bin, 1);
#endif
    }
    return 0;
}
#endif
