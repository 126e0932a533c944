#include "runtime/pool.h"

#include <inttypes.h>
#include <stdlib.h>

#include "runtime/queue.h"

// Sizes round up to one of eight steps per power of two, which wastes at most an eighth.
enum { SMALLEST_LOG2 = 9, STEPS_LOG2 = 3, CLASS_COUNT = 64 << STEPS_LOG2 };

enum { MIN_HUGE_BYTES = 4 << 20 };

typedef struct XkPool {
    XkLink by_size[CLASS_COUNT];
    XkLink by_age;
} XkPool;

static int size_class(int64_t bytes, int64_t *capacity) {
    bytes = xk_max(bytes, 1 << SMALLEST_LOG2);
    int step_log2 = xk_ceil_log2(bytes) - 1 - STEPS_LOG2;
    int64_t steps = xk_ceil_div(bytes, (int64_t)1 << step_log2);
    *capacity = steps << step_log2;
    return (step_log2 << STEPS_LOG2) + (int)steps;
}

// Memory that is shared with the host is missed sooner.
static int64_t cache_limit(const XkDevice *device) {
    if (device->checks_accesses)
        return 0;
    return device->total_memory / (device->shares_host_memory ? 8 : 4);
}

bool xk_pool_open(XkDevice *device) {
    XkPool *pool = device->pool = xk_allocate(sizeof *pool);
    if (!pool)
        return false;
    for (int i = 0; i < CLASS_COUNT; i++)
        xk_link_init(&pool->by_size[i]);
    xk_link_init(&pool->by_age);
    return true;
}

static void take_from_pool(XkDevice *device, XkBuffer *buffer) {
    xk_unlink(&buffer->same_size);
    xk_unlink(&buffer->by_age);
    device->stats.memory_cached -= buffer->capacity;
}

static void shrink_pool(XkDevice *device, int64_t limit) {
    while (device->stats.memory_cached > xk_max(limit, 0)) {
        // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): unlinking has moved the head on.
        XkBuffer *oldest = XK_CONTAINER(device->pool->by_age.next, XkBuffer, by_age);
        take_from_pool(device, oldest);
        xk_queue_release_memory(device, oldest->memory, oldest->capacity);
        free(oldest);
    }
}

void xk_pool_empty(XkDevice *device) { shrink_pool(device, 0); }

bool xk_is_shortage(cl_int status) {
    return status == XK_CL_MEM_OBJECT_ALLOCATION_FAILURE || status == XK_CL_OUT_OF_RESOURCES ||
           status == XK_CL_OUT_OF_HOST_MEMORY;
}

bool xk_pool_recover(XkDevice *device) {
    xk_pool_empty(device);
    // Released buffers come back only when the commands that use them have run.
    return xk_queue_finish(device);
}

static void add_sizes(const XkDevice *device, int64_t bytes, const char *limit_name,
                      int64_t limit) {
    xk_extend_error("cannot allocate %" PRId64 " bytes with %" PRId64 " in use: the device's %s is "
                    "%" PRId64 " bytes",
                    bytes, device->stats.memory_in_use, limit_name, limit);
}

bool xk_explain_shortage(const XkDevice *device, int64_t bytes) {
    if (xk_last_error()->kind == XK_ERROR_MEMORY) {
        xk_extend_error("; the driver ");
        add_sizes(device, bytes, "total_memory", device->total_memory);
        xk_extend_error(", of which other programs may hold some");
    }
    return false;
}

static bool fail_to_allocate(const XkDevice *device, int64_t bytes, const char *limit_name,
                             int64_t limit) {
    xk_set_error(XK_ERROR_MEMORY, "%s", "");
    add_sizes(device, bytes, limit_name, limit);
    return false;
}

bool xk_check_buffer_size(const XkDevice *device, int64_t bytes) {
    return bytes <= device->max_allocation ||
           fail_to_allocate(device, bytes, "max_allocation", device->max_allocation);
}

