#include "runtime/queue.h"

#include <stdlib.h>

#include "runtime/in_flight.h"
#include "runtime/wait.h"

enum {
    // At most two batches are queued: starting a third waits for the first.
    LAUNCHES_PER_BATCH = 256,
    // Some drivers hold commands back until a flush. Below this cost it is cheaper to batch.
    FLUSH_COST = 1 << 22,
};

typedef struct XkQueue {
    cl_command_queue handle;
    int64_t clock; // Counts launches.
    XkInFlight in_flight;
    int64_t cost_in_flight;

    bool all_flushed;
    cl_event batch_end;
    int64_t batch_end_clock;
    int64_t batch_launches, batch_cost, batch_released_bytes;

    bool is_profiling;
    XkTimeline timeline;
} XkQueue;

static bool wants_profile;

// A few tenths of a second on the slowest GPUs, whose watchdogs start at 640 ms.
int64_t xk_launch_cost_limit(const XkDevice *device) { return device->compute_units << 31; }

// Less work than this ends before a user misses Ctrl-C; more hides the start of a thread.
static int64_t long_wait_cost(const XkDevice *device) {
    if (device->kind != XK_CPU_RUNTIME)
        return xk_launch_cost_limit(device);
    // One without vectors imitates a GPU, and is slower by far.
    return device->has_simd_vectors ? device->compute_units << 26 : 1 << 22;
}

static cl_command_queue create_handle(const XkDevice *device, bool profiles) {
    cl_int status = XK_CL_SUCCESS;
    cl_ulong properties = profiles && device->has_timer ? XK_CL_QUEUE_PROFILING_ENABLE : 0;
    cl_command_queue handle =
        xk_cl.CreateCommandQueue(device->context, device->id, properties, &status);
    return xk_check(status, "clCreateCommandQueue") ? handle : NULL;
}

bool xk_queue_open(XkDevice *device) {
    XkQueue *queue = xk_allocate(sizeof *queue);
    if (!queue)
        return false;
    *queue =
        (XkQueue){.handle = create_handle(device, wants_profile), .is_profiling = wants_profile};
    if (!queue->handle) {
        free(queue);
        return false;
    }
    xk_in_flight_init(&queue->in_flight);
    device->queue = queue;
    return true;
}

cl_command_queue xk_queue_handle(const XkDevice *device) { return device->queue->handle; }

void xk_want_profile(bool wanted) { wants_profile = wanted; }

// Timestamps slow every launch on some drivers, so a queue has them only during a profile.
bool xk_queue_follow_profile(XkDevice *device) {
    XkQueue *queue = device->queue;
    if (!xk_queue_finish(device))
        return false;
    if (queue->is_profiling == wants_profile)
        return true;
    cl_command_queue handle = create_handle(device, wants_profile);
    if (!handle)
        return false;
    xk_cl.ReleaseCommandQueue(queue->handle);
    queue->handle = handle;
    queue->is_profiling = wants_profile;
    return true;
}

XkTimeline *xk_queue_timeline(const XkDevice *device) { return &device->queue->timeline; }
bool xk_queue_is_profiling(const XkDevice *device) {
    return device->queue->is_profiling && wants_profile;
}

static void forget_batch_end(XkQueue *queue) {
    if (queue->batch_end)
        xk_cl.ReleaseEvent(queue->batch_end);
    queue->batch_end = NULL;
    queue->batch_launches = queue->batch_cost = queue->batch_released_bytes = 0;
}

bool xk_queue_settle(XkDevice *device, cl_int status, const char *call) {
    XkQueue *queue = device->queue;
    bool ok = xk_check(status, call);
    if (ok)
        xk_in_flight_confirm(&queue->in_flight, queue->clock);
    else
        xk_in_flight_lose(&queue->in_flight);
    queue->cost_in_flight = 0;
    queue->all_flushed &= !ok;
    xk_timeline_resolve(&queue->timeline, 0);
    forget_batch_end(queue);
    return ok;
}

static cl_int wait_for_event(const XkJob *job) {
    cl_event event = job->object;
    return xk_cl.WaitForEvents(1, &event);
}

static void release_event(const XkJob *job) { xk_cl.ReleaseEvent(job->object); }

// Releases the event, behind which lies work of this cost.
static bool await_event(XkDevice *device, cl_event event, int64_t cost) {
    XkJob job = {.run = wait_for_event, .abandon = release_event, .object = event};
    cl_int status = XK_CL_SUCCESS;
    if (cost < long_wait_cost(device)) {
        void *token = xk_begin_wait();
        status = wait_for_event(&job);
        xk_end_wait(token);
    } else if (!xk_run_job(&job, &status)) {
        return false;
    }
    release_event(&job);
    return status == XK_CL_SUCCESS || xk_queue_settle(device, status, "clWaitForEvents");
}

