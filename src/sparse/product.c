// The entries and the ends of rows, in order, are cut into tiles of equal length, so the work is
// even however skewed the rows are. A tile stores each row that ends in it, and carries over its
// part of the next. A second kernel adds those parts. No atomics: the order of additions is fixed.
#include "sparse/product.h"

#include "ops/evaluate.h"
#include "ops/library.h"
#include "ops/traversal.h"
#include "ops/tuning.h"

typedef enum { STREAM, WALK, CARRY } Stage;

enum {
    STREAM_AT_ONCE = 8,
    STREAM_BYTES = 16 << 10,
    MAX_STREAM_WIDTH = 4, // Past this, neighbouring work-items have neighbouring columns to take.
    MAX_PLAIN_ROW = 64,
    GPU_WALK_PRODUCTS = 128,
    CPU_WALK_PRODUCTS = 1024,
    CPU_SPAN = 8,
    LONG_ROW = 16, // In tiles.
    NARROW_LIMIT = 1 << 30,
};

typedef struct {
    uint8_t family, emulate64, stage, dtype, position, is_wide, has_blocks, span, tile_log2,
        in_chunks;
} Spec;

typedef struct {
    int64_t first_group, tile, tiles, entries, width, columns, team_log2, spacing;
    int64_t block_columns, values_offset, block_stride, row_stride, column_stride, dense_offset;
} Arguments;

static void generate(const XkDevice *device, const void *key, XkKernelText *text) {
    static const char *const names[] = {"stream", "walk", "carry"};
    const Spec *spec = key;
    const char *tag = xk_dtypes[spec->dtype].tag;
    XkText body = {0};
    xk_print(&body, "typedef %s Element;\ntypedef %s Position;\ntypedef %s Offset;\n", tag,
             xk_dtypes[spec->position].tag, spec->is_wide ? "long" : "int");
    xk_print(&body, "#define ZERO %s_zero()\n#define ADD %s_add\n#define MULTIPLY %s_multiply\n",
             tag, tag, tag);
    xk_print(&body, "#define IN_CHUNKS %d\n", spec->in_chunks);
    // A view of other bytes can hold any nonzero value for true.
    xk_print(&body, "#define LOAD(a) %s\n", spec->dtype == XK_B8 ? "min(a, (b8)1)" : "(a)");
    xk_print(&body, "#define STREAM %d\n#define WALK %d\n#define STAGE %d\n#define TILE %d\n",
             STREAM, WALK, spec->stage, 1 << spec->tile_log2);
    xk_print(&body,
             "#define HAS_BLOCKS %d\n#define SPAN %d\n#define AT_ONCE %d\n#define MAX_GROUP "
             "%d\n#define LONG_ROW %d\n%s",
             spec->has_blocks, spec->span,
             xk_op_cost(XK_OP_ADD, spec->dtype, spec->emulate64) > 4 ? 2 : STREAM_AT_ONCE,
             xk_team_group_size(device), LONG_ROW, xk_sparse_cl);
    xk_link(&text->source, &body, xk_library_conditions(device, spec->emulate64), 1);
    xk_text_free(&body);
    xk_print(&text->label, "sparse matmul (%s %s)", names[spec->stage],
             xk_dtypes[spec->dtype].name);
}

static bool streams(const XkDevice *device, const XkView *values, int64_t dense_columns) {
    const int64_t *shape = values->layout.shape;
    return !xk_tuning(device)->simd && shape[1] * dense_columns <= MAX_STREAM_WIDTH &&
           shape[2] <= MAX_STREAM_WIDTH;
}

int64_t xk_sparse_tile(const XkDevice *device, const XkView *values, int64_t dense_columns) {
    if (streams(device, values, dense_columns)) {
        int64_t room = xk_min(device->local_memory / 2, STREAM_BYTES) / xk_itemsize(values->dtype);
        return xk_floor_pow2(xk_min(room, (int64_t)STREAM_AT_ONCE * xk_team_group_size(device)));
    }
    int64_t products = xk_tuning(device)->simd ? CPU_WALK_PRODUCTS : GPU_WALK_PRODUCTS;
    return xk_floor_pow2(products / values->layout.shape[2]);
}

static Arguments describe(const XkSparse *sparse, const XkView *dense) {
    const XkLayout *values = &sparse->values->layout;
    int64_t itemsize = xk_itemsize(dense->dtype), columns = dense->layout.shape[1];
    return (Arguments){.tile = sparse->tile,
                       .tiles = sparse->first_rows->layout.shape[0] - 1,
                       .entries = values->shape[0],
                       .width = values->shape[1] * columns,
                       .columns = columns,
                       .block_columns = values->shape[2],
                       .values_offset = values->offset / itemsize,
                       .block_stride = values->strides[0] / itemsize,
                       .row_stride = values->strides[1] / itemsize,
                       .column_stride = values->strides[2] / itemsize,
                       .dense_offset = dense->layout.offset / itemsize};
}

