#include "products/pack.h"

#include "ops/library.h"
#include "ops/traversal.h"
#include "products/exact_source.h"

enum {
    BLOCK_OUTER = 16,
    BLOCK_BYTES = 32,
    ITEM_BYTES = 16,
    GROUP_SIZE = 256,
    COST_PER_PLANE = 128
};

typedef struct {
    uint8_t family, emulate64, dtype, splits, for_units;
} Spec;

typedef struct {
    int64_t first_group;
    XkMatrix matrix;
    int64_t blocks_outer, blocks_inner, is_left;
} Arguments;

static void generate(const XkDevice *device, const void *key, XkKernelText *text) {
    const Spec *spec = key;
    XkText body = {0};
    if (spec->splits) {
        xk_write_exact_prelude(&body, spec->dtype);
        xk_print(&body, "#define ELEMENT_BYTES 1\n%s", xk_exact_split_cl);
    } else {
        const XkDtypeInfo *info = &xk_dtypes[spec->dtype];
        xk_print(&body, "%stypedef %s Bits;\n#define ELEMENT_BYTES %d\n#define LARGEST_BITS %d\n%s",
                 xk_matrix_cl, xk_dtypes[info->bits].tag, info->size,
                 spec->dtype == XK_B8 ? 1 : 0xFFFF, xk_product_copy_cl);
    }
    xk_print(&body, "#define FOR_UNITS %d\n%s", spec->for_units, xk_product_pack_cl);
    xk_link(&text->source, &body, xk_library_conditions(device, spec->emulate64), 1);
    xk_text_free(&body);
    xk_print(&text->label, "matmul (%s %s)", spec->splits ? "split" : "pack",
             xk_dtypes[spec->dtype].name);
}

static int64_t round_up(int64_t value, int64_t unit) { return xk_ceil_div(value, unit) * unit; }

bool xk_pack(const XkCall *call, const XkView *operand, const XkPacking *packing, XkView *packed) {
    Spec spec = {XK_PRODUCT_PACK, call->emulate64 && operand->dtype == XK_F64,
                 (uint8_t)operand->dtype, packing->scales != NULL, packing->for_units};
    XkMatrix matrix = xk_matrix_of(operand, !packing->is_left);
    int64_t inner_bytes = matrix.inner * (spec.splits ? 1 : xk_itemsize(operand->dtype));
    int64_t shape[] = {spec.splits ? xk_plane_count(operand->dtype) : 1,
                       round_up(matrix.outer, packing->for_units ? XK_STRIP : BLOCK_OUTER),
                       round_up(inner_bytes, XK_STAGE_BYTES)};
    if (!xk_scratch(call->device, XK_U8, 3, shape, packed))
        return false;
    Arguments arguments = {0, matrix, shape[1] / BLOCK_OUTER, shape[2] / BLOCK_BYTES,
                           packing->is_left};
    XkBuffer *buffers[] = {xk_buffer_of(operand),
                           xk_buffer_of(spec.splits ? packing->scales : packed),
                           xk_buffer_of(packed)};
    XkLaunch launch = {.buffers = buffers,
                       .buffer_count = 2 + spec.splits,
                       .output_count = 1,
                       .arguments = &arguments,
                       .argument_bytes = sizeof arguments,
                       .group_size = GROUP_SIZE,
                       .item_cost = (shape[0] + 4) * COST_PER_PLANE};
    return xk_launch_items(call->device, xk_get_kernel(call->device, &spec, sizeof spec, generate),
                           launch, shape[1] * shape[2] / ITEM_BYTES);
}
