// What the `visit` functions of visit.cl have in common.

typedef struct {
    Cursor line;
    Index step;
    bool exists;       // If not, the item repeats another one.
    bool has_previous; // Whether the step before is at hand.
    Item previous, first;
} Visit;

#define VISITOR                                                                                    \
    INLINE ulong visit(BUFFERS, const Arguments *args, Item item, Visit at, Result *result,        \
                       __local uint *counts)

INLINE void count_locally(__local uint *count) {
#if GROUP == 1
    ++*count;
#else
    atomic_inc(count);
#endif
}
