// `asarray`, and changing an array's dtype, order or device.
#ifndef XK_CONVERSION_H
#define XK_CONVERSION_H

#include "python/core.h"

// A copy on the same device.
PyObject *convert(Array *array, XkDtype dtype, NPY_ORDER order, const char *operation);
// `object` as an array on `device`. `dtype` may be NULL.
Array *array_on(Device *device, PyObject *object, const XkDtype *dtype, const char *operation);

#endif
