// Finding values among sorted edges, and counting them in bins.
#ifndef XK_BINS_H
#define XK_BINS_H

#include "ops/expression.h"

// For each value, converted to the dtype of the vector `edges`, how many of those are before it,
// or with `right`, not after it.
bool xk_search_sorted(const XkCall *call, const XkView *edges, const XkView *values, bool right,
                      XkView *result);

typedef struct {
    int64_t count;
    // Not of a half type. One more than the bins, of which the last includes its end. NULL if each
    // value is the number of its bin.
    const XkView *edges;
    float first_edge, bins_per_unit; // Only for a first guess.
} XkBins;

// Values outside all bins are left out.
bool xk_count_in_bins(const XkCall *call, const XkView *values, const XkBins *bins, XkView *result);

// Along a float64 vector, the running sums, which start again wherever `starts` is set.
bool xk_sum_runs(const XkCall *call, const XkView *values, const XkView *starts, XkView *result);

#endif
