#include "ops/matmul_tiled.h"

#include "ops/evaluate.h"
#include "ops/library.h"
#include "ops/traversal.h"
#include "ops/tuning.h"

enum { A, B, C, STREAM_COUNT };
enum { QUAD = 4 };
// The kernel's parameters.
enum { A_OUTER, A_INNER, B_OUTER, B_INNER, DEPTH, CONTINUES };

typedef struct {
    uint8_t family, emulate64, operand_dtype, result_dtype;
    uint8_t along_depth[2], aligned[2]; // How each operand is read in groups of four.
    XkProductTile tile;
    XkTraversalSpec traversal;
} Spec;

typedef struct {
    XkDevice *device;
    Spec spec;
    const XkLayout *layout; // The result's.
    int64_t depth;
    XkStream streams[STREAM_COUNT]; // Over the result's axes.
    int64_t inner_strides[2];       // In bytes.
} Product;

// Narrow integers wrap just the same in 32 bits, which is what the hardware multiplies.
static XkDtype total_dtype(XkDtype operand) {
    XkDtype total = xk_compute_dtype(operand);
    return xk_itemsize(total) < 4 ? XK_I32 : total;
}

static void generate(const XkDevice *device, const void *key, XkText *source, XkText *label) {
    const Spec *spec = key;
    const XkProductTile *tile = &spec->tile;
    const char *operand = xk_dtypes[spec->operand_dtype].tag;
    const char *total = xk_dtypes[total_dtype(spec->operand_dtype)].tag;
    const char *result = xk_dtypes[spec->result_dtype].tag;
    XkText body = {0};
    xk_write_traversal(&body, &spec->traversal);
    xk_print(&body, "typedef %s Operand;\ntypedef %s Total;\ntypedef %s Result;\n", operand, total,
             result);
    xk_print(&body, "#define WIDEN %s_from_%s\n#define NARROW %s_from_%s\n", total, operand, result,
             total);
    xk_print(&body, "#define RESUME %s_from_%s\n#define ADD %s_add\n#define SIMD %d\n", total,
             result, total, xk_tuning(device)->simd);
    xk_print(&body, "#define ZERO %s_zero()\n#define MULTIPLY_ADD %s_multiply_add\n", total, total);
    xk_print(&body,
             "#define ROWS %d\n#define COLUMNS %d\n#define DEPTH %d\n#define ITEM_ROWS %d\n"
             "#define ITEM_COLUMNS %d\n#define STAGES %d\n#define EMULATED %d\n",
             tile->rows, tile->columns, tile->depth, tile->item_rows, tile->item_columns,
             tile->stages, spec->emulate64);
    for (int i = A; i <= B; i++)
        xk_print(&body, "#define %c_ALONG_DEPTH %d\n#define %c_ALIGNED %d\n", 'A' + i,
                 spec->along_depth[i], 'A' + i, spec->aligned[i]);
    xk_print(&body, "%s", xk_matmul_cl);
    xk_link(source, &body, xk_library_conditions(device, spec->emulate64), 1);
    xk_text_free(&body);
    xk_print(label, "matmul -> %s", xk_dtypes[spec->result_dtype].name);
}

static int64_t group_size_of(const XkProductTile *tile) {
    return (int64_t)(tile->rows / tile->item_rows) * (tile->columns / tile->item_columns);
}

static int64_t tile_count(const Product *product, const XkProductTile *tile) {
    const XkLayout *layout = product->layout;
    int64_t rows = layout->shape[layout->ndim - 2], columns = layout->shape[layout->ndim - 1];
    return xk_shape_size(layout->ndim - 2, layout->shape) * xk_ceil_div(rows, tile->rows) *
           xk_ceil_div(columns, tile->columns);
}

