// Making arrays, and moving their data between NumPy and a device.
#ifndef XK_ARRAY_H
#define XK_ARRAY_H

#include "python/call.h"

// An array whose view the caller fills in.
Array *new_array(Device *device);
// A view of `parent` with its dtype and layout, for the caller to change.
Array *new_view(Array *parent);
void array_dealloc(Array *self);
// A new array inside a begun call, for `finish_result`; or NULL, outside it.
Array *begin_result(Call *call, Device *device, const char *operation);
// Ends a call that filled in `result`; on failure, drops it and returns NULL.
PyObject *finish_result(const Call *call, Array *result, bool ok);
bool check_writeable(const Array *array);
bool check_ndim(Py_ssize_t ndim);

// A cpu array that shares the memory of a NumPy array, or holds a NumPy scalar. Steals `host`,
// which may be NULL.
PyObject *wrap_host(PyObject *host);
// A NumPy array with the contents: the same memory on cpu, a copy from an xpu.
PyObject *to_host(Array *array, const char *operation);
// An array on `device` with the contents of a NumPy array, sharing its memory only on cpu.
// Steals `host`, which may be NULL.
PyObject *from_host(PyObject *host, Device *device, const char *operation);

#endif
