// OpenCL devices: discovery, properties, and the state that each one owns.
#ifndef XK_DEVICE_H
#define XK_DEVICE_H

#include "runtime/error.h"
#include "runtime/os.h"

enum { XK_MAX_DEVICES = 64, XK_MAX_PLATFORMS = 32 };

enum {
    XK_VENDOR_AMD = 0x1002,
    XK_VENDOR_NVIDIA = 0x10DE,
    XK_VENDOR_ARM = 0x13B5,
    XK_VENDOR_INTEL = 0x8086,
    XK_VENDOR_APPLE = 0x1027F00,
};

// In the order in which devices are listed.
typedef enum {
    XK_DISCRETE_GPU,
    XK_INTEGRATED_GPU,
    XK_ACCELERATOR,
    XK_CPU_RUNTIME,
} XkDeviceKind;

typedef struct {
    int64_t launches, compiles, bytes_to_device, bytes_to_host, memory_in_use, memory_cached;
} XkStats;

// The place of a kernel or buffer among the queued work; see runtime/in_flight.h.
typedef struct {
    XkLink link;
    int64_t clock;
} XkLaunchStamp;

typedef struct XkDevice {
    int index;
    XkDeviceKind kind;
    cl_platform_id platform_id;
    cl_device_id id;
    char name[256], platform[256], driver_version[256];
    uint32_t vendor_id;
    int ptx_generation; // 90 for compute capability 9.0 under NVIDIA's driver; otherwise 0.
    int vector_bytes;
    bool has_fp64, has_fp16, has_atomic64, has_integer_dot, has_timer;
    bool checks_accesses; // It is a simulator that reports any access outside a buffer.
    bool shares_host_memory, has_simd_vectors;
    bool flushes_float32, rounds_float32_division, has_float32_fma;
    int64_t total_memory, max_allocation, local_memory, max_group_size, compute_units;

    // Everything below is used only between `xk_device_enter` and `xk_device_leave`.
    XkLock lock;
    bool trace;
    bool refuses_matrix_units, refuses_byte_dot; // The compiler rejected a kernel with them.
    XkStats stats;
    cl_context context;
    struct XkQueue *queue;
    struct XkPool *pool;
    struct XkKernelTable *kernels;
    struct XkStaging *staging;
} XkDevice;

typedef struct {
    char name[256];
    XkDeviceKind kind;
    int platform;
    const char *reason;
} XkLeftOut;

typedef struct {
    cl_platform_id id;
    char name[256], version[256];
    cl_int status; // Of the request for its devices.
} XkPlatform;

// What discovery met besides usable devices.
typedef struct {
    const char *loader; // Its path, or NULL.
    int platform_count, left_out_count;
    XkPlatform platforms[XK_MAX_PLATFORMS];
    XkLeftOut left_out[XK_MAX_DEVICES];
} XkSurvey;

// The first call looks for devices; nothing touches a driver before it.
int xk_device_count(void);
XkDevice *xk_device(int index);
// Why there is no device, or NULL.
const char *xk_no_device_reason(void);
const XkSurvey *xk_survey(void);

// Takes the device for this thread, and opens it on first use.
bool xk_device_enter(XkDevice *device);
// Takes an open device if that needs no wait.
bool xk_device_try_enter(XkDevice *device);
void xk_device_leave(XkDevice *device);

// Lets the drivers come to rest. No other thread may start using one afterwards.
void xk_finish_at_exit(void);

void xk_trace(const XkDevice *device, const char *format, ...) XK_PRINTF(2);

#endif
