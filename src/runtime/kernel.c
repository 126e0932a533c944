#include "runtime/kernel.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/build.h"
#include "runtime/queue.h"

enum { BUCKET_COUNT = 1024, MAX_KERNELS = 2048 };

typedef struct XkKernelTable {
    XkKernel *buckets[BUCKET_COUNT];
    int count;
} XkKernelTable;

bool xk_kernel_table_open(XkDevice *device) {
    device->kernels = xk_allocate(sizeof *device->kernels);
    if (device->kernels)
        memset(device->kernels, 0, sizeof *device->kernels);
    return device->kernels;
}

static XkKernel **bucket_of(XkKernelTable *table, const unsigned char *key, size_t size) {
    uint32_t sum = 0;
    for (size_t i = 0; i < size; i++)
        sum = sum * 33 + key[i];
    return &table->buckets[sum % BUCKET_COUNT];
}

// Rare enough that tracking use is not worth it: the disk cache brings back what is still needed.
static void clear(XkKernelTable *table) {
    for (int i = 0; i < BUCKET_COUNT; i++) {
        while (table->buckets[i]) {
            XkKernel *kernel = table->buckets[i];
            table->buckets[i] = kernel->next;
            xk_cl.ReleaseKernel(kernel->handle);
            free(kernel);
        }
    }
    table->count = 0;
}

static bool was_rejected(cl_program program) {
    return !program && xk_last_error()->kind == XK_ERROR_BUILD;
}

// Giving up special instructions slows the rest of the process, so it takes two rejections.
static cl_program build(XkDevice *device, const XkKernelText *text) {
    cl_program program = xk_build_program(device, text);
    if (text->instructions == XK_PORTABLE || !was_rejected(program))
        return program;
    program = xk_build_program(device, text);
    if (was_rejected(program))
        *(text->instructions == XK_MATRIX_UNITS ? &device->refuses_matrix_units
                                                : &device->refuses_byte_dot) = true;
    return program;
}

static bool create_handle(XkDevice *device, XkKernel *kernel, const XkKernelText *text) {
    cl_program program = build(device, text);
    if (!program)
        return false;
    cl_int status = XK_CL_SUCCESS;
    kernel->handle = xk_cl.CreateKernel(program, "run", &status);
    xk_cl.ReleaseProgram(program);
    if (!xk_check(status, "clCreateKernel"))
        return false;
    size_t limit = 0;
    status = xk_cl.GetKernelWorkGroupInfo(kernel->handle, device->id, XK_CL_KERNEL_WORK_GROUP_SIZE,
                                          sizeof limit, &limit, NULL);
    kernel->max_group_size = xk_min((int64_t)limit, device->max_group_size);
    if (status != XK_CL_SUCCESS)
        xk_cl.ReleaseKernel(kernel->handle);
    return xk_check(status, "clGetKernelWorkGroupInfo");
}

static XkKernel *create_kernel(XkDevice *device, const void *key, size_t key_size,
                               XkGenerator *generate) {
    XkKernel *kernel = xk_allocate(sizeof *kernel + key_size);
    if (!kernel)
        return NULL;
    kernel->key_size = key_size;
    kernel->launched.clock = 0;
    xk_link_init(&kernel->launched.link);
    memcpy(kernel->key, key, key_size);
    XkKernelText text = {0};
    generate(device, key, &text);
    snprintf(kernel->label, sizeof kernel->label, "%s", xk_text_string(&text.label));
    bool ok = !text.source.failed && create_handle(device, kernel, &text);
    xk_text_free(&text.source);
    xk_text_free(&text.label);
    if (ok)
        return kernel;
    free(kernel);
    return NULL;
}

const XkKernel *xk_get_kernel(XkDevice *device, const void *key, size_t key_size,
                              XkGenerator *generate) {
    XkKernelTable *table = device->kernels;
    XkKernel **bucket = bucket_of(table, key, key_size);
    for (XkKernel *kernel = *bucket; kernel; kernel = kernel->next) {
        if (kernel->key_size == key_size && memcmp(kernel->key, key, key_size) == 0)
            return kernel;
    }
    if (table->count == MAX_KERNELS) {
        // Work in flight refers to its kernels.
        if (!xk_queue_finish(device))
            return NULL;
        clear(table);
    }
    XkKernel *kernel = create_kernel(device, key, key_size, generate);
    if (!kernel)
        return NULL;
    table->count++;
    kernel->next = *bucket;
    *bucket = kernel;
    return kernel;
}
