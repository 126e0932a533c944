#include "runtime/build.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/hooks.h"
#include "runtime/wait.h"

enum { MAX_OPTIONS = sizeof((XkJob){0}).options };

// Some drivers print warnings, or their count, on the user's stderr.
static void write_options(const XkDevice *device, const XkKernelText *text, char *options) {
    snprintf(options, MAX_OPTIONS, "-w -cl-std=%s%s", text->needs_opencl_3 ? "CL3.0" : "CL1.2",
             device->rounds_float32_division ? " -cl-fp32-correctly-rounded-divide-sqrt" : "");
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

static cl_int run_compiler(const XkJob *job) {
    return xk_cl.BuildProgram(job->object, 1, &job->device, job->options, NULL, NULL);
}

static void release_program(const XkJob *job) { xk_cl.ReleaseProgram(job->object); }

// Takes `program`, and returns it if it builds.
static cl_program build(XkDevice *device, cl_program program, const char *options,
                        const XkKernelText *text) {
    XkJob job = {run_compiler, release_program, program, device->id, ""};
    snprintf(job.options, sizeof job.options, "%s", options);
    cl_int status = XK_CL_SUCCESS;
    if (!xk_run_job(&job, &status))
        return NULL;
    if (xk_check(status, "clBuildProgram"))
        return program;
    xk_extend_error(", building the kernel for %s", xk_text_string(&text->label));
    add_build_log(device, program);
    xk_cl.ReleaseProgram(program);
    return NULL;
}

static cl_program from_binary(XkDevice *device, const XkKernelText *text, const XkText *binary,
                              const char *options) {
    const unsigned char *data = (const unsigned char *)binary->data;
    cl_int status = XK_CL_SUCCESS;
    cl_program program = xk_cl.CreateProgramWithBinary(device->context, 1, &device->id,
                                                       &binary->length, &data, NULL, &status);
    return xk_check(status, "clCreateProgramWithBinary") ? build(device, program, options, text)
                                                         : NULL;
}

static cl_program from_source(XkDevice *device, const XkKernelText *text, const char *options) {
    const char *source = text->source.data, *label = xk_text_string(&text->label);
    cl_int status = XK_CL_SUCCESS;
    cl_program program = xk_cl.CreateProgramWithSource(device->context, 1, &source, NULL, &status);
    if (!xk_check(status, "clCreateProgramWithSource"))
        return NULL;
    xk_trace(device, "build %s", label);
    device->stats.compiles++;
    return build(device, program, options, text);
}

static cl_int ask_binary_size(cl_program program, size_t *size) {
    return xk_cl.GetProgramInfo(program, XK_CL_PROGRAM_BINARY_SIZES, sizeof *size, size, NULL);
}

static cl_int prepare_binary(const XkJob *job) {
    return ask_binary_size(job->object, &(size_t){0});
}

// Takes `program`, and returns it unless Ctrl-C intervenes. Leaves `binary` empty if the driver
// gives none.
static cl_program get_binary(cl_program program, XkText *binary) {
    // PoCL runs its back end when it is first asked for a binary.
    XkJob job = {.run = prepare_binary, .abandon = release_program, .object = program};
    cl_int status = XK_CL_SUCCESS;
    if (!xk_run_job(&job, &status))
        return NULL;
    size_t size = 0;
    void *token = xk_begin_wait();
    char *data = ask_binary_size(program, &size) == XK_CL_SUCCESS && size ? malloc(size) : NULL;
    if (data && xk_cl.GetProgramInfo(program, XK_CL_PROGRAM_BINARIES, sizeof data, &data, NULL) ==
                    XK_CL_SUCCESS)
        xk_text_add(binary, data, size);
    xk_end_wait(token);
    free(data);
    return program;
}

// Hopper's own instructions exist only for the target sm_90a, which NVIDIA's OpenCL compiler never
// chooses. Its binaries are PTX text, though. So the source has them in marked comments, and the
// binary is loaded again with that target and without the marks. Takes `program`.
static cl_program retarget(XkDevice *device, const XkKernelText *text, cl_program program,
                           const char *options, XkText *binary) {
    static const char mark[] = "//sm_90a ", target[] = ".target sm_90";
    XkText ptx = {0};
    if (!get_binary(program, &ptx))
        return NULL;
    xk_cl.ReleaseProgram(program);
    program = NULL;
    const char *rest = strstr(xk_text_string(&ptx), target);
    if (rest) {
        rest += strlen(target);
        xk_print(binary, "%.*sa", (int)(rest - ptx.data), ptx.data);
        for (const char *found; (found = strstr(rest, mark)); rest = found + strlen(mark))
            xk_text_add(binary, rest, found - rest);
        xk_text_add(binary, rest, strlen(rest) + 1);
        program = binary->failed ? NULL : from_binary(device, text, binary, options);
    } else {
        xk_set_error(XK_ERROR_BUILD, "the driver gave no PTX for the target sm_90");
    }
    xk_text_free(&ptx);
    return program;
}

cl_program xk_build_program(XkDevice *device, const XkKernelText *text) {
    char options[MAX_OPTIONS];
    write_options(device, text, options);
    bool stores = xk_hooks.stores_binaries();
    XkText key = {0}, binary = {0};
    cl_program program = NULL;
    xk_print(&key, "%s\n%s\n%s\n%s\n%s", device->platform, device->name, device->driver_version,
             options, text->source.data);
    if (key.failed || (stores && !xk_hooks.load_binary(&key, &binary)))
        goto done;
    if (binary.length) {
        xk_trace(device, "load %s from the kernel cache", xk_text_string(&text->label));
        program = from_binary(device, text, &binary, options);
        if (program || xk_last_error()->kind == XK_ERROR_INTERRUPTED)
            goto done;
    }
    xk_text_free(&binary);
    program = from_source(device, text, options);
    if (program && text->is_for_hopper)
        program = retarget(device, text, program, options, &binary);
    else if (program && stores)
        program = get_binary(program, &binary);
    if (program && stores && binary.length &&
        !xk_hooks.store_binary(&key, binary.data, binary.length)) {
        xk_cl.ReleaseProgram(program);
        program = NULL;
    }
done:
    xk_text_free(&key);
    xk_text_free(&binary);
    return program;
}
