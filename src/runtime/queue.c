#include "runtime/queue.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/hooks.h"

enum {
    // At most two batches are queued: starting a third waits for the first.
    LAUNCHES_PER_BATCH = 256,
    // Some drivers hold commands back until a flush. Below this cost it is cheaper to batch.
    FLUSH_COST = 1 << 22,
    MAX_ITEMS_PER_LAUNCH = 1 << 30,
};

typedef struct {
    int64_t after, last; // Clock values.
} Interval;

typedef struct XkQueue {
    cl_command_queue handle;
    // The clock counts launches. Those up to `confirmed` are known to have finished.
    int64_t clock, confirmed;
    Interval *failures;
    int failure_count;

    bool all_flushed;
    cl_event batch_end;
    int64_t batch_end_clock;
    int64_t batch_launches, batch_cost, batch_released_bytes;
} XkQueue;

// A few tenths of a second on the slowest GPUs, whose watchdogs start at 640 ms.
static int64_t launch_cost_limit(const XkDevice *device) { return device->compute_units << 31; }

bool xk_queue_open(XkDevice *device) {
    XkQueue *queue = xk_allocate(sizeof *queue);
    if (!queue)
        return false;
    cl_int status = XK_CL_SUCCESS;
    *queue = (XkQueue){.handle = xk_cl.CreateCommandQueue(device->context, device->id, 0, &status)};
    if (!xk_check(status, "clCreateCommandQueue")) {
        free(queue);
        return false;
    }
    device->queue = queue;
    return true;
}

cl_command_queue xk_queue_handle(const XkDevice *device) { return device->queue->handle; }

static void record_failure(XkQueue *queue) {
    Interval *grown = realloc(queue->failures, (queue->failure_count + 1) * sizeof *grown);
    if (!grown)
        return;
    grown[queue->failure_count++] = (Interval){queue->confirmed, queue->clock};
    queue->failures = grown;
}

static void forget_batch_end(XkQueue *queue) {
    if (queue->batch_end)
        xk_cl.ReleaseEvent(queue->batch_end);
    queue->batch_end = NULL;
    queue->batch_launches = queue->batch_cost = queue->batch_released_bytes = 0;
}

bool xk_queue_settle(XkDevice *device, cl_int status, const char *call) {
    XkQueue *queue = device->queue;
    if (status != XK_CL_SUCCESS && queue->confirmed < queue->clock)
        record_failure(queue);
    queue->confirmed = queue->clock;
    forget_batch_end(queue);
    return xk_check(status, call);
}

bool xk_queue_finish(XkDevice *device) {
    XkQueue *queue = device->queue;
    // Rusticl's clFinish returns at once if every command has been flushed already.
    if (queue->all_flushed)
        xk_cl.EnqueueMarkerWithWaitList(queue->handle, 0, NULL, NULL);
    queue->all_flushed = false;
    void *token = xk_hooks.before_wait();
    cl_int status = xk_cl.Finish(queue->handle);
    xk_hooks.after_wait(token);
    return xk_queue_settle(device, status, "clFinish");
}

bool xk_check_readable(const XkDevice *device, const XkBuffer *buffer) {
    const XkQueue *queue = device->queue;
    bool lost = buffer->spoiled;
    for (int i = 0; i < queue->failure_count; i++)
        lost |= queue->failures[i].after < buffer->written_at &&
                buffer->written_at <= queue->failures[i].last;
    return !lost ||
           XK_FAIL(XK_ERROR_DEVICE, "an array's contents were lost in an earlier device failure");
}

void xk_queue_release_memory(XkDevice *device, cl_mem memory, int64_t bytes) {
    xk_cl.ReleaseMemObject(memory);
    device->queue->batch_released_bytes += bytes;
}

static bool batch_is_full(const XkDevice *device) {
    const XkQueue *queue = device->queue;
    return queue->batch_launches >= LAUNCHES_PER_BATCH ||
           queue->batch_cost >= launch_cost_limit(device) ||
           queue->batch_released_bytes >= device->total_memory / 16;
}

