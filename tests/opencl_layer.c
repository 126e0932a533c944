// An OpenCL layer for tests. It reads its variables at every call.
//
// LAYER_FAIL="CALL OUTCOME [COUNT [SKIP]]" lets SKIP calls pass and then spoils COUNT, or all if
// that is 0. CALL may be *. OUTCOME is a status, `crash`, `stall` (LAYER_STALL_SECONDS), or `lose`:
// from then on, until the variable changes, that queue drops its kernels and fails its waits.
//   LAYER_BREAK_SOURCE=text    makes each program that contains the text invalid
//   LAYER_SOURCES=folder       saves each program's source there
//   LAYER_SPLIT=1              runs each launch in two parts, as xpukern does with long ones
//   LAYER_SHORTFALL=4          makes each buffer that many bytes too short
//   LAYER_KERNEL_GROUP=16      is each kernel's limit on its groups, below the device's
//
// These change each platform's second device, or the one that LAYER_DEVICE numbers:
//   LAYER_GPU=1                makes it a discrete GPU
//   LAYER_VENDOR=0x1002, LAYER_LOCAL_MEMORY, LAYER_MEMORY, LAYER_VECTOR_WIDTH, LAYER_COMPILER
//   LAYER_NAME=text
//   LAYER_EXTENSIONS=cl_khr_integer_dot_product   adds to its extensions
//   LAYER_GENERATION=90        makes it an NVIDIA GPU of compute capability 9.0
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>
#include <CL/cl_layer.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Tests read these through ctypes.
const char *layer_failed_call; // The first that the plan has spoiled.
atomic_long layer_buffers, layer_events, layer_programs, layer_kernels, layer_queues;

static const cl_icd_dispatch *driver;
static cl_icd_dispatch layer;

static struct {
    char text[128], call[64], outcome[16];
    long count, skip, seen;
    cl_command_queue lost_queue;
} plan;
static pthread_mutex_t plan_mutex = PTHREAD_MUTEX_INITIALIZER;

static unsigned long number_from(const char *variable, unsigned long otherwise) {
    const char *text = getenv(variable);
    return text ? strtoul(text, NULL, 0) : otherwise;
}

static void read_plan(void) {
    const char *text = getenv("LAYER_FAIL");
    if (strcmp(plan.text, text ? text : "") == 0)
        return;
    memset(&plan, 0, sizeof plan);
    snprintf(plan.text, sizeof plan.text, "%s", text ? text : "");
    int used = 0;
    sscanf(plan.text, "%63s %15s%n", plan.call, plan.outcome, &used);
    char *rest = NULL;
    plan.count = strtol(plan.text + used, &rest, 10);
    plan.skip = strtol(rest, NULL, 10);
}

// `queue` is NULL for a call that has nothing to do with one.
static cl_int planned_status(const char *call, cl_command_queue queue) {
    pthread_mutex_lock(&plan_mutex);
    read_plan();
    bool loses = strcmp(plan.outcome, "lose") == 0;
    bool matches =
        (strcmp(plan.call, "*") == 0 || strcmp(plan.call, call) == 0) && (queue || !loses);
    long number = matches ? plan.seen++ - plan.skip : -1;
    bool is_due = number >= 0 && (plan.count == 0 || number < plan.count);
    if (number == 0)
        layer_failed_call = call;
    if (number == 0 && loses)
        plan.lost_queue = queue;
    cl_int status = queue && queue == plan.lost_queue ? CL_OUT_OF_RESOURCES
                    : is_due                          ? (cl_int)strtol(plan.outcome, NULL, 10)
                                                      : CL_SUCCESS;
    bool stalls = is_due && strcmp(plan.outcome, "stall") == 0;
    if (is_due && strcmp(plan.outcome, "crash") == 0)
        raise(SIGKILL);
    pthread_mutex_unlock(&plan_mutex);
    if (stalls)
        sleep((unsigned)number_from("LAYER_STALL_SECONDS", 60));
    return status;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parameter and argument lists.
#define FAILING(name, queue, parameters, arguments)                                                \
    static cl_int layer_##name parameters {                                                        \
        cl_int status = planned_status(#name, queue);                                              \
        return status ? status : driver->name arguments;                                           \
    }
#define ENQUEUING(name, parameters, arguments)                                                     \
    static cl_int layer_##name parameters {                                                        \
        cl_int status = planned_status(#name, queue);                                              \
        status = status ? status : driver->name arguments;                                         \
        layer_events += event && status == CL_SUCCESS;                                             \
        return status;                                                                             \
    }
#define CREATING(Type, name, counter, parameters, arguments)                                       \
    static Type layer_##name parameters {                                                          \
        cl_int planned = planned_status(#name, NULL);                                              \
        if (planned && status)                                                                     \
            *status = planned;                                                                     \
        Type object = planned ? NULL : driver->name arguments;                                     \
        counter += object != NULL;                                                                 \
        return object;                                                                             \
    }
#define RELEASING(Type, name, counter)                                                             \
    static cl_int layer_##name(Type object) {                                                      \
        counter--;                                                                                 \
        return driver->name(object);                                                               \
    }
