// The part of OpenCL 1.2 that xpukern calls, declared here so that building needs no SDK.
// tests/test_portability.py checks both tables against the Khronos headers.
#ifndef XK_CL_API_H
#define XK_CL_API_H

#include <stddef.h>
#include <stdint.h>

#ifndef CL_VERSION_1_2
typedef int32_t cl_int;
typedef uint32_t cl_uint;
typedef uint64_t cl_ulong;
typedef struct XkClPlatform *cl_platform_id;
typedef struct XkClDevice *cl_device_id;
typedef struct XkClContext *cl_context;
typedef struct XkClQueue *cl_command_queue;
typedef struct XkClMem *cl_mem;
typedef struct XkClProgram *cl_program;
typedef struct XkClKernel *cl_kernel;
typedef struct XkClEvent *cl_event;
#endif

typedef void (*XkClContextCallback)(const char *, const void *, size_t, void *);
typedef void (*XkClMemoryCallback)(cl_mem, void *);
typedef void (*XkClBuildCallback)(cl_program, void *);

// clang-format off
#define XK_CL_FUNCTIONS(X) \
    X(cl_int, GetPlatformIDs, (cl_uint, cl_platform_id *, cl_uint *)) \
    X(cl_int, GetPlatformInfo, (cl_platform_id, cl_uint, size_t, void *, size_t *)) \
    X(cl_int, GetDeviceIDs, (cl_platform_id, cl_ulong, cl_uint, cl_device_id *, cl_uint *)) \
    X(cl_int, GetDeviceInfo, (cl_device_id, cl_uint, size_t, void *, size_t *)) \
    X(cl_context, CreateContext, \
      (const intptr_t *, cl_uint, const cl_device_id *, XkClContextCallback, void *, cl_int *)) \
    X(cl_command_queue, CreateCommandQueue, (cl_context, cl_device_id, cl_ulong, cl_int *)) \
    X(cl_int, ReleaseCommandQueue, (cl_command_queue)) \
    X(cl_mem, CreateBuffer, (cl_context, cl_ulong, size_t, void *, cl_int *)) \
    X(cl_int, SetMemObjectDestructorCallback, (cl_mem, XkClMemoryCallback, void *)) \
    X(cl_int, ReleaseMemObject, (cl_mem)) \
    X(cl_program, CreateProgramWithSource, \
      (cl_context, cl_uint, const char **, const size_t *, cl_int *)) \
    X(cl_program, CreateProgramWithBinary, \
      (cl_context, cl_uint, const cl_device_id *, const size_t *, const unsigned char **, \
       cl_int *, cl_int *)) \
    X(cl_int, BuildProgram, \
      (cl_program, cl_uint, const cl_device_id *, const char *, XkClBuildCallback, void *)) \
    X(cl_int, GetProgramInfo, (cl_program, cl_uint, size_t, void *, size_t *)) \
    X(cl_int, GetProgramBuildInfo, (cl_program, cl_device_id, cl_uint, size_t, void *, size_t *)) \
    X(cl_int, ReleaseProgram, (cl_program)) \
    X(cl_kernel, CreateKernel, (cl_program, const char *, cl_int *)) \
    X(cl_int, GetKernelWorkGroupInfo, \
      (cl_kernel, cl_device_id, cl_uint, size_t, void *, size_t *)) \
    X(cl_int, SetKernelArg, (cl_kernel, cl_uint, size_t, const void *)) \
    X(cl_int, ReleaseKernel, (cl_kernel)) \
    X(cl_int, EnqueueNDRangeKernel, \
      (cl_command_queue, cl_kernel, cl_uint, const size_t *, const size_t *, const size_t *, \
       cl_uint, const cl_event *, cl_event *)) \
    X(cl_int, EnqueueReadBuffer, \
      (cl_command_queue, cl_mem, cl_uint, size_t, size_t, void *, cl_uint, const cl_event *, \
       cl_event *)) \
    X(cl_int, EnqueueWriteBuffer, \
      (cl_command_queue, cl_mem, cl_uint, size_t, size_t, const void *, cl_uint, \
       const cl_event *, cl_event *)) \
    X(void *, EnqueueMapBuffer, \
      (cl_command_queue, cl_mem, cl_uint, cl_ulong, size_t, size_t, cl_uint, const cl_event *, \
       cl_event *, cl_int *)) \
    X(cl_int, EnqueueUnmapMemObject, \
      (cl_command_queue, cl_mem, void *, cl_uint, const cl_event *, cl_event *)) \
    X(cl_int, EnqueueMarkerWithWaitList, \
      (cl_command_queue, cl_uint, const cl_event *, cl_event *)) \
    X(cl_int, WaitForEvents, (cl_uint, const cl_event *)) \
    X(cl_int, GetEventProfilingInfo, (cl_event, cl_uint, size_t, void *, size_t *)) \
    X(cl_int, ReleaseEvent, (cl_event)) \
    X(cl_int, Flush, (cl_command_queue)) \
    X(cl_int, Finish, (cl_command_queue))

