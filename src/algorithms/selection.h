// The elements that index arrays and masks pick, as positions in an array's storage.
#ifndef XK_SELECTION_H
#define XK_SELECTION_H

#include "algorithms/visit.h"

// Integers pick along one axis; a mask covers as many as it has.
typedef struct {
    XkView array;
    int axis, named_axis; // In the base, and as an error should call it.
} XkIndex;

// The indices broadcast to one shape of picks. In the result that stands at `position` among the
// base's other axes.
typedef struct {
    XkView base;
    int count, position;
    bool is_in_range; // Whether the indices are known to be.
    XkIndex indices[XK_MAX_DIMS];
} XkSelection;

typedef struct {
    XkView picks;    // Where each pick starts in the storage, in elements; negative if invalid.
    XkLayout others; // The axes that no index covers, with strides in elements.
    XkLayout shape;  // Of the result.
    int position;
} XkPicks;

static inline bool xk_is_mask(const XkIndex *index) { return index->array.dtype == XK_B8; }
uint32_t xk_indexed_axes(const XkSelection *selection);

// The sum of each index times its axis's stride in `layout`, plus that layout's offset.
bool xk_combine_indices(const XkCall *call, const XkSelection *selection, const XkLayout *layout,
                        XkView *result);
// The caller releases `picks`, whatever the outcome.
bool xk_find_picks(const XkCall *call, const XkSelection *selection, XkPicks *picks);
// Sets the shape of the result from the other members.
bool xk_shape_picks(XkPicks *picks);
// The position of each element of the result.
bool xk_expand_picks(const XkCall *call, const XkPicks *picks, XkView *positions);
// Fails, with its value, if an index is out of range. This is slower than a kernel's own check.
bool xk_check_indices(const XkCall *call, const XkSelection *selection);

// A visitor that suits moving the picked elements.
XkVisitor xk_mover(const XkPicks *picks);
// Hands `positions`, in C order, to the visitor of kernels/families/indexing.cl that `action`
// names.
bool xk_visit_positions(const XkCall *call, XkFeed *feed, const XkView *positions,
                        const char *action, XkVisitor *visitor);
// All of a view's storage, from its start.
XkView xk_whole_storage(const XkView *view);

bool xk_gather(const XkCall *call, const XkSelection *selection, XkView *result);
// Of repeated picks the last one wins. A failure for a bad index changes nothing.
bool xk_scatter(const XkCall *call, const XkSelection *selection, XkInput values);

#endif
