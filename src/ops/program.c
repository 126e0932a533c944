#include "ops/program.h"

#include <string.h>

enum {
    BLOCKED = -1,
    // Inlining a broadcast operand repeats its work for every copy. That pays when the work is
    // slight, or when the kernel is so small that a second launch would cost more.
    SLIGHT_COST = 4,
    SMALL_SIZE = 1 << 16,
    // One node adds at most a load and a cast for each operand, and itself.
    STEPS_PER_NODE = 2 * XK_MAX_OPERANDS + 1,
};

typedef struct {
    XkProgram *program;
    int root_count;
    bool inline_all;
    XkValue *blocker;
} Walk;

bool xk_same_strides(int ndim, const int64_t *shape, const int64_t *a, const int64_t *b) {
    for (int i = 0; i < ndim; i++) {
        if (a[i] != b[i] && shape[i] > 1)
            return false;
    }
    return true;
}

// A value's mark is the index of its latest visit, unless it is left over from another walk.
static int latest_visit(const XkProgram *program, const XkValue *value) {
    int64_t mark = value->mark;
    bool current = mark >= 0 && mark < program->visit_count && program->visits[mark].value == value;
    return current ? (int)mark : -1;
}

static int find_visit(const XkProgram *program, const XkVisit *wanted) {
    int index = latest_visit(program, wanted->value);
    for (; index >= 0; index = program->visits[index].previous) {
        const XkVisit *visit = &program->visits[index];
        if (visit->dtype == wanted->dtype && visit->offset == wanted->offset &&
            xk_same_strides(program->ndim, program->shape, visit->strides, wanted->strides))
            break;
    }
    return index;
}

static int add_visit(XkProgram *program, const XkVisit *seen, int step, int stream) {
    XkVisit *visit = &program->visits[program->visit_count];
    memcpy(visit, seen, offsetof(XkVisit, strides) + program->ndim * sizeof(int64_t));
    visit->step = step;
    visit->stream = stream;
    visit->previous = latest_visit(program, seen->value);
    seen->value->mark = program->visit_count;
    return program->visit_count++;
}

static int add_step(XkProgram *program, int op, XkDtype dtype, const int *operands, int count) {
    XkStep *step = &program->spec.steps[program->spec.step_count];
    *step = (XkStep){.op = (uint8_t)op, .dtype = (uint8_t)dtype};
    for (int i = 0; i < count; i++)
        step->operands[i] = (uint8_t)operands[i];
    if (xk_dtype_in(dtype, XK_SET_NEEDS_FP64))
        program->spec.emulate64 = program->emulate64;
    return program->spec.step_count++;
}

int xk_add_cast(XkProgram *program, int step, XkDtype dtype) {
    if (program->spec.steps[step].dtype == dtype)
        return step;
    return add_step(program, XK_STEP_CAST, dtype, &step, 1);
}

int xk_add_scalar_word(XkProgram *program, uint64_t word) {
    program->scalars[program->scalar_words] = word;
    return program->scalar_words++;
}

int xk_add_stream(XkProgram *program, XkBuffer *buffer, XkDtype dtype, int64_t offset,
                  const int64_t *strides) {
    XkStream *stream = &program->streams[program->stream_count];
    stream->buffer = buffer;
    stream->dtype = dtype;
    stream->offset = offset;
    memcpy(stream->strides, strides, program->ndim * sizeof(int64_t));
    program->spec.streams[program->stream_count] =
        (XkStreamSpec){.dtype = (uint8_t)dtype, .is_counter = !buffer};
    return program->stream_count++;
}

XkStream *xk_add_output(XkProgram *program, XkDtype dtype, int step, int64_t offset,
                        const int64_t *strides) {
    int index = xk_add_stream(program, NULL, dtype, offset, strides);
    program->spec.streams[index] = (XkStreamSpec){.dtype = (uint8_t)dtype, .step = (uint8_t)step};
    program->spec.output_count++;
    if (xk_dtype_in(dtype, XK_SET_NEEDS_FP64))
        program->spec.emulate64 = program->emulate64;
    return &program->streams[index];
}

// One scalar word stays free for a mean's divisor.
static bool fits(const XkProgram *program, int more_streams, int more_words) {
    int streams = program->stream_count + more_streams;
    int words = program->scalar_words + more_words + 1;
    return streams <= XK_MAX_STREAMS && words <= XK_MAX_SCALAR_WORDS &&
           xk_argument_bytes(program->long_axes, streams, words, program->may_be_wide) <=
               XK_MAX_ARGUMENT_BYTES;
}

bool xk_has_room_for_streams(const XkProgram *program, int count) {
    return fits(program, count, 0);
}

