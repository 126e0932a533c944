// Copies of operands as planes of narrow elements, padded with zeros.
//
// A plain plane has a row for each outer index. A plane for matrix units has strips of 128 outer
// indices, each a sequence of stages of 64 inner bytes. A stage is 16 x 4 cores, in C order, and a
// core is 8 outer indices by 16 bytes.
#ifndef XK_PACK_H
#define XK_PACK_H

#include "products/matrix.h"

enum { XK_STRIP = 128, XK_STAGE_BYTES = 64 };

typedef struct {
    bool is_left, for_units;
    // The integer engine's scales, or NULL for one plane of the elements themselves.
    const XkView *scales;
} XkPacking;

// Makes `packed` a uint8 array of planes x outer x inner bytes.
bool xk_pack(const XkCall *call, const XkView *operand, const XkPacking *packing, XkView *packed);

#endif
