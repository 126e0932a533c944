// Runs a kernel that has its own skeleton, such as a scan or a gather, on fused expressions; the
// host's half of kernels/families/feed.cl.
//
// The inputs are broadcast to one shape, whose axes are split into lines and the steps along a
// line. The skeleton asks for the items at a step, and never sees their layouts or expressions.
// Whatever it reads or writes at positions of its own choice is a table.
#ifndef XK_FEED_H
#define XK_FEED_H

#include "ops/expression.h"
#include "ops/traversal.h"

enum { XK_FEED_INPUTS = 2, XK_FEED_TABLES = 4, XK_FEED_SCALARS = 3, XK_SKELETON_PARTS = 4 };

// What a kernel is made from, apart from its inputs.
typedef struct {
    const char *name, *parts[XK_SKELETON_PARTS];
    const char *table_names[XK_FEED_TABLES];
    int group_size;
    // A work-item takes `runs` runs of `run` neighbouring steps at a time.
    int run, runs;
    char definitions[316];
} XkSkeleton;

typedef struct {
    XkSkeleton skeleton;
    const XkLayout *shape;
    uint32_t step_axes;
    const int *order; // Of the axes, slowest first, in which lines and steps count; NULL is C's.
    int input_count, table_count, written_tables;
    XkInput inputs[XK_FEED_INPUTS];
    const XkView *tables[XK_FEED_TABLES];
    const XkView *output; // Has `shape`, or is NULL.
    bool overwrites;      // Whether a table that it writes is a user's array.
    int64_t parameters[XK_PARAMETERS];
    uint64_t scalars[XK_FEED_SCALARS];
    int64_t group_count, rounds; // A round is `runs` runs.
    int64_t step_cost;           // Beyond that of the inputs.
} XkFeed;

void xk_feed_input(XkFeed *feed, XkInput input);
// The skeleton sees a pointer to the view's first element. Written tables come after read ones.
void xk_feed_reads(XkFeed *feed, const char *name, const XkView *table);
void xk_feed_writes(XkFeed *feed, const char *name, const XkView *table);
// Adds lines of source before the skeleton.
void xk_feed_define(XkFeed *feed, const char *format, ...) XK_PRINTF(2);
bool xk_run_feed(const XkCall *call, const XkFeed *feed);

// For an input on which several kernels must agree. Nothing promises that a CPU runtime's vectors
// of different widths round a function alike, so there an expression that has one is computed now.
bool xk_make_repeatable(const XkCall *call, const XkView *input);

int64_t xk_feed_steps(const XkFeed *feed);

// The largest power of two, up to `wanted`, that skeletons can have as their group size.
int xk_fit_feed_group(const XkDevice *device, int64_t wanted);
// The size of a group whose work-items each need `item_bytes` of local memory, and all of them
// `shared_bytes`. It is one on a CPU, where a work-item is a plain loop.
int xk_feed_group_size(const XkDevice *device, int64_t item_bytes, int64_t shared_bytes);
// Skeletons are built for one group size, and a driver may then allow them only a smaller one.
// After a failure this tells whether that was why, so that planning again will help.
bool xk_feed_should_replan(const XkDevice *device);
// Sets `ok` to the outcome of `attempt`, which is repeated as long as that helps.
#define XK_REPLANNING(ok, call, attempt)                                                           \
    do                                                                                             \
        (ok) = (attempt);                                                                          \
    while (!(ok) && xk_feed_should_replan((call)->device))

#endif
