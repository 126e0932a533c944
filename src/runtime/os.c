// NOLINTNEXTLINE(bugprone-reserved-identifier): strict C11 hides POSIX and dladdr without it.
#define _GNU_SOURCE
#include "runtime/os.h"

#include <stdlib.h>
#include <string.h>

enum { MILLION = 1000000, BILLION = 1000000000, HUGE_PAGE_BYTES = 2 << 20 };
// Compilers run on our threads, and some systems' default is far too small for one.
enum { STACK_BYTES = 8 << 20 };

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <malloc.h>
#include <process.h>
#include <windows.h>

void xk_lock_init(XkLock *lock) { *lock = (XkLock){0}; }
void xk_lock_destroy(XkLock *lock) { (void)lock; }

bool xk_lock_take(XkLock *lock, int milliseconds) {
    ULONGLONG now = GetTickCount64(), deadline = now + milliseconds;
    AcquireSRWLockExclusive((SRWLOCK *)&lock->mutex);
    for (; lock->is_taken && now < deadline; now = GetTickCount64())
        SleepConditionVariableSRW((CONDITION_VARIABLE *)&lock->released, (SRWLOCK *)&lock->mutex,
                                  (DWORD)(deadline - now), 0);
    bool was_free = !lock->is_taken;
    lock->is_taken = true;
    ReleaseSRWLockExclusive((SRWLOCK *)&lock->mutex);
    return was_free;
}

void xk_lock_release(XkLock *lock) {
    AcquireSRWLockExclusive((SRWLOCK *)&lock->mutex);
    lock->is_taken = false;
    WakeConditionVariable((CONDITION_VARIABLE *)&lock->released);
    ReleaseSRWLockExclusive((SRWLOCK *)&lock->mutex);
}

int64_t xk_now(void) {
    LARGE_INTEGER ticks, rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return ticks.QuadPart / rate.QuadPart * BILLION +
           ticks.QuadPart % rate.QuadPart * BILLION / rate.QuadPart;
}

void xk_sleep(int milliseconds) { Sleep(milliseconds); }

typedef HANDLE Thread;

typedef struct {
    void *(*task)(void *);
    void *argument;
} Job;

static unsigned __stdcall run_job(void *given) {
    Job job = *(Job *)given;
    free(given);
    job.task(job.argument);
    return 0;
}

static bool start(Thread *thread, void *(*task)(void *), void *argument) {
    Job *job = malloc(sizeof *job);
    if (!job)
        return false;
    *job = (Job){task, argument};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the C runtime returns a handle as an integer.
    *thread = (HANDLE)_beginthreadex(NULL, STACK_BYTES, run_job, job,
                                     STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (!*thread)
        free(job);
    return *thread != NULL;
}

static void detach(Thread thread) { CloseHandle(thread); }

static void join(Thread thread) {
    WaitForSingleObject(thread, INFINITE);
    detach(thread);
}

// The default search would take a library from the current folder.
void *xk_open_opencl_library(void) {
    return LoadLibraryExW(L"OpenCL.dll", NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
}

bool xk_load_function(void *library, const char *name, void *pointer) {
    FARPROC symbol = GetProcAddress(library, name);
    memcpy(pointer, &symbol, sizeof symbol);
    return symbol != NULL;
}

const char *xk_library_path(void *library, const char *function) {
    static char path[3 * MAX_PATH];
    wchar_t wide[MAX_PATH];
    bool found = GetProcAddress(library, function) && GetModuleFileNameW(library, wide, MAX_PATH) &&
                 WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, sizeof path, NULL, NULL);
    return found ? path : NULL;
}

// Large pages need a privilege that users rarely have.
void *xk_allocate_huge_pages(size_t bytes) { return _aligned_malloc(bytes, HUGE_PAGE_BYTES); }
void xk_free_huge_pages(void *memory) { _aligned_free(memory); }

int64_t xk_host_memory(void) {
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    return GlobalMemoryStatusEx(&status) ? (int64_t)status.ullTotalPhys : 0;
}

int xk_processor_count(void) {
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return (int)system.dwNumberOfProcessors;
}

// Windows has no fork.
void xk_watch_for_fork(void) {}
bool xk_is_forked_child(void) { return false; }

#else
#include <dlfcn.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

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

typedef pthread_t Thread;

static bool start(Thread *thread, void *(*task)(void *), void *argument) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    bool started = pthread_create(thread, &attributes, task, argument) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

static void join(Thread thread) { pthread_join(thread, NULL); }
static void detach(Thread thread) { pthread_detach(thread); }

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
    if (posix_memalign(&memory, HUGE_PAGE_BYTES, bytes) != 0)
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

void xk_free_huge_pages(void *memory) { free(memory); }

static bool forked;

static void note_fork(void) { forked = true; }

void xk_watch_for_fork(void) { pthread_atfork(NULL, NULL, note_fork); }
bool xk_is_forked_child(void) { return forked; }
#endif

bool xk_start_thread(void *(*task)(void *), void *argument) {
    Thread thread;
    bool started = start(&thread, task, argument);
    if (started)
        detach(thread);
    return started;
}

void xk_run_in_parallel(void *(*task)(void *), void *items, size_t item_size, int count) {
    Thread threads[XK_MAX_THREADS];
    bool started[XK_MAX_THREADS] = {false};
    for (int i = 1; i < count; i++)
        started[i] = start(&threads[i], task, (char *)items + i * item_size);
    for (int i = 0; i < count; i++) {
        if (started[i])
            join(threads[i]);
        else
            task((char *)items + i * item_size);
    }
}
