#include "runtime/in_flight.h"

#include <stdio.h>
#include <string.h>

enum { MAX_NAMED_KERNELS = 12 };

void xk_in_flight_init(XkInFlight *work) {
    xk_link_init(&work->kernels);
    xk_link_init(&work->buffers);
}

static void stamp(XkLink *list, XkLaunchStamp *member, int64_t clock) {
    xk_unlink(&member->link);
    xk_link_append(list, &member->link);
    member->clock = clock;
}

void xk_in_flight_add(XkInFlight *work, int64_t clock, const XkKernel *kernel,
                      XkBuffer *const *outputs, int output_count) {
    stamp(&work->kernels, (XkLaunchStamp *)&kernel->launched, clock);
    for (int i = 0; i < output_count; i++) {
        stamp(&work->buffers, &outputs[i]->written, clock);
        outputs[i]->writer = kernel;
        outputs[i]->has_contents = true;
    }
}

static void drop_until(XkLink *list, int64_t clock) {
    while (xk_is_linked(list) && XK_CONTAINER(list->next, XkLaunchStamp, link)->clock <= clock)
        xk_unlink(list->next);
}

void xk_in_flight_confirm(XkInFlight *work, int64_t clock) {
    drop_until(&work->kernels, clock);
    drop_until(&work->buffers, clock);
}

void xk_mark_lost(XkBuffer *buffer, const XkKernel *kernel) {
    const char *message = xk_last_error()->message;
    snprintf(buffer->loss, sizeof buffer->loss, "%.*s while the kernel for %s was writing it",
             (int)xk_min((int64_t)strcspn(message, ",;"), 120), message, kernel->label);
}

void xk_in_flight_lose(XkInFlight *work) {
    for (XkLink *link = work->buffers.next; link != &work->buffers; link = link->next) {
        XkBuffer *buffer = XK_CONTAINER(link, XkBuffer, written.link);
        xk_mark_lost(buffer, buffer->writer);
    }
    int count = 0;
    for (XkLink *link = work->kernels.next; link != &work->kernels; link = link->next) {
        if (count++ < MAX_NAMED_KERNELS)
            xk_extend_error("%s[%s]", count > 1 ? ", " : "; the work still queued was ",
                            XK_CONTAINER(link, XkKernel, launched.link)->label);
    }
    if (count > MAX_NAMED_KERNELS)
        xk_extend_error(" and %d more kernels", count - MAX_NAMED_KERNELS);
    if (count > 0)
        xk_extend_error(", and its results are lost");
    xk_in_flight_confirm(work, INT64_MAX);
}
