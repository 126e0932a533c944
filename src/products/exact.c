// The Ozaki scheme II, with a guard.
//
// 1. Each row of A and column of B is scaled by a power of two and rounded to integers.
// 2. Their residues modulo a few coprime numbers are bytes, whose products are exact in int32.
// 3. The Chinese remainder theorem rebuilds each entry, which is rounded once.
// 4. One more product of bytes bounds |A||B| from below. An entry for which the rounding in step 1
//    might break the contract is computed again with ordinary multiply-adds.
#include "products/exact.h"

#include "ops/access.h"
#include "ops/evaluate.h"
#include "ops/library.h"
#include "ops/traversal.h"
#include "products/direct.h"
#include "products/exact_source.h"
#include "products/pack.h"
#include "products/units.h"
#include "runtime/transfer.h"

enum {
    MAX_DEPTH = 1 << 16,   // Keeps sums of products of bytes within 2^30.
    MAX_ENTRIES = 1 << 30, // Of a block; kernels number them in 32 bits.
    MIN_BLOCK = 128,
    SCALE_WORDS = 8,
    GROUP_SIZE = 256,
    SURVEY_TEAM = 32,
    SURVEY_BYTES = 24, // Of local memory, for each work-item.
    REPAIR_TEAM = 64,
    ELEMENT_COST = 64,
    ENTRY_COST = 512,
};

typedef enum { MEASURE, REBUILD, REPAIR } Stage;

typedef struct {
    uint8_t family, emulate64, dtype, stage;
} Spec;

// Some rows of A, or columns of B.
typedef struct {
    XkView source, scales, planes;
} Side;

typedef struct {
    const XkCall *call;
    Spec spec;
    bool on_units;
    int64_t rows, columns, depth; // Of a block.
    XkView failures;              // A count, and then the entries.
} Engine;

bool xk_has_byte_dot(const XkDevice *device) {
    return (device->ptx_generation >= 61 || device->has_integer_dot) && !device->has_simd_vectors &&
           !device->refuses_byte_dot;
}

static int survey_group_size(const XkDevice *device) {
    return (int)xk_floor_pow2(xk_min(GROUP_SIZE, device->local_memory / SURVEY_BYTES));
}

static void generate(const XkDevice *device, const void *key, XkKernelText *text) {
    static const char *const names[] = {"measure", "rebuild", "repair"};
    const char *const sources[] = {xk_exact_measure_cl, xk_exact_rebuild_cl, xk_exact_repair_cl};
    const Spec *spec = key;
    XkText body = {0};
    xk_write_exact_prelude(&body, spec->dtype);
    if (spec->stage == MEASURE)
        xk_print(&body, "#define MAX_GROUP %d\n", survey_group_size(device));
    xk_print(&body, "%s", sources[spec->stage]);
    xk_link(&text->source, &body, xk_library_conditions(device, spec->emulate64), 1);
    xk_text_free(&body);
    xk_print(&text->label, "matmul (%s %s)", names[spec->stage], xk_dtypes[spec->dtype].name);
}

static const XkKernel *get_kernel(const Engine *engine, Stage stage) {
    Spec spec = engine->spec;
    spec.stage = (uint8_t)stage;
    return xk_get_kernel(engine->call->device, &spec, sizeof spec, generate);
}

// Also empties the list of failures.
static bool measure(const Engine *engine, Side *side, bool is_left) {
    struct {
        int64_t first_group;
        XkMatrix matrix;
        int64_t team;
    } arguments = {0, xk_matrix_of(&side->source, !is_left), 0};
    XkDevice *device = engine->call->device;
    const XkKernel *kernel = get_kernel(engine, MEASURE);
    if (!kernel || !xk_scratch(device, XK_U32, 2, (int64_t[]){arguments.matrix.outer, SCALE_WORDS},
                               &side->scales))
        return false;
    arguments.team = xk_fit_group_size(kernel, xk_min(SURVEY_TEAM, survey_group_size(device)));
    XkLaunch launch = {
        .buffers = (XkBuffer *[]){xk_buffer_of(&side->source), xk_buffer_of(&side->scales),
                                  xk_buffer_of(&engine->failures)},
        .buffer_count = 3,
        .output_count = 2,
        .arguments = &arguments,
        .argument_bytes = sizeof arguments,
        .group_size = survey_group_size(device),
        .item_cost = xk_ceil_div(arguments.matrix.inner, arguments.team) * ELEMENT_COST};
    return xk_launch_items(device, kernel, launch, arguments.matrix.outer * arguments.team);
}

