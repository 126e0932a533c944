// Copies between host and device. Both return only when the host memory is free to change.
#ifndef XK_TRANSFER_H
#define XK_TRANSFER_H

#include "runtime/pool.h"

bool xk_upload(XkDevice *device, XkBuffer *buffer, const void *host, int64_t bytes);
bool xk_download(XkDevice *device, XkBuffer *buffer, int64_t offset, void *host, int64_t bytes);
// Gives back the pinned host memory that large transfers go through.
void xk_staging_release(XkDevice *device);

#endif
