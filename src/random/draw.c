#include "random/draw.h"

#include "ops/library.h"
#include "ops/traversal.h"
#include "ops/tuning.h"

enum { MANY_BLOCKS = 1 << 20, BLOCKS_PER_ITEM = 8, PACK_BYTES = 16 };
enum { ROUNDS = 10, GROUP_SIZE = 256, BLOCK_COST = 1024, EMULATED_NORMAL_COST = 16384 };

typedef struct {
    uint8_t family, emulate64, dtype, kind, per_block, is_staged;
} Spec;

typedef struct {
    int64_t first_group;
    uint64_t first_counter;
    int64_t skipped, count, blocks_per_item;
    uint64_t scale, shift, is_scaled;
    uint64_t keys[2 * ROUNDS];
} Arguments;

// A staged group holds all its blocks in local memory.
static int group_size(const XkDevice *device, const Spec *spec) {
    int64_t room = device->local_memory / (spec->per_block * xk_itemsize(spec->dtype));
    return spec->is_staged ? (int)xk_floor_pow2(xk_min(GROUP_SIZE, room)) : GROUP_SIZE;
}

static void generate(const XkDevice *device, const void *key, XkKernelText *text) {
    static const char *const kinds[] = {"MASKED", "NARROW", "WIDE", "UNIFORM", "NORMAL"};
    static const char *const real_functions[] = {"add",  "multiply",     "from_bits",
                                                 "bits", "unit_uniform", "normal_pair"};
    const Spec *spec = key;
    const XkDtypeInfo *info = &xk_dtypes[spec->dtype];
    XkText body = {0};
    for (int i = 0; i < XK_LENGTH(kinds); i++)
        xk_print(&body, "#define %s %d\n", kinds[i], i);
    xk_print(&body, "#define KIND %s\n#define PER_BLOCK %d\n#define MAX_GROUP_SIZE %d\n",
             kinds[spec->kind], spec->per_block, group_size(device, spec));
    xk_print(&body, "#define STAGED %d\n", spec->is_staged);
    xk_print(&body, "typedef %s Bits;\n", xk_dtypes[info->bits].tag);
    if (spec->kind >= XK_DRAW_UNIFORM) {
        xk_print(&body, "typedef %s Real;\n", info->tag);
        for (int i = 0; i < XK_LENGTH(real_functions) - (spec->kind == XK_DRAW_UNIFORM); i++)
            xk_print(&body, "#define real_%s %s_%s\n", real_functions[i], info->tag,
                     real_functions[i]);
    }
    xk_print(&body, "%s", xk_random_cl);
    xk_link(&text->source, &body, xk_library_conditions(device, spec->emulate64), 1);
    xk_text_free(&body);
    xk_print(&text->label, "random (%s %s)", kinds[spec->kind], info->name);
}

static bool is_possible(const XkDraw *draw, XkDtype dtype) {
    int64_t bytes = draw->per_block * xk_itemsize(dtype);
    bool is_real = draw->kind == XK_DRAW_UNIFORM || draw->kind == XK_DRAW_NORMAL;
    if (!xk_dtype_in(dtype, is_real ? XK_SET_FLOAT : XK_SET_INTEGER | 1 << XK_B8))
        return false;
    if (draw->kind == XK_DRAW_NARROW)
        return draw->per_block >= 4 && (bytes == 16 || bytes == 32 || bytes == 64);
    if (draw->kind == XK_DRAW_WIDE)
        return draw->per_block == 2 && bytes == 16;
    return (is_real || draw->kind == XK_DRAW_MASKED) && bytes == 32;
}

bool xk_draw(const XkCall *call, const XkDraw *draw, const XkView *result) {
    XkDtype dtype = result->dtype;
    if (!is_possible(draw, dtype) || draw->skipped < 0 || draw->skipped >= draw->per_block)
        return XK_FAIL(XK_ERROR_VALUE, "no such draw of %s values", xk_dtypes[dtype].name);
    // A work-item's own stores fill whole sectors only if they are aligned and few. A CPU runtime
    // makes vector lanes of work-items only if those have no loop.
    bool is_staged = xk_tuning(call->device)->simd ||
                     draw->skipped * xk_itemsize(dtype) % PACK_BYTES != 0 ||
                     draw->per_block * xk_itemsize(dtype) > 2 * (int64_t)PACK_BYTES;
    Spec spec = {XK_RANDOM,
                 call->emulate64 && dtype == XK_F64,
                 (uint8_t)(xk_dtype_in(dtype, XK_SET_FLOAT) ? dtype : xk_dtypes[dtype].bits),
                 (uint8_t)draw->kind,
                 (uint8_t)draw->per_block,
                 is_staged};
    uint64_t one = dtype == XK_F64 ? 0x3FF0000000000000 : 0x3F800000;
    // NumPy steps its counter before each block.
    Arguments arguments = {.first_counter = draw->first_block + 1,
                           .skipped = draw->skipped,
                           .count = result->storage->value->bytes / xk_itemsize(dtype),
                           .scale = draw->scale,
                           .shift = draw->shift,
                           .is_scaled = draw->scale != one || draw->shift != 0};
    static const uint64_t key_steps[] = {0x9E3779B97F4A7C15, 0xBB67AE8584CAA73B};
    for (int i = 0; i < 2 * ROUNDS; i++)
        arguments.keys[i] = draw->key[i % 2] + (uint64_t)(i / 2) * key_steps[i % 2];
    int64_t blocks = xk_ceil_div(draw->skipped + arguments.count, draw->per_block);
    arguments.blocks_per_item = blocks < MANY_BLOCKS || is_staged ? 1 : BLOCKS_PER_ITEM;
    XkBuffer *buffer = xk_buffer_of(result);
    bool is_slow = spec.emulate64 && draw->kind == XK_DRAW_NORMAL;
    XkLaunch launch = {.buffers = &buffer,
                       .buffer_count = 1,
                       .output_count = 1,
                       .arguments = &arguments,
                       .argument_bytes = sizeof arguments,
                       .group_size = group_size(call->device, &spec),
                       .item_cost = arguments.blocks_per_item *
                                    (is_slow ? EMULATED_NORMAL_COST : BLOCK_COST),
                       .writes_scratch = true};
    return xk_launch_items(call->device, xk_get_kernel(call->device, &spec, sizeof spec, generate),
                           launch, xk_ceil_div(blocks, arguments.blocks_per_item));
}