static bool prepare_side(const Engine *engine, Side *side, bool is_left) {
    XkPacking packing = {is_left, engine->on_units, &side->scales};
    return measure(engine, side, is_left) &&
           xk_pack(engine->call, &side->source, &packing, &side->planes);
}

static void release_side(Side *side) {
    xk_storage_free(side->scales.storage);
    xk_storage_free(side->planes.storage);
}

// A side's planes as a stack of matrices of bytes, or of words of four.
static XkView plane_stack(const Side *side, bool is_left, XkDtype dtype) {
    XkView stack = xk_slice(&side->planes, 1, 0, side->source.layout.shape[!is_left]);
    stack.dtype = dtype;
    stack.layout.shape[2] /= xk_itemsize(dtype);
    stack.layout.strides[2] = xk_itemsize(dtype);
    XkView result = stack;
    if (!is_left)
        xk_permute_axes(&stack.layout, (int[]){0, 2, 1}, &result.layout);
    return result;
}

static bool multiply_planes(const Engine *engine, const Side *left, const Side *right,
                            const XkView *totals) {
    const XkDevice *device = engine->call->device;
    if (engine->on_units)
        return xk_multiply_packed(engine->call, XK_I8, &left->planes, &right->planes, totals);
    XkArithmetic arithmetic = !xk_has_byte_dot(device) ? XK_BYTES_BY_FLOAT
                              : device->ptx_generation ? XK_BYTES_BY_PTX_DOT
                                                       : XK_BYTES_BY_KHR_DOT;
    XkDtype dtype = arithmetic == XK_BYTES_BY_FLOAT ? XK_I8 : XK_U32;
    XkView a = plane_stack(left, true, dtype), b = plane_stack(right, false, dtype);
    return xk_multiply_direct(engine->call, arithmetic, &a, &b, totals) &&
           xk_compute(totals->storage->value);
}

// Past this share of a block, repairing entry by entry is slower than the tiled kernel on all of
// it.
static int64_t most_repairs(const Engine *engine, int64_t entries) {
    return entries / (engine->spec.emulate64 ? 2 : 64);
}

static bool write_entries(const Engine *engine, const Side *left, const Side *right,
                          const XkView *totals, const XkView *result) {
    XkDevice *device = engine->call->device;
    int64_t entries = xk_size(&result->layout);
    struct {
        int64_t first_group;
        XkMatrix a, b, result;
        int64_t capacity;
    } block = {0, xk_matrix_of(&left->source, false), xk_matrix_of(&right->source, true),
               xk_matrix_of(result, false), most_repairs(engine, entries)};
    XkLaunch launch = {.buffers =
                           (XkBuffer *[]){xk_buffer_of(&left->source), xk_buffer_of(&right->source),
                                          xk_buffer_of(&left->scales), xk_buffer_of(&right->scales),
                                          xk_buffer_of(totals), xk_buffer_of(&engine->failures),
                                          xk_buffer_of(result)},
                       .buffer_count = 7,
                       .output_count = 2,
                       .arguments = &block,
                       .argument_bytes = sizeof block,
                       .group_size = GROUP_SIZE,
                       .item_cost = ENTRY_COST,
                       .writes_scratch = true};
    uint32_t failures = 0;
    if (!xk_launch_items(device, get_kernel(engine, REBUILD), launch, entries) ||
        !xk_download(device, xk_buffer_of(&engine->failures), 0, &failures, sizeof failures))
        return false;
    if (failures == 0)
        return true;
    if (failures > block.capacity)
        return xk_multiply_direct(engine->call, XK_BY_MULTIPLY_ADD, &left->source, &right->source,
                                  result);
    const XkKernel *kernel = get_kernel(engine, REPAIR);
    if (!kernel)
        return false;
    launch.group_size = xk_fit_group_size(kernel, REPAIR_TEAM);
    launch.group_count = failures;
    launch.item_cost =
        xk_ceil_div(block.a.inner, launch.group_size) *
        (ELEMENT_COST + xk_op_cost(XK_OP_FMA, result->dtype, engine->spec.emulate64));
    return xk_launch(device, kernel, &launch);
}

