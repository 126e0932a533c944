// Device memory. The queue is in order, so a released buffer can be reused at once.
#ifndef XK_POOL_H
#define XK_POOL_H

#include "runtime/device.h"

typedef struct {
    cl_mem memory;
    int64_t capacity;
    // The queue's clock at the last write, and whether that write stopped half-way.
    int64_t written_at;
    bool spoiled;
    XkLink same_size, by_age; // While the pool holds it.
} XkBuffer;

bool xk_pool_open(XkDevice *device);
// Fails if the device can never hold a buffer of this size.
bool xk_check_buffer_size(const XkDevice *device, int64_t bytes);
XkBuffer *xk_buffer_new(XkDevice *device, int64_t bytes);
void xk_buffer_release(XkDevice *device, XkBuffer *buffer);
void xk_pool_empty(XkDevice *device);

// Drivers may allocate as late as a buffer's first use. If `status` reports a shortage and the
// pool can give memory back, it does, and the caller should try again.
bool xk_pool_recover(XkDevice *device, cl_int status);

#endif