// NOLINTEND(bugprone-macro-parentheses)

static cl_command_queue queue_of(cl_event event) {
    cl_command_queue queue = NULL;
    driver->clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue, NULL);
    return queue;
}

static atomic_long uncounted;

FAILING(clGetDeviceIDs, NULL,
        (cl_platform_id platform, cl_device_type type, cl_uint size, cl_device_id *ids,
         cl_uint *count),
        (platform, type, size, ids, count))
FAILING(clFinish, queue, (cl_command_queue queue), (queue))
FAILING(clFlush, queue, (cl_command_queue queue), (queue))
FAILING(clWaitForEvents, queue_of(events[0]), (cl_uint count, const cl_event *events),
        (count, events))
FAILING(clBuildProgram, NULL,
        (cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
         void (*notify)(cl_program, void *), void *data),
        (program, count, devices, options, notify, data))
FAILING(clGetProgramInfo, NULL,
        (cl_program program, cl_program_info name, size_t size, void *value, size_t *returned),
        (program, name, size, value, returned))
FAILING(clGetEventProfilingInfo, NULL,
        (cl_event event, cl_profiling_info name, size_t size, void *value, size_t *returned),
        (event, name, size, value, returned))
FAILING(clSetMemObjectDestructorCallback, NULL,
        (cl_mem memory, void (*notify)(cl_mem, void *), void *data), (memory, notify, data))
ENQUEUING(clEnqueueReadBuffer,
          (cl_command_queue queue, cl_mem memory, cl_bool blocks, size_t offset, size_t size,
           void *host, cl_uint count, const cl_event *events, cl_event *event),
          (queue, memory, blocks, offset, size, host, count, events, event))
ENQUEUING(clEnqueueWriteBuffer,
          (cl_command_queue queue, cl_mem memory, cl_bool blocks, size_t offset, size_t size,
           const void *host, cl_uint count, const cl_event *events, cl_event *event),
          (queue, memory, blocks, offset, size, host, count, events, event))
ENQUEUING(clEnqueueMarkerWithWaitList,
          (cl_command_queue queue, cl_uint count, const cl_event *events, cl_event *event),
          (queue, count, events, event))
CREATING(void *, clEnqueueMapBuffer, uncounted,
         (cl_command_queue queue, cl_mem memory, cl_bool blocks, cl_map_flags flags, size_t offset,
          size_t size, cl_uint count, const cl_event *events, cl_event *event, cl_int *status),
         (queue, memory, blocks, flags, offset, size, count, events, event, status))
CREATING(cl_context, clCreateContext, uncounted,
         (const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
          void (*notify)(const char *, const void *, size_t, void *), void *data, cl_int *status),
         (properties, count, devices, notify, data, status))
CREATING(cl_command_queue, clCreateCommandQueue, layer_queues,
         (cl_context context, cl_device_id device, cl_command_queue_properties properties,
          cl_int *status),
         (context, device, properties, status))
