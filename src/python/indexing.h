// `x[key]` and `x[key] = value`.
#ifndef XK_INDEXING_H
#define XK_INDEXING_H

#include "python/core.h"

// `target[...] = value`.
bool assign(Array *target, PyObject *value, const char *operation);
// Copies a result to an `out` argument, which must have its shape, and returns `out`.
PyObject *store_result(Array *out, Array *result, const char *operation);

#endif