static void free_pages(cl_mem memory, void *pages) {
    (void)memory;
    xk_free_huge_pages(pages);
}

// A CPU runtime would use small pages, whose faults and TLB misses halve the speed of many kernels.
static cl_mem create_memory(const XkDevice *device, int64_t bytes, cl_int *status) {
    void *pages =
        device->has_simd_vectors && bytes >= MIN_HUGE_BYTES ? xk_allocate_huge_pages(bytes) : NULL;
    cl_ulong flags = XK_CL_MEM_READ_WRITE | (pages ? XK_CL_MEM_USE_HOST_PTR : 0);
    cl_mem memory = xk_cl.CreateBuffer(device->context, flags, bytes, pages, status);
    if (memory && pages) {
        *status = xk_cl.SetMemObjectDestructorCallback(memory, free_pages, pages);
        if (*status != XK_CL_SUCCESS)
            xk_cl.ReleaseMemObject(memory);
    }
    if (*status != XK_CL_SUCCESS)
        xk_free_huge_pages(pages);
    return memory;
}

static cl_mem obtain_memory(XkDevice *device, int64_t bytes) {
    // Leave a margin for the driver and for other programs.
    shrink_pool(device, device->total_memory / 8 * 7 - device->stats.memory_in_use - bytes);
    cl_int status = XK_CL_SUCCESS;
    cl_mem memory = create_memory(device, bytes, &status);
    if (xk_is_shortage(status)) {
        if (!xk_pool_recover(device))
            return NULL;
        memory = create_memory(device, bytes, &status);
    }
    if (xk_check(status, "clCreateBuffer"))
        return memory;
    if (xk_is_shortage(status) || status == XK_CL_INVALID_BUFFER_SIZE)
        xk_reclassify_error(XK_ERROR_MEMORY);
    xk_explain_shortage(device, bytes);
    return NULL;
}

static XkBuffer *create_buffer(XkDevice *device, int64_t capacity) {
    XkBuffer *buffer = xk_allocate(sizeof *buffer);
    if (!buffer || !(buffer->memory = obtain_memory(device, capacity))) {
        free(buffer);
        return NULL;
    }
    buffer->capacity = capacity;
    xk_link_init(&buffer->written.link);
    return buffer;
}

XkBuffer *xk_buffer_new(XkDevice *device, int64_t bytes) {
    if (!xk_check_buffer_size(device, bytes))
        return NULL;
    int64_t room = device->total_memory - device->stats.memory_in_use;
    if (bytes > room) {
        fail_to_allocate(device, bytes, "total_memory", device->total_memory);
        return NULL;
    }
    int64_t capacity = 0;
    XkLink *candidates = &device->pool->by_size[size_class(bytes, &capacity)];
    // Rounding must not push a request that fits past a limit, nor hide an overrun from a checker.
    capacity =
        xk_min(capacity, device->checks_accesses ? bytes : xk_min(device->max_allocation, room));
    XkBuffer *buffer = XK_CONTAINER(candidates->previous, XkBuffer, same_size);
    if (xk_is_linked(candidates) && buffer->capacity >= bytes)
        take_from_pool(device, buffer);
    else if (!(buffer = create_buffer(device, capacity)))
        return NULL;
    device->stats.memory_in_use += buffer->capacity;
    buffer->has_contents = false;
    buffer->loss[0] = '\0';
    return buffer;
}

void xk_buffer_release(XkDevice *device, XkBuffer *buffer) {
    int64_t capacity = 0;
    xk_unlink(&buffer->written.link);
    xk_link_append(&device->pool->by_size[size_class(buffer->capacity, &capacity)],
                   &buffer->same_size);
    xk_link_append(&device->pool->by_age, &buffer->by_age);
    device->stats.memory_in_use -= buffer->capacity;
    device->stats.memory_cached += buffer->capacity;
    shrink_pool(device, cache_limit(device));
}
