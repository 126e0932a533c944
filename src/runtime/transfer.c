// A discrete device reads pinned memory several times faster than pageable memory. So large
// transfers go in chunks through pinned slots: each thread copies to or from one of its two
// slots while the device works on the other.
#include "runtime/transfer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/hooks.h"
#include "runtime/queue.h"

enum { SLOT_BYTES = 4 << 20, MIN_CHUNK_BYTES = 1 << 20, MIN_STAGED_BYTES = 2 << 20 };

typedef struct XkStaging {
    cl_mem memory;
    char *slots;
    int thread_count;
} XkStaging;

typedef struct {
    cl_command_queue queue;
    cl_mem memory;
    bool to_device;
    int64_t offset, bytes;
    char *host;
} Transfer;

// One thread's share of a transfer.
typedef struct {
    Transfer transfer;
    int64_t chunk_bytes;
    char *slots;
    cl_event events[2];
    cl_int status;
} Share;

static cl_int enqueue_copy(const Transfer *transfer, int64_t start, int64_t bytes, void *host,
                           cl_event *event) {
    cl_uint blocking = event == NULL;
    size_t offset = transfer->offset + start;
    if (transfer->to_device)
        return xk_cl.EnqueueWriteBuffer(transfer->queue, transfer->memory, blocking, offset, bytes,
                                        host, 0, NULL, event);
    return xk_cl.EnqueueReadBuffer(transfer->queue, transfer->memory, blocking, offset, bytes, host,
                                   0, NULL, event);
}

static int64_t chunk_length(const Share *share, int64_t chunk) {
    return xk_min(share->chunk_bytes, share->transfer.bytes - chunk * share->chunk_bytes);
}

static void start_chunk(Share *share, int64_t chunk) {
    const Transfer *transfer = &share->transfer;
    int64_t start = chunk * share->chunk_bytes, length = chunk_length(share, chunk);
    char *slot = share->slots + chunk % 2 * SLOT_BYTES;
    if (transfer->to_device)
        memcpy(slot, transfer->host + start, length);
    share->status = enqueue_copy(transfer, start, length, slot, &share->events[chunk % 2]);
    xk_cl.Flush(transfer->queue);
}

static void finish_chunk(Share *share, int64_t chunk) {
    cl_event *event = &share->events[chunk % 2];
    if (!*event)
        return;
    cl_int status = xk_cl.WaitForEvents(1, event);
    xk_cl.ReleaseEvent(*event);
    *event = NULL;
    if (status != XK_CL_SUCCESS)
        share->status = status;
    else if (!share->transfer.to_device)
        memcpy(share->transfer.host + chunk * share->chunk_bytes,
               share->slots + chunk % 2 * SLOT_BYTES, chunk_length(share, chunk));
}

static void *copy_share(void *argument) {
    Share *share = argument;
    int64_t chunks = xk_ceil_div(share->transfer.bytes, share->chunk_bytes);
    for (int64_t chunk = 0; chunk < chunks + 2; chunk++) {
        if (chunk >= 2)
            finish_chunk(share, chunk - 2);
        if (chunk < chunks && share->status == XK_CL_SUCCESS)
            start_chunk(share, chunk);
    }
    return NULL;
}

static cl_int copy_staged(const XkStaging *staging, const Transfer *transfer) {
    Share shares[XK_MAX_THREADS];
    int count = (int)xk_min(staging->thread_count, transfer->bytes / MIN_CHUNK_BYTES);
    int64_t share_bytes = xk_ceil_div(transfer->bytes, (int64_t)count * 4096) * 4096;
    int64_t chunk_bytes = xk_min(xk_max(share_bytes / 4, MIN_CHUNK_BYTES), SLOT_BYTES);
    for (int i = 0; i < count; i++) {
        Share *share = &shares[i];
        *share = (Share){.transfer = *transfer,
                         .chunk_bytes = chunk_bytes,
                         .slots = staging->slots + (size_t)i * 2 * SLOT_BYTES};
        share->transfer.offset += i * share_bytes;
        share->transfer.host += i * share_bytes;
        share->transfer.bytes = xk_min(share_bytes, transfer->bytes - i * share_bytes);
    }
    xk_run_in_parallel(copy_share, shares, sizeof shares[0], count);
    for (int i = 0; i < count; i++) {
        if (shares[i].status != XK_CL_SUCCESS)
            return shares[i].status;
    }
    return XK_CL_SUCCESS;
}

// NULL if the host cannot pin that much; the transfer then goes directly.
static XkStaging *create_staging(const XkDevice *device) {
    XkStaging *staging = calloc(1, sizeof *staging);
    if (!staging)
        return NULL;
    staging->thread_count = (int)xk_min(xk_processor_count(), XK_MAX_THREADS);
    size_t bytes = (size_t)staging->thread_count * 2 * SLOT_BYTES;
    staging->memory = xk_cl.CreateBuffer(
        device->context, XK_CL_MEM_READ_WRITE | XK_CL_MEM_ALLOC_HOST_PTR, bytes, NULL, NULL);
    if (staging->memory) {
        staging->slots =
            xk_cl.EnqueueMapBuffer(xk_queue_handle(device), staging->memory, true,
                                   XK_CL_MAP_READ | XK_CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, NULL);
        if (staging->slots)
            return staging;
        xk_cl.ReleaseMemObject(staging->memory);
    }
    free(staging);
    return NULL;
}

void xk_staging_release(XkDevice *device) {
    XkStaging *staging = device->staging;
    if (!staging)
        return;
    xk_cl.EnqueueUnmapMemObject(xk_queue_handle(device), staging->memory, staging->slots, 0, NULL,
                                NULL);
    xk_cl.ReleaseMemObject(staging->memory);
    free(staging);
    device->staging = NULL;
}

static cl_int copy(XkDevice *device, const Transfer *transfer) {
    void *token = xk_hooks.before_wait();
    bool staged = !device->shares_host_memory && transfer->bytes >= MIN_STAGED_BYTES;
    if (staged && !device->staging)
        device->staging = create_staging(device);
    cl_int status = staged && device->staging
                        ? copy_staged(device->staging, transfer)
                        : enqueue_copy(transfer, 0, transfer->bytes, transfer->host, NULL);
    xk_hooks.after_wait(token);
    return status;
}

bool xk_upload(XkDevice *device, XkBuffer *buffer, const void *host, int64_t bytes) {
    Transfer transfer = {xk_queue_handle(device), buffer->memory, true, 0, bytes, (char *)host};
    xk_trace(device, "upload %" PRId64 " bytes", bytes);
    cl_int status = copy(device, &transfer);
    if (xk_pool_recover(device, status))
        status = copy(device, &transfer);
    if (!xk_check(status, "clEnqueueWriteBuffer"))
        return false;
    device->stats.bytes_to_device += bytes;
    return true;
}

bool xk_download(XkDevice *device, XkBuffer *buffer, int64_t offset, void *host, int64_t bytes) {
    Transfer transfer = {xk_queue_handle(device), buffer->memory, false, offset, bytes, host};
    xk_trace(device, "download %" PRId64 " bytes", bytes);
    if (!xk_check_readable(device, buffer))
        return false;
    cl_int status = copy(device, &transfer);
    if (status != XK_CL_SUCCESS) {
        // The read alone may have failed; only the queue knows whether earlier work did.
        if (!xk_queue_finish(device))
            return false;
        return xk_check(status, "clEnqueueReadBuffer");
    }
    device->stats.bytes_to_host += bytes;
    return xk_queue_settle(device, status, "clEnqueueReadBuffer");
}
