// What stands between the brackets of `x[key]`.
#ifndef XK_KEY_H
#define XK_KEY_H

#include "python/core.h"

#include "algorithms/selection.h"

// Each item takes or adds an axis, apart from one ellipsis.
enum { MAX_KEY_ITEMS = 2 * XK_MAX_DIMS + 1 };

typedef struct {
    PyObject *items[MAX_KEY_ITEMS]; // Owned. Whatever acts as an array is one, on the device.
    int count;
    int consumed; // Axes of the array.
    bool has_ellipsis, is_basic;
} Key;

// `release_key` is due whatever the outcome.
bool read_key(PyObject *given, const Array *array, Key *key);
void release_key(Key *key);
// Applies all but the arrays of the key to `selection->base`, and lists those.
bool select_with(const Array *array, const Key *key, XkSelection *selection);

#endif
