// Blocking driver calls. No driver lets a signal end one, so a call that may be long runs on a
// thread of its own while its caller watches for Ctrl-C.
#ifndef XK_WAIT_H
#define XK_WAIT_H

#include "runtime/error.h"
#include "runtime/os.h"

typedef struct XkJob {
    cl_int (*run)(const struct XkJob *job);
    // Releases `object` after `run`, if the caller has stopped waiting.
    void (*abandon)(const struct XkJob *job);
    void *object;
    cl_device_id device;
    char options[128];
} XkJob;

// Surround a driver call that blocks on this thread.
void *xk_begin_wait(void);
void xk_end_wait(void *token);

// These fail, with XK_ERROR_INTERRUPTED, only if the user has pressed Ctrl-C.
bool xk_check_interrupt(void);
bool xk_take_patiently(XkLock *lock);
// After a failure the job owns its object.
bool xk_run_job(const XkJob *job, cl_int *status);

// Returns once no thread of this process is blocked in a driver.
void xk_wait_for_waiters(void);

#endif
