#include "runtime/build.h"

#include <stdlib.h>

#include "runtime/hooks.h"

// Some drivers print warnings, or their count, on the user's stderr.
static const char *options_for(const XkDevice *device) {
    return device->rounds_float32_division
               ? "-cl-std=CL1.2 -w -cl-fp32-correctly-rounded-divide-sqrt"
               : "-cl-std=CL1.2 -w";
}

static cl_int build(XkDevice *device, cl_program program) {
    void *token = xk_hooks.before_wait();
    cl_int status = xk_cl.BuildProgram(program, 1, &device->id, options_for(device), NULL, NULL);
    xk_hooks.after_wait(token);
    return status;
}

// NULL, with no error recorded, if the driver refuses the binary.
static cl_program from_binary(XkDevice *device, const XkText *binary) {
    const unsigned char *data = (const unsigned char *)binary->data;
    cl_program program = xk_cl.CreateProgramWithBinary(device->context, 1, &device->id,
                                                       &binary->length, &data, NULL, NULL);
    if (!program || build(device, program) == XK_CL_SUCCESS)
        return program;
    xk_cl.ReleaseProgram(program);
    return NULL;
}

static void add_build_log(const XkDevice *device, cl_program program) {
    size_t size = 0;
    xk_cl.GetProgramBuildInfo(program, device->id, XK_CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (!log)
        return;
    xk_cl.GetProgramBuildInfo(program, device->id, XK_CL_PROGRAM_BUILD_LOG, size, log, NULL);
    xk_extend_error("\nBuild log:\n%s", log);
    free(log);
}

static cl_program from_source(XkDevice *device, const XkText *source, const char *label) {
    const char *text = source->data;
    cl_int status = XK_CL_SUCCESS;
    cl_program program = xk_cl.CreateProgramWithSource(device->context, 1, &text, NULL, &status);
    if (!xk_check(status, "clCreateProgramWithSource"))
        return NULL;
    xk_trace(device, "build %s", label);
    device->stats.compiles++;
    if (xk_check(build(device, program), "clBuildProgram"))
        return program;
    xk_extend_error(", building the kernel for %s", label);
    add_build_log(device, program);
    xk_cl.ReleaseProgram(program);
    return NULL;
}

// A driver that gives no binary costs only time, so only the hook can fail.
static bool store(cl_program program, const XkText *key) {
    size_t size = 0;
    void *token = xk_hooks.before_wait();
    xk_cl.GetProgramInfo(program, XK_CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    void *binary = size ? malloc(size) : NULL;
    bool have = binary && xk_cl.GetProgramInfo(program, XK_CL_PROGRAM_BINARIES, sizeof binary,
                                               &binary, NULL) == XK_CL_SUCCESS;
    xk_hooks.after_wait(token);
    bool ok = !have || xk_hooks.store_binary(key, binary, size);
    free(binary);
    return ok;
}

cl_program xk_build_program(XkDevice *device, const XkText *source, const char *label) {
    if (!xk_hooks.stores_binaries())
        return from_source(device, source, label);
    XkText key = {0}, binary = {0};
    cl_program program = NULL;
    xk_print(&key, "%s\n%s\n%s\n%s\n%s", device->platform, device->name, device->driver_version,
             options_for(device), source->data);
    if (key.failed || !xk_hooks.load_binary(&key, &binary))
        goto done;
    if (binary.length && (program = from_binary(device, &binary)))
        goto done;
    program = from_source(device, source, label);
    if (program && !store(program, &key)) {
        xk_cl.ReleaseProgram(program);
        program = NULL;
    }
done:
    xk_text_free(&key);
    xk_text_free(&binary);
    return program;
}
