// A device's in-order queue: the one launch function, waits, and the bound on queued work.
#ifndef XK_QUEUE_H
#define XK_QUEUE_H

#include "runtime/kernel.h"
#include "runtime/pool.h"
#include "runtime/timeline.h"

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
    // Nobody reads the outputs if the operation fails, so Ctrl-C may stop it half-way.
    bool writes_scratch;
} XkLaunch;

static inline XkBuffer *const *xk_outputs_of(const XkLaunch *launch) {
    return launch->buffers + launch->buffer_count - launch->output_count;
}

bool xk_queue_open(XkDevice *device);
cl_command_queue xk_queue_handle(const XkDevice *device);

// The largest power of two, up to `wanted`, that the kernel and the device accept.
int64_t xk_fit_group_size(const XkKernel *kernel, int64_t wanted);
// Ctrl-C makes it fail before it has begun, or while it writes buffers that had no contents.
bool xk_launch(XkDevice *device, const XkKernel *kernel, const XkLaunch *launch);
// `launch` gives the wanted group size; its group count is set from `items`. `kernel` may be the
// NULL of a failed `xk_get_kernel`.
bool xk_launch_items(XkDevice *device, const XkKernel *kernel, XkLaunch launch, int64_t items);
bool xk_queue_finish(XkDevice *device);
// Waits until a blocking call would return soon. Ctrl-C ends this wait, but not that call.
bool xk_queue_shorten(XkDevice *device);
// Only waits: it leaves any failure to the next wait, and needs neither the lock nor the hooks.
void xk_queue_drain(const XkDevice *device);

// For runtime/launch.c: the most work in one launch, the wait that bounds the queue, and the
// record of a launch that the driver has accepted.
int64_t xk_launch_cost_limit(const XkDevice *device);
bool xk_queue_make_room(XkDevice *device);
void xk_queue_add(XkDevice *device, const XkKernel *kernel, const XkLaunch *launch, int64_t cost);

// Takes the outcome of a wait for everything queued. After a failure, no buffer written since
// the last good wait can be trusted.
bool xk_queue_settle(XkDevice *device, cl_int status, const char *call);
// Records the failure of a call that was to queue something. The call may be at fault, or work
// that was queued before it; only a wait can tell. Returns false.
bool xk_queue_blame(XkDevice *device, cl_int status, const char *call);
bool xk_check_readable(const XkDevice *device, const XkBuffer *buffer);

// Releases memory that queued commands may still use, and counts it as queued work.
void xk_queue_release_memory(XkDevice *device, cl_mem memory, int64_t bytes);

// A queue that opens later obeys at once; an open one, in `xk_queue_follow_profile`, which also
// finishes it and so resolves its timeline.
void xk_want_profile(bool wanted);
bool xk_queue_follow_profile(XkDevice *device);
bool xk_queue_is_profiling(const XkDevice *device);
XkTimeline *xk_queue_timeline(const XkDevice *device);

#endif
