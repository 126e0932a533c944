// Starting a call that makes one array.
#ifndef XK_RESULTS_H
#define XK_RESULTS_H

#include "python/array.h"

// A new array inside a begun call, for `finish_result`; or NULL, outside it.
static inline Array *begin_result(Call *call, Device *device, const char *operation) {
    Array *result = new_array(device);
    if (result && !begin_call(call, device, operation))
        Py_CLEAR(result);
    return result;
}

#endif
