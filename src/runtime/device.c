// Opening a device and taking turns on it.
#include "runtime/device.h"

#include <stdarg.h>
#include <stdio.h>

#include "runtime/kernel.h"
#include "runtime/pool.h"
#include "runtime/queue.h"
#include "runtime/wait.h"

// A signal handler or finaliser can run inside a hook; waiting there would wait for ever.
static _Thread_local bool inside_device;

static bool open_device(XkDevice *device) {
    if (!device->context) {
        intptr_t properties[] = {XK_CL_CONTEXT_PLATFORM, (intptr_t)device->platform_id, 0};
        cl_int status = XK_CL_SUCCESS;
        void *token = xk_begin_wait();
        device->context = xk_cl.CreateContext(properties, 1, &device->id, NULL, NULL, &status);
        xk_end_wait(token);
        if (!xk_check(status, "clCreateContext"))
            return false;
    }
    return (device->pool || xk_pool_open(device)) &&
           (device->kernels || xk_kernel_table_open(device)) && xk_queue_open(device);
}

bool xk_device_try_enter(XkDevice *device) {
    if (inside_device || xk_is_forked_child() || !xk_lock_take(&device->lock, 0))
        return false;
    inside_device = true;
    return true;
}

bool xk_device_enter(XkDevice *device) {
    if (!xk_device_try_enter(device)) {
        if (xk_is_forked_child())
            return XK_FAIL(XK_ERROR_DEVICE,
                           "OpenCL drivers do not survive a fork, and this process was forked "
                           "after they were loaded. Start workers with the 'spawn' method: "
                           "multiprocessing.get_context('spawn')");
        if (inside_device)
            return XK_FAIL(XK_ERROR_DEVICE, "a signal handler or finaliser used a device while "
                                            "its thread was compiling a kernel");
        if (!xk_take_patiently(&device->lock))
            return false;
        inside_device = true;
    }
    if (device->queue || open_device(device))
        return true;
    xk_device_leave(device);
    return false;
}

void xk_device_leave(XkDevice *device) {
    inside_device = false;
    xk_lock_release(&device->lock);
}

// A driver's threads must not be compiling or running while the process tears it down.
void xk_finish_at_exit(void) {
    if (xk_is_forked_child())
        return;
    xk_wait_for_waiters();
    for (int i = 0; i < xk_device_count(); i++) {
        if (xk_device(i)->queue)
            xk_queue_drain(xk_device(i));
    }
}

void xk_trace(const XkDevice *device, const char *format, ...) {
    if (!device->trace)
        return;
    char line[512];
    va_list values;
    va_start(values, format);
    vsnprintf(line, sizeof line, format, values);
    va_end(values);
    fprintf(stderr, "xpukern: xpu:%d %s\n", device->index, line);
}