// The last two tiles are small enough for any shape.
static bool suits(const Product *product, int index) {
    const XkDevice *device = product->device;
    const XkTuning *tuning = xk_tuning(device);
    const XkProductTile *tile = &tuning->product_tiles[index];
    int64_t size = xk_itemsize(total_dtype(product->spec.operand_dtype));
    int64_t item_totals = (int64_t)tile->item_rows * tile->item_columns;
    int64_t local = size * tile->stages * tile->depth * (tile->rows + tile->columns + 2 * QUAD);
    int64_t tiles = tile_count(product, tile);
    bool fits = local <= device->local_memory && group_size_of(tile) <= device->max_group_size;
    bool pays = item_totals * size <= tuning->accumulator_bytes && tiles >= device->compute_units &&
                tiles * tile->rows * tile->columns <= 2 * xk_size(product->layout) &&
                !(product->spec.emulate64 && item_totals > (int64_t)QUAD * QUAD);
    return fits && (pays || index >= XK_LENGTH(tuning->product_tiles) - 2);
}

static void traverse(const Product *product, XkTraversal *traversal) {
    const XkLayout *layout = product->layout;
    int order[XK_MAX_DIMS], ndim = layout->ndim;
    xk_memory_order(ndim, layout->shape, NULL, 0, order);
    xk_traversal_init(traversal, product->streams, STREAM_COUNT, 1);
    XkDigits *digits = &traversal->items;
    // Columns and rows are the first two digits, counted by guards 0 and 1.
    const int64_t tile_lengths[] = {product->spec.tile.columns, product->spec.tile.rows};
    for (int guard = 0; guard < 2; guard++) {
        XkDigits single = {0};
        xk_add_digits(traversal, &single, ndim, layout->shape, order, 1U << (ndim - 1 - guard));
        xk_guard_axis(traversal, single.axes, guard);
        xk_split_axis(traversal, single.axes, tile_lengths[guard], &digits->axes[digits->count++]);
    }
    xk_add_digits(traversal, digits, ndim - 2, layout->shape, order, UINT32_MAX);
    int64_t itemsize = xk_itemsize(product->spec.operand_dtype);
    traversal->parameters[A_OUTER] = product->streams[A].strides[ndim - 2] / itemsize;
    traversal->parameters[B_OUTER] = product->streams[B].strides[ndim - 1] / itemsize;
    traversal->parameters[A_INNER] = product->inner_strides[A] / itemsize;
    traversal->parameters[B_INNER] = product->inner_strides[B] / itemsize;
}

static const XkKernel *choose_kernel(Product *product, XkTraversal *traversal) {
    const XkTuning *tuning = xk_tuning(product->device);
    for (int i = 0;; i++) {
        bool last = i == XK_LENGTH(tuning->product_tiles) - 1;
        if (!last && !suits(product, i))
            continue;
        product->spec.tile = tuning->product_tiles[i];
        traverse(product, traversal);
        product->spec.traversal = xk_traversal_spec(traversal);
        const XkKernel *kernel =
            xk_get_kernel(product->device, &product->spec, sizeof product->spec, generate);
        if (!kernel || last || kernel->max_group_size >= group_size_of(&product->spec.tile))
            return kernel;
    }
}

// `operand` is computed. Its stream moves with the result's rows (A) or columns (B).
static void describe_operand(Product *product, int which, const XkView *operand) {
    XkStream *stream = &product->streams[which];
    XkLayout seen;
    xk_layout_copy(&seen, &operand->layout);
    int inner = seen.ndim - 1 - which, ndim = product->layout->ndim;
    int64_t inner_stride = product->inner_strides[which] = seen.strides[inner];
    seen.shape[inner] = 1;
    stream->buffer = operand->storage->value->buffer;
    stream->dtype = operand->dtype;
    stream->offset = seen.offset;
    xk_broadcast_strides(&seen, product->layout, stream->strides);

    int outer = ndim - 2 + which;
    int64_t itemsize = xk_itemsize(operand->dtype), quad_bytes = QUAD * itemsize;
    bool along_depth = xk_abs(inner_stride) < xk_abs(stream->strides[outer]);
    bool aligned = stream->offset % quad_bytes == 0 &&
                   (along_depth ? inner_stride == itemsize : inner_stride % quad_bytes == 0);
    for (int i = 0; i < ndim; i++)
        aligned &= i == outer && !along_depth ? stream->strides[i] == itemsize
                                              : stream->strides[i] % quad_bytes == 0;
    product->spec.along_depth[which] = along_depth;
    product->spec.aligned[which] = aligned;
}

