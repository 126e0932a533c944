// NOLINTNEXTLINE(bugprone-reserved-identifier): strict C11 hides POSIX and dladdr without it.
#define _GNU_SOURCE
#include "runtime/os.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { MILLION = 1000000, BILLION = 1000000000 };

void xk_lock_init(XkLock *lock) {
    pthread_mutex_init(&lock->mutex, NULL);
    pthread_cond_init(&lock->released, NULL);
    lock->is_taken = false;
}

void xk_lock_destroy(XkLock *lock) {
    pthread_cond_destroy(&lock->released);
    pthread_mutex_destroy(&lock->mutex);
}

static int64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * BILLION + now.tv_nsec;
}

static struct timespec as_timespec(int64_t nanoseconds) {
    return (struct timespec){.tv_sec = nanoseconds / BILLION, .tv_nsec = nanoseconds % BILLION};
}

bool xk_lock_take(XkLock *lock, int milliseconds) {
    pthread_mutex_lock(&lock->mutex);
    if (lock->is_taken && milliseconds > 0) {
        struct timespec deadline =
            as_timespec(read_clock(CLOCK_REALTIME) + (int64_t)milliseconds * MILLION);
        while (lock->is_taken && !pthread_cond_timedwait(&lock->released, &lock->mutex, &deadline))
            continue;
    }
    bool was_free = !lock->is_taken;
    lock->is_taken = true;
    pthread_mutex_unlock(&lock->mutex);
    return was_free;
}

void xk_lock_release(XkLock *lock) {
    pthread_mutex_lock(&lock->mutex);
    lock->is_taken = false;
    pthread_cond_signal(&lock->released);
    pthread_mutex_unlock(&lock->mutex);
}

int64_t xk_now(void) { return read_clock(CLOCK_MONOTONIC); }

void xk_sleep(int milliseconds) {
    struct timespec duration = as_timespec((int64_t)milliseconds * MILLION);
    nanosleep(&duration, NULL);
}

bool xk_start_thread(void *(*task)(void *), void *argument) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    // Compilers run on these threads, and some systems' default is far too small for one.
    pthread_attr_setstacksize(&attributes, 8 << 20);
    bool started = pthread_create(&thread, &attributes, task, argument) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

void *xk_open_opencl_library(void) {
#ifdef __APPLE__
    return dlopen("/System/Library/Frameworks/OpenCL.framework/OpenCL", RTLD_NOW);
#else
    return dlopen("libOpenCL.so.1", RTLD_NOW);
#endif
}

bool xk_load_function(void *library, const char *name, void *pointer) {
    void *symbol = dlsym(library, name);
    memcpy(pointer, &symbol, sizeof symbol);
    return symbol != NULL;
}

const char *xk_library_path(void *library, const char *function) {
    Dl_info info;
    return dladdr(dlsym(library, function), &info) ? info.dli_fname : NULL;
}

void *xk_allocate_huge_pages(size_t bytes) {
    void *memory = NULL;
    if (posix_memalign(&memory, 2 << 20, bytes) != 0)
        return NULL;
#ifdef MADV_HUGEPAGE
    madvise(memory, bytes, MADV_HUGEPAGE);
#endif
    return memory;
}

int64_t xk_host_memory(void) { return (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

int xk_processor_count(void) {
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count < 1 ? 1 : (int)count;
}

void xk_run_in_parallel(void *(*task)(void *), void *items, size_t item_size, int count) {
    pthread_t threads[XK_MAX_THREADS];
    bool started[XK_MAX_THREADS] = {false};
    for (int i = 1; i < count; i++)
        started[i] = pthread_create(&threads[i], NULL, task, (char *)items + i * item_size) == 0;
    for (int i = 0; i < count; i++) {
        if (started[i])
            pthread_join(threads[i], NULL);
        else
            task((char *)items + i * item_size);
    }
}

static bool forked;

static void note_fork(void) { forked = true; }

void xk_watch_for_fork(void) { pthread_atfork(NULL, NULL, note_fork); }
bool xk_is_forked_child(void) { return forked; }
