// What the runtime needs from the language that embeds it.
#ifndef XK_HOOKS_H
#define XK_HOOKS_H

#include "runtime/text.h"

typedef struct {
    // Surround every wait and build, so that other threads run meanwhile.
    void *(*before_wait)(void);
    void (*after_wait)(void *token);
    // Whether the user has pressed Ctrl-C. It stays true until the host language has acted on it.
    bool (*is_interrupted)(void);
    // The store of compiled programs. A miss leaves `binary` empty; false means an exception.
    bool (*load_binary)(const XkText *key, XkText *binary);
    bool (*store_binary)(const XkText *key, const void *binary, size_t size);
    // Whether `store_binary` keeps anything: asking a driver for a binary can be slow.
    bool (*stores_binaries)(void);
} XkHooks;

extern const XkHooks xk_hooks;

#endif
