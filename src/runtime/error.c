#include "runtime/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local XkError last;

const XkError *xk_last_error(void) { return &last; }

void xk_set_error(XkErrorKind kind, const char *format, ...) {
    va_list values;
    va_start(values, format);
    last.kind = kind;
    last.is_from_driver = false;
    vsnprintf(last.message, sizeof last.message, format, values);
    va_end(values);
}

void xk_extend_error(const char *format, ...) {
    size_t used = strlen(last.message);
    va_list values;
    va_start(values, format);
    vsnprintf(last.message + used, sizeof last.message - used, format, values);
    va_end(values);
}

void xk_reclassify_error(XkErrorKind kind) { last.kind = kind; }

bool xk_check(cl_int status, const char *call) {
    if (status == XK_CL_SUCCESS)
        return true;
    bool memory =
        status == XK_CL_MEM_OBJECT_ALLOCATION_FAILURE || status == XK_CL_OUT_OF_HOST_MEMORY;
    bool rejected = status == XK_CL_BUILD_PROGRAM_FAILURE || status == XK_CL_INVALID_BINARY ||
                    status == XK_CL_INVALID_BUILD_OPTIONS;
    XkErrorKind other = rejected ? XK_ERROR_BUILD : XK_ERROR_DEVICE;
    xk_set_error(memory ? XK_ERROR_MEMORY : other, "%s failed with %s (%d)", call,
                 xk_cl_status_name(status), (int)status);
    last.is_from_driver = true;
    return false;
}

void *xk_allocate(size_t bytes) {
    void *memory = malloc(bytes);
    if (!memory)
        xk_set_error(XK_ERROR_MEMORY, "the host has no memory left for %zu bytes", bytes);
    return memory;
}
