// The parameters by which elementwise and reducing kernels differ between kinds of device.
#ifndef XK_TUNING_H
#define XK_TUNING_H

#include "runtime/device.h"

typedef struct {
    int group_size;
    int pack_bytes; // What one work-item moves at once.
    // Work-items are loop iterations on a processor with vector registers: they compute in
    // vector types, need no alignment, and gain nothing by working in teams.
    bool simd;
    int tile_packs, tile_rows; // The block in which a transposed operand is visited.
    int items_per_unit;        // Work-items that keep a compute unit busy.
    int reduce_columns;        // Neighbouring outputs that a group should reduce together.
} XkTuning;

const XkTuning *xk_tuning(const XkDevice *device);
// The largest group whose members can each keep a pack of totals in local memory.
int xk_team_group_size(const XkDevice *device);

#endif