CREATING(cl_mem, clCreateBuffer, layer_buffers,
         (cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *status),
         (context, flags, size - number_from("LAYER_SHORTFALL", 0), host, status))
CREATING(cl_program, clCreateProgramWithBinary, layer_programs,
         (cl_context context, cl_uint count, const cl_device_id *devices, const size_t *sizes,
          const unsigned char **binaries, cl_int *statuses, cl_int *status),
         (context, count, devices, sizes, binaries, statuses, status))
CREATING(cl_kernel, clCreateKernel, layer_kernels,
         (cl_program program, const char *name, cl_int *status), (program, name, status))
RELEASING(cl_command_queue, clReleaseCommandQueue, layer_queues)
RELEASING(cl_mem, clReleaseMemObject, layer_buffers)
RELEASING(cl_event, clReleaseEvent, layer_events)
RELEASING(cl_program, clReleaseProgram, layer_programs)
RELEASING(cl_kernel, clReleaseKernel, layer_kernels)

// xpukern sets a kernel's struct last. It begins with the number of the first group.
static _Thread_local struct {
    cl_uint index;
    size_t size;
    cl_ulong words[128];
} last_argument;

static cl_int layer_clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size,
                                   const void *value) {
    if (size > sizeof last_argument.words)
        return CL_INVALID_ARG_SIZE;
    last_argument.index = index;
    last_argument.size = size;
    memcpy(last_argument.words, value, size);
    cl_int status = planned_status("clSetKernelArg", NULL);
    return status ? status : driver->clSetKernelArg(kernel, index, size, value);
}

static cl_int layer_clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                             cl_kernel_work_group_info name, size_t size,
                                             void *value, size_t *returned) {
    cl_int status = planned_status("clGetKernelWorkGroupInfo", NULL);
    if (!status)
        status = driver->clGetKernelWorkGroupInfo(kernel, device, name, size, value, returned);
    if (!status && name == CL_KERNEL_WORK_GROUP_SIZE)
        *(size_t *)value = number_from("LAYER_KERNEL_GROUP", *(size_t *)value);
    return status;
}

static cl_int check_limits(cl_command_queue queue, cl_kernel kernel, size_t group_size) {
    cl_device_id device = NULL;
    cl_ulong local_memory = 0;
    driver->clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
    driver->clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_memory,
                                     &local_memory, NULL);
    if (local_memory > number_from("LAYER_LOCAL_MEMORY", local_memory))
        return CL_OUT_OF_RESOURCES;
    return group_size > number_from("LAYER_KERNEL_GROUP", group_size) ? CL_INVALID_WORK_GROUP_SIZE
                                                                      : CL_SUCCESS;
}

static cl_int layer_clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                                           const size_t *offset, const size_t *global,
                                           const size_t *local, cl_uint count,
                                           const cl_event *events, cl_event *event) {
    cl_int status = planned_status("clEnqueueNDRangeKernel", queue);
    if (queue == plan.lost_queue && !event)
        return CL_SUCCESS;
    if (status || (status = check_limits(queue, kernel, *local)))
        return status;
    size_t first = getenv("LAYER_SPLIT") ? *global / *local / 2 * *local : 0,
           rest = *global - first;
    if (first) {
        driver->clEnqueueNDRangeKernel(queue, kernel, rank, offset, &first, local, 0, NULL, NULL);
        last_argument.words[0] += first / *local;
        driver->clSetKernelArg(kernel, last_argument.index, last_argument.size,
                               last_argument.words);
    }
    status = driver->clEnqueueNDRangeKernel(queue, kernel, rank, offset, &rest, local, count,
                                            events, event);
    layer_events += event && status == CL_SUCCESS;
    return status;
}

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
    if ((*status = planned_status("clCreateProgramWithSource", NULL)))
        return NULL;
    layer_programs++;
    return driver->clCreateProgramWithSource(context, count, sources, lengths, status);
}

static bool is_chosen(cl_device_id device) {
    cl_platform_id platform = NULL;
    cl_device_id devices[2] = {NULL};
    driver->clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    driver->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, NULL);
    return device == devices[number_from("LAYER_DEVICE", 1) != 0];
}

