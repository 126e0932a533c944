// One matrix of a product, as src/products/matrix.h describes it. "Outer" runs along A's rows or
// B's columns, and "inner" along the axis that is summed.

typedef struct {
    long offset, outer_stride, inner_stride, outer, inner;
} Matrix;

INLINE long matrix_offset(const Matrix *matrix, long outer, long inner) {
    return matrix->offset + outer * matrix->outer_stride + inner * matrix->inner_stride;
}

INLINE uint group_number(ulong first_group) { return (uint)first_group + (uint)get_group_id(0); }

INLINE uint item_number(ulong first_group) {
    return group_number(first_group) * (uint)get_local_size(0) + (uint)get_local_id(0);
}
