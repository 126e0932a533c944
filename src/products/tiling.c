#include "products/tiling.h"

#include <math.h>

#include "products/matrix.h"

// Times are in multiply-adds of one compute unit.
enum {
    MIN_PART = 256,
    MAX_EVEN_PARTS = 8,
    TILE_OVERHEAD_STEPS = 32,
    PARTIAL_ENTRY_TIME = 64,
    LAUNCH_TIME = 800000,
    EMULATED_STEP_TIME = 100,
    // Work-items that keep a GPU's compute unit busy.
    BUSY_ITEMS = 256,
};

static int64_t tile_count(const XkLayout *result, const XkTile *tile) {
    const int64_t *sides = result->shape + result->ndim - 2;
    return xk_shape_size(result->ndim - 2, result->shape) * xk_ceil_div(sides[0], tile->rows) *
           xk_ceil_div(sides[1], tile->columns);
}

static bool fits(const XkDevice *device, const XkTileRequest *request, const XkTile *tile) {
    int64_t staged = tile->columns + (device->has_simd_vectors ? tile->item_rows : tile->rows + 8);
    int64_t local = request->total_bytes * tile->stages * tile->depth * staged;
    return local <= (request->on_units ? xk_matrix_unit_memory(device) : device->local_memory) &&
           xk_tile_group_size(device, tile) <= request->max_group_size;
}

// The busiest compute unit's time, and that of adding up the parts.
static double estimate_time(const XkDevice *device, const XkTileRequest *request, XkTiling tiling) {
    const XkTile *tile = tiling.tile;
    const int64_t *sides = request->result->shape + request->result->ndim - 2;
    double area = (double)tile->rows * tile->columns;
    double rounds = (double)xk_ceil_div(tile_count(request->result, tile) * tiling.parts,
                                        device->compute_units);
    if (device->has_simd_vectors) // Its kernel skips what lies outside the result.
        area = (double)(xk_min(tile->rows, sides[0] + tile->item_rows) *
                        xk_min(tile->columns, sides[1] + tile->item_columns));
    else
        rounds = fmax(rounds, sqrt(rounds * BUSY_ITEMS / (double)xk_tile_group_size(device, tile)));
    double steps = (double)(xk_ceil_div(request->depth, tiling.parts) + TILE_OVERHEAD_STEPS);
    // Emulated arithmetic is as slow in any tile.
    double time =
        rounds * area * steps * (request->emulated ? EMULATED_STEP_TIME : 100.0 / tile->speed);
    double entries = (double)(tiling.parts * xk_size(request->result));
    return tiling.parts == 1
               ? time
               : time + LAUNCH_TIME + entries * PARTIAL_ENTRY_TIME / (double)device->compute_units;
}

// A few parts even out the last round; many give a small result enough tiles.
static void consider(const XkDevice *device, const XkTileRequest *request, const XkTile *tile,
                     XkTiling *best, double *best_time) {
    if (!tile->rows || !fits(device, request, tile))
        return;
    int64_t room = xk_scratch_budget(device) / (xk_size(request->result) * request->total_bytes);
    int64_t most =
        request->result->ndim < XK_MAX_DIMS ? xk_min(request->depth / MIN_PART, room) : 1;
    for (int i = 1; i <= 2 * MAX_EVEN_PARTS; i++) {
        int64_t parts = i <= MAX_EVEN_PARTS ? i
                                            : (i - MAX_EVEN_PARTS) * device->compute_units /
                                                  tile_count(request->result, tile);
        XkTiling tiling = {tile, xk_max(xk_min(parts, most), 1)};
        double time = estimate_time(device, request, tiling);
        if (time < *best_time) {
            *best = tiling;
            *best_time = time;
        }
    }
}

XkTiling xk_choose_tiling(const XkDevice *device, const XkTileRequest *request) {
    XkTileList which = request->on_units           ? XK_TILES_MATRIX_UNITS
                       : request->total_bytes == 8 ? XK_TILES_64_BIT
                                                   : XK_TILES_32_BIT;
    const XkTile *list = xk_tiles(device)->lists[which], *small = xk_small_tiles(device);
    XkTiling best = {&small[1], 1};
    double best_time = INFINITY;
    // This one suits matrix steps too; a device that has them always fits it.
    consider(device, request, &small[0], &best, &best_time);
    for (int i = XK_TILES_PER_LIST - 1; i >= 0; i--)
        consider(device, request, &list[i], &best, &best_time);
    return best;
}
