// Device memory. The queue is in order, so a released buffer can be reused at once.
#ifndef XK_POOL_H
#define XK_POOL_H

#include "runtime/device.h"

typedef struct {
    cl_mem memory;
    int64_t capacity;
    bool has_contents; // Whether anything has been written to it.
    XkLaunchStamp written;
    const struct XkKernel *writer; // Valid while that write is in flight.
    char loss[256];                // Why its contents cannot be trusted, or empty.
    XkLink same_size, by_age;      // While the pool holds it.
} XkBuffer;

bool xk_pool_open(XkDevice *device);
// Fails if the device can never hold a buffer of this size.
bool xk_check_buffer_size(const XkDevice *device, int64_t bytes);
XkBuffer *xk_buffer_new(XkDevice *device, int64_t bytes);
void xk_buffer_release(XkDevice *device, XkBuffer *buffer);
void xk_pool_empty(XkDevice *device);

// Drivers may allocate as late as a buffer's first use, so any call can report a shortage.
bool xk_is_shortage(cl_int status);
// Gives the driver all that the pool holds. Unless that fails, the caller should try once more.
bool xk_pool_recover(XkDevice *device);
// If the last error is a lack of memory, adds the sizes to it. Returns false.
bool xk_explain_shortage(const XkDevice *device, int64_t bytes);

#endif
