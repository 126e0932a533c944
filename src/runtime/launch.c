// The one launch function: geometry, the splitting of long work, counters and traces.
#include <inttypes.h>
#include <string.h>

#include "runtime/in_flight.h"
#include "runtime/queue.h"
#include "runtime/wait.h"

enum { MAX_ITEMS_PER_LAUNCH = 1 << 30 };

int64_t xk_fit_group_size(const XkKernel *kernel, int64_t wanted) {
    return xk_floor_pow2(xk_min(wanted, kernel->max_group_size));
}

static bool set_argument(const XkKernel *kernel, int index, size_t size, const void *value) {
    return xk_check(xk_cl.SetKernelArg(kernel->handle, index, size, value), "clSetKernelArg");
}

static bool bind_buffers(const XkDevice *device, const XkKernel *kernel, const XkLaunch *launch) {
    for (int i = 0; i < launch->buffer_count; i++) {
        const XkBuffer *buffer = launch->buffers[i];
        if (!xk_check_readable(device, buffer) ||
            !set_argument(kernel, i, sizeof(cl_mem), &buffer->memory))
            return false;
    }
    return true;
}

static bool enqueue(XkDevice *device, const XkKernel *kernel, const XkLaunch *launch,
                    int64_t group_count, cl_event *event) {
    size_t local = launch->group_size, global = local * group_count;
    for (bool may_retry = true;; may_retry = false) {
        cl_int status = xk_cl.EnqueueNDRangeKernel(xk_queue_handle(device), kernel->handle, 1, NULL,
                                                   &global, &local, 0, NULL, event);
        if (status == XK_CL_SUCCESS)
            return true;
        if (!may_retry || !xk_is_shortage(status)) {
            xk_queue_blame(device, status, "clEnqueueNDRangeKernel");
            int64_t bytes = 0;
            for (int i = 0; i < launch->buffer_count; i++)
                bytes += launch->buffers[i]->has_contents ? 0 : launch->buffers[i]->capacity;
            return xk_explain_shortage(device, bytes);
        }
        if (!xk_pool_recover(device))
            return false;
    }
}

// Without a timer in the driver, each launch is timed from the host.
static void time_launch(XkDevice *device, const XkKernel *kernel, XkTiming timing) {
    if (!timing.event) {
        void *token = xk_begin_wait();
        xk_queue_drain(device);
        xk_end_wait(token);
        timing.end = xk_now();
    }
    xk_timeline_add(xk_queue_timeline(device), kernel->label, timing);
}

static bool launch_part(XkDevice *device, const XkKernel *kernel, const XkLaunch *launch,
                        int64_t first_group, int64_t group_count) {
    bool is_timed = xk_queue_is_profiling(device);
    memcpy(launch->arguments, &first_group, sizeof first_group);
    if (!set_argument(kernel, launch->buffer_count, launch->argument_bytes, launch->arguments) ||
        (is_timed && !xk_timeline_reserve(xk_queue_timeline(device))))
        return false;
    int64_t start = is_timed ? xk_now() : 0;
    cl_event event = NULL;
    if (!enqueue(device, kernel, launch, group_count,
                 is_timed && device->has_timer ? &event : NULL))
        return false;
    xk_queue_add(device, kernel, launch, group_count * launch->group_size * launch->item_cost);
    device->stats.launches++;
    xk_trace(device, "launch %s: %" PRId64 " groups of %" PRId64, kernel->label, group_count,
             launch->group_size);
    if (is_timed)
        time_launch(device, kernel,
                    (XkTiming){.start = start,
                               .group_count = group_count,
                               .group_size = launch->group_size,
                               .event = event});
    return true;
}

static bool overwrites_contents(const XkLaunch *launch) {
    bool overwrites = false;
    for (int i = 0; i < launch->output_count; i++)
        overwrites |= xk_outputs_of(launch)[i]->has_contents;
    return overwrites && !launch->writes_scratch;
}

static bool was_interrupted(void) { return xk_last_error()->kind == XK_ERROR_INTERRUPTED; }

bool xk_launch(XkDevice *device, const XkKernel *kernel, const XkLaunch *launch) {
    int64_t most_items =
        xk_min(xk_launch_cost_limit(device) / xk_max(launch->item_cost, 1), MAX_ITEMS_PER_LAUNCH);
    // Equal parts, so that the last one does not leave the device half idle.
    int64_t parts = xk_ceil_div(launch->group_count, xk_max(most_items / launch->group_size, 1));
    int64_t part_groups = xk_ceil_div(launch->group_count, xk_max(parts, 1)), done = 0;
    bool must_complete = parts > 1 && overwrites_contents(launch);
    bool ok = bind_buffers(device, kernel, launch);
    while (ok && done < launch->group_count) {
        int64_t groups = xk_min(part_groups, launch->group_count - done);
        // After Ctrl-C, the rest of a write that has begun is queued without waiting.
        ok = (xk_queue_make_room(device) || (done && must_complete && was_interrupted())) &&
             launch_part(device, kernel, launch, done, groups);
        done += ok ? groups : 0;
    }
    if (ok)
        return true;
    for (int i = 0; done && (must_complete || !was_interrupted()) && i < launch->output_count; i++)
        xk_mark_lost(xk_outputs_of(launch)[i], kernel);
    xk_extend_error(", launching the kernel for %s", kernel->label);
    return false;
}

bool xk_launch_items(XkDevice *device, const XkKernel *kernel, XkLaunch launch, int64_t items) {
    if (!kernel)
        return false;
    launch.group_size = xk_fit_group_size(kernel, launch.group_size);
    launch.group_count = xk_ceil_div(items, launch.group_size);
    return xk_launch(device, kernel, &launch);
}
