#include "ops/evaluate.h"

#include <string.h>

#include "ops/elementwise.h"

enum { MAX_ROOTS = 16 };

// The values that one kernel stores, in the order of its outputs.
typedef struct {
    int count;
    XkValue *values[XK_MAX_STREAMS];
    XkValue *donors[XK_MAX_STREAMS]; // An input whose buffer the output takes over, or NULL.
} Outputs;

static bool contains(XkValue *const *values, int count, const XkValue *value) {
    for (int i = 0; i < count; i++) {
        if (values[i] == value)
            return true;
    }
    return false;
}

static void add_output(XkProgram *program, Outputs *outputs, const XkVisit *visit) {
    xk_add_output(program, visit->dtype, visit->step, 0, visit->strides);
    outputs->donors[outputs->count] = NULL;
    outputs->values[outputs->count++] = visit->value;
}

// Storing all that others still need means that no part of this kernel is ever computed again.
static void add_shared_outputs(XkProgram *program, Outputs *outputs) {
    for (int i = program->visit_count - 1; i >= 0 && xk_has_room_for_streams(program, 1); i--) {
        const XkVisit *visit = &program->visits[i];
        const XkValue *value = visit->value;
        if (value->node && !xk_is_fill(value->node) &&
            value->bytes == program->size * xk_itemsize(visit->dtype) &&
            !contains(outputs->values, outputs->count, value) && xk_is_shared(program, value))
            add_output(program, outputs, visit);
    }
}

static bool leaves_nothing_pending(const XkProgram *program, const Outputs *outputs) {
    for (int i = 0; i < program->visit_count; i++) {
        const XkValue *value = program->visits[i].value;
        if (value->node && !xk_is_fill(value->node) &&
            !contains(outputs->values, outputs->count, value) && xk_is_shared(program, value))
            return false;
    }
    return true;
}

// An input that dies with this kernel, and that each work-item reads just where it writes.
// This is what makes `x += 1` work in place.
static XkValue *find_donor(const XkProgram *program, const Outputs *outputs, int index) {
    const XkStream *output = &program->streams[program->stream_count - outputs->count + index];
    for (int i = 0; i < program->visit_count; i++) {
        const XkVisit *visit = &program->visits[i];
        XkValue *value = visit->value;
        bool visited_once = visit->previous < 0 && value->mark == i;
        if (value->buffer && !value->held && visited_once && visit->dtype == output->dtype &&
            value->bytes == outputs->values[index]->bytes && visit->offset == 0 &&
            xk_same_strides(program->ndim, program->shape, visit->strides, output->strides) &&
            !contains(outputs->donors, index, value) && !xk_is_shared(program, value))
            return leaves_nothing_pending(program, outputs) ? value : NULL;
    }
    return NULL;
}

static bool store(XkProgram *program, bool with_shared) {
    Outputs outputs;
    outputs.count = 0;
    for (int i = 0; i < program->root_count; i++)
        add_output(program, &outputs, &program->visits[program->roots[i]]);
    if (with_shared)
        add_shared_outputs(program, &outputs);

    XkStream *streams = &program->streams[program->stream_count - outputs.count];
    bool ok = true;
    for (int i = 0; ok && i < outputs.count; i++) {
        XkValue *donor = outputs.donors[i] = find_donor(program, &outputs, i);
        streams[i].buffer =
            donor ? donor->buffer : xk_buffer_new(program->device, outputs.values[i]->bytes);
        ok = streams[i].buffer;
    }
    if (!ok || !xk_run_elementwise(program)) {
        for (int i = 0; i < outputs.count; i++) {
            if (streams[i].buffer && !outputs.donors[i])
                xk_buffer_release(program->device, streams[i].buffer);
        }
        return false;
    }
    xk_note_inlined(program);
    for (int i = 0; i < outputs.count; i++) {
        if (outputs.donors[i])
            xk_value_take_buffer(outputs.donors[i]);
    }
    for (int i = 0; i < outputs.count; i++)
        xk_value_resolve(outputs.values[i], streams[i].buffer);
    return true;
}

// Computes `blocker`, or the first thing that it needs in turn.
static bool clear_blocker(XkProgram *program, XkValue *blocker) {
    while (blocker)
        blocker = xk_flatten(program, &(XkValue *){blocker}, 1, true);
    return store(program, true);
}

bool xk_fuse(XkProgram *program, XkValue *root) {
    for (XkValue *blocker; (blocker = xk_flatten(program, &root, 1, false));) {
        if (!clear_blocker(program, blocker))
            return false;
    }
    return true;
}

bool xk_compute(XkValue *value) {
    XkProgram program;
    return !value->node || (xk_fuse(&program, value) && store(&program, false));
}

static bool can_share_kernel(const XkValue *a, const XkValue *b) {
    const XkNode *x = a->node, *y = b->node;
    return a->device == b->device && x->emulate64 == y->emulate64 && x->ndim == y->ndim &&
           memcmp(x->shape, y->shape, x->ndim * sizeof(int64_t)) == 0;
}

// Launches one kernel towards computing `roots`, which are pending and can share one.
static bool advance(XkValue *const *roots, int count) {
    XkProgram program;
    XkValue *blocker = xk_flatten(&program, roots, count, false);
    while (blocker && program.overflowed && count > 1) {
        count = (int)xk_max(program.root_count, count / 2);
        blocker = xk_flatten(&program, roots, count, false);
    }
    return blocker ? clear_blocker(&program, blocker) : store(&program, false);
}

static void offer_root(XkValue **roots, int *count, XkValue *value) {
    if (value->node && !contains(roots, *count, value) &&
        (*count == 0 || can_share_kernel(roots[0], value)))
        roots[(*count)++] = value;
}

bool xk_compute_many(XkValue *const *values, int64_t count) {
    for (int64_t first = 0; first < count;) {
        if (!values[first]->node) {
            first++;
            continue;
        }
        XkValue *roots[MAX_ROOTS];
        int root_count = 0;
        for (int64_t i = first; i < xk_min(count, first + MAX_ROOTS); i++)
            offer_root(roots, &root_count, values[i]);
        if (!advance(roots, root_count))
            return false;
    }
    return true;
}

bool xk_compute_all(XkDevice *device) {
    XkLink *pending = &xk_graph(device)->pending;
    while (xk_is_linked(pending)) {
        XkValue *roots[MAX_ROOTS];
        int root_count = 0;
        XkLink *link = pending->next;
        for (int i = 0; i < MAX_ROOTS && link != pending; i++, link = link->next)
            offer_root(roots, &root_count, XK_CONTAINER(link, XkValue, in_graph));
        if (!advance(roots, root_count))
            return false;
    }
    return true;
}
