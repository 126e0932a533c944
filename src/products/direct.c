#include "products/direct.h"

#include "ops/access.h"
#include "ops/library.h"
#include "ops/reduce.h"
#include "ops/traversal.h"
#include "products/matrix.h"
#include "products/tiles.h"

enum { A, B, POSITION, C, STREAM_COUNT };
// The kernel's parameters.
enum { A_OUTER, A_INNER, B_OUTER, B_INNER, ROW_STRIDE, STRETCH, DEPTH, CONTINUES };
enum {
    PACK_BYTES = 16,
    // Sums of this many products of bytes are exact in float32.
    EXACT_FLOAT_STRETCH = 1024,
    // The least of the inner axis that is worth a work-group of its own.
    MIN_PART = 256,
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
    text->registers = tile->registers;
}

static int64_t group_size_of(const XkDevice *device, const XkTile *tile) {
    return device->has_simd_vectors
               ? 1
               : (int64_t)(tile->rows / tile->item_rows) * (tile->columns / tile->item_columns);
}

static int64_t tile_count(const Product *product, const XkTile *tile) {
    const XkLayout *layout = product->layout;
    int64_t rows = layout->shape[layout->ndim - 2], columns = layout->shape[layout->ndim - 1];
    return xk_shape_size(layout->ndim - 2, layout->shape) * xk_ceil_div(rows, tile->rows) *
           xk_ceil_div(columns, tile->columns);
}

// With too few tiles for the device, each part of a long inner axis gets tiles of its own.
static int64_t part_count(const Product *product, const XkTile *tile) {
    int64_t tiles = tile_count(product, tile), units = product->device->compute_units;
    if (4 * tiles >= 3 * units || product->layout->ndim == XK_MAX_DIMS)
        return 1;
    return xk_max(xk_min(2 * units / tiles, product->depth / (2 * (int64_t)MIN_PART)), 1);
}

static bool fits(const Product *product, const XkTile *tile) {
    const XkDevice *device = product->device;
    int64_t staged =
        device->has_simd_vectors ? tile->item_rows + tile->columns : tile->rows + tile->columns + 8;
    int64_t local = xk_itemsize(total_dtype(&product->spec)) * tile->stages * tile->depth * staged;
    bool by_units = product->spec.arithmetic == XK_BY_MATRIX_UNITS;
    return local <= (by_units ? xk_matrix_unit_memory(device) : device->local_memory) &&
           group_size_of(device, tile) <= device->max_group_size;
}

// A CPU's work-item skips what lies outside the result; a GPU's work-group computes it all.
static bool pays(const Product *product, const XkTile *tile) {
    int64_t tiles = tile_count(product, tile);
    bool wasteful = !product->device->has_simd_vectors &&
                    2 * tiles * tile->rows * tile->columns > 3 * xk_size(product->layout);
    bool too_long = product->spec.emulate64 && tile->item_rows * tile->item_columns > 16;
    return !wasteful && !too_long &&
           4 * tiles * part_count(product, tile) >= 3 * product->device->compute_units;
}

// Returns how many of the best tiles there are, the best first. The last always launches.
static int list_tiles(const Product *product, const XkTile **tiles) {
    const XkDevice *device = product->device;
    bool by_units = product->spec.arithmetic == XK_BY_MATRIX_UNITS;
    XkTileList which = by_units                                        ? XK_TILES_MATRIX_UNITS
                       : xk_itemsize(total_dtype(&product->spec)) == 8 ? XK_TILES_64_BIT
                                                                       : XK_TILES_32_BIT;
    const XkTile *list = xk_tiles(device)->lists[which];
    int count = 0;
    for (int i = 0; i < XK_TILES_PER_LIST && list[i].rows; i++) {
        bool is_last = i == XK_TILES_PER_LIST - 1 && !product->spec.emulate64;
        if (fits(product, &list[i]) && (is_last || pays(product, &list[i])))
            tiles[count++] = &list[i];
    }
    if (fits(product, xk_small_tile(device, false)))
        tiles[count++] = xk_small_tile(device, false);
    tiles[count++] = xk_small_tile(device, true);
    return count;
}

static int64_t longest_stretch(const Product *product) {
    int64_t stretch = xk_tiles(product->device)->stretch;
    // A CPU's kernel adds its totals to the result after every stage anyway.
    bool in_float =
        product->spec.arithmetic == XK_BYTES_BY_FLOAT && !product->device->has_simd_vectors;
    return in_float ? xk_min(stretch, EXACT_FLOAT_STRETCH) : stretch;
}

static void divide_depth(Product *product) {
    const XkTile *tile = &product->spec.tile;
    int64_t part =
        xk_ceil_div(xk_ceil_div(product->depth, part_count(product, tile)), tile->depth) *
        tile->depth;
    product->stretch = xk_min(part, longest_stretch(product));
    product->parts =
        xk_min(xk_ceil_div(product->depth, product->stretch), part_count(product, tile));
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
    for (int guard = 0; guard < 2; guard++) {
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
    int64_t group_size = group_size_of(product->device, &spec->tile);
    *launched = kernel && kernel->max_group_size >= group_size;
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
                           .item_cost = xk_min(left, product->stretch) * step_cost};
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
    XkReduction sum = {XK_OP_ADD, 1, partial->dtype, result->dtype, false};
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
    divide_depth(product);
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
    const XkTile *tiles[XK_TILES_PER_LIST + 2];
    int count = list_tiles(&product, tiles);
    bool launched = false;
    for (int i = 0; i < count && !launched; i++) {
        product.spec.tile = *tiles[i];
        if (!run_with_tile(call, &product, result, &launched))
            return false;
    }
    return true;
}
