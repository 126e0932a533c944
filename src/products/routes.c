#include "products/routes.h"

#include "ops/access.h"
#include "ops/evaluate.h"
#include "products/direct.h"
#include "products/exact.h"
#include "products/matrix.h"
#include "products/units.h"

typedef enum { DIRECT, DIRECT_ON_UNITS, PACKED_ON_UNITS, EXACT } Route;

typedef bool MatrixProduct(const XkCall *, const XkView *, const XkView *, const XkView *);

typedef struct {
    int64_t rows, columns, depth;
} Sizes;

static Sizes sizes_of(const XkView *a, const XkView *result) {
    const int64_t *sides = result->layout.shape + result->layout.ndim - 2;
    return (Sizes){sides[0], sides[1], a->layout.shape[a->layout.ndim - 1]};
}

// A route with several launches needs this much work per compute unit, and sides this long.
static bool is_large(const XkDevice *device, Sizes sizes, int work_log2, int64_t side) {
    double work = (double)sizes.rows * (double)sizes.columns * (double)sizes.depth;
    return work >= (double)(device->compute_units << work_log2) &&
           xk_min(xk_min(sizes.rows, sizes.columns), sizes.depth) >= side;
}

static Route choose_route(const XkCall *call, XkDtype dtype, Sizes sizes) {
    const XkDevice *device = call->device;
    if (dtype == XK_F64 && call->emulate64)
        return is_large(device, sizes, 15, 32) ? EXACT : DIRECT;
    if (!xk_has_matrix_units(call))
        return DIRECT;
    if (dtype == XK_F64 && is_large(device, sizes, 22, xk_is_compute_gpu(device) ? 6144 : 256))
        return EXACT;
    if (dtype == XK_F64)
        return xk_is_compute_gpu(device) && device->ptx_generation >= 90 ? DIRECT_ON_UNITS : DIRECT;
    if (dtype == XK_F32)
        return xk_is_compute_gpu(device) && is_large(device, sizes, 25, 1024) ? EXACT : DIRECT;
    bool is_narrow = xk_itemsize(dtype) == 1 || xk_dtype_in(dtype, XK_SET_HALF);
    int64_t copies = (sizes.rows + sizes.columns + 256) * (sizes.depth * xk_itemsize(dtype) + 128);
    // Its tiles are 128 x 128 or more, and it does not share out a long inner axis.
    bool has_tiles = sizes.rows * sizes.columns >= device->compute_units << 11;
    return is_narrow && has_tiles && is_large(device, sizes, 20, 32) &&
                   copies <= xk_scratch_budget(device)
               ? PACKED_ON_UNITS
               : DIRECT;
}

// The matrix of a stack that goes with the result's `index`th.
static XkView matrix_at(const XkView *stack, const XkLayout *result, int64_t index) {
    XkView matrix = *stack;
    XkLayout *layout = &matrix.layout;
    for (int axis = result->ndim - 3; layout->ndim > 2; axis--) {
        int own = layout->ndim - 3;
        layout->offset +=
            layout->shape[own] > 1 ? index % result->shape[axis] * layout->strides[own] : 0;
        index /= result->shape[axis];
        xk_remove_axis(layout, own);
    }
    return matrix;
}

static bool multiply_each(const XkCall *call, MatrixProduct *multiply, const XkView *a,
                          const XkView *b, const XkView *result) {
    const XkLayout *layout = &result->layout;
    for (int64_t index = 0; index < xk_shape_size(layout->ndim - 2, layout->shape); index++) {
        XkView left = matrix_at(a, layout, index), right = matrix_at(b, layout, index);
        XkView product = matrix_at(result, layout, index);
        if (!multiply(call, &left, &right, &product))
            return false;
    }
    return true;
}

static int refusals(const XkDevice *device) {
    return device->refuses_matrix_units + device->refuses_byte_dot;
}

static bool take_route(const XkCall *call, const XkView *a, const XkView *b, const XkView *result) {
    Route route = choose_route(call, result->dtype, sizes_of(a, result));
    if (!xk_compute(result->storage->value))
        return false;
    if (route == EXACT || route == PACKED_ON_UNITS)
        return multiply_each(call, route == EXACT ? xk_multiply_exact : xk_multiply_on_units, a, b,
                             result);
    return xk_multiply_direct(call, route == DIRECT ? XK_BY_MULTIPLY_ADD : XK_BY_MATRIX_UNITS, a, b,
                              result);
}