static bool mark_end(XkDevice *device, cl_event *event) {
    XkQueue *queue = device->queue;
    cl_int status = xk_cl.EnqueueMarkerWithWaitList(queue->handle, 0, NULL, event);
    if (status != XK_CL_SUCCESS)
        return xk_queue_blame(device, status, "clEnqueueMarkerWithWaitList");
    // A flush that fails leaves the marker queued; the wait for it reports what is wrong.
    xk_cl.Flush(queue->handle);
    queue->all_flushed = true;
    return true;
}

static bool finish_now(XkDevice *device) {
    XkQueue *queue = device->queue;
    // Rusticl's clFinish returns at once if every command has been flushed already.
    cl_int marked = queue->all_flushed
                        ? xk_cl.EnqueueMarkerWithWaitList(queue->handle, 0, NULL, NULL)
                        : XK_CL_SUCCESS;
    queue->all_flushed = marked != XK_CL_SUCCESS;
    void *token = xk_begin_wait();
    cl_int status = xk_cl.Finish(queue->handle);
    xk_end_wait(token);
    if (status == XK_CL_SUCCESS && marked != XK_CL_SUCCESS)
        return xk_check(marked, "clEnqueueMarkerWithWaitList");
    return xk_queue_settle(device, status, "clFinish");
}

bool xk_queue_blame(XkDevice *device, cl_int status, const char *call) {
    return finish_now(device) && xk_check(status, call);
}

bool xk_queue_shorten(XkDevice *device) {
    XkQueue *queue = device->queue;
    if (queue->cost_in_flight < long_wait_cost(device))
        return true;
    cl_event end = NULL;
    if (!mark_end(device, &end) || !await_event(device, end, queue->cost_in_flight))
        return false;
    queue->cost_in_flight = queue->batch_cost = 0;
    return true;
}

bool xk_queue_finish(XkDevice *device) { return xk_queue_shorten(device) && finish_now(device); }

void xk_queue_drain(const XkDevice *device) {
    xk_cl.EnqueueMarkerWithWaitList(device->queue->handle, 0, NULL, NULL);
    xk_cl.Finish(device->queue->handle);
}

bool xk_check_readable(const XkDevice *device, const XkBuffer *buffer) {
    (void)device;
    return !buffer->loss[0] ||
           XK_FAIL(XK_ERROR_DEVICE,
                   "an array's contents were lost in an earlier device failure: %s", buffer->loss);
}

void xk_queue_release_memory(XkDevice *device, cl_mem memory, int64_t bytes) {
    xk_cl.ReleaseMemObject(memory);
    device->queue->batch_released_bytes += bytes;
}

static bool batch_is_full(const XkDevice *device) {
    const XkQueue *queue = device->queue;
    return queue->batch_launches >= LAUNCHES_PER_BATCH ||
           queue->batch_cost >= xk_launch_cost_limit(device) ||
           queue->batch_released_bytes >= device->total_memory / 16;
}

static bool start_batch(XkDevice *device) {
    XkQueue *queue = device->queue;
    cl_event earlier = queue->batch_end;
    if (!xk_check_interrupt())
        return false;
    if (earlier) {
        queue->batch_end = NULL;
        if (!await_event(device, earlier, queue->cost_in_flight - queue->batch_cost))
            return false;
        xk_in_flight_confirm(&queue->in_flight, queue->batch_end_clock);
        xk_timeline_resolve(&queue->timeline, queue->clock - queue->batch_end_clock);
        queue->cost_in_flight = queue->batch_cost;
    }
    forget_batch_end(queue);
    queue->batch_end_clock = queue->clock;
    return mark_end(device, &queue->batch_end);
}

bool xk_queue_make_room(XkDevice *device) { return !batch_is_full(device) || start_batch(device); }

void xk_queue_add(XkDevice *device, const XkKernel *kernel, const XkLaunch *launch, int64_t cost) {
    XkQueue *queue = device->queue;
    // The command is queued either way; the next wait reports what is wrong with the queue.
    queue->all_flushed = cost >= FLUSH_COST;
    if (queue->all_flushed)
        xk_cl.Flush(queue->handle);
    // PoCL finishes compiling a kernel when it first runs.
    if (device->kind == XK_CPU_RUNTIME && kernel->launched.clock == 0)
        cost += long_wait_cost(device);
    queue->batch_launches++;
    queue->batch_cost += cost;
    queue->cost_in_flight += cost;
    xk_in_flight_add(&queue->in_flight, ++queue->clock, kernel, xk_outputs_of(launch),
                     launch->output_count);
}
