// Checks shapes and chooses a route: a fused multiply and sum, or a product kernel.
#include "products/matmul.h"

#include "ops/reduce.h"
#include "products/routes.h"

// A result with at most this many entries would leave most of a tile idle.
enum { MAX_SUMMED_ENTRIES = 256 };

static bool fail_on_shapes(const XkView *a, const XkView *b, const char *problem) {
    xk_set_error(XK_ERROR_VALUE, "matmul: %s; the shapes are ", problem);
    xk_extend_error_with_shape(&a->layout);
    xk_extend_error(" and ");
    xk_extend_error_with_shape(&b->layout);
    return false;
}

static bool broadcast_batches(const XkLayout *a, const XkLayout *b, XkLayout *result) {
    XkLayout batch;
    result->ndim = 0;
    const XkLayout *operands[] = {a, b};
    for (int i = 0; i < 2; i++) {
        xk_layout_copy(&batch, operands[i]);
        batch.ndim -= 2;
        if (!xk_broadcast_shape(result, &batch))
            return false;
    }
    result->shape[result->ndim++] = a->shape[a->ndim - 2];
    result->shape[result->ndim++] = b->shape[b->ndim - 1];
    return true;
}

// Half types multiply in float32, but their operands are rounded to the half type first.
static bool defer_products(const XkCall *call, const XkView *a, const XkView *b, XkDtype dtype,
                           XkView *products) {
    XkDtype total = xk_compute_dtype(dtype);
    const XkView *operands[] = {a, b};
    XkView rounded[2];
    rounded[0].storage = rounded[1].storage = NULL;
    XkOperation multiply = {.op = XK_OP_MULTIPLY, .dtype = total};
    bool ok = true;
    for (int i = 0; ok && i < 2; i++) {
        bool rounds = total != dtype && operands[i]->dtype != dtype;
        XkOperation rounding = xk_copy_of(xk_array_input(operands[i], dtype));
        ok = !rounds || xk_derive(call, &rounding, &rounded[i]);
        multiply.inputs[i] = xk_array_input(rounds && ok ? &rounded[i] : operands[i], total);
    }
    ok = ok && xk_derive(call, &multiply, products);
    xk_storage_free(rounded[0].storage);
    xk_storage_free(rounded[1].storage);
    return ok;
}

// (..., m, k, 1) * (..., 1, k, n), summed over k, with no array for the products.
static bool sum_products(const XkCall *call, XkView *a, XkView *b, XkDtype dtype, XkView *result) {
    XkDtype total = xk_compute_dtype(dtype);
    xk_insert_axis(&a->layout, a->layout.ndim);
    xk_insert_axis(&b->layout, b->layout.ndim - 2);
    XkView products, sums;
    products.storage = NULL;
    if (!defer_products(call, a, b, dtype, &products))
        return false;
    XkReduction sum = {.op = XK_OP_ADD,
                       .axes = 1U << (products.layout.ndim - 2),
                       .operand_dtype = total,
                       .result_dtype = dtype};
    bool ok = xk_reduce(call, &sum, &products, &sums);
    xk_storage_free(products.storage);
    if (!ok || xk_is_contiguous(&sums.layout, xk_itemsize(dtype), false)) {
        result->storage = sums.storage;
        return ok;
    }
    XkOperation in_c_order = xk_copy_of(xk_array_input(&sums, dtype));
    ok = xk_apply_with_layout(call, &in_c_order, result);
    xk_storage_free(sums.storage);
    return ok;
}

static bool multiply_matrices(const XkCall *call, XkView *a, XkView *b, XkView *result) {
    const XkLayout *layout = &result->layout;
    int64_t rows = layout->shape[layout->ndim - 2], columns = layout->shape[layout->ndim - 1];
    if (xk_size(layout) == 0 || xk_size(&a->layout) == 0) {
        XkOperation zeros = xk_copy_of(xk_scalar_input(XK_B8, 0, result->dtype));
        return xk_apply_with_layout(call, &zeros, result);
    }
    if ((rows == 1 || columns == 1 || rows * columns <= MAX_SUMMED_ENTRIES) &&
        layout->ndim < XK_MAX_DIMS)
        return sum_products(call, a, b, result->dtype, result);
    return xk_multiply_matrices(call, a, b, result);
}

bool xk_matmul(const XkCall *call, const XkView *a, const XkView *b, XkDtype dtype,
               XkView *result) {
    result->storage = NULL;
    result->dtype = dtype;
    if (a->layout.ndim == 0 || b->layout.ndim == 0)
        return fail_on_shapes(a, b, "an operand does not have enough dimensions");
    XkView left = *a, right = *b;
    if (a->layout.ndim == 1)
        xk_insert_axis(&left.layout, 0);
    if (b->layout.ndim == 1)
        xk_insert_axis(&right.layout, 1);
    if (left.layout.shape[left.layout.ndim - 1] != right.layout.shape[right.layout.ndim - 2])
        return fail_on_shapes(a, b, "the operands have a mismatch in their core dimension");
    XkLayout *layout = &result->layout;
    if (!broadcast_batches(&left.layout, &right.layout, layout))
        return fail_on_shapes(a, b, "the batch dimensions could not be broadcast together");
    if (!xk_check_shape(layout, xk_itemsize(dtype)))
        return false;
    xk_layout_pack(layout, xk_itemsize(dtype), NULL);
    if (!multiply_matrices(call, &left, &right, result))
        return false;
    int row_axis = layout->ndim - 2;
    if (b->layout.ndim == 1)
        xk_remove_axis(layout, row_axis + 1);
    if (a->layout.ndim == 1)
        xk_remove_axis(layout, row_axis);
    return true;
}