// The operands are computed and real, and the result has a storage.
static bool multiply_real(const XkCall *call, const XkView *a, const XkView *b,
                          const XkView *result) {
    XkDevice *device = call->device;
    bool refused_units = device->refuses_matrix_units, refused_dot = device->refuses_byte_dot;
    for (int before = refusals(device); !take_route(call, a, b, result); before++) {
        if (refusals(device) == before) {
            // A failure without the special instructions shows that they were not the cause.
            device->refuses_matrix_units = refused_units;
            device->refuses_byte_dot = refused_dot;
            return false;
        }
        xk_trace(device, "build failed; using portable instructions from now on");
    }
    return true;
}

// A complex array whose rows are contiguous, as real and imaginary parts side by side.
static XkView interleaved_parts(const XkView *view) {
    XkView parts = *view;
    int last = parts.layout.ndim - 1;
    parts.dtype = xk_dtypes[view->dtype].real;
    parts.layout.shape[last] *= 2;
    parts.layout.strides[last] = xk_itemsize(parts.dtype);
    return parts;
}

static XkView part_of(const XkView *view, bool imaginary) {
    XkView part = *view;
    xk_view_keep_part(&part, imaginary);
    return part;
}

static bool update_part(const XkCall *call, XkOp op, XkView target, XkView operand) {
    XkOperation update = {
        op,
        target.dtype,
        {xk_array_input(&target, target.dtype), xk_array_input(&operand, target.dtype)}};
    return xk_write(call, &target, &update);
}

// AB = Re(A) B + i Im(A) B. One real product of twice the depth would round twice as often, which
// the error bound does not allow.
static bool multiply_complex(const XkCall *call, const XkView *a, const XkView *b,
                             const XkView *result) {
    XkView second = *result;
    if (!xk_view_allocate(call->device, &second))
        return false;
    XkView right = interleaved_parts(b);
    bool ok = true;
    for (int imaginary = 0; ok && imaginary < 2; imaginary++) {
        XkView left = part_of(a, imaginary),
               product = interleaved_parts(imaginary ? &second : result);
        ok = multiply_real(call, &left, &right, &product);
    }
    ok = ok && update_part(call, XK_OP_SUBTRACT, part_of(result, false), part_of(&second, true)) &&
         update_part(call, XK_OP_ADD, part_of(result, true), part_of(&second, false));
    xk_storage_free(second.storage);
    return ok;
}

// Makes `ready` a computed array of `dtype`: `operand` itself, or else a copy that `*copy` owns.
static bool prepare(const XkCall *call, const XkView *operand, XkDtype dtype, bool needs_rows,
                    XkView *ready, XkStorage **copy) {
    XkView distinct = *operand;
    XkLayout *layout = &distinct.layout;
    // A matrix that is broadcast along a stack is copied once.
    for (int axis = 0; axis < layout->ndim - 2; axis++)
        layout->shape[axis] = layout->strides[axis] ? layout->shape[axis] : 1;
    *ready = distinct;
    if (operand->dtype != dtype ||
        (needs_rows && layout->strides[layout->ndim - 1] != xk_itemsize(dtype))) {
        XkOperation cast = xk_copy_of(xk_array_input(&distinct, dtype));
        if (needs_rows)
            xk_layout_pack(&ready->layout, xk_itemsize(dtype), NULL);
        else
            xk_layout_repack(&ready->layout, xk_itemsize(dtype));
        if (!xk_apply_with_layout(call, &cast, ready))
            return false;
        *copy = ready->storage;
    }
    return xk_compute(ready->storage->value);
}

// A large product of half types gains from widening its operands once, not in every tile.
static XkDtype operand_dtype(const XkCall *call, const XkView *a, const XkView *b,
                             const XkView *result) {
    int64_t copies = (xk_size(&a->layout) + xk_size(&b->layout)) * xk_itemsize(XK_F32);
    bool widens = call->device->ptx_generation && !xk_has_matrix_units(call) &&
                  is_large(call->device, sizes_of(a, result), 25, 2048) &&
                  copies <= xk_scratch_budget(call->device);
    return widens ? xk_compute_dtype(result->dtype) : result->dtype;
}

bool xk_multiply_matrices(const XkCall *call, const XkView *a, const XkView *b, XkView *result) {
    bool is_complex = xk_dtype_in(result->dtype, XK_SET_COMPLEX);
    XkDtype dtype = operand_dtype(call, a, b, result);
    XkView left, right;
    XkStorage *copies[2] = {NULL, NULL};
    result->storage = NULL;
    bool ok = prepare(call, a, dtype, false, &left, &copies[0]) &&
              prepare(call, b, dtype, is_complex, &right, &copies[1]) &&
              xk_view_allocate(call->device, result) &&
              (is_complex ? multiply_complex : multiply_real)(call, &left, &right, result);
    xk_storage_free(copies[0]);
    xk_storage_free(copies[1]);
    if (!ok)
        xk_view_release(result);
    return ok;
}
