#include "ops/access.h"

#include <stdlib.h>
#include <string.h>

#include "ops/elementwise.h"
#include "ops/evaluate.h"
#include "ops/frame.h"
#include "runtime/transfer.h"

static bool same_elements(const XkLayout *a, const XkLayout *b) {
    return a->offset == b->offset && xk_same_shape(a, b) &&
           xk_same_strides(a->ndim, a->shape, a->strides, b->strides);
}

// The array that `operation` copies without converting it, or NULL.
static const XkInput *plain_source(const XkOperation *operation) {
    const XkInput *input = &operation->inputs[0];
    bool plain = operation->op == XK_OP_COPY && input->storage && input->layout &&
                 input->dtype == input->converted;
    return plain ? input : NULL;
}

static bool covers_storage(const XkView *view) {
    int64_t itemsize = xk_itemsize(view->dtype);
    return view->layout.offset == 0 &&
           xk_size(&view->layout) * itemsize == view->storage->value->bytes &&
           xk_is_packed(&view->layout, itemsize);
}

// The storage gets a new pending value; whoever reads the old one keeps it.
static bool replace_whole(const XkCall *call, const XkView *target, const XkOperation *operation) {
    XkView result;
    xk_layout_copy(&result.layout, &target->layout);
    if (!xk_defer(call, operation, &result))
        return false;
    xk_storage_swap(target->storage, result.storage);
    xk_storage_free(result.storage);
    return true;
}

static bool defer_like(const XkCall *call, const XkOperation *operation, const XkLayout *model,
                       XkView *result) {
    xk_layout_copy(&result->layout, model);
    xk_layout_repack(&result->layout, xk_itemsize(operation->dtype));
    return xk_defer(call, operation, result);
}

// Whether `operation` copies all of a pending value, as it lies, into the target.
static bool copies_pending_value(const XkView *target, const XkOperation *operation) {
    const XkInput *source = plain_source(operation);
    const XkNode *node = source ? source->storage->value->node : NULL;
    return node && node->dtype == target->dtype && node->inlined < XK_MAX_INLININGS &&
           source->layout->offset == 0 && xk_same_shape(source->layout, &target->layout) &&
           node->ndim == target->layout.ndim &&
           memcmp(node->shape, target->layout.shape, node->ndim * sizeof(int64_t)) == 0 &&
           xk_same_strides(node->ndim, node->shape, node->strides, source->layout->strides);
}

typedef enum { APART, READS_SAFELY, CLASHES } Overlap;

static Overlap find_overlap(const XkProgram *program, const XkView *target) {
    const XkLayout *layout = &target->layout;
    XkSpan written = xk_span(layout->ndim, layout->shape, layout->strides, layout->offset,
                             xk_itemsize(target->dtype));
    Overlap overlap = APART;
    for (int i = 0; i < program->stream_count; i++) {
        const XkStream *input = &program->streams[i];
        if (input->buffer != target->storage->value->buffer)
            continue;
        XkSpan read = xk_span(layout->ndim, layout->shape, input->strides, input->offset,
                              xk_itemsize(input->dtype));
        bool in_step =
            input->dtype == target->dtype && input->offset == layout->offset &&
            xk_same_strides(layout->ndim, layout->shape, input->strides, layout->strides);
        if (!in_step && read.begin < written.end && written.begin < read.end)
            return CLASHES;
        overlap = READS_SAFELY;
    }
    return overlap;
}

static bool run_into(XkProgram *program, const XkView *target) {
    xk_add_output(program, target->dtype, xk_root_step(program), target->layout.offset,
                  target->layout.strides)
        ->buffer = target->storage->value->buffer;
    return xk_run_elementwise(program);
}

// The write changes what the source is computed from, but leaves its result in the target.
static bool run_over_inputs(const XkCall *call, XkProgram *program, const XkView *target,
                            const XkView *source) {
    XkOperation read_back = xk_copy_of(xk_array_input(target, target->dtype));
    XkNode *node = xk_make_node(call, &read_back, &source->layout);
    if (!node || !run_into(program, target)) {
        free(node);
        return false;
    }
    xk_value_replace_node(source->storage->value, node);
    return true;
}

// Computes the held values that read `value` other than through `source`. With `stop_at_large`,
// leaves one in `*large` instead if it costs about as much as a copy of `value`.
static bool compute_readers(XkValue *value, const XkValue *source, bool stop_at_large,
                            XkValue **large) {
    while ((*large = xk_find_held_reader(value, source))) {
        if (stop_at_large && 2 * (*large)->bytes >= value->bytes)
            return true;
        if (!xk_compute(*large))
            return false;
    }
    return true;
}

bool xk_prepare_to_overwrite(const XkView *target) {
    XkValue *value = target->storage->value, *reader = NULL;
    return xk_compute(value) && compute_readers(value, NULL, false, &reader);
}

static bool write_part(const XkCall *call, const XkView *target, const XkOperation *operation);

