#include "products/direct.h"

#include "ops/access.h"
#include "ops/library.h"
#include "ops/reduce.h"
#include "ops/traversal.h"
#include "products/tiling.h"

enum { A, B, POSITION, C, STREAM_COUNT };
// The kernel's parameters.
enum { A_OUTER, A_INNER, B_OUTER, B_INNER, ROW_STRIDE, STRETCH, DEPTH, CONTINUES };
enum {
    PACK_BYTES = 16,
    // Sums of this many products of bytes are exact in float32.
    EXACT_FLOAT_STRETCH = 1024,
};

typedef struct {
    uint8_t along_depth, is_unit, is_aligned;
} Reading;

// Has no padding.
typedef struct {
    uint8_t family, emulate64, arithmetic, operand_dtype, result_dtype, unused;
    Reading readings[2];
    XkTile tile;
    XkTraversalSpec traversal;
} Spec;

typedef struct {
    XkDevice *device;
    Spec spec;
    const XkLayout *layout; // The result's.
    int64_t depth, stretch, parts;
    XkStream streams[STREAM_COUNT]; // Over the result's axes.
    int64_t inner_strides[2];       // In bytes.
} Product;

static bool uses_dot(const Spec *spec) { return spec->arithmetic >= XK_BYTES_BY_PTX_DOT; }

// Narrow integers wrap just the same in 32 bits, which is what the hardware multiplies.
static XkDtype total_dtype(const Spec *spec) {
    XkDtype total = xk_compute_dtype(spec->operand_dtype);
    if (spec->arithmetic == XK_BYTES_BY_FLOAT)
        return XK_F32;
    return xk_itemsize(total) < 4 || uses_dot(spec) ? XK_I32 : total;
}

static int pack_length(const Spec *spec) {
    return PACK_BYTES / (int)xk_itemsize(total_dtype(spec));
}

static void write_arithmetic(XkText *body, const Spec *spec, bool in_vectors) {
    static const char *const special[] = {[XK_BY_MATRIX_UNITS] = "f64_matrix_step",
                                          [XK_BYTES_BY_PTX_DOT] = "ptx_dot_add",
                                          [XK_BYTES_BY_KHR_DOT] = "khr_dot_add"};
    const char *operand = xk_dtypes[spec->operand_dtype].tag,
               *total = xk_dtypes[total_dtype(spec)].tag;
    const char *factor = uses_dot(spec) ? operand : total,
               *result = xk_dtypes[spec->result_dtype].tag;
    const char *vector = in_vectors ? "v" : "";
    xk_print(body, "typedef %s Operand;\ntypedef %s Factor;\ntypedef %s Total;\n", operand, factor,
             total);
    xk_print(body, "typedef %s%s Vector;\ntypedef %s Result;\n", total, vector, result);
    xk_print(body, "typedef %sv OperandPack;\ntypedef %sv ResultPack;\n", operand, result);
    // A view of other bytes can hold any nonzero value for true.
    xk_print(body, "#define WIDEN(a) %s_from_%s(%s)\n", factor, operand,
             spec->operand_dtype == XK_B8 ? "(a) != 0" : "a");
    xk_print(body, "#define NARROW %s_from_%s\n", result, total);
    if (xk_dtype_in(spec->result_dtype, XK_SET_HALF))
        xk_print(body, "#define ADD(earlier, part) part\n");
    else
        xk_print(body, "#define ADD %s_add\n", result);
    if (special[spec->arithmetic])
        xk_print(body, "#define MULTIPLY_ADD %s\n", special[spec->arithmetic]);
    else
        xk_print(body, "#define MULTIPLY_ADD %s%s_multiply_add\n", total, vector);
}

static void generate(const XkDevice *device, const void *key, XkKernelText *text) {
    const Spec *spec = key;
    const XkTile *tile = &spec->tile;
    bool in_vectors = device->has_simd_vectors && !spec->emulate64;
    int lanes = !device->has_simd_vectors ? pack_length(spec)
                : in_vectors              ? tile->item_columns / 2
                                          : 1;
    XkText body = {0};
    xk_write_traversal(&body, &spec->traversal);
    write_arithmetic(&body, spec, in_vectors);
    xk_print(&body,
             "#define ROWS %d\n#define COLUMNS %d\n#define DEPTH %d\n#define ITEM_ROWS %d\n"
             "#define ITEM_COLUMNS %d\n#define STAGES %d\n#define PACK %d\n#define EMULATED %d\n"
             "#define MATRIX_UNITS %d\n",
             tile->rows, tile->columns, tile->depth, tile->item_rows, tile->item_columns,
             tile->stages, pack_length(spec), spec->emulate64,
             spec->arithmetic == XK_BY_MATRIX_UNITS);
    for (int i = A; i <= B; i++) {
        const Reading *reading = &spec->readings[i];
        xk_print(&body, "#define %c_READING %d, %d, %d\n", 'A' + i, reading->along_depth,
                 reading->is_unit, reading->is_aligned);
    }
    xk_print(&body, "%s%s", xk_product_direct_cl,
             device->has_simd_vectors ? xk_product_simd_cl : xk_product_tiled_cl);
    xk_link(&text->source, &body, xk_library_conditions(device, spec->emulate64), lanes);
    xk_text_free(&body);
    xk_print(&text->label, "matmul -> %s", xk_dtypes[spec->result_dtype].name);
    text->needs_opencl_3 = spec->arithmetic == XK_BYTES_BY_KHR_DOT;
    text->instructions = spec->arithmetic == XK_BY_MATRIX_UNITS ? XK_MATRIX_UNITS
                         : uses_dot(spec)                       ? XK_BYTE_DOT
                                                                : XK_PORTABLE;
}

