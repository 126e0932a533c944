// What queued launches run and write. A driver reports a kernel's failure only at a later wait,
// so this is how such a failure finds its operation and the arrays that it spoiled.
#ifndef XK_IN_FLIGHT_H
#define XK_IN_FLIGHT_H

#include "runtime/kernel.h"
#include "runtime/pool.h"

// Both lists are in the order of their members' last launches.
typedef struct {
    XkLink kernels, buffers;
} XkInFlight;

void xk_in_flight_init(XkInFlight *work);
void xk_in_flight_add(XkInFlight *work, int64_t clock, const XkKernel *kernel,
                      XkBuffer *const *outputs, int output_count);
// Launches up to `clock` have finished.
void xk_in_flight_confirm(XkInFlight *work, int64_t clock);
// Marks all that was being written as lost, and adds the kernels' names to the last error.
void xk_in_flight_lose(XkInFlight *work);

// The last error stopped `kernel` from writing all of `buffer`.
void xk_mark_lost(XkBuffer *buffer, const XkKernel *kernel);

#endif
