// Between NumPy's dtypes and scalars and the C layers'.
#ifndef XK_DTYPES_H
#define XK_DTYPES_H

#include "python/core.h"

bool init_dtypes(void);
// Borrowed, in native byte order.
PyArray_Descr *descr_of(XkDtype dtype);
// Raises a TypeError that names an unsupported dtype.
bool dtype_of(PyArray_Descr *descr, XkDtype *dtype);
// Takes whatever `np.dtype` does. NULL and None leave `dtype` as it is.
bool parse_dtype(PyObject *specification, XkDtype *dtype);
// Converts a Python or NumPy scalar as NumPy's assignment does.
bool scalar_input(PyObject *scalar, XkDtype dtype, XkInput *input);
// Warns, as NumPy does, if the conversion discards an imaginary part.
bool warn_if_discarding(XkDtype from, XkDtype to);

#endif
