// When each launch and transfer ran, while a profile is being taken.
#ifndef XK_TIMELINE_H
#define XK_TIMELINE_H

#include "runtime/kernel.h"

typedef struct {
    char label[XK_LABEL_BYTES];
    int64_t start, end;                     // In nanoseconds of `xk_now`.
    int64_t group_count, group_size, bytes; // A transfer has only bytes.
    // Until a launch is known to have finished; `start` is then when it was queued.
    cl_event event;
} XkTiming;

typedef struct XkTimeline {
    XkTiming *timings;
    int64_t count, capacity;
    int64_t resolved; // The timings before this one have no event.
} XkTimeline;

// Makes room for one more timing, so that adding it cannot fail once its work is queued.
bool xk_timeline_reserve(XkTimeline *timeline);
void xk_timeline_add(XkTimeline *timeline, const char *label, XkTiming timing);
// Reads the times of all but the last `unfinished` timings, whose work may still be running.
void xk_timeline_resolve(XkTimeline *timeline, int64_t unfinished);
// Every timing must be resolved.
void xk_timeline_clear(XkTimeline *timeline);

#endif