// `source` is all of a value with the target's shape and dtype. `frame` may be NULL.
static bool write_value(const XkCall *call, const XkView *target, const XkView *source,
                        const XkFrame *frame) {
    XkValue *value = source->storage->value, *other_reader = NULL;
    if (!compute_readers(target->storage->value, value, frame, &other_reader))
        return false;
    XkOperation copy = xk_copy_of(xk_array_input(source, source->dtype));
    if (!value->node)
        return write_part(call, target, &copy);
    XkProgram program;
    if (!xk_fuse(&program, value))
        return false;
    program.may_be_wide |=
        xk_may_be_wide(target->storage->value->bytes / xk_itemsize(target->dtype));
    // A large target takes more bytes of arguments than the expression may have left.
    bool fits = program.weight <= XK_NODE_WEIGHT || xk_has_room_for_streams(&program, 1);
    Overlap overlap = fits ? find_overlap(&program, target) : CLASHES;
    if (frame && (other_reader || overlap == CLASHES)) {
        if (!xk_frame_fits(&program, frame))
            return write_value(call, target, source, NULL);
        xk_note_inlined(&program);
        return xk_write_framed(&program, target, frame);
    }
    if (overlap == CLASHES)
        return xk_compute(value) && write_part(call, target, &copy);
    xk_note_inlined(&program);
    return overlap == APART ? run_into(&program, target)
                            : run_over_inputs(call, &program, target, source);
}

static bool write_part(const XkCall *call, const XkView *target, const XkOperation *operation) {
    if (!xk_compute(target->storage->value))
        return false;
    XkView source;
    bool borrowed = copies_pending_value(target, operation);
    if (borrowed) {
        source.storage = operation->inputs[0].storage;
        source.dtype = target->dtype;
        xk_layout_copy(&source.layout, operation->inputs[0].layout);
    } else if (!defer_like(call, operation, &target->layout, &source)) {
        return false;
    }
    XkFrame frame;
    bool ok = write_value(call, target, &source, xk_find_frame(target, &frame) ? &frame : NULL);
    if (!borrowed)
        xk_storage_free(source.storage);
    return ok;
}

static bool check_fit(const XkView *target, const XkOperation *operation) {
    for (int i = 0; i < xk_ops[operation->op].operand_count; i++) {
        const XkLayout *layout = operation->inputs[i].layout;
        int64_t strides[XK_MAX_DIMS];
        if (layout && !xk_broadcast_strides(layout, &target->layout, strides)) {
            xk_set_error(XK_ERROR_VALUE, "could not broadcast input array from shape ");
            xk_extend_error_with_shape(layout);
            xk_extend_error(" into shape ");
            xk_extend_error_with_shape(&target->layout);
            return false;
        }
    }
    return true;
}

bool xk_write(const XkCall *call, const XkView *target, const XkOperation *operation) {
    if (!check_fit(target, operation))
        return false;
    const XkInput *source = plain_source(operation);
    // Python ends `x[a:b] += y` by assigning the slice to itself.
    bool to_itself = source && source->storage == target->storage &&
                     source->dtype == target->dtype &&
                     same_elements(source->layout, &target->layout);
    if (to_itself || xk_size(&target->layout) == 0)
        return true;
    if (operation->dtype == target->dtype)
        return call->fusion && covers_storage(target) ? replace_whole(call, target, operation)
                                                      : write_part(call, target, operation);
    XkView result;
    if (!defer_like(call, operation, &target->layout, &result))
        return false;
    XkOperation cast = xk_copy_of(xk_array_input(&result, target->dtype));
    bool ok = xk_write(call, target, &cast);
    xk_storage_free(result.storage);
    return ok;
}

// `float(x[i])` needs no kernel: the one element can be read where it lies.
static const XkOperand *copied_element(const XkValue *value) {
    const XkNode *node = value->node;
    const XkOperand *operand = node ? &node->operands[0] : NULL;
    bool direct = node && node->op == XK_OP_COPY && value->bytes == xk_itemsize(node->dtype) &&
                  operand->kind == XK_OPERAND_ARRAY && operand->dtype == node->dtype;
    return direct ? operand : NULL;
}

bool xk_read(const XkCall *call, const XkView *view, const XkLayout *host_layout, void *host) {
    const XkLayout *layout = &view->layout;
    int64_t bytes = xk_size(layout) * xk_itemsize(view->dtype), offset = layout->offset;
    if (bytes == 0)
        return true;
    if (xk_same_strides(layout->ndim, layout->shape, layout->strides, host_layout->strides)) {
        XkValue *value = view->storage->value;
        const XkOperand *element = copied_element(value);
        if (element && element->source->buffer) {
            value = element->source;
            offset += element->offset;
        }
        return xk_compute(value) && xk_download(call->device, value->buffer, offset, host, bytes);
    }
    XkOperation copy = xk_copy_of(xk_array_input(view, view->dtype));
    XkView packed;
    xk_layout_copy(&packed.layout, host_layout);
    bool ok = xk_defer(call, &copy, &packed) && xk_read(call, &packed, host_layout, host);
    xk_storage_free(packed.storage);
    return ok;
}

bool xk_view_from_host(const XkCall *call, XkView *view, const void *host) {
    if (!xk_view_allocate(call->device, view))
        return false;
    XkValue *value = view->storage->value;
    if (!value->buffer || xk_upload(call->device, value->buffer, host, value->bytes))
        return true;
    xk_view_release(view);
    return false;
}
