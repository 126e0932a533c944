// Compiled kernels, found by a short key so that a hit generates no source.
#ifndef XK_KERNEL_H
#define XK_KERNEL_H

#include "runtime/device.h"
#include "runtime/text.h"

enum { XK_LABEL_BYTES = 96 };

typedef struct XkKernel {
    struct XkKernel *next;
    cl_kernel handle;
    int64_t max_group_size;
    char label[XK_LABEL_BYTES]; // What it computes, for errors and traces.
    XkLaunchStamp launched;
    size_t key_size;
    unsigned char key[];
} XkKernel;

typedef enum { XK_PORTABLE, XK_MATRIX_UNITS, XK_BYTE_DOT } XkInstructions;

typedef struct {
    XkText source; // Of a kernel named `run`.
    XkText label;
    XkInstructions instructions; // If the compiler rejects them, the device `refuses_` them.
    bool needs_opencl_3;
    bool is_for_hopper; // See `retarget` in runtime/build.c.
} XkKernelText;

// What it writes may depend only on `key` and the device.
typedef void XkGenerator(const XkDevice *device, const void *key, XkKernelText *text);

bool xk_kernel_table_open(XkDevice *device);
// The result is valid until the next call. Keys of different generators differ in their first byte.
const XkKernel *xk_get_kernel(XkDevice *device, const void *key, size_t key_size,
                              XkGenerator *generate);

#endif