static void divide_work(Product *product, int64_t max_group_size) {
    const XkDevice *device = product->device;
    Spec *spec = &product->spec;
    XkTileRequest request = {.result = product->layout,
                             .depth = product->depth,
                             .total_bytes = xk_itemsize(total_dtype(spec)),
                             .max_group_size = max_group_size,
                             .on_units = spec->arithmetic == XK_BY_MATRIX_UNITS,
                             .emulated = spec->emulate64};
    XkTiling tiling = xk_choose_tiling(device, &request);
    spec->tile = *tiling.tile;
    int64_t part =
        xk_ceil_div(xk_ceil_div(product->depth, tiling.parts), spec->tile.depth) * spec->tile.depth;
    product->stretch = xk_min(part, xk_tiles(device)->stretch);
    // A CPU's kernel adds its totals to the result after every stage anyway.
    if (spec->arithmetic == XK_BYTES_BY_FLOAT && !device->has_simd_vectors)
        product->stretch = xk_min(product->stretch, EXACT_FLOAT_STRETCH);
    product->parts = xk_min(xk_ceil_div(product->depth, product->stretch), tiling.parts);
}

// Half types cannot hold totals between stretches, and parts each need a result of their own.
static bool needs_partial_results(const Product *product, XkDtype result) {
    int64_t at_once =
        product->device->has_simd_vectors ? product->spec.tile.depth : product->stretch;
    return product->parts > 1 || (xk_dtype_in(result, XK_SET_HALF) && product->depth > at_once);
}

static void traverse(const Product *product, XkTraversal *traversal) {
    const XkLayout *layout = product->layout;
    int order[XK_MAX_DIMS], ndim = layout->ndim;
    xk_memory_order(ndim, layout->shape, NULL, 0, order);
    xk_traversal_init(traversal, product->streams, STREAM_COUNT, 1);
    XkDigits *digits = &traversal->items;
    // Columns and rows are the first two digits, counted by guards 0 and 1.
    const int64_t tile_lengths[] = {product->spec.tile.columns, product->spec.tile.rows};
    for (int guard = 0; guard < 2 && guard < ndim; guard++) {
        XkDigits single;
        single.count = 0;
        xk_add_digits(traversal, &single, ndim, layout->shape, order, 1U << (ndim - 1 - guard));
        xk_guard_axis(traversal, single.axes, guard);
        xk_split_axis(traversal, single.axes, tile_lengths[guard], &digits->axes[digits->count++]);
    }
    xk_add_digits(traversal, digits, ndim - 2, layout->shape, order, UINT32_MAX);

    int64_t itemsize = xk_itemsize(product->spec.operand_dtype),
            *parameters = traversal->parameters;
    parameters[A_OUTER] = product->streams[A].strides[ndim - 2] / itemsize;
    parameters[B_OUTER] = product->streams[B].strides[ndim - 1] / itemsize;
    parameters[A_INNER] = product->inner_strides[A] / itemsize;
    parameters[B_INNER] = product->inner_strides[B] / itemsize;
    parameters[ROW_STRIDE] =
        product->streams[C].strides[ndim - 2] / xk_itemsize(product->streams[C].dtype);
    parameters[STRETCH] = product->stretch;

    XkAxis *parts = &digits->axes[digits->count++];
    xk_axis_init(traversal, parts, product->parts);
    parts->strides[XK_GUARDS + A] = parameters[A_INNER] * product->stretch;
    parts->strides[XK_GUARDS + B] = parameters[B_INNER] * product->stretch;
    parts->strides[XK_GUARDS + POSITION] = product->stretch;
    parts->strides[XK_GUARDS + C] = xk_size(layout);
}

static void describe_operand(Product *product, int which, const XkView *operand) {
    XkStream *stream = &product->streams[which];
    XkLayout seen;
    xk_layout_copy(&seen, &operand->layout);
    int inner = seen.ndim - 1 - which, ndim = product->layout->ndim, outer = ndim - 2 + which;
    int64_t inner_stride = product->inner_strides[which] = seen.strides[inner];
    seen.shape[inner] = 1;
    stream->buffer = operand->storage->value->buffer;
    stream->dtype = operand->dtype;
    stream->offset = seen.offset;
    xk_broadcast_strides(&seen, product->layout, stream->strides);

    Reading *reading = &product->spec.readings[which];
    int64_t itemsize = xk_itemsize(operand->dtype), pack = pack_length(&product->spec) * itemsize;
    reading->along_depth = xk_abs(inner_stride) < xk_abs(stream->strides[outer]);
    reading->is_unit = (reading->along_depth ? inner_stride : stream->strides[outer]) == itemsize;
    bool aligned =
        reading->is_unit && !product->device->has_simd_vectors && stream->offset % pack == 0 &&
        (reading->along_depth ||
         (inner_stride % pack == 0 && product->layout->shape[outer] * itemsize % pack == 0));
    for (int i = 0; i < ndim; i++)
        aligned &= (i == outer && !reading->along_depth) || stream->strides[i] % pack == 0;
    reading->is_aligned = aligned;
}