static bool multiply_block(const Engine *engine, const Side *left, const XkView *b,
                           const XkView *result) {
    Side right = {.source = *b};
    XkView totals = {0};
    int64_t shape[] = {xk_plane_count(b->dtype), result->layout.shape[0], result->layout.shape[1]};
    bool ok = prepare_side(engine, &right, false) &&
              xk_scratch(engine->call->device, XK_I32, 3, shape, &totals) &&
              multiply_planes(engine, left, &right, &totals) &&
              xk_compute(result->storage->value) &&
              write_entries(engine, left, &right, &totals, result);
    xk_storage_free(totals.storage);
    release_side(&right);
    return ok;
}

static bool multiply_stretch(const Engine *engine, const XkView *a, const XkView *b,
                             const XkView *result) {
    bool ok = true;
    for (int64_t row = 0; ok && row < a->layout.shape[0]; row += engine->rows) {
        Side left = {.source = xk_slice(a, 0, row, engine->rows)};
        XkView result_rows = xk_slice(result, 0, row, engine->rows);
        ok = prepare_side(engine, &left, true);
        for (int64_t column = 0; ok && column < b->layout.shape[1]; column += engine->columns) {
            XkView columns = xk_slice(b, 1, column, engine->columns);
            XkView block = xk_slice(&result_rows, 1, column, engine->columns);
            ok = multiply_block(engine, &left, &columns, &block);
        }
        release_side(&left);
    }
    return ok;
}

static bool add_stretch(const Engine *engine, const XkView *a, const XkView *b,
                        const XkView *result) {
    XkView part = {0};
    XkDtype dtype = result->dtype;
    bool ok = xk_scratch(engine->call->device, dtype, 2, result->layout.shape, &part) &&
              multiply_stretch(engine, a, b, &part);
    XkOperation sum = {
        XK_OP_ADD, dtype, {xk_array_input(result, dtype), xk_array_input(&part, dtype)}};
    ok = ok && xk_write(engine->call, result, &sum) && xk_compute(result->storage->value);
    xk_storage_free(part.storage);
    return ok;
}

// Halves the side that takes the most memory, until a block fits.
static void choose_block(Engine *engine) {
    int64_t budget = xk_scratch_budget(engine->call->device) / xk_plane_count(engine->spec.dtype);
    engine->depth = xk_ceil_div(engine->depth, xk_ceil_div(engine->depth, MAX_DEPTH));
    for (;;) {
        int64_t rows = engine->rows + XK_STRIP, columns = engine->columns + XK_STRIP;
        int64_t *side = rows > columns ? &engine->rows : &engine->columns;
        if (engine->depth > 8 * *side)
            side = &engine->depth;
        bool fits = (rows + columns) * (engine->depth + XK_STRIP) + 4 * rows * columns <= budget &&
                    rows * columns < MAX_ENTRIES;
        if (fits || *side <= MIN_BLOCK)
            return;
        *side = xk_ceil_div(*side, 2 * (int64_t)MIN_BLOCK) * MIN_BLOCK;
    }
}

bool xk_multiply_exact(const XkCall *call, const XkView *a, const XkView *b, const XkView *result) {
    Engine engine = {
        .call = call,
        .spec = {XK_PRODUCT_EXACT, call->emulate64 && a->dtype == XK_F64, (uint8_t)a->dtype, 0},
        .on_units = xk_has_matrix_units(call),
        .rows = a->layout.shape[0],
        .columns = b->layout.shape[1],
        .depth = a->layout.shape[1]};
    choose_block(&engine);
    bool ok = xk_scratch(call->device, XK_U32, 1,
                         (int64_t[]){1 + most_repairs(&engine, engine.rows * engine.columns)},
                         &engine.failures);
    for (int64_t done = 0; ok && done < a->layout.shape[1]; done += engine.depth) {
        XkView left = xk_slice(a, 1, done, engine.depth),
               right = xk_slice(b, 0, done, engine.depth);
        ok = (done ? add_stretch : multiply_stretch)(&engine, &left, &right, result);
    }
    xk_storage_free(engine.failures.storage);
    return ok;
}
