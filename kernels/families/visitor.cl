// What the `visit` functions of visit.cl have in common.

// An item that does not exist repeats another one. With `has_previous`, `item[-1]` is the one
// before it. `head` is the line's first.
#define VISITOR                                                                                    \
    INLINE ulong visit(BUFFERS, const Arguments *args, const Item *item, const Item *head,         \
                       Cursor line, Index step, bool exists, bool has_previous, Result *result,    \
                       __local uint *counts)

INLINE void count_locally(__local uint *count) {
#if GROUP == 1
    ++*count;
#else
    atomic_inc(count);
#endif
}
