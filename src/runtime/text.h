// A growing string. Zero-initialise it. A failed allocation sticks, so callers check once.
#ifndef XK_TEXT_H
#define XK_TEXT_H

#include "runtime/common.h"

typedef struct {
    char *data;
    size_t length, capacity;
    bool failed;
} XkText;

void xk_text_add(XkText *text, const char *data, size_t length);
void xk_print(XkText *text, const char *format, ...) XK_PRINTF(2);
void xk_text_free(XkText *text);

static inline const char *xk_text_string(const XkText *text) {
    return text->data ? text->data : "";
}

#endif
