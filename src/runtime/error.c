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

bool xk_check(cl_int status, const char *call) {
    if (status == XK_CL_SUCCESS)
        return true;
    bool memory =
        status == XK_CL_MEM_OBJECT_ALLOCATION_FAILURE || status == XK_CL_OUT_OF_HOST_MEMORY;
    XkErrorKind other = strcmp(call, "clBuildProgram") == 0 ? XK_ERROR_BUILD : XK_ERROR_DEVICE;
    return XK_FAIL(memory ? XK_ERROR_MEMORY : other, "%s failed with %s (%d)", call,
                   xk_cl_status_name(status), (int)status);
}

void *xk_allocate(size_t bytes) {
    void *memory = malloc(bytes);
    if (!memory)
        xk_set_error(XK_ERROR_MEMORY, "the host has no memory left for %zu bytes", bytes);
    return memory;
}
