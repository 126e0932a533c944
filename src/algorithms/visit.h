// Kernels that deal with each item on its own: kernels/families/visit.cl.
#ifndef XK_VISIT_H
#define XK_VISIT_H

#include "ops/feed.h"

// The visitor may use the parameters from this one on, and all scalars but the first.
enum { XK_VISITOR_PARAMETER = 2 };

typedef struct {
    const char *name, *source;
    int run, runs;       // See XkSkeleton.
    int64_t chunk_steps; // What one group takes; 0 leaves that open.
    // Counters in local memory, which start at zero and end with `deliver_count`.
    int64_t local_counts;
    // A visit returns a word. After waiting for the kernel, bit i of `marked` tells whether
    // byte i, below `marks`, was ever nonzero.
    int marks;
    unsigned marked;
} XkVisitor;

// `feed` needs its shape, step axes, inputs, tables, output and definitions.
bool xk_visit(const XkCall *call, const XkFeed *feed, XkVisitor *visitor);

#endif