// Hosts are little-endian.
static bool change_number(cl_device_info name, void *value) {
    cl_ulong generation = number_from("LAYER_GENERATION", 0);
    const struct {
        cl_device_info name;
        size_t size;
        const char *variable;
        cl_ulong number;
    } changes[] = {
#define AS_GIVEN(name, Type, variable) {name, sizeof(Type), variable, number_from(variable, 0)}
        {CL_DEVICE_TYPE, sizeof(cl_device_type), "LAYER_GPU", CL_DEVICE_TYPE_GPU},
        {CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof(cl_bool), "LAYER_GPU", CL_FALSE},
        {CL_DEVICE_VENDOR_ID, sizeof(cl_uint), "LAYER_GPU", number_from("LAYER_VENDOR", 0)},
        {CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, sizeof(cl_uint), "LAYER_GPU", generation / 10},
        {CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, sizeof(cl_uint), "LAYER_GPU", generation % 10},
        AS_GIVEN(CL_DEVICE_VENDOR_ID, cl_uint, "LAYER_VENDOR"),
        AS_GIVEN(CL_DEVICE_LOCAL_MEM_SIZE, cl_ulong, "LAYER_LOCAL_MEMORY"),
        AS_GIVEN(CL_DEVICE_GLOBAL_MEM_SIZE, cl_ulong, "LAYER_MEMORY"),
        AS_GIVEN(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, cl_uint, "LAYER_VECTOR_WIDTH"),
        AS_GIVEN(CL_DEVICE_COMPILER_AVAILABLE, cl_bool, "LAYER_COMPILER"),
    };
    for (size_t i = 0; i < sizeof changes / sizeof changes[0]; i++) {
        if (changes[i].name == name && getenv(changes[i].variable))
            return memcpy(value, &changes[i].number, changes[i].size);
    }
    return false;
}

static cl_int layer_clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size,
                                    void *value, size_t *returned) {
    cl_int status = driver->clGetDeviceInfo(device, name, size, value, returned);
    if (!value || !is_chosen(device))
        return status;
    const char *extensions = getenv("LAYER_EXTENSIONS"), *device_name = getenv("LAYER_NAME");
    if (name == CL_DEVICE_EXTENSIONS)
        snprintf((char *)value + strlen(value), size - strlen(value), " %s %s",
                 extensions ? extensions : "",
                 getenv("LAYER_GENERATION") ? "cl_nv_compiler_options" : "");
    if (name == CL_DEVICE_NAME && device_name)
        snprintf(value, size, "%s", device_name);
    return change_number(name, value) ? CL_SUCCESS : status;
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
    WRAP(clBuildProgram);
    WRAP(clCreateBuffer);
    WRAP(clCreateCommandQueue);
    WRAP(clCreateContext);
    WRAP(clCreateKernel);
    WRAP(clCreateProgramWithBinary);
    WRAP(clCreateProgramWithSource);
    WRAP(clEnqueueMapBuffer);
    WRAP(clEnqueueMarkerWithWaitList);
    WRAP(clEnqueueNDRangeKernel);
    WRAP(clEnqueueReadBuffer);
    WRAP(clEnqueueWriteBuffer);
    WRAP(clFinish);
    WRAP(clFlush);
    WRAP(clGetDeviceIDs);
    WRAP(clGetDeviceInfo);
    WRAP(clGetEventProfilingInfo);
    WRAP(clGetKernelWorkGroupInfo);
    WRAP(clGetProgramInfo);
    WRAP(clReleaseCommandQueue);
    WRAP(clReleaseEvent);
    WRAP(clReleaseKernel);
    WRAP(clReleaseMemObject);
    WRAP(clReleaseProgram);
    WRAP(clSetKernelArg);
    WRAP(clSetMemObjectDestructorCallback);
    WRAP(clWaitForEvents);
    *num_entries_ret = num_entries < own_entries ? num_entries : own_entries;
    *layer_dispatch_ret = &layer;
    return CL_SUCCESS;
}
