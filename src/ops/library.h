// The kernel library (kernels/) and the linker that gives a kernel just the parts it names.
// docs/architecture.md describes the notation.
#ifndef XK_LIBRARY_H
#define XK_LIBRARY_H

#include "array/dtype.h"
#include "runtime/device.h"
#include "runtime/text.h"

// Conditions that a definition can require or forbid. Those of a whole kernel come first.
enum {
    XK_IF_SOFT64 = 1 << 0,
    XK_IF_FLUSH32 = 1 << 1,
    XK_IF_ROUNDED_DIVISION32 = 1 << 2,
    XK_IF_FMA32 = 1 << 3,
    XK_IF_EMULATED = 1 << 4, // A template's own dtypes are emulated.
    XK_IF_VECTOR = 1 << 5,   // A template is asked for with vector types.
};

typedef struct {
    const char *name, *text;
    unsigned t_dtypes, s_dtypes, required, forbidden;
} XkDefinition;

// Generated from kernels/ at build time. Sorted by name, and then in order of precedence.
extern const XkDefinition xk_definitions[];
extern const int xk_definition_count;
extern const char xk_common_cl[], xk_traversal_cl[], xk_elementwise_cl[], xk_reduce_cl[];
extern const char xk_feed_cl[], xk_visitor_cl[], xk_visit_cl[], xk_indexing_cl[], xk_bins_cl[],
    xk_scan_cl[], xk_compact_cl[], xk_merge_sort_cl[], xk_radix_cl[], xk_radix_move_cl[],
    xk_random_cl[], xk_sparse_cl[];
extern const char xk_matrix_cl[], xk_product_direct_cl[], xk_product_tiled_cl[],
    xk_product_simd_cl[], xk_product_pack_cl[], xk_product_copy_cl[], xk_product_units_cl[],
    xk_product_warps_cl[], xk_product_warpgroups_cl[];
extern const char xk_exact_cl[], xk_exact_measure_cl[], xk_exact_split_cl[], xk_exact_rebuild_cl[],
    xk_exact_repair_cl[];

unsigned xk_library_conditions(const XkDevice *device, bool emulate64);
bool xk_library_has(unsigned conditions, const char *name_format, ...) XK_PRINTF(2);
// Writes to `source` all that `body` needs, and then `body`. Vector types have `lanes` elements, or
// a few if that is one.
void xk_link(XkText *source, const XkText *body, unsigned conditions, int lanes);

#endif
