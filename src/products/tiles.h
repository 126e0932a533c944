// The parameters by which product kernels differ between kinds of device.
#ifndef XK_TILES_H
#define XK_TILES_H

#include "runtime/device.h"

// A work-group computes rows x columns of a product, each work-item a part of that.
typedef struct {
    uint16_t rows, columns, depth, item_rows, item_columns, stages;
    uint16_t speed; // Of a full device, in percent of its list's best.
} XkTile;

typedef enum { XK_TILES_32_BIT, XK_TILES_64_BIT, XK_TILES_MATRIX_UNITS, XK_TILE_LISTS } XkTileList;

enum { XK_TILES_PER_LIST = 3 };

// An empty entry ends a list.
typedef struct {
    int stretch; // The most of the inner axis in one launch.
    XkTile lists[XK_TILE_LISTS][XK_TILES_PER_LIST];
} XkTiles;

const XkTiles *xk_tiles(const XkDevice *device);
// Two that belong to every list. The second fits every device.
const XkTile *xk_small_tiles(const XkDevice *device);
int64_t xk_tile_group_size(const XkDevice *device, const XkTile *tile);

#endif