static bool run(Product *product) {
    XkTraversal traversal;
    const XkKernel *kernel = choose_kernel(product, &traversal);
    if (!kernel)
        return false;
    const XkProductTile *tile = &product->spec.tile;
    int64_t stretch = xk_tuning(product->device)->product_depth;
    int64_t cost = xk_op_cost(XK_OP_MULTIPLY, product->spec.operand_dtype, product->spec.emulate64);
    for (int64_t done = 0; done < product->depth; done += stretch) {
        int64_t depth = xk_min(stretch, product->depth - done);
        traversal.parameters[DEPTH] = depth;
        traversal.parameters[CONTINUES] = done > 0;
        XkLaunch launch = {.group_size = group_size_of(tile),
                           .group_count = xk_digits_size(&traversal.items),
                           .item_cost = depth * tile->item_rows * tile->item_columns * cost};
        if (!xk_launch_traversal(product->device, kernel, &traversal, &product->spec.traversal,
                                 launch))
            return false;
        for (int i = A; i <= B; i++)
            product->streams[i].offset += depth * product->inner_strides[i];
    }
    return true;
}

// Both operands have the product's dtype and are computed.
static bool multiply(const XkCall *call, const XkView *a, const XkView *b, XkView *result) {
    Product product = {
        .device = call->device,
        .spec = {.family = XK_MATMUL,
                 .emulate64 = call->emulate64 && xk_dtype_in(a->dtype, XK_SET_NEEDS_FP64),
                 .operand_dtype = (uint8_t)a->dtype,
                 .result_dtype = (uint8_t)result->dtype},
        .layout = &result->layout,
        .depth = a->layout.shape[a->layout.ndim - 1]};
    if (!xk_view_allocate(call->device, result))
        return false;
    describe_operand(&product, A, a);
    describe_operand(&product, B, b);
    XkStream *output = &product.streams[C];
    output->buffer = result->storage->value->buffer;
    output->dtype = result->dtype;
    xk_broadcast_strides(&result->layout, &result->layout, output->strides);
    if (run(&product))
        return true;
    xk_storage_free(result->storage);
    result->storage = NULL;
    return false;
}

// Between the stretches of a long inner axis, half types must keep float32 totals.
static bool multiply_wide(const XkCall *call, const XkView *a, const XkView *b, XkView *result) {
    XkView totals = *result;
    totals.dtype = xk_compute_dtype(result->dtype);
    xk_layout_pack(&totals.layout, xk_itemsize(totals.dtype), NULL);
    if (!multiply(call, a, b, &totals))
        return false;
    XkOperation narrow = xk_copy_of(xk_array_input(&totals, result->dtype));
    bool ok = xk_apply_with_layout(call, &narrow, result);
    xk_storage_free(totals.storage);
    return ok;
}

bool xk_matmul_tiled(const XkCall *call, const XkView *a, const XkView *b, XkView *result) {
    const XkView *operands[] = {a, b};
    XkView converted[2];
    converted[A].storage = converted[B].storage = NULL;
    bool ok = true;
    for (int i = A; ok && i <= B; i++) {
        if (operands[i]->dtype != result->dtype) {
            XkOperation cast = xk_copy_of(xk_array_input(operands[i], result->dtype));
            ok = xk_apply(call, &cast, &converted[i]);
            operands[i] = &converted[i];
        }
        ok = ok && xk_compute(operands[i]->storage->value);
    }
    bool wide = xk_dtype_in(result->dtype, XK_SET_HALF) &&
                a->layout.shape[a->layout.ndim - 1] > xk_tuning(call->device)->product_depth;
    ok = ok && (wide ? multiply_wide : multiply)(call, operands[A], operands[B], result);
    xk_storage_free(converted[A].storage);
    xk_storage_free(converted[B].storage);
    return ok;
}
