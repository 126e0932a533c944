#include "runtime/cl_api.h"

#include "runtime/os.h"

XkClApi xk_cl;

const char *xk_cl_load(const char **path) {
    void *library = xk_open_opencl_library();
    if (!library)
        return "no OpenCL loader library is installed";
    *path = xk_library_path(library, "clGetPlatformIDs");
#define LOAD(result, name, parameters)                                                             \
    if (!xk_load_function(library, "cl" #name, &xk_cl.name))                                       \
        return "the OpenCL loader lacks cl" #name " (OpenCL 1.2 is required)";
    XK_CL_FUNCTIONS(LOAD)
    return NULL;
}

const char *xk_cl_status_name(cl_int status) {
#define NAME(name, value)                                                                          \
    case value:                                                                                    \
        return "CL_" #name;
    switch (status) {
        XK_CL_STATUSES(NAME)
    case -9999: // In no header; NVIDIA's driver gives it after a fault in a kernel.
        return "the driver-specific code for a kernel's fault";
    default:
        return "a driver-specific code";
    }
}
