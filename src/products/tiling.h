// Chooses a product's tile, and into how many parts to cut its inner axis.
#ifndef XK_TILING_H
#define XK_TILING_H

#include "array/layout.h"
#include "products/tiles.h"

typedef struct {
    const XkLayout *result;
    int64_t depth, total_bytes, max_group_size;
    bool on_units, emulated;
} XkTileRequest;

typedef struct {
    const XkTile *tile;
    int64_t parts; // Each has tiles, and a partial result, of its own.
} XkTiling;

XkTiling xk_choose_tiling(const XkDevice *device, const XkTileRequest *request);

#endif
