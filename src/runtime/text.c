#include "runtime/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/error.h"

static bool reserve(XkText *text, size_t extra) {
    size_t needed = text->length + extra + 1;
    if (text->failed || needed <= text->capacity)
        return !text->failed;
    char *grown = realloc(text->data, 2 * needed);
    if (!grown) {
        text->failed = true;
        return XK_FAIL(XK_ERROR_MEMORY, "the host has no memory left for kernel source");
    }
    text->data = grown;
    text->capacity = 2 * needed;
    return true;
}

void xk_text_add(XkText *text, const char *data, size_t length) {
    if (!reserve(text, length))
        return;
    memcpy(text->data + text->length, data, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void xk_print(XkText *text, const char *format, ...) {
    va_list values;
    va_start(values, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, values);
    va_end(values);
    if (!reserve(text, length))
        return;
    va_start(values, format);
    vsnprintf(text->data + text->length, length + 1, format, values);
    va_end(values);
    text->length += length;
}

void xk_text_free(XkText *text) {
    free(text->data);
    *text = (XkText){0};
}