// `crossed_tiles` is for the longest of the rows whose carries are wanted.
static bool launch_stage(const XkCall *call, Spec spec, XkLaunch launch, int64_t crossed_tiles) {
    Arguments *arguments = launch.arguments;
    const XkKernel *kernel = xk_get_kernel(call->device, &spec, sizeof spec, generate);
    if (!kernel)
        return false;
    int64_t group_size = launch.group_size =
        xk_fit_group_size(kernel, xk_team_group_size(call->device));
    int64_t items = arguments->tiles * arguments->width,
            steps = arguments->tile * arguments->block_columns;
    if (spec.stage == STREAM) {
        items *= group_size;
        steps = xk_ceil_div(steps, group_size);
    } else if (spec.stage == WALK) {
        items = items / arguments->columns * xk_ceil_div(arguments->columns, spec.span);
        steps *= spec.span;
    } else {
        steps = LONG_ROW;
        arguments->spacing = crossed_tiles < LONG_ROW ? 1 : LONG_ROW;
        arguments->team_log2 = xk_ceil_log2(
            xk_min(crossed_tiles / steps, xk_tuning(call->device)->simd ? 1 : group_size));
        items = xk_ceil_div(arguments->tiles, arguments->spacing) * arguments->width
                << arguments->team_log2;
    }
    launch.item_cost = steps * (16 + 2 * xk_op_cost(XK_OP_MULTIPLY, spec.dtype, spec.emulate64));
    return xk_launch_items(call->device, kernel, launch, items);
}

bool xk_sparse_product(const XkCall *call, const XkSparse *sparse, const XkView *dense,
                       XkView *result) {
    XkDevice *device = call->device;
    XkDtype dtype = dense->dtype;
    Arguments arguments = describe(sparse, dense);
    int64_t rows = sparse->starts->layout.shape[0] - 1;
    XkLayout shape = {.ndim = 2,
                      .shape = {rows * sparse->values->layout.shape[1], arguments.columns}};
    XkView carries = {0};
    const XkView *views[] = {sparse->starts,     sparse->indices, sparse->values, dense,
                             sparse->first_rows, &carries,        result};
    XkBuffer *buffers[XK_LENGTH(views)];
    bool ok = xk_check_shape(&shape, xk_itemsize(dtype)) &&
              xk_scratch(device, dtype, 2, shape.shape, result) &&
              xk_scratch(device, dtype, 2, (int64_t[]){arguments.tiles, arguments.width}, &carries);
    bool is_wide = arguments.entries + rows >= NARROW_LIMIT;
    for (int i = 0; ok && i < XK_LENGTH(views); i++) {
        ok = xk_compute(views[i]->storage->value);
        buffers[i] = xk_buffer_of(views[i]);
        is_wide |= views[i]->storage->value->bytes / xk_itemsize(views[i]->dtype) >= NARROW_LIMIT;
    }
    Spec spec = {.family = XK_SPARSE,
                 .emulate64 = call->emulate64 && xk_dtype_in(dtype, XK_SET_NEEDS_FP64),
                 .stage = CARRY,
                 .dtype = (uint8_t)dtype,
                 .position = (uint8_t)sparse->starts->dtype,
                 .is_wide = is_wide,
                 .span = 1};
    Spec first = spec;
    first.stage = streams(device, sparse->values, arguments.columns) ? STREAM : WALK;
    first.has_blocks = arguments.width > arguments.columns || arguments.block_columns > 1;
    first.in_chunks = first.stage == STREAM && sparse->longest_row > MAX_PLAIN_ROW;
    first.span = xk_tuning(device)->simd && arguments.columns >= CPU_SPAN ? CPU_SPAN : 1;
    first.tile_log2 = first.stage == STREAM ? (uint8_t)xk_ceil_log2(sparse->tile) : 0;
    XkLaunch launch = {.buffers = buffers,
                       .buffer_count = XK_LENGTH(buffers),
                       .output_count = 2,
                       .arguments = &arguments,
                       .argument_bytes = sizeof arguments,
                       .writes_scratch = true};
    int64_t crossed_tiles = xk_ceil_div(sparse->longest_row, sparse->tile);
    ok = ok && launch_stage(call, first, launch, 0) &&
         (arguments.tiles == 1 || launch_stage(call, spec, launch, 0)) &&
         (crossed_tiles < LONG_ROW || launch_stage(call, spec, launch, crossed_tiles));
    xk_view_release(&carries);
    return ok;
}
