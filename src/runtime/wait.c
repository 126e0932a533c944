#include "runtime/wait.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "runtime/hooks.h"

enum { POLL_MILLISECONDS = 50 };

typedef struct {
    XkJob job;
    cl_int status;
    XkLock running;
    bool is_abandoned;
    atomic_int owners; // The caller and the thread; the last to leave frees it.
} Running;

static atomic_int threads_in_drivers;

void *xk_begin_wait(void) {
    threads_in_drivers++;
    return xk_hooks.before_wait();
}

// At exit the hook ends a daemon thread, so the count goes first.
void xk_end_wait(void *token) {
    threads_in_drivers--;
    xk_hooks.after_wait(token);
}

void xk_wait_for_waiters(void) {
    while (threads_in_drivers > 0)
        xk_sleep(1);
}

bool xk_check_interrupt(void) {
    return !xk_hooks.is_interrupted() || XK_FAIL(XK_ERROR_INTERRUPTED, "interrupted");
}

bool xk_take_patiently(XkLock *lock) {
    for (;;) {
        void *token = xk_hooks.before_wait();
        bool taken = xk_lock_take(lock, POLL_MILLISECONDS);
        xk_hooks.after_wait(token);
        if (taken || !xk_check_interrupt())
            return taken;
    }
}

static void leave(Running *running) {
    if (--running->owners > 0)
        return;
    if (running->is_abandoned)
        running->job.abandon(&running->job);
    xk_lock_destroy(&running->running);
    free(running);
}

static void *run_on_thread(void *argument) {
    Running *running = argument;
    running->status = running->job.run(&running->job);
    xk_lock_release(&running->running);
    leave(running);
    threads_in_drivers--;
    return NULL;
}

// NULL if the host has no room for a thread.
static Running *start(const XkJob *job) {
    Running *running = malloc(sizeof *running);
    if (!running)
        return NULL;
    *running = (Running){.job = *job, .owners = 2};
    xk_lock_init(&running->running);
    xk_lock_take(&running->running, 0);
    threads_in_drivers++;
    if (xk_start_thread(run_on_thread, running))
        return running;
    threads_in_drivers--;
    xk_lock_destroy(&running->running);
    free(running);
    return NULL;
}

bool xk_run_job(const XkJob *job, cl_int *status) {
    Running *running = start(job);
    if (!running) {
        void *token = xk_begin_wait();
        *status = job->run(job);
        xk_end_wait(token);
        return true;
    }
    bool finished = xk_take_patiently(&running->running);
    if (finished)
        *status = running->status;
    running->is_abandoned = !finished;
    leave(running);
    return finished;
}
