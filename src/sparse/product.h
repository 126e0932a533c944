// A matrix of compressed rows, whose entries are blocks, times a dense matrix.
#ifndef XK_SPARSE_PRODUCT_H
#define XK_SPARSE_PRODUCT_H

#include "ops/expression.h"

// The index vectors are int32 or int64 alike, start their storages, and hold no bad index.
typedef struct {
    const XkView *starts, *indices;
    const XkView *values; // Entries by a block's rows by its columns; not of a half type.
    // For each tile and one more, how many rows end before it.
    const XkView *first_rows;
    int64_t tile, longest_row;
} XkSparse;

// The steps in a tile that suit a product. An entry is one step, and so is the end of a row.
int64_t xk_sparse_tile(const XkDevice *device, const XkView *values, int64_t dense_columns);
// `dense` is a matrix in C order with the values' dtype. Nothing is empty.
bool xk_sparse_product(const XkCall *call, const XkSparse *sparse, const XkView *dense,
                       XkView *result);

#endif
