// What the kernels of the integer engine share; src/products/exact.c describes the method.
// `Real` is float32 or float64, and is handled through its `Bits`.

#define EXPONENT_ONES (2 * EXPONENT_BIAS + 1)
// Float estimates are pushed this far to their safe side.
#define MARGIN 1.01f

// How one row of A, or column of B, became integers. The floats are in those integers' units.
typedef struct {
    int shift;       // An element is its integer times 2^-shift.
    int guard_shift; // Its magnitude in the guard plane is that integer's, shifted right by this.
    int first, last; // Its nonzero elements lie between these; all do if one is not finite.
    int is_finite;
    float rounding;     // Half, or 0 if every element is exact.
    float sum, largest; // Upper bounds on magnitudes.
} Scale;

// The magnitude is mantissa * 2^exponent.
typedef struct {
    ulong mantissa;
    int exponent;
    bool is_negative, is_finite;
} Parts;

INLINE Parts take_apart(Bits bits) {
    int field = (int)(bits >> MANTISSA_BITS) & EXPONENT_ONES;
    ulong implied = (ulong)1 << MANTISSA_BITS;
    Parts parts = {(bits & (implied - 1)) | (field ? implied : 0),
                   max(field, 1) - EXPONENT_BIAS - MANTISSA_BITS, bits >> (8 * sizeof(Bits) - 1),
                   field != EXPONENT_ONES};
    return parts;
}

INLINE float power_of_two(int exponent) { return as_float((exponent + 127) << 23); }
INLINE int floor_log2(float value) { return (as_int(value) >> 23) - 127; }

// Which products of an entry can be nonzero. With an infinity or a NaN, any can matter.
INLINE int2 shared_span(const Scale *row, const Scale *column) {
    return row->is_finite && column->is_finite
               ? (int2)(max(row->first, column->first), min(row->last, column->last))
               : (int2)(min(row->first, column->first), max(row->last, column->last));
}

INLINE Real plain_dot(const __global Real *a, const Matrix *left, long row, const __global Real *b,
                      const Matrix *right, long column, int first, int last, int step) {
    Real total = (Real)0;
    ROLLED
    for (int k = first; k <= last; k += step)
        total =
            MULTIPLY_ADD(a[matrix_offset(left, row, k)], b[matrix_offset(right, column, k)], total);
    return total;
}

// For the kernels that write entries.
typedef struct {
    ulong first_group;
    Matrix a, b, result; // The result's inner axis is the columns.
    long capacity;       // Of the list of entries to compute again.
} Block;
