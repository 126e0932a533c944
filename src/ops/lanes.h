// Gives each work-item several elements, which keeps enough memory traffic in flight on a GPU
// and fills the vector registers of a CPU. Guard 0 runs along the lanes' axis.
#ifndef XK_LANES_H
#define XK_LANES_H

#include "ops/program.h"

// Below this a launch costs more than the work, and one simple kernel serves all layouts.
enum { XK_MIN_SIZE_FOR_LANES = 1 << 14 };

// How many elements a work-item can move at once.
int xk_lane_limit(const XkDevice *device, XkDtype dtype);
// Starts a traversal of all the program's streams.
void xk_traverse_program(const XkProgram *program, XkTraversal *traversal);
// How many lanes suit the program; 1 for small arrays and large expressions.
int xk_lane_count(const XkProgram *program);
// Whether each stream can move `lanes` neighbours along `axis` at once, or stays in place.
bool xk_all_streams_pack(const XkProgram *program, const XkTraversal *traversal, const XkAxis *axis,
                         int lanes);
// Lanes take neighbours along `axis`.
void xk_pack_lanes(XkProgram *program, XkTraversal *traversal, XkAxis *axis, int lanes);
// Lanes lie far apart along `axis`, so that neighbouring work-items take neighbours.
void xk_spread_lanes(XkProgram *program, XkTraversal *traversal, XkAxis *axis, int lanes);
// Packs or spreads lanes along `axis`, as suits the device. False if the axis is too short.
bool xk_place_lanes(XkProgram *program, XkTraversal *traversal, XkAxis *axis, int lanes);
// How many of `lanes` a CPU's vectors should take along `axis`.
int xk_simd_lanes(const XkProgram *program, const XkTraversal *traversal, const XkAxis *axis,
                  int lanes);

#endif
