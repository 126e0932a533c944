// Small helpers that every layer uses.
#ifndef XK_COMMON_H
#define XK_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __GNUC__
#define XK_PRINTF(position) __attribute__((format(printf, position, (position) + 1)))
#define XK_NOINLINE __attribute__((noinline))
#else
#define XK_PRINTF(position)
#define XK_NOINLINE
#endif

#define XK_LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define XK_CONTAINER(pointer, Type, member) ((Type *)((char *)(pointer)-offsetof(Type, member)))

static inline int64_t xk_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t xk_max(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t xk_abs(int64_t a) { return a < 0 ? -a : a; }
static inline int64_t xk_ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }

static inline int xk_ceil_log2(int64_t n) {
    int bits = 0;
    while (bits < 62 && ((int64_t)1 << bits) < n)
        bits++;
    return bits;
}

static inline int64_t xk_ceil_pow2(int64_t n) { return (int64_t)1 << xk_ceil_log2(n); }
// At least 1.
static inline int64_t xk_floor_pow2(int64_t n) { return xk_max(xk_ceil_pow2(n + 1) / 2, 1); }

// A circular, intrusive list. A list's head and an unlinked member point at themselves.
typedef struct XkLink {
    struct XkLink *previous, *next;
} XkLink;

static inline void xk_link_init(XkLink *link) { link->previous = link->next = link; }
static inline bool xk_is_linked(const XkLink *link) { return link->next != link; }

static inline void xk_link_append(XkLink *head, XkLink *link) {
    link->previous = head->previous;
    link->next = head;
    head->previous->next = link;
    head->previous = link;
}

static inline void xk_unlink(XkLink *link) {
    link->previous->next = link->next;
    link->next->previous = link->previous;
    xk_link_init(link);
}

#endif
