// A stencil such as `u[1:-1] = u[2:] + u[:-2]` cannot run in place. Instead of going through a
// temporary and copying that back, one kernel fills a new buffer: it computes the box that is
// assigned to, and copies the frame around it.
#ifndef XK_FRAME_H
#define XK_FRAME_H

#include "ops/program.h"

typedef struct {
    int64_t shape[XK_MAX_DIMS];  // Of the whole storage, along the target's axes.
    int64_t corner[XK_MAX_DIMS]; // Where the target starts.
    int cut_axes;                // Along which the target is shorter than the storage.
} XkFrame;

// False unless `target` is a box that fills at least half of its storage.
bool xk_find_frame(const XkView *target, XkFrame *frame);
bool xk_frame_fits(const XkProgram *program, const XkFrame *frame);
// Gives the target's storage a new value; readers of the old one keep it.
bool xk_write_framed(XkProgram *program, const XkView *target, const XkFrame *frame);

#endif