int64_t xk_node_cost(const XkNode *node) {
    return xk_op_cost(node->op, node->operands[0].converted, node->emulate64);
}

bool xk_is_fill(const XkNode *node) {
    return node->op == XK_OP_COPY && node->operands[0].kind == XK_OPERAND_SCALAR;
}

// For each axis of the kernel, the axis of the visited node that it runs along, or -1. False
// unless the visit sees the whole node, at most with its axes reordered or broadcast.
static bool map_axes(const XkProgram *program, const XkVisit *visit, int *axes) {
    const XkNode *node = visit->value->node;
    bool whole = visit->offset == 0;
    int64_t covered = xk_itemsize(node->dtype);
    uint32_t used = 0; // A sliding window runs along one axis twice.
    for (int i = 0; i < program->ndim; i++) {
        axes[i] = -1;
        if (visit->strides[i] == 0 || program->shape[i] == 1)
            continue;
        for (int j = 0; j < node->ndim; j++) {
            if (node->strides[j] == visit->strides[i] && node->shape[j] == program->shape[i] &&
                !(used >> j & 1))
                axes[i] = j;
        }
        whole &= axes[i] >= 0;
        used |= axes[i] >= 0 ? 1U << axes[i] : 0;
        covered *= program->shape[i];
    }
    return visit->dtype == node->dtype &&
           (xk_is_fill(node) || (whole && covered == visit->value->bytes));
}

static bool is_worth_inlining(const Walk *walk, const XkValue *value) {
    const XkProgram *program = walk->program;
    const XkNode *node = value->node;
    if (xk_is_fill(node))
        return true;
    bool broadcast = value->bytes < program->size * xk_itemsize(node->dtype);
    return node->emulate64 == program->emulate64 &&
           (walk->inline_all || node->inlined < XK_MAX_INLININGS) &&
           (!broadcast || node->cost <= SLIGHT_COST || program->size <= SMALL_SIZE);
}

// Cutting at the oldest value that the user holds ends a loop's kernel after whole iterations,
// so the same kernel serves again. Without one, take the most that did fit.
static XkValue *choose_cut(const XkProgram *program) {
    XkValue *held = NULL, *last = NULL;
    for (int i = 0; i < program->visit_count; i++) {
        XkValue *value = program->visits[i].value;
        if (!value->node || xk_is_fill(value->node))
            continue;
        last = value;
        if (value->held && (!held || value->node->created_at < held->node->created_at))
            held = value;
    }
    return held ? held : last;
}

// A first node always has room: it has nothing that could be cut off.
static bool has_room(Walk *walk, const XkNode *node, const XkVisit *operands) {
    XkProgram *program = walk->program;
    int streams = walk->root_count, words = 0;
    for (int i = 0; i < node->operand_count; i++) {
        const XkOperand *operand = &node->operands[i];
        if (operand->kind == XK_OPERAND_SCALAR) {
            words += operand->dtype == XK_C128 ? 2 : 1;
            continue;
        }
        const XkValue *value = operands[i].value;
        streams += !value || find_visit(program, &operands[i]) < 0;
        program->may_be_wide |=
            !value || xk_may_be_wide(value->bytes / xk_itemsize(operand->dtype));
    }
    if (fits(program, streams, words) && program->spec.step_count + STEPS_PER_NODE < XK_MAX_STEPS &&
        program->weight + xk_max(xk_node_cost(node), XK_NODE_WEIGHT) <= XK_MAX_WEIGHT)
        return true;
    walk->blocker = choose_cut(program);
    // Only fills came before: any of them can go.
    for (int i = 0; !walk->blocker && i < program->visit_count; i++)
        walk->blocker = program->visits[i].value->node ? program->visits[i].value : NULL;
    program->overflowed = walk->blocker != NULL;
    return !program->overflowed;
}

static int add_operand(XkProgram *program, const XkOperand *operand, const XkVisit *seen) {
    if (operand->kind == XK_OPERAND_SCALAR) {
        int word = xk_add_scalar_word(program, operand->scalar.words[0]);
        if (operand->dtype == XK_C128)
            xk_add_scalar_word(program, operand->scalar.words[1]);
        return add_step(program, XK_STEP_SCALAR, operand->dtype, &word, 1);
    }
    if (!seen->value) {
        int stream = xk_add_stream(program, NULL, XK_I64, seen->offset, seen->strides);
        return add_step(program, XK_STEP_COUNTER, XK_I64, &stream, 1);
    }
    int visit = find_visit(program, seen);
    if (visit >= 0)
        return program->visits[visit].step;
    int stream =
        xk_add_stream(program, seen->value->buffer, seen->dtype, seen->offset, seen->strides);
    int step = add_step(program, XK_STEP_LOAD, seen->dtype, &stream, 1);
    add_visit(program, seen, step, stream);
    return step;
}

