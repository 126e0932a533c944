// Visitors whose `item->a` is a position in a table, or negative if an index was out of range.

#if defined ACTION_gather
VISITOR {
    *result = SOURCE[(Offset)max(item->a, (i64)0)];
    return item->a < 0;
}

#elif defined ACTION_scatter
VISITOR {
    if (exists && item->a >= 0)
        TARGET[(Offset)item->a] = item->b;
    return 0;
}

#elif defined ACTION_claim
// Leaves in each place the last step that names it. The second mark tells that one did before.
VISITOR {
    bool repeats = exists && item->a >= 0 && atomic_max(OWNERS + (Offset)item->a, (int)step) >= 0;
    return (uint)(item->a < 0) | (uint)repeats << 8;
}

#else
// The second mark tells that the positions do not rise, and so might repeat.
VISITOR {
    Index before = min(max(step, (Index)1), args->step_count) - 1;
    Item previous;
    if (has_previous)
        previous.a = item[-1].a;
    else
        load_item(BUFFER_NAMES, args, line, before, &previous);
    bool falls = exists && step > 0 && item->a <= previous.a;
    return (uint)(item->a < 0) | (uint)falls << 8;
}
#endif
