// Single matrices, for the product kernels that work on one pair at a time.
#ifndef XK_MATRIX_H
#define XK_MATRIX_H

#include "ops/expression.h"
#include "runtime/queue.h"

// As in kernels/families/matrix.cl, in elements. "Outer" runs along A's rows or B's columns.
typedef struct {
    int64_t offset, outer_stride, inner_stride, outer, inner;
} XkMatrix;

// `view` has two axes. For a result, "inner" is the columns.
XkMatrix xk_matrix_of(const XkView *view, bool is_right_operand);
// How much memory a product may take for copies of its operands.
int64_t xk_scratch_budget(const XkDevice *device);

bool xk_has_matrix_units(const XkCall *call);
// Whether this NVIDIA GPU is a data-centre model: fast float64, and int8 far ahead of float32.
bool xk_is_compute_gpu(const XkDevice *device);
// NVIDIA's driver reports 48 KiB of local memory, but lets a kernel have what the chip does.
int64_t xk_matrix_unit_memory(const XkDevice *device);

#endif
