// Finds the usable devices of all platforms and puts them in a stable order.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/device.h"

static XkDevice devices[XK_MAX_DEVICES];
static int device_count = -1;
static const char *no_device_reason;
static XkSurvey survey;

// Reads an integer of any width; hosts are little-endian. An unanswered query gives 0.
static int64_t query_number(cl_device_id id, cl_uint name) {
    int64_t values[8] = {0};
    xk_cl.GetDeviceInfo(id, name, sizeof values, values, NULL);
    return values[0];
}

static void query_text(cl_device_id id, cl_uint name, char *text, size_t size) {
    if (xk_cl.GetDeviceInfo(id, name, size, text, NULL) != XK_CL_SUCCESS)
        text[0] = '\0';
}

static bool supports_opencl_1_2(cl_device_id id) {
    char version[256];
    query_text(id, XK_CL_DEVICE_VERSION, version, sizeof version);
    return strncmp(version, "OpenCL 1.2", strlen("OpenCL 1.2")) >= 0;
}

// NULL if it is usable.
static const char *find_obstacle(cl_device_id id) {
    if (!supports_opencl_1_2(id))
        return "it does not offer OpenCL 1.2";
    if (!query_number(id, XK_CL_DEVICE_AVAILABLE))
        return "its driver reports it as unavailable";
    if (!query_number(id, XK_CL_DEVICE_COMPILER_AVAILABLE))
        return "its driver has no compiler";
    if (!query_number(id, XK_CL_DEVICE_ENDIAN_LITTLE))
        return "it is big-endian";
    return device_count < XK_MAX_DEVICES ? NULL : "64 devices come before it";
}

