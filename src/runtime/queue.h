// A device's in-order queue: the one launch function, waits, and the bound on queued work.
#ifndef XK_QUEUE_H
#define XK_QUEUE_H

#include "runtime/kernel.h"
#include "runtime/pool.h"

// OpenCL guarantees this many bytes for all of a kernel's arguments together.
enum { XK_MAX_ARGUMENT_BYTES = 1024 };

// Every kernel takes its buffers and then one struct, whose first member `ulong first_group`
// the launch fills in. The last `output_count` buffers are written.
typedef struct {
    XkBuffer *const *buffers;
    int buffer_count, output_count;
    void *arguments;
    size_t argument_bytes;
    int64_t group_size, group_count;
    int64_t item_cost; // Roughly the instructions of one work-item.
} XkLaunch;

bool xk_queue_open(XkDevice *device);
cl_command_queue xk_queue_handle(const XkDevice *device);

// The largest power of two, up to `wanted`, that the kernel and the device accept.
int64_t xk_fit_group_size(const XkKernel *kernel, int64_t wanted);
bool xk_launch(XkDevice *device, const XkKernel *kernel, const XkLaunch *launch);
bool xk_queue_finish(XkDevice *device);

// Takes the outcome of a wait for everything queued. After a failure, no buffer written since
// the last good wait can be trusted.
bool xk_queue_settle(XkDevice *device, cl_int status, const char *call);
bool xk_check_readable(const XkDevice *device, const XkBuffer *buffer);

// Releases memory that queued commands may still use, and counts it as queued work.
void xk_queue_release_memory(XkDevice *device, cl_mem memory, int64_t bytes);

#endif
