// Elementwise functions and matmul, from Python arguments to a result.
#ifndef XK_UFUNCS_H
#define XK_UFUNCS_H

#include "python/signature.h"

// `out` and `dtype` may be NULL.
PyObject *apply_ufunc(int ufunc, PyObject *const *inputs, PyObject *out, PyObject *dtype);
// Returns a new array, or `out` if that is not NULL.
PyObject *run_operation(Device *device, const XkOperation *operation, Array *out, const char *name);
// Lets NumPy compute `function(*args, **kwargs)`, under the device rule. `kwargs` may be NULL.
PyObject *fall_back(PyObject *function, PyObject *args, PyObject *kwargs);
PyObject *fall_back_fastcall(PyObject *function, PyObject *const *args, Py_ssize_t count,
                             PyObject *names);

// What NumPy takes as an element and no array can hold.
static inline bool is_text_or_none(PyObject *object) {
    return object == Py_None || PyUnicode_Check(object) || PyBytes_Check(object);
}

#endif
