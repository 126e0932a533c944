// How a work-item finds its elements; src/ops/traversal.h describes the scheme and fills in
// `Arguments`. Every loop here has a constant length and unrolls.

#if WIDE
typedef long Offset;
typedef ulong Index;
#else
typedef int Offset;
typedef uint Index;
#endif

typedef struct {
    Offset at[GUARDS + STREAMS];
} Cursor;

typedef struct {
    Index length, magic, shift;
    Cursor stride;
} Digit;

typedef struct {
    ulong first_group;
#if SCALAR_WORDS
    ulong scalars[SCALAR_WORDS];
#endif
    Index item_count, step_count;
    Offset limits[GUARDS];
    Offset parameters[PARAMETERS];
    Cursor origin, lane;
    Digit digits[ITEM_DIGITS + STEP_DIGITS];
    // Drivers disagree on whether padding at the end counts, so there is none.
#if !WIDE && (ITEM_DIGITS + STEP_DIGITS) * (3 + GUARDS + STREAMS) % 2
    Index unused;
#endif
} Arguments;

INLINE Cursor advance(Cursor cursor, const Cursor *stride, Offset count) {
    UNROLLED
    for (int i = 0; i < GUARDS + STREAMS; i++)
        cursor.at[i] += count * stride->at[i];
    return cursor;
}

INLINE Cursor walk_digits(const Arguments *args, int first, int last, Cursor cursor, Index number) {
    UNROLLED
    for (int i = first; i < last; i++) {
        const Digit *digit = &args->digits[i];
#if WIDE
        Index rest = number / digit->length;
#else
        Index rest = (mul_hi(number, digit->magic) + number) >> digit->shift;
#endif
        cursor = advance(cursor, &digit->stride, (Offset)(number - rest * digit->length));
        number = rest;
    }
    return advance(cursor, &args->digits[last].stride, (Offset)number);
}

INLINE Index group_number(const Arguments *args) {
    return (Index)args->first_group + (Index)get_group_id(0);
}

INLINE Cursor locate_item(const Arguments *args, Index item) {
    return walk_digits(args, 0, ITEM_DIGITS - 1, args->origin, item);
}

// How far the last lane lies past the last element of the lanes' axis.
INLINE Offset overhang(const Arguments *args, Cursor cursor) {
    return cursor.at[0] + (LANES - 1) * args->lane.at[0] - (args->limits[0] - 1);
}