static void see_operand(const XkProgram *program, const XkOperand *operand, const int *axes,
                        XkVisit *seen) {
    seen->value = operand->source;
    if (operand->kind == XK_OPERAND_SCALAR)
        return;
    seen->dtype = operand->dtype;
    seen->offset = operand->offset;
    for (int i = 0; i < program->ndim; i++)
        seen->strides[i] = axes[i] < 0 ? 0 : operand->strides[axes[i]];
}

// Kept out of the recursion, whose frames it would make three times as large.
XK_NOINLINE static int add_node(Walk *walk, const XkVisit *seen, const int *axes) {
    XkProgram *program = walk->program;
    const XkNode *node = seen->value->node;
    XkVisit operands[XK_MAX_OPERANDS] = {0};
    int steps[XK_MAX_OPERANDS] = {0};
    for (int i = 0; i < node->operand_count; i++)
        see_operand(program, &node->operands[i], axes, &operands[i]);
    if (!has_room(walk, node, operands))
        return BLOCKED;
    for (int i = 0; i < node->operand_count; i++) {
        const XkOperand *operand = &node->operands[i];
        steps[i] =
            xk_add_cast(program, add_operand(program, operand, &operands[i]), operand->converted);
    }
    program->cost += xk_node_cost(node);
    program->weight += xk_max(xk_node_cost(node), XK_NODE_WEIGHT);
    program->oldest = xk_min(program->oldest, node->created_at);
    int step = node->op == XK_OP_COPY
                   ? steps[0]
                   : add_step(program, node->op, node->dtype, steps, node->operand_count);
    return add_visit(program, seen, step, -1);
}

// Returns the visit of a pending value. Pending operands go first, so that when room runs out
// there is something finished to cut off.
static int inline_value(Walk *walk, const XkVisit *seen, bool is_root) {
    XkProgram *program = walk->program;
    const XkNode *node = seen->value->node;
    int known = find_visit(program, seen), axes[XK_MAX_DIMS] = {0};
    if (known >= 0)
        return known;
    if (!map_axes(program, seen, axes) || !(is_root || is_worth_inlining(walk, seen->value))) {
        walk->blocker = seen->value;
        return BLOCKED;
    }
    XkVisit operand = {0};
    for (int i = 0; i < node->operand_count; i++) {
        see_operand(program, &node->operands[i], axes, &operand);
        if (operand.value && operand.value->node && inline_value(walk, &operand, false) == BLOCKED)
            return BLOCKED;
    }
    return add_node(walk, seen, axes);
}

static void start_program(XkProgram *program, const XkValue *root) {
    const XkNode *node = root->node;
    memset(&program->spec, 0, offsetof(XkProgramSpec, steps));
    program->device = root->device;
    program->ndim = node->ndim;
    program->shape = node->shape;
    program->size = xk_shape_size(node->ndim, node->shape);
    program->may_be_wide = xk_may_be_wide(program->size);
    program->long_axes = 0;
    for (int i = 0; i < node->ndim; i++)
        program->long_axes += node->shape[i] > 1;
    program->weight = program->cost = 0;
    program->oldest = node->created_at;
    program->emulate64 = node->emulate64;
    program->overflowed = false;
    program->root_count = program->stream_count = program->scalar_words = program->visit_count = 0;
}

XkValue *xk_flatten(XkProgram *program, XkValue *const *roots, int count, bool inline_all) {
    Walk walk = {.program = program, .root_count = count, .inline_all = inline_all};
    start_program(program, roots[0]);
    for (int i = 0; i < count; i++) {
        XkVisit seen = {.value = roots[i], .dtype = roots[i]->node->dtype};
        memcpy(seen.strides, roots[i]->node->strides, program->ndim * sizeof(int64_t));
        int visit = inline_value(&walk, &seen, true);
        if (visit == BLOCKED)
            return walk.blocker;
        program->roots[program->root_count++] = visit;
    }
    return NULL;
}

bool xk_is_shared(const XkProgram *program, const XkValue *value) {
    if (value->held)
        return true;
    for (const XkLink *link = value->readers.next; link != &value->readers; link = link->next) {
        if (latest_visit(program, XK_CONTAINER(link, XkOperand, among_readers)->reader) < 0)
            return true;
    }
    return false;
}

void xk_note_inlined(const XkProgram *program) {
    for (int i = 0; i < program->visit_count; i++) {
        const XkVisit *visit = &program->visits[i];
        if (visit->stream < 0 && visit->previous < 0)
            visit->value->node->inlined++;
    }
}