// `result` has the product's shape, after an axis for the parts if there are several.
static void describe_result(Product *product, const XkView *result) {
    XkStream *stream = &product->streams[C];
    stream->buffer = result->storage->value->buffer;
    stream->dtype = result->dtype;
    stream->offset = result->layout.offset;
    for (int i = 0; i < product->layout->ndim; i++)
        stream->strides[i] = result->layout.strides[i + (product->parts > 1)];
    product->spec.result_dtype = (uint8_t)result->dtype;
}

// Leaves `*launched` false if the kernel turns out to need a smaller group.
static bool run(Product *product, bool *launched) {
    XkTraversal traversal;
    Spec *spec = &product->spec;
    traverse(product, &traversal);
    spec->traversal = xk_traversal_spec(&traversal);
    spec->traversal.wide |= product->depth > INT32_MAX / 2;
    const XkKernel *kernel = xk_get_kernel(product->device, spec, sizeof *spec, generate);
    int64_t group_size = xk_tile_group_size(product->device, &spec->tile);
    *launched = kernel && (kernel->max_group_size >= group_size || group_size == 1);
    int64_t step_cost = xk_op_cost(XK_OP_MULTIPLY, spec->operand_dtype, spec->emulate64) *
                        spec->tile.rows * spec->tile.columns / group_size;
    XkAxis *parts = &traversal.items.axes[traversal.items.count - 1];
    for (int64_t left = product->depth; *launched && left > 0;
         left -= product->parts * product->stretch) {
        parts->length = xk_min(product->parts, xk_ceil_div(left, product->stretch));
        traversal.parameters[DEPTH] = left;
        traversal.parameters[CONTINUES] = left < product->depth;
        XkLaunch launch = {.group_size = group_size,
                           .group_count = xk_digits_size(&traversal.items),
                           .item_cost = xk_min(left, product->stretch) * step_cost,
                           .writes_scratch = true};
        if (!xk_launch_traversal(product->device, kernel, &traversal, &spec->traversal, launch))
            return false;
        for (int i = A; i <= B; i++)
            product->streams[i].offset +=
                product->parts * product->stretch * product->inner_strides[i];
    }
    return kernel;
}

static bool add_up_parts(const XkCall *call, const XkView *partial, bool has_parts,
                         const XkView *result) {
    XkView total = *partial;
    XkReduction sum = {
        .op = XK_OP_ADD, .axes = 1, .operand_dtype = partial->dtype, .result_dtype = result->dtype};
    if (has_parts && !xk_reduce(call, &sum, partial, &total))
        return false;
    XkOperation copy = xk_copy_of(xk_array_input(&total, result->dtype));
    bool ok = xk_write(call, result, &copy);
    if (has_parts)
        xk_storage_free(total.storage);
    return ok;
}

static bool run_with_tile(const XkCall *call, Product *product, const XkView *result,
                          bool *launched) {
    if (!needs_partial_results(product, result->dtype)) {
        describe_result(product, result);
        return run(product, launched);
    }
    XkView partial = {.dtype = xk_compute_dtype(result->dtype), .layout = result->layout};
    if (product->parts > 1) {
        xk_insert_axis(&partial.layout, 0);
        partial.layout.shape[0] = product->parts;
    }
    xk_layout_pack(&partial.layout, xk_itemsize(partial.dtype), NULL);
    if (!xk_view_allocate(call->device, &partial))
        return false;
    describe_result(product, &partial);
    bool ok = run(product, launched) &&
              (!*launched || add_up_parts(call, &partial, product->parts > 1, result));
    xk_storage_free(partial.storage);
    return ok;
}

bool xk_multiply_direct(const XkCall *call, XkArithmetic arithmetic, const XkView *a,
                        const XkView *b, const XkView *result) {
    Product product = {.device = call->device,
                       .spec = {.family = XK_PRODUCT_DIRECT,
                                .emulate64 = call->emulate64 && a->dtype == XK_F64,
                                .arithmetic = (uint8_t)arithmetic,
                                .operand_dtype = (uint8_t)a->dtype},
                       .layout = &result->layout,
                       .depth = a->layout.shape[a->layout.ndim - 1]};
    describe_operand(&product, A, a);
    describe_operand(&product, B, b);
    bool launched = false;
    for (int64_t limit = call->device->max_group_size; !launched;
         limit = xk_tile_group_size(call->device, &product.spec.tile) - 1) {
        divide_work(&product, limit);
        if (!run_with_tile(call, &product, result, &launched))
            return false;
    }
    return true;
}
