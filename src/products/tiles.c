// Only the NVIDIA and the 512-bit CPU rows have been timed. The others follow from each
// architecture's registers and local memory.
#include "products/tiles.h"

enum { ANY_GPU, INTEL, AMD, NVIDIA, ARM, APPLE, CPU_512_BIT, CPU };

// clang-format off
static const XkTiles rows[] = {
    // Rusticl's software device ends a work-item's loops after 65,535 rounds.
    [ANY_GPU] = {1024, {{{64, 64, 16, 4, 4, 1, 0}},
                        {{64, 64, 8, 4, 4, 1, 0}}}},
    // 128 registers of 8 lanes per thread; short watchdogs.
    [INTEL] = {4096, {{{128, 64, 16, 8, 4, 1, 0}, {64, 64, 16, 4, 4, 1, 0}},
                      {{64, 64, 8, 4, 4, 1, 0}}}},
    // 256 registers per lane and 64 KiB of local memory.
    [AMD] = {16384, {{{128, 128, 8, 8, 8, 2, 0}, {64, 64, 16, 4, 4, 2, 0}},
                     {{128, 64, 8, 8, 4, 2, 0}, {64, 64, 8, 4, 4, 2, 0}}}},
    [NVIDIA] = {65536, {{{128, 128, 16, 8, 8, 2, 128}, {64, 64, 16, 4, 4, 2, 0}},
                        {{128, 128, 8, 8, 8, 2, 0}, {64, 64, 16, 4, 4, 1, 0}},
                        {{128, 128, 16, 8, 8, 2, 0}, {64, 64, 16, 4, 8, 2, 0}, {32, 32, 16, 2, 4, 1, 0}}}},
    // 64 registers per lane, and local memory that is only cache: small groups.
    [ARM] = {2048, {{{32, 64, 8, 4, 4, 1, 0}},
                    {{32, 32, 8, 4, 2, 1, 0}}}},
    // Groups of at most 256, and 32 KiB of local memory.
    [APPLE] = {4096, {{{64, 128, 16, 4, 8, 1, 0}, {64, 64, 16, 4, 4, 1, 0}},
                      {{64, 64, 8, 4, 4, 1, 0}}}},
    // An item is two vectors wide and nearly fills 32, or 16, registers.
    [CPU_512_BIT] = {65536, {{{516, 512, 256, 12, 32, 1, 0}, {132, 256, 192, 12, 32, 1, 0}, {48, 64, 96, 12, 32, 1, 0}},
                             {{516, 256, 256, 12, 16, 1, 0}, {132, 128, 192, 12, 16, 1, 0}, {48, 32, 64, 12, 16, 1, 0}}}},
    [CPU] = {65536, {{{264, 256, 192, 6, 16, 1, 0}, {132, 128, 192, 6, 16, 1, 0}, {48, 64, 96, 6, 16, 1, 0}},
                     {{264, 128, 192, 6, 8, 1, 0}, {132, 64, 192, 6, 8, 1, 0}, {48, 32, 96, 6, 8, 1, 0}}}},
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

const XkTile *xk_small_tile(const XkDevice *device, bool smallest) {
    static const XkTile gpu[] = {{32, 32, 8, 4, 4, 1, 0}, {4, 4, 8, 4, 4, 1, 0}};
    static const XkTile cpu[] = {{16, 16, 64, 4, 8, 1, 0}, {4, 4, 16, 4, 4, 1, 0}};
    return &(device->has_simd_vectors ? cpu : gpu)[smallest];
}
