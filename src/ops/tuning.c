#include "ops/tuning.h"

enum { PORTABLE_GPU, NVIDIA_GPU, SIMD_CPU };

#define GPU                                                                                        \
    .group_size = 256, .pack_bytes = 16, .tile_packs = 8, .tile_rows = 32, .reduce_columns = 32

static const XkTuning rows[] = {
    [PORTABLE_GPU] = {GPU, .items_per_unit = 512},
    [NVIDIA_GPU] = {GPU, .items_per_unit = 2048},
    [SIMD_CPU] = {.group_size = 32,
                  .pack_bytes = 64,
                  .simd = true,
                  .tile_rows = 32,
                  .reduce_columns = 1,
                  .items_per_unit = 1},
};

const XkTuning *xk_tuning(const XkDevice *device) {
    if (device->has_simd_vectors)
        return &rows[SIMD_CPU];
    return &rows[device->vendor_id == XK_VENDOR_NVIDIA ? NVIDIA_GPU : PORTABLE_GPU];
}

int xk_team_group_size(const XkDevice *device) {
    const XkTuning *tuning = xk_tuning(device);
    int64_t room = device->local_memory / (2 * (int64_t)tuning->pack_bytes);
    return (int)xk_floor_pow2(xk_min(xk_min(tuning->group_size, device->max_group_size), room));
}
