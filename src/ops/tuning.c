#include "ops/tuning.h"

enum { PORTABLE_GPU, NVIDIA_GPU, SIMD_CPU };

static const XkTuning rows[] = {
    [PORTABLE_GPU] = {.group_size = 256,
                      .pack_bytes = 16,
                      .tile_packs = 8,
                      .tile_rows = 32,
                      .items_per_unit = 512,
                      .reduce_steps = 32,
                      .reduce_columns = 32,
                      // Rusticl's software device ends a work-item's loops after 65,535 rounds.
                      .product_depth = 1024,
                      .accumulator_bytes = 128,
                      .product_tiles = {{128, 64, 16, 8, 4, 1},
                                        {64, 64, 16, 4, 4, 1},
                                        {32, 32, 8, 4, 4, 1},
                                        {4, 4, 4, 4, 4, 1}}},
    [NVIDIA_GPU] = {.group_size = 256,
                    .pack_bytes = 16,
                    .tile_packs = 8,
                    .tile_rows = 32,
                    .items_per_unit = 2048,
                    .reduce_steps = 32,
                    .reduce_columns = 32,
                    .product_depth = 1 << 16,
                    .accumulator_bytes = 512,
                    .product_tiles = {{128, 128, 16, 8, 8, 1},
                                      {64, 64, 16, 4, 4, 2},
                                      {32, 32, 16, 4, 4, 1},
                                      {4, 4, 4, 4, 4, 1}}},
    [SIMD_CPU] = {.group_size = 32,
                  .pack_bytes = 64,
                  .simd = true,
                  .tile_packs = 1,
                  .tile_rows = 32,
                  .items_per_unit = 1,
                  .reduce_steps = 32,
                  .reduce_columns = 1,
                  .product_depth = 1 << 16,
                  .accumulator_bytes = 512,
                  .product_tiles = {{64, 64, 64, 4, 32, 1},
                                    {64, 64, 32, 4, 16, 1},
                                    {32, 32, 32, 4, 4, 1},
                                    {4, 4, 4, 4, 4, 1}}},
};

const XkTuning *xk_tuning(const XkDevice *device) {
    if (device->has_simd_vectors)
        return &rows[SIMD_CPU];
    return &rows[device->vendor_id == XK_VENDOR_NVIDIA ? NVIDIA_GPU : PORTABLE_GPU];
}
