// A pending expression, flattened into the steps and streams of one kernel.
#ifndef XK_PROGRAM_H
#define XK_PROGRAM_H

#include "array/value.h"
#include "ops/op_table.h"
#include "ops/traversal.h"

enum {
    XK_MAX_STEPS = 250,
    XK_MAX_SCALAR_WORDS = 96,
    XK_MAX_FRAME_AXES = XK_PARAMETERS - 1,
    // An expression's weight bounds its depth and its kernel's compile time.
    XK_NODE_WEIGHT = 128,
    XK_MAX_WEIGHT = 96 * XK_NODE_WEIGHT,
    // After this many kernels have computed a node in passing, its next use stores it.
    XK_MAX_INLININGS = 2,
};

// Steps that are not operations. Their first operand is a stream, a scalar word, and a step.
enum { XK_STEP_LOAD = XK_OP_COUNT, XK_STEP_COUNTER, XK_STEP_SCALAR, XK_STEP_CAST };

typedef struct {
    uint8_t op, dtype, operands[XK_MAX_OPERANDS];
} XkStep;

// How the lanes of one work-item lie in a stream.
typedef enum { XK_SAME, XK_ADJACENT, XK_STRIDED } XkAccess;

typedef struct {
    uint8_t dtype, access, is_counter;
    uint8_t step; // What an output stores.
} XkStreamSpec;

// The key of a kernel that evaluates a program, up to its last step. It has no padding.
typedef struct {
    uint8_t family, emulate64, tiled, frame_axes;
    uint8_t reducer, in_teams, lanes_are_outputs, averages;
    uint8_t fed_count, fed_steps[2]; // See ops/feed.h.
    XkTraversalSpec traversal;
    uint8_t output_count, step_count;
    XkStreamSpec streams[XK_MAX_STREAMS];
    XkStep steps[XK_MAX_STEPS];
} XkProgramSpec;

// A value as the kernel sees it from one direction.
typedef struct {
    XkValue *value;
    XkDtype dtype;
    int64_t offset, strides[XK_MAX_DIMS];
    int step, stream; // `stream` is -1 for an inlined value.
    int previous;     // The same value's previous visit, or -1.
} XkVisit;

typedef struct {
    XkProgramSpec spec;
    XkDevice *device;
    int ndim, long_axes;
    const int64_t *shape;
    int64_t size, weight, cost, oldest;
    bool emulate64, overflowed, may_be_wide;
    int root_count, roots[XK_MAX_STREAMS]; // Visits.
    int stream_count, scalar_words, visit_count;
    XkStream streams[XK_MAX_STREAMS];
    int64_t box_lengths[XK_MAX_FRAME_AXES]; // See ops/frame.h.
    uint64_t scalars[XK_MAX_SCALAR_WORDS];
    XkVisit visits[XK_MAX_WEIGHT / XK_NODE_WEIGHT + XK_MAX_STREAMS];
} XkProgram;

// Flattens pending values of one shape. Returns NULL, or a pending value that has to be
// computed first; `overflowed` tells whether that is because the expression is too large.
// With `inline_all`, values are inlined however often they have been before.
XkValue *xk_flatten(XkProgram *program, XkValue *const *roots, int count, bool inline_all);
// Whether anything but this program's nodes needs the value.
bool xk_is_shared(const XkProgram *program, const XkValue *value);
// Counts one more inlining of each pending value in the program.
void xk_note_inlined(const XkProgram *program);

static inline int xk_root_step(const XkProgram *program) {
    return program->visits[program->roots[0]].step;
}

// Roughly the instructions for one element, with eight to move it in each stream.
static inline int64_t xk_element_cost(const XkProgram *program) {
    return program->cost + 8 * (int64_t)program->stream_count;
}

bool xk_has_room_for_streams(const XkProgram *program, int count);
// Adds an input; with no buffer, a counter.
int xk_add_stream(XkProgram *program, XkBuffer *buffer, XkDtype dtype, int64_t offset,
                  const int64_t *strides);
// Adds an output for `step`. The caller sets its buffer.
XkStream *xk_add_output(XkProgram *program, XkDtype dtype, int step, int64_t offset,
                        const int64_t *strides);
// These have room for one call each after flattening.
int xk_add_cast(XkProgram *program, int step, XkDtype dtype);
int xk_add_scalar_word(XkProgram *program, uint64_t word);

// Of the node alone, for one element.
int64_t xk_node_cost(const XkNode *node);
// Whether all its elements are one scalar.
bool xk_is_fill(const XkNode *node);
bool xk_same_strides(int ndim, const int64_t *shape, const int64_t *a, const int64_t *b);

#endif
