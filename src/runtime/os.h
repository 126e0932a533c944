// Every call to the operating system.
#ifndef XK_OS_H
#define XK_OS_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { XK_MAX_THREADS = 8 };

typedef pthread_mutex_t XkMutex;

void xk_mutex_init(XkMutex *mutex);
bool xk_mutex_try_lock(XkMutex *mutex);
void xk_mutex_lock(XkMutex *mutex);
void xk_mutex_unlock(XkMutex *mutex);

void *xk_open_opencl_library(void);
// `pointer` is the address of a function pointer.
bool xk_load_function(void *library, const char *name, void *pointer);

// Memory for `free`, in huge pages where the system offers them. NULL on failure.
void *xk_allocate_huge_pages(size_t bytes);
int64_t xk_host_memory(void);
int xk_processor_count(void);
// Runs `task` on each of `count` (at most XK_MAX_THREADS) items at once and waits for all.
void xk_run_in_parallel(void *(*task)(void *), void *items, size_t item_size, int count);

void xk_watch_for_fork(void);
// Whether this process was forked after `xk_watch_for_fork`.
bool xk_is_forked_child(void);

#endif
