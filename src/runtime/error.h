// A function that fails returns false or NULL and leaves its reason here, per thread.
#ifndef XK_ERROR_H
#define XK_ERROR_H

#include "runtime/cl_api.h"
#include "runtime/common.h"

typedef enum {
    XK_ERROR_DEVICE,
    XK_ERROR_BUILD, // The compiler rejected a program.
    XK_ERROR_MEMORY,
    XK_ERROR_VALUE,
    XK_ERROR_INDEX,
    XK_ERROR_INTERRUPTED,
    XK_ERROR_RAISED, // A hook has already raised an exception in the host language.
} XkErrorKind;

typedef struct {
    XkErrorKind kind;
    bool is_from_driver;
    char message[8192];
} XkError;

const XkError *xk_last_error(void);
void xk_set_error(XkErrorKind kind, const char *format, ...) XK_PRINTF(2);
void xk_extend_error(const char *format, ...) XK_PRINTF(1);
void xk_reclassify_error(XkErrorKind kind);

#define XK_FAIL(...) (xk_set_error(__VA_ARGS__), false)

// True on success; otherwise records `call` and the symbolic status.
bool xk_check(cl_int status, const char *call);
// `malloc` that records its failure.
void *xk_allocate(size_t bytes);

#endif
