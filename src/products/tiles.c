// Only the NVIDIA and the 512-bit CPU rows have been timed. The others follow from each
// architecture's registers and local memory.
#include "products/tiles.h"

enum { ANY_GPU, INTEL, AMD, NVIDIA, ARM, APPLE, CPU_512_BIT, CPU };

// clang-format off
static const XkTiles rows[] = {
    // Rusticl's software device ends a work-item's loops after 65,535 rounds.
    [ANY_GPU] = {1024, {{{64, 64, 16, 4, 4, 1, 100}},
                        {{64, 64, 8, 4, 4, 1, 100}}}},
    // 128 registers of 8 lanes per thread; short watchdogs.
    [INTEL] = {4096, {{{128, 64, 16, 8, 4, 1, 100}, {64, 64, 16, 4, 4, 1, 80}},
                      {{64, 64, 8, 4, 4, 1, 100}}}},
    // 256 registers per lane and 64 KiB of local memory.
    [AMD] = {16384, {{{128, 128, 8, 8, 8, 2, 100}, {64, 64, 16, 4, 4, 2, 70}},
                     {{128, 64, 8, 8, 4, 2, 100}, {64, 64, 8, 4, 4, 2, 80}}}},
    [NVIDIA] = {65536, {{{128, 128, 16, 16, 8, 2, 100}, {64, 64, 16, 8, 4, 2, 70}},
                        {{128, 128, 16, 8, 8, 1, 100}, {64, 64, 16, 4, 4, 1, 65}},
                        {{128, 128, 16, 8, 8, 2, 100}, {64, 64, 16, 4, 8, 2, 75},
                         {32, 32, 16, 2, 4, 1, 50}}}},
    // 64 registers per lane, and local memory that is only cache: small groups.
    [ARM] = {2048, {{{32, 64, 8, 4, 4, 1, 100}},
                    {{32, 32, 8, 4, 2, 1, 100}}}},
    // Groups of at most 256, and 32 KiB of local memory.
    [APPLE] = {4096, {{{64, 128, 16, 4, 8, 1, 100}, {64, 64, 16, 4, 4, 1, 80}},
                      {{64, 64, 8, 4, 4, 1, 100}}}},
    // An item is two vectors wide and nearly fills 32, or 16, registers.
    [CPU_512_BIT] = {65536, {{{516, 512, 256, 12, 32, 1, 100}, {132, 256, 192, 12, 32, 1, 85},
                              {48, 64, 96, 12, 32, 1, 55}},
                             {{516, 256, 256, 12, 16, 1, 100}, {132, 128, 192, 12, 16, 1, 85},
                              {48, 32, 64, 12, 16, 1, 55}}}},
    [CPU] = {65536, {{{264, 256, 192, 6, 16, 1, 100}, {132, 128, 192, 6, 16, 1, 90},
                      {48, 64, 96, 6, 16, 1, 65}},
                     {{264, 128, 192, 6, 8, 1, 100}, {132, 64, 192, 6, 8, 1, 90},
                      {48, 32, 96, 6, 8, 1, 65}}}},
};
// clang-format on

const XkTiles *xk_tiles(const XkDevice *device) {
    if (device->has_simd_vectors)
        return &rows[device->vector_bytes >= 64 ? CPU_512_BIT : CPU];
    if (device->kind == XK_CPU_RUNTIME)
        return &rows[ANY_GPU];
    switch (device->vendor_id) {
    case XK_VENDOR_INTEL:
        return &rows[INTEL];
    case XK_VENDOR_AMD:
        return &rows[AMD];
    case XK_VENDOR_NVIDIA:
        return &rows[NVIDIA];
    case XK_VENDOR_ARM:
        return &rows[ARM];
    case XK_VENDOR_APPLE:
        return &rows[APPLE];
    default:
        return &rows[ANY_GPU];
    }
}

const XkTile *xk_small_tiles(const XkDevice *device) {
    static const XkTile gpu[] = {{32, 32, 8, 4, 4, 1, 40}, {4, 4, 8, 4, 4, 1, 0}};
    static const XkTile cpu[] = {{16, 16, 64, 4, 8, 1, 15}, {4, 4, 16, 4, 4, 1, 0}};
    return device->has_simd_vectors ? cpu : gpu;
}

int64_t xk_tile_group_size(const XkDevice *device, const XkTile *tile) {
    return device->has_simd_vectors
               ? 1
               : (int64_t)(tile->rows / tile->item_rows) * (tile->columns / tile->item_columns);
}
