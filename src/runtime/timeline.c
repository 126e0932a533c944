#include "runtime/timeline.h"

#include <stdio.h>
#include <stdlib.h>

bool xk_timeline_reserve(XkTimeline *timeline) {
    if (timeline->count < timeline->capacity)
        return true;
    int64_t capacity = xk_max(2 * timeline->capacity, 256);
    XkTiming *grown = realloc(timeline->timings, capacity * sizeof *grown);
    if (!grown)
        return XK_FAIL(XK_ERROR_MEMORY, "the host has no memory left for the profile");
    timeline->timings = grown;
    timeline->capacity = capacity;
    return true;
}

void xk_timeline_add(XkTimeline *timeline, const char *label, XkTiming timing) {
    snprintf(timing.label, sizeof timing.label, "%s", label);
    timeline->timings[timeline->count++] = timing;
}

// A launch that failed has no times, and is left with no duration.
static void read_times(XkTiming *timing) {
    const cl_uint names[] = {XK_CL_PROFILING_COMMAND_QUEUED, XK_CL_PROFILING_COMMAND_START,
                             XK_CL_PROFILING_COMMAND_END};
    cl_ulong times[XK_LENGTH(names)];
    for (int i = 0; i < XK_LENGTH(names); i++) {
        if (xk_cl.GetEventProfilingInfo(timing->event, names[i], sizeof times[i], &times[i],
                                        NULL) != XK_CL_SUCCESS)
            return;
    }
    timing->start += (int64_t)(times[1] - times[0]);
    timing->end = timing->start + (int64_t)(times[2] - times[1]);
}

void xk_timeline_resolve(XkTimeline *timeline, int64_t unfinished) {
    for (; timeline->resolved < timeline->count - unfinished; timeline->resolved++) {
        XkTiming *timing = &timeline->timings[timeline->resolved];
        if (timing->event) {
            timing->end = timing->start;
            read_times(timing);
            xk_cl.ReleaseEvent(timing->event);
            timing->event = NULL;
        }
    }
}

void xk_timeline_clear(XkTimeline *timeline) {
    free(timeline->timings);
    *timeline = (XkTimeline){0};
}
