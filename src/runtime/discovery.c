// Finds the usable devices of all platforms and puts them in a stable order.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/device.h"

enum { MAX_PLATFORMS = 32 };

static XkDevice devices[XK_MAX_DEVICES];
static int device_count = -1;
static const char *no_device_reason;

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

static bool is_usable(cl_device_id id) {
    return query_number(id, XK_CL_DEVICE_AVAILABLE) &&
           query_number(id, XK_CL_DEVICE_COMPILER_AVAILABLE) &&
           query_number(id, XK_CL_DEVICE_ENDIAN_LITTLE) && supports_opencl_1_2(id);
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

static XkDeviceKind kind_of(const XkDevice *device) {
    int64_t type = query_number(device->id, XK_CL_DEVICE_TYPE);
    if (type & XK_CL_DEVICE_TYPE_CPU)
        return XK_CPU_RUNTIME;
    if (type & XK_CL_DEVICE_TYPE_GPU)
        return device->shares_host_memory ? XK_INTEGRATED_GPU : XK_DISCRETE_GPU;
    return XK_ACCELERATOR;
}

static void describe(XkDevice *device, cl_platform_id platform, cl_device_id id) {
    device->platform_id = platform;
    device->id = id;
    xk_cl.GetPlatformInfo(platform, XK_CL_PLATFORM_NAME, sizeof device->platform, device->platform,
                          NULL);
    query_text(id, XK_CL_DEVICE_NAME, device->name, sizeof device->name);
    query_text(id, XK_CL_DRIVER_VERSION, device->driver_version, sizeof device->driver_version);
    read_extensions(device);
    device->vendor_id = (uint32_t)query_number(id, XK_CL_DEVICE_VENDOR_ID);
    device->shares_host_memory = query_number(id, XK_CL_DEVICE_HOST_UNIFIED_MEMORY);
    device->kind = kind_of(device);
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

static void add_devices_of(cl_platform_id platform) {
    cl_device_id ids[XK_MAX_DEVICES];
    cl_uint count = 0;
    cl_ulong types = XK_CL_DEVICE_TYPE_CPU | XK_CL_DEVICE_TYPE_GPU | XK_CL_DEVICE_TYPE_ACCELERATOR;
    if (xk_cl.GetDeviceIDs(platform, types, XK_MAX_DEVICES, ids, &count) != XK_CL_SUCCESS)
        return;
    for (int i = 0; i < xk_min(count, XK_MAX_DEVICES) && device_count < XK_MAX_DEVICES; i++) {
        if (is_usable(ids[i])) {
            describe(&devices[device_count], platform, ids[i]);
            devices[device_count].index = device_count;
            device_count++;
        }
    }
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
    no_device_reason = xk_cl_load();
    if (no_device_reason)
        return;
    xk_watch_for_fork();
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    if (xk_cl.GetPlatformIDs(MAX_PLATFORMS, platforms, &count) != XK_CL_SUCCESS)
        count = 0;
    for (int i = 0; i < xk_min(count, MAX_PLATFORMS); i++)
        add_devices_of(platforms[i]);
    qsort(devices, device_count, sizeof devices[0], compare_devices);
    for (int i = 0; i < device_count; i++) {
        devices[i].index = i;
        xk_mutex_init(&devices[i].mutex);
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
