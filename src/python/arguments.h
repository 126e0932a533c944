// Shapes and axes as NumPy's functions take them.
#ifndef XK_ARGUMENTS_H
#define XK_ARGUMENTS_H

#include "python/core.h"

// An integer, or a sequence of at most XK_MAX_DIMS. Returns their count, or -1.
int parse_integers(PyObject *argument, int64_t *values);
// Counts negative axes from the end; raises AxisError, and ValueError for a repeated axis.
int parse_axes(PyObject *argument, int ndim, int *axes);
PyObject *integer_tuple(const int64_t *values, int count);
// Resolves the order 'A' for an array with this layout.
bool is_fortran(const XkLayout *layout, int64_t itemsize, NPY_ORDER order);
// Lays out a new array like `layout`, whose strides matter for the orders 'K' and 'A'.
void pack_in_order(XkLayout *layout, int64_t old_itemsize, int64_t itemsize, NPY_ORDER order);

#endif
