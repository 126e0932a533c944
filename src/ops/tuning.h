// The one table of parameters by which kernels differ between kinds of device.
#ifndef XK_TUNING_H
#define XK_TUNING_H

#include "runtime/device.h"

// A work-group computes rows x columns of a product, each work-item a part of that.
typedef struct {
    uint8_t rows, columns, depth, item_rows, item_columns, stages;
} XkProductTile;

typedef struct {
    int group_size;
    int pack_bytes; // What one work-item moves at once.
    // Work-items are loop iterations on a processor with vector registers: they compute in
    // vector types, need no alignment, and gain nothing by working in teams.
    bool simd;
    int tile_packs, tile_rows;      // The block in which a transposed operand is visited.
    int items_per_unit;             // Work-items that keep a compute unit busy.
    int reduce_steps;               // Packs that a work-item should reduce.
    int reduce_columns;             // Neighbouring outputs that a group should reduce together.
    int product_depth;              // The longest stretch of a product's inner axis in one launch.
    int accumulator_bytes;          // Of one work-item.
    XkProductTile product_tiles[4]; // From the best to one that fits every device.
} XkTuning;

const XkTuning *xk_tuning(const XkDevice *device);

#endif
