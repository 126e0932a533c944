// Decides which pending values to store, and computes them.
#ifndef XK_EVALUATE_H
#define XK_EVALUATE_H

#include "ops/program.h"

// Flattens a pending value, after computing whatever cannot be part of its kernel.
bool xk_fuse(XkProgram *program, XkValue *root);

// These accept values that are not pending. A failure leaves a value pending.
bool xk_compute(XkValue *value);
// Neighbours of one shape share a kernel, and so their common work.
bool xk_compute_many(XkValue *const *values, int64_t count);
bool xk_compute_all(XkDevice *device);

#endif
