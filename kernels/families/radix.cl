// What the two kernels of a radix pass share. A group takes one chunk of a line.

#define DIGITS 256
#define KEY_OF(value) SORT_KEY(value, (Key)SCALAR(1))
#define DIGIT_OF(value) ((uint)(KEY_OF(value) >> (uint)args->parameters[2]) % DIGITS)
// In this order, the running totals of the counts are places in the result.
#define COUNT_INDEX(line, digit, chunk)                                                            \
    (((line)*DIGITS + (digit)) * (Index)args->parameters[0] + (chunk))

#ifdef COUNTS
#define USED_COUNTS DIGITS

// The marks tell which bytes of the keys differ at all.
VISITOR {
    if (exists)
        count_locally(counts + DIGIT_OF(item->a));
    return MARKS ? KEY_OF(item->a) ^ KEY_OF(head->a) : 0;
}

INLINE void deliver_count(BUFFERS, const Arguments *args, Index line, Index chunk, Index digit,
                          uint count) {
    COUNTS[COUNT_INDEX(line, digit, chunk)] = count;
}
#endif
