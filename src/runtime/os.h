// Every call to the operating system: Linux, macOS or Windows.
#ifndef XK_OS_H
#define XK_OS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef _WIN32
#include <pthread.h>
#endif

enum { XK_MAX_THREADS = 8 };

// Unlike a mutex, it has a timed wait on every system, and any thread may release it.
typedef struct {
#ifdef _WIN32
    void *mutex, *released; // An SRWLOCK and a CONDITION_VARIABLE, without all of windows.h.
#else
    pthread_mutex_t mutex;
    pthread_cond_t released;
#endif
    bool is_taken;
} XkLock;

void xk_lock_init(XkLock *lock);
void xk_lock_destroy(XkLock *lock);
// False if it is still taken after this long.
bool xk_lock_take(XkLock *lock, int milliseconds);
void xk_lock_release(XkLock *lock);

// Nanoseconds since a fixed moment.
int64_t xk_now(void);
void xk_sleep(int milliseconds);
// Nobody joins the thread.
bool xk_start_thread(void *(*task)(void *), void *argument);

void *xk_open_opencl_library(void);
// `pointer` is the address of a function pointer.
bool xk_load_function(void *library, const char *name, void *pointer);
// The file that defines this function of `library`, or NULL.
const char *xk_library_path(void *library, const char *function);

// Memory in huge pages where the system offers them. NULL on failure.
void *xk_allocate_huge_pages(size_t bytes);
void xk_free_huge_pages(void *memory);
int64_t xk_host_memory(void);
int xk_processor_count(void);
// Runs `task` on each of `count` (at most XK_MAX_THREADS) items at once and waits for all.
void xk_run_in_parallel(void *(*task)(void *), void *items, size_t item_size, int count);

void xk_watch_for_fork(void);
// Whether this process was forked after `xk_watch_for_fork`.
bool xk_is_forked_child(void);

#endif
