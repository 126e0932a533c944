// A discrete device reads pinned memory several times faster than pageable memory. So large
// transfers go in chunks through pinned slots: each thread copies to or from one of its two
// slots while the device works on the other.
#include "runtime/transfer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/queue.h"
#include "runtime/wait.h"

enum { SLOT_BYTES = 4 << 20, MIN_CHUNK_BYTES = 1 << 20, MIN_STAGED_BYTES = 2 << 20 };
// Either takes a few tenths of a second at most.
enum { PIECE_BYTES = 1 << 25, STAGED_PIECE_BYTES = 1 << 30 };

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

static cl_int copy_piece(XkDevice *device, const Transfer *transfer) {
    void *token = xk_begin_wait();
    bool staged = !device->shares_host_memory && transfer->bytes >= MIN_STAGED_BYTES;
    if (staged && !device->staging)
        device->staging = create_staging(device);
    cl_int status = staged && device->staging
                        ? copy_staged(device->staging, transfer)
                        : enqueue_copy(transfer, 0, transfer->bytes, transfer->host, NULL);
    xk_end_wait(token);
    return status;
}

static bool copy_or_blame(XkDevice *device, const Transfer *piece) {
    cl_int status = copy_piece(device, piece);
    if (piece->to_device && xk_is_shortage(status)) {
        if (!xk_pool_recover(device))
            return false;
        status = copy_piece(device, piece);
    }
    return status == XK_CL_SUCCESS ||
           xk_queue_blame(device, status,
                          piece->to_device ? "clEnqueueWriteBuffer" : "clEnqueueReadBuffer");
}

// Ctrl-C is heard only between pieces, when the driver has no hold on the host's memory.
static bool copy(XkDevice *device, const Transfer *transfer) {
    const char *name = transfer->to_device ? "upload" : "download";
    xk_trace(device, "%s %" PRId64 " bytes", name, transfer->bytes);
    bool is_timed = xk_queue_is_profiling(device);
    if (is_timed ? !xk_queue_finish(device) || !xk_timeline_reserve(xk_queue_timeline(device))
                 : !xk_queue_shorten(device))
        return false;
    int64_t start = is_timed ? xk_now() : 0;
    int64_t piece_bytes = device->shares_host_memory ? PIECE_BYTES : STAGED_PIECE_BYTES;
    for (int64_t done = 0; done < transfer->bytes; done += piece_bytes) {
        Transfer piece = *transfer;
        piece.offset += done;
        piece.host += done;
        piece.bytes = xk_min(piece_bytes, transfer->bytes - done);
        if ((done && !xk_check_interrupt()) || !copy_or_blame(device, &piece))
            return false;
    }
    if (is_timed)
        xk_timeline_add(xk_queue_timeline(device), name,
                        (XkTiming){.start = start, .end = xk_now(), .bytes = transfer->bytes});
    return true;
}

bool xk_upload(XkDevice *device, XkBuffer *buffer, const void *host, int64_t bytes) {
    Transfer transfer = {xk_queue_handle(device), buffer->memory, true, 0, bytes, (char *)host};
    if (!copy(device, &transfer))
        return xk_explain_shortage(device, bytes);
    buffer->has_contents = true;
    device->stats.bytes_to_device += bytes;
    return true;
}

bool xk_download(XkDevice *device, XkBuffer *buffer, int64_t offset, void *host, int64_t bytes) {
    Transfer transfer = {xk_queue_handle(device), buffer->memory, false, offset, bytes, host};
    if (!xk_check_readable(device, buffer) || !copy(device, &transfer))
        return false;
    device->stats.bytes_to_host += bytes;
    // The queue is in order, so everything before the read has finished.
    return bytes == 0 || xk_queue_settle(device, XK_CL_SUCCESS, "clEnqueueReadBuffer");
}
