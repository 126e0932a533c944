// Fills an array with random values, from a Philox4x64-10 stream of 32-byte blocks.
#ifndef XK_DRAW_H
#define XK_DRAW_H

#include "ops/expression.h"

// How bits become values. Each value is then multiplied by `scale` and has `shift` added; for
// integers, `scale` is their number modulo 2^64.
typedef enum {
    XK_DRAW_MASKED,  // Integers whose number is a power of two, from as many bytes as they fill.
    XK_DRAW_NARROW,  // Fewer than 2^32 integers: one, two or four from each 64-bit word.
    XK_DRAW_WIDE,    // 64-bit integers, from two words each.
    XK_DRAW_UNIFORM, // Floats in [0, 1), from as many bytes as they fill.
    XK_DRAW_NORMAL,  // The same, in pairs.
} XkDrawKind;

typedef struct {
    XkDrawKind kind;
    int per_block;
    uint64_t key[2];
    uint64_t first_block;
    int skipped;           // Values of the first block that are not wanted.
    uint64_t scale, shift; // As bits.
} XkDraw;

// `result` is packed, fills its buffer and is not empty.
bool xk_draw(const XkCall *call, const XkDraw *draw, const XkView *result);

#endif