#define XK_CL_CONSTANTS(X) \
    X(PLATFORM_VERSION, 0x0901) \
    X(PLATFORM_NAME, 0x0902) \
    X(DEVICE_TYPE_CPU, 1 << 1) \
    X(DEVICE_TYPE_GPU, 1 << 2) \
    X(DEVICE_TYPE_ACCELERATOR, 1 << 3) \
    X(DEVICE_TYPE, 0x1000) \
    X(DEVICE_VENDOR_ID, 0x1001) \
    X(DEVICE_MAX_COMPUTE_UNITS, 0x1002) \
    X(DEVICE_MAX_WORK_GROUP_SIZE, 0x1004) \
    X(DEVICE_MAX_WORK_ITEM_SIZES, 0x1005) \
    X(DEVICE_MAX_MEM_ALLOC_SIZE, 0x1010) \
    X(DEVICE_SINGLE_FP_CONFIG, 0x101B) \
    X(DEVICE_GLOBAL_MEM_SIZE, 0x101F) \
    X(DEVICE_LOCAL_MEM_SIZE, 0x1023) \
    X(DEVICE_PROFILING_TIMER_RESOLUTION, 0x1025) \
    X(DEVICE_ENDIAN_LITTLE, 0x1026) \
    X(DEVICE_AVAILABLE, 0x1027) \
    X(DEVICE_COMPILER_AVAILABLE, 0x1028) \
    X(DEVICE_NAME, 0x102B) \
    X(DRIVER_VERSION, 0x102D) \
    X(DEVICE_VERSION, 0x102F) \
    X(DEVICE_EXTENSIONS, 0x1030) \
    X(DEVICE_HOST_UNIFIED_MEMORY, 0x1035) \
    X(DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, 0x103A) \
    X(DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, 0x4000) \
    X(DEVICE_COMPUTE_CAPABILITY_MINOR_NV, 0x4001) \
    X(FP_DENORM, 1 << 0) \
    X(FP_FMA, 1 << 5) \
    X(FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, 1 << 7) \
    X(CONTEXT_PLATFORM, 0x1084) \
    X(QUEUE_PROFILING_ENABLE, 1 << 1) \
    X(MEM_READ_WRITE, 1 << 0) \
    X(MEM_USE_HOST_PTR, 1 << 3) \
    X(MEM_ALLOC_HOST_PTR, 1 << 4) \
    X(MAP_READ, 1 << 0) \
    X(MAP_WRITE, 1 << 1) \
    X(PROGRAM_BINARY_SIZES, 0x1165) \
    X(PROGRAM_BINARIES, 0x1166) \
    X(PROGRAM_BUILD_LOG, 0x1183) \
    X(KERNEL_WORK_GROUP_SIZE, 0x11B0) \
    X(PROFILING_COMMAND_QUEUED, 0x1280) \
    X(PROFILING_COMMAND_START, 0x1282) \
    X(PROFILING_COMMAND_END, 0x1283)

#define XK_CL_STATUSES(X) \
    X(SUCCESS, 0) \
    X(DEVICE_NOT_FOUND, -1) \
    X(DEVICE_NOT_AVAILABLE, -2) \
    X(COMPILER_NOT_AVAILABLE, -3) \
    X(MEM_OBJECT_ALLOCATION_FAILURE, -4) \
    X(OUT_OF_RESOURCES, -5) \
    X(OUT_OF_HOST_MEMORY, -6) \
    X(BUILD_PROGRAM_FAILURE, -11) \
    X(MAP_FAILURE, -12) \
    X(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, -14) \
    X(INVALID_VALUE, -30) \
    X(INVALID_DEVICE_TYPE, -31) \
    X(INVALID_PLATFORM, -32) \
    X(INVALID_DEVICE, -33) \
    X(INVALID_CONTEXT, -34) \
    X(INVALID_QUEUE_PROPERTIES, -35) \
    X(INVALID_COMMAND_QUEUE, -36) \
    X(INVALID_HOST_PTR, -37) \
    X(INVALID_MEM_OBJECT, -38) \
    X(INVALID_BINARY, -42) \
    X(INVALID_BUILD_OPTIONS, -43) \
    X(INVALID_PROGRAM, -44) \
    X(INVALID_PROGRAM_EXECUTABLE, -45) \
    X(INVALID_KERNEL_NAME, -46) \
    X(INVALID_KERNEL_DEFINITION, -47) \
    X(INVALID_KERNEL, -48) \
    X(INVALID_ARG_INDEX, -49) \
    X(INVALID_ARG_VALUE, -50) \
    X(INVALID_ARG_SIZE, -51) \
    X(INVALID_KERNEL_ARGS, -52) \
    X(INVALID_WORK_DIMENSION, -53) \
    X(INVALID_WORK_GROUP_SIZE, -54) \
    X(INVALID_WORK_ITEM_SIZE, -55) \
    X(INVALID_GLOBAL_OFFSET, -56) \
    X(INVALID_EVENT_WAIT_LIST, -57) \
    X(INVALID_EVENT, -58) \
    X(INVALID_OPERATION, -59) \
    X(INVALID_BUFFER_SIZE, -61) \
    X(INVALID_GLOBAL_WORK_SIZE, -63) \
    X(INVALID_PROPERTY, -64) \
    X(PLATFORM_NOT_FOUND_KHR, -1001)
// clang-format on

#define XK_CL_ENUMERATOR(name, value) XK_CL_##name = (value),
enum { XK_CL_CONSTANTS(XK_CL_ENUMERATOR) XK_CL_STATUSES(XK_CL_ENUMERATOR) };

// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declaration.
#define XK_CL_POINTER(result, name, parameters) result(*name) parameters;
typedef struct {
    XK_CL_FUNCTIONS(XK_CL_POINTER)
} XkClApi;

extern XkClApi xk_cl;

// Fills `xk_cl`, and gives the loader's path. Returns NULL, or why OpenCL cannot be used.
const char *xk_cl_load(const char **path);
const char *xk_cl_status_name(cl_int status);

#endif
