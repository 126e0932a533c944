// Writing to an array, and reading it back to the host.
#ifndef XK_ACCESS_H
#define XK_ACCESS_H

#include "ops/expression.h"

// Stores the operation's result in `target`, converted to its dtype, as if all inputs had been
// copied first. The inputs must broadcast to the target's shape.
bool xk_write(const XkCall *call, const XkView *target, const XkOperation *operation);
// Readies a storage for a kernel that writes into its buffer: computes it, and whatever still
// needs its present contents.
bool xk_prepare_to_overwrite(const XkView *target);
// Copies `view` to host memory that has the packed layout `host_layout`.
bool xk_read(const XkCall *call, const XkView *view, const XkLayout *host_layout, void *host);
// Gives `view`, whose dtype and packed layout are set, a copy of host memory.
bool xk_view_from_host(const XkCall *call, XkView *view, const void *host);

#endif