static bool start_batch(XkDevice *device) {
    XkQueue *queue = device->queue;
    if (queue->batch_end) {
        void *token = xk_hooks.before_wait();
        cl_int status = xk_cl.WaitForEvents(1, &queue->batch_end);
        xk_hooks.after_wait(token);
        if (status != XK_CL_SUCCESS)
            return xk_queue_settle(device, status, "clWaitForEvents");
        queue->confirmed = queue->batch_end_clock;
    }
    forget_batch_end(queue);
    queue->batch_end_clock = queue->clock;
    queue->all_flushed = true;
    return xk_check(xk_cl.EnqueueMarkerWithWaitList(queue->handle, 0, NULL, &queue->batch_end),
                    "clEnqueueMarkerWithWaitList") &&
           xk_check(xk_cl.Flush(queue->handle), "clFlush");
}

int64_t xk_fit_group_size(const XkKernel *kernel, int64_t wanted) {
    return xk_floor_pow2(xk_min(wanted, kernel->max_group_size));
}

static bool bind_buffers(const XkDevice *device, const XkKernel *kernel, const XkLaunch *launch) {
    for (int i = 0; i < launch->buffer_count; i++) {
        const XkBuffer *buffer = launch->buffers[i];
        if (!xk_check_readable(device, buffer) ||
            !xk_check(xk_cl.SetKernelArg(kernel->handle, i, sizeof(cl_mem), &buffer->memory),
                      "clSetKernelArg"))
            return false;
    }
    return true;
}

static bool enqueue(XkDevice *device, const XkKernel *kernel, const XkLaunch *launch,
                    int64_t first_group, int64_t group_count) {
    XkQueue *queue = device->queue;
    memcpy(launch->arguments, &first_group, sizeof first_group);
    if ((batch_is_full(device) && !start_batch(device)) ||
        !xk_check(xk_cl.SetKernelArg(kernel->handle, launch->buffer_count, launch->argument_bytes,
                                     launch->arguments),
                  "clSetKernelArg"))
        return false;
    size_t local = launch->group_size, global = local * group_count;
    cl_int status = XK_CL_SUCCESS;
    int attempts = 0;
    do {
        status = xk_cl.EnqueueNDRangeKernel(queue->handle, kernel->handle, 1, NULL, &global, &local,
                                            0, NULL, NULL);
    } while (attempts++ == 0 && xk_pool_recover(device, status));
    if (!xk_check(status, "clEnqueueNDRangeKernel"))
        return false;

    int64_t cost = (int64_t)global * launch->item_cost;
    queue->clock++;
    queue->batch_launches++;
    queue->batch_cost += cost;
    device->stats.launches++;
    xk_trace(device, "launch %s: %" PRId64 " groups of %zu", kernel->label, group_count, local);
    // The command is queued either way; the next wait reports what is wrong with the queue.
    queue->all_flushed = cost >= FLUSH_COST;
    if (queue->all_flushed)
        xk_cl.Flush(queue->handle);
    return true;
}

bool xk_launch(XkDevice *device, const XkKernel *kernel, const XkLaunch *launch) {
    int64_t most_items =
        xk_min(launch_cost_limit(device) / launch->item_cost, MAX_ITEMS_PER_LAUNCH);
    // Equal parts, so that the last one does not leave the device half idle.
    int64_t parts = xk_ceil_div(launch->group_count, xk_max(most_items / launch->group_size, 1));
    int64_t part_groups = xk_ceil_div(launch->group_count, parts), done = 0;
    bool ok = bind_buffers(device, kernel, launch);
    while (ok && done < launch->group_count) {
        int64_t groups = xk_min(part_groups, launch->group_count - done);
        ok = enqueue(device, kernel, launch, done, groups);
        done += ok ? groups : 0;
    }
    for (int i = launch->buffer_count - launch->output_count; done && i < launch->buffer_count;
         i++) {
        launch->buffers[i]->written_at = device->queue->clock;
        launch->buffers[i]->spoiled = !ok;
    }
    if (!ok)
        xk_extend_error(", launching the kernel for %s", kernel->label);
    return ok;
}
