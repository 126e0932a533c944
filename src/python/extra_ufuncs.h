// Ufuncs that NumPy lacks. They choose dtypes for the kernels, and compute on cpu.
#ifndef XK_EXTRA_UFUNCS_H
#define XK_EXTRA_UFUNCS_H

#include "python/core.h"

// The ufunc of this name, from here or else from NumPy.
PyObject *find_ufunc(const char *name);

#endif