// The extension list is the one reliable sign of fp64: Apple reports a vector width without it.
static void read_extensions(XkDevice *device) {
    static char extensions[1 << 15];
    query_text(device->id, XK_CL_DEVICE_EXTENSIONS, extensions, sizeof extensions);
    device->has_fp64 = strstr(extensions, "cl_khr_fp64");
    device->has_fp16 = strstr(extensions, "cl_khr_fp16");
    device->has_atomic64 = strstr(extensions, "cl_khr_int64_base_atomics");
    device->has_integer_dot = strstr(extensions, "cl_khr_integer_dot_product");
    if (strstr(extensions, "cl_nv_compiler_options"))
        device->ptx_generation =
            (int)(10 * query_number(device->id, XK_CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                  query_number(device->id, XK_CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
}

// Intel's CPU runtime also offers itself as an accelerator, an "FPGA Emulation Device".
static XkDeviceKind kind_of(cl_device_id id, const char *name) {
    int64_t type = query_number(id, XK_CL_DEVICE_TYPE);
    if (type & XK_CL_DEVICE_TYPE_CPU || strstr(name, "FPGA Emulation"))
        return XK_CPU_RUNTIME;
    if (type & XK_CL_DEVICE_TYPE_GPU)
        return query_number(id, XK_CL_DEVICE_HOST_UNIFIED_MEMORY) ? XK_INTEGRATED_GPU
                                                                  : XK_DISCRETE_GPU;
    return XK_ACCELERATOR;
}

static void describe(XkDevice *device, const XkPlatform *platform, cl_device_id id) {
    device->platform_id = platform->id;
    device->id = id;
    memcpy(device->platform, platform->name, sizeof device->platform);
    query_text(id, XK_CL_DEVICE_NAME, device->name, sizeof device->name);
    query_text(id, XK_CL_DRIVER_VERSION, device->driver_version, sizeof device->driver_version);
    read_extensions(device);
    device->vendor_id = (uint32_t)query_number(id, XK_CL_DEVICE_VENDOR_ID);
    device->shares_host_memory = query_number(id, XK_CL_DEVICE_HOST_UNIFIED_MEMORY);
    device->kind = kind_of(id, device->name);
    device->checks_accesses = strcmp(platform->name, "Oclgrind") == 0;
    device->has_timer = query_number(id, XK_CL_DEVICE_PROFILING_TIMER_RESOLUTION);
    device->vector_bytes = 4 * (int)query_number(id, XK_CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
    device->has_simd_vectors = device->kind == XK_CPU_RUNTIME && device->vector_bytes > 4;

    int64_t float32 = query_number(id, XK_CL_DEVICE_SINGLE_FP_CONFIG);
    device->flushes_float32 = !(float32 & XK_CL_FP_DENORM);
    device->rounds_float32_division = float32 & XK_CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    device->has_float32_fma = float32 & XK_CL_FP_FMA;

    device->total_memory = query_number(id, XK_CL_DEVICE_GLOBAL_MEM_SIZE);
    device->max_allocation = query_number(id, XK_CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    device->local_memory = query_number(id, XK_CL_DEVICE_LOCAL_MEM_SIZE);
    device->compute_units = xk_max(query_number(id, XK_CL_DEVICE_MAX_COMPUTE_UNITS), 1);
    device->max_group_size = xk_max(xk_min(query_number(id, XK_CL_DEVICE_MAX_WORK_GROUP_SIZE),
                                           query_number(id, XK_CL_DEVICE_MAX_WORK_ITEM_SIZES)),
                                    1);
}

static void leave_out(const XkPlatform *platform, cl_device_id id, const char *reason) {
    if (survey.left_out_count == XK_LENGTH(survey.left_out))
        return;
    XkLeftOut *entry = &survey.left_out[survey.left_out_count++];
    query_text(id, XK_CL_DEVICE_NAME, entry->name, sizeof entry->name);
    entry->kind = kind_of(id, entry->name);
    entry->platform = (int)(platform - survey.platforms);
    entry->reason = reason;
}

static cl_int add_devices(const XkPlatform *platform, cl_ulong types) {
    cl_device_id ids[XK_MAX_DEVICES];
    cl_uint count = 0;
    cl_int status = xk_cl.GetDeviceIDs(platform->id, types, XK_MAX_DEVICES, ids, &count);
    for (int i = 0; status == XK_CL_SUCCESS && i < xk_min(count, XK_MAX_DEVICES); i++) {
        const char *obstacle = find_obstacle(ids[i]);
        if (obstacle) {
            leave_out(platform, ids[i], obstacle);
        } else {
            describe(&devices[device_count], platform, ids[i]);
            devices[device_count].index = device_count;
            device_count++;
        }
    }
    return status;
}

static void add_platform(cl_platform_id id) {
    XkPlatform *platform = &survey.platforms[survey.platform_count++];
    platform->id = id;
    xk_cl.GetPlatformInfo(id, XK_CL_PLATFORM_NAME, sizeof platform->name, platform->name, NULL);
    xk_cl.GetPlatformInfo(id, XK_CL_PLATFORM_VERSION, sizeof platform->version, platform->version,
                          NULL);
    platform->status = add_devices(platform, XK_CL_DEVICE_TYPE_CPU | XK_CL_DEVICE_TYPE_GPU |
                                                 XK_CL_DEVICE_TYPE_ACCELERATOR);
}

// Platforms go by name because loaders list them in directory order.
static int compare_devices(const void *left, const void *right) {
    const XkDevice *a = left, *b = right;
    if (a->kind != b->kind)
        return (int)a->kind - (int)b->kind;
    int by_platform = strcmp(a->platform, b->platform);
    return by_platform ? by_platform : a->index - b->index;
}

static void discover(void) {
    device_count = 0;
    no_device_reason = xk_cl_load(&survey.loader);
    if (no_device_reason)
        return;
    xk_watch_for_fork();
    cl_platform_id platforms[XK_MAX_PLATFORMS];
    cl_uint count = 0;
    if (xk_cl.GetPlatformIDs(XK_MAX_PLATFORMS, platforms, &count) != XK_CL_SUCCESS)
        count = 0;
    for (int i = 0; i < xk_min(count, XK_MAX_PLATFORMS); i++)
        add_platform(platforms[i]);
    qsort(devices, device_count, sizeof devices[0], compare_devices);
    for (int i = 0; i < device_count; i++) {
        devices[i].index = i;
        xk_lock_init(&devices[i].lock);
    }
    if (device_count == 0)
        no_device_reason = count ? "no installed OpenCL driver offers a usable OpenCL 1.2 device"
                                 : "the OpenCL loader found no driver";
}

int xk_device_count(void) {
    if (device_count < 0)
        discover();
    return device_count;
}

XkDevice *xk_device(int index) { return &devices[index]; }

const char *xk_no_device_reason(void) { return no_device_reason; }

const XkSurvey *xk_survey(void) { return &survey; }
