#include "products/units.h"

#include "ops/library.h"
#include "ops/traversal.h"
#include "products/pack.h"

enum { WIDE_TILE_TOTALS = 128, SMALL_STAGES = 3, STAGE_COST = 256 };

typedef struct {
    uint8_t family, dtype, result_dtype;
    uint8_t by_warpgroups, column_strips, stages; // A tile is one strip of rows.
} Spec;

typedef struct {
    int64_t first_group;
    XkMatrix result;
    int64_t strips_a, strips_b, stages;
} Arguments;

// Hopper's instruction names each of a work-item's totals.
static void write_warpgroup_step(XkText *text, XkDtype dtype) {
    xk_print(text,
             "#define WARPGROUP_STEP(a, b, c) __asm__ volatile(HOPPER_ONLY "
             "\"wgmma.mma_async.sync.aligned.m64n256k%s",
             dtype == XK_F16    ? "16.f32.f16.f16"
             : dtype == XK_BF16 ? "16.f32.bf16.bf16"
                                : "32.s32.s8.s8");
    for (int i = 0; i < WIDE_TILE_TOTALS; i++)
        xk_print(text, "%s%%%d", i ? ", " : " {", i);
    xk_print(text, "}, %%%d, %%%d, 1%s;\"", WIDE_TILE_TOTALS, WIDE_TILE_TOTALS + 1,
             dtype == XK_I8 ? "" : ", 1, 1, 0, 0");
    for (int i = 0; i < WIDE_TILE_TOTALS; i++)
        xk_print(text, "%sIN_AND_OUT(c[%d][%d])", i ? ", " : " : ", i / 4, i % 4);
    xk_print(text, " : \"l\"(a), \"l\"(b)");
    xk_print(text, ")\n");
}

static void generate(const XkDevice *device, const void *key, XkKernelText *text) {
    const Spec *spec = key;
    bool is_float = xk_dtype_in(spec->dtype, XK_SET_HALF);
    // Unsigned bytes wrap to the same low bits as signed ones.
    XkDtype factor = is_float ? spec->dtype : XK_I8;
    const char *total = is_float ? "f32" : "i32", *result = xk_dtypes[spec->result_dtype].tag;
    XkText body = {0};
    xk_print(&body, "%stypedef %s Total;\ntypedef %s Result;\n#define NARROW %s_from_%s\n",
             xk_matrix_cl, total, result, result, total);
    xk_print(&body, "#define COLUMNS %d\n#define STAGES %d\n%s", spec->column_strips * XK_STRIP,
             spec->stages, xk_product_units_cl);
    if (spec->by_warpgroups) {
        xk_print(&body, "#define IN_AND_OUT \"+%c\"\n", is_float ? 'f' : 'r');
        write_warpgroup_step(&body, factor);
    } else {
        xk_print(&body, "#define MATRIX_STEP %s_matrix_step\n", xk_dtypes[factor].tag);
    }
    xk_print(&body, "%s", spec->by_warpgroups ? xk_product_warpgroups_cl : xk_product_warps_cl);
    xk_link(&text->source, &body, xk_library_conditions(device, false), 1);
    xk_text_free(&body);
    xk_print(&text->label, "matmul (matrix units) -> %s", xk_dtypes[spec->result_dtype].name);
    text->instructions = XK_MATRIX_UNITS;
    text->is_for_hopper = spec->by_warpgroups;
}

static int64_t tile_count(const XkView *a, const XkView *b, int column_strips) {
    return a->layout.shape[0] * (a->layout.shape[1] / XK_STRIP) *
           xk_ceil_div(b->layout.shape[1] / XK_STRIP, column_strips);
}

bool xk_multiply_packed(const XkCall *call, XkDtype dtype, const XkView *a, const XkView *b,
                        const XkView *result) {
    const XkDevice *device = call->device;
    bool wide = 2 * tile_count(a, b, 2) >= device->compute_units;
    int64_t stages = wide ? xk_matrix_unit_memory(device) / (3 * (int64_t)XK_STRIP * XK_STAGE_BYTES)
                          : SMALL_STAGES;
    Spec spec = {XK_PRODUCT_UNITS,
                 (uint8_t)dtype,
                 (uint8_t)result->dtype,
                 wide && device->ptx_generation == 90,
                 1 + wide,
                 (uint8_t)stages};
    const XkKernel *kernel = xk_get_kernel(call->device, &spec, sizeof spec, generate);
    XkView matrix = *result;
    if (matrix.layout.ndim == 3)
        xk_remove_axis(&matrix.layout, 0);
    Arguments arguments = {0, xk_matrix_of(&matrix, false), a->layout.shape[1] / XK_STRIP,
                           b->layout.shape[1] / XK_STRIP, a->layout.shape[2] / XK_STAGE_BYTES};
    XkLaunch launch = {.buffers =
                           (XkBuffer *[]){xk_buffer_of(a), xk_buffer_of(b), xk_buffer_of(result)},
                       .buffer_count = 3,
                       .output_count = 1,
                       .arguments = &arguments,
                       .argument_bytes = sizeof arguments,
                       .group_size = (int64_t)spec.column_strips * XK_STRIP,
                       .group_count = tile_count(a, b, spec.column_strips),
                       .item_cost = arguments.stages * STAGE_COST,
                       .writes_scratch = true};
    return kernel && xk_launch(call->device, kernel, &launch);
}

bool xk_multiply_on_units(const XkCall *call, const XkView *a, const XkView *b,
                          const XkView *result) {
    XkView left = {0}, right = {0};
    bool ok = xk_pack(call, a, &(XkPacking){.is_left = true, .for_units = true}, &left) &&
              xk_pack(call, b, &(XkPacking){.for_units = true}, &right) &&
              xk_multiply_packed(call, a->dtype, &left, &right, result);
    xk_storage_free(left.storage);
    xk_storage_free(right.storage);
    return ok;
}
