// NOLINTNEXTLINE(bugprone-reserved-identifier): strict C11 hides POSIX without it.
#define _DEFAULT_SOURCE
#include "runtime/os.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void xk_mutex_init(XkMutex *mutex) { pthread_mutex_init(mutex, NULL); }
bool xk_mutex_try_lock(XkMutex *mutex) { return pthread_mutex_trylock(mutex) == 0; }
void xk_mutex_lock(XkMutex *mutex) { pthread_mutex_lock(mutex); }
void xk_mutex_unlock(XkMutex *mutex) { pthread_mutex_unlock(mutex); }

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
