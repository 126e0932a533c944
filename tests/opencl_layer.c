// An OpenCL layer for tests. It reads these variables at every call:
//   LAYER_FAIL="clBuildProgram -11 [count]"  makes that call fail, `count` times if given
//   LAYER_BREAK_SOURCE=text                  makes each program that contains the text invalid
//   LAYER_SOURCES=folder                     saves each program's source there
//   LAYER_GPU=1                              makes each platform's second device a discrete GPU
//   LAYER_VENDOR=0x1002                      gives that GPU a vendor id
//   LAYER_EXTENSIONS=cl_khr_integer_dot_product  adds to its extensions
//   LAYER_GENERATION=90                      makes it an NVIDIA GPU of compute capability 9.0
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>
#include <CL/cl_layer.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const cl_icd_dispatch *driver;
static cl_icd_dispatch layer;

static cl_int planned_failure(const char *call) {
    static char plan[128];
    static long failures;
    const char *wanted = getenv("LAYER_FAIL");
    if (strcmp(plan, wanted ? wanted : "") != 0) {
        snprintf(plan, sizeof plan, "%s", wanted ? wanted : "");
        failures = 0;
    }
    size_t length = strlen(call);
    if (strncmp(plan, call, length) != 0 || plan[length] != ' ')
        return CL_SUCCESS;
    char *rest = NULL;
    long status = strtol(plan + length, &rest, 10), count = strtol(rest, NULL, 10);
    return count == 0 || failures++ < count ? (cl_int)status : CL_SUCCESS;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parameter and argument lists.
#define FAILING(name, parameters, arguments)                                                       \
    static cl_int layer_##name parameters {                                                        \
        cl_int status = planned_failure(#name);                                                    \
        return status ? status : driver->name arguments;                                           \
    }
#define FAILING_CREATOR(Type, name, parameters, arguments)                                         \
    static Type layer_##name parameters {                                                          \
        cl_int planned = planned_failure(#name);                                                   \
        if (planned && status)                                                                     \
            *status = planned;                                                                     \
        return planned ? NULL : driver->name arguments;                                            \
    }
// NOLINTEND(bugprone-macro-parentheses)

FAILING(clFinish, (cl_command_queue queue), (queue))
FAILING(clWaitForEvents, (cl_uint count, const cl_event *events), (count, events))
FAILING(clSetKernelArg, (cl_kernel kernel, cl_uint index, size_t size, const void *value),
        (kernel, index, size, value))
FAILING(clEnqueueNDRangeKernel,
        (cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset,
         const size_t *global, const size_t *local, cl_uint count, const cl_event *events,
         cl_event *event),
        (queue, kernel, rank, offset, global, local, count, events, event))
FAILING(clEnqueueReadBuffer,
        (cl_command_queue queue, cl_mem memory, cl_bool blocks, size_t offset, size_t size,
         void *host, cl_uint count, const cl_event *events, cl_event *event),
        (queue, memory, blocks, offset, size, host, count, events, event))
FAILING(clEnqueueWriteBuffer,
        (cl_command_queue queue, cl_mem memory, cl_bool blocks, size_t offset, size_t size,
         const void *host, cl_uint count, const cl_event *events, cl_event *event),
        (queue, memory, blocks, offset, size, host, count, events, event))
FAILING_CREATOR(cl_mem, clCreateBuffer,
                (cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *status),
                (context, flags, size, host, status))
FAILING_CREATOR(cl_kernel, clCreateKernel, (cl_program program, const char *name, cl_int *status),
                (program, name, status))
FAILING_CREATOR(cl_command_queue, clCreateCommandQueue,
                (cl_context context, cl_device_id device, cl_command_queue_properties properties,
                 cl_int *status),
                (context, device, properties, status))

static void save_source(const char *folder, const char *source) {
    static int count;
    char path[4096];
    snprintf(path, sizeof path, "%s/%03d.cl", folder, count++);
    FILE *file = fopen(path, "w");
    if (file) {
        fputs(source, file);
        fclose(file);
    }
}

static cl_program layer_clCreateProgramWithSource(cl_context context, cl_uint count,
                                                  const char **sources, const size_t *lengths,
                                                  cl_int *status) {
    const char *folder = getenv("LAYER_SOURCES"), *broken = "kernel void run() { no_such_name; }";
    if (folder)
        save_source(folder, sources[0]);
    const char *fatal = getenv("LAYER_BREAK_SOURCE");
    if (fatal && strstr(sources[0], fatal))
        sources = &broken;
    return driver->clCreateProgramWithSource(context, count, sources, lengths, status);
}

static int is_second_device(cl_device_id device) {
    cl_platform_id platform = NULL;
    cl_device_id devices[2] = {NULL};
    driver->clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    driver->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, NULL);
    return device == devices[1];
}

static cl_uint number_from(const char *variable) {
    const char *text = getenv(variable);
    return text ? (cl_uint)strtoul(text, NULL, 0) : 0;
}

static cl_int layer_clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size,
                                    void *value, size_t *returned) {
    cl_int status = driver->clGetDeviceInfo(device, name, size, value, returned);
    if (!value || !getenv("LAYER_GPU") || !is_second_device(device))
        return status;
    const char *extensions = getenv("LAYER_EXTENSIONS");
    cl_uint generation = number_from("LAYER_GENERATION");
    switch (name) {
    case CL_DEVICE_TYPE:
        *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
        return CL_SUCCESS;
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        *(cl_bool *)value = CL_FALSE;
        return CL_SUCCESS;
    case CL_DEVICE_VENDOR_ID:
        *(cl_uint *)value = number_from("LAYER_VENDOR");
        return CL_SUCCESS;
    case CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV:
    case CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV:
        *(cl_uint *)value =
            name == CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV ? generation / 10 : generation % 10;
        return CL_SUCCESS;
    case CL_DEVICE_EXTENSIONS:
        snprintf((char *)value + strlen(value), size - strlen(value), " %s %s",
                 extensions ? extensions : "", generation ? "cl_nv_compiler_options" : "");
        return status;
    default:
        return status;
    }
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret) {
    if (param_name != CL_LAYER_API_VERSION)
        return CL_INVALID_VALUE;
    if (param_value && param_value_size >= sizeof(cl_layer_api_version))
        *(cl_layer_api_version *)param_value = CL_LAYER_API_VERSION_100;
    if (param_value_size_ret)
        *param_value_size_ret = sizeof(cl_layer_api_version);
    return CL_SUCCESS;
}

#define WRAP(name) layer.name = layer_##name

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret) {
    cl_uint own_entries = sizeof layer / sizeof layer.clFinish;
    driver = target_dispatch;
    WRAP(clFinish);
    WRAP(clWaitForEvents);
    WRAP(clSetKernelArg);
    WRAP(clEnqueueNDRangeKernel);
    WRAP(clEnqueueReadBuffer);
    WRAP(clEnqueueWriteBuffer);
    WRAP(clCreateBuffer);
    WRAP(clCreateKernel);
    WRAP(clCreateCommandQueue);
    WRAP(clCreateProgramWithSource);
    WRAP(clGetDeviceInfo);
    *num_entries_ret = num_entries < own_entries ? num_entries : own_entries;
    *layer_dispatch_ret = &layer;
    return CL_SUCCESS;
}
