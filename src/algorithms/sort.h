// A stable sort along the last axis, for real dtypes. NaN is last in both directions.
#ifndef XK_SORT_H
#define XK_SORT_H

#include "ops/expression.h"

typedef struct {
    const XkView *keys;
    bool descending;
    // What moves with the keys, in at most eight bytes: an array, or else their positions.
    const XkView *payload;
    XkView *sorted_keys, *sorted_payload; // New arrays in C order. One of them may be NULL.
} XkSort;

bool xk_sort(const XkCall *call, const XkSort *sort);

#endif
