#include "ops/frame.h"

#include "ops/elementwise.h"

bool xk_find_frame(const XkView *target, XkFrame *frame) {
    const XkLayout *layout = &target->layout;
    int64_t itemsize = xk_itemsize(target->dtype), block = target->storage->value->bytes;
    if (2 * xk_size(layout) * itemsize < block)
        return false;
    int order[XK_MAX_DIMS];
    xk_layout_order(layout, order);
    int64_t offset = layout->offset;
    frame->cut_axes = 0;
    for (int i = 0; i < layout->ndim; i++) {
        int axis = order[i];
        int64_t length = layout->shape[axis], stride = length > 1 ? layout->strides[axis] : block;
        if (stride <= 0 || block % stride != 0)
            return false;
        frame->shape[axis] = block / stride;
        frame->corner[axis] = offset / stride;
        if (frame->corner[axis] + length > frame->shape[axis])
            return false;
        frame->cut_axes += length < frame->shape[axis];
        offset %= stride;
        block = stride;
    }
    return block == itemsize && frame->cut_axes <= XK_MAX_FRAME_AXES;
}

bool xk_frame_fits(const XkProgram *program, const XkFrame *frame) {
    return xk_has_room_for_streams(program, frame->cut_axes + 2);
}

// Adds a counter for each cut axis, which is 0 where the box starts, and the old contents.
static void widen_to_frame(XkProgram *program, const XkView *target, const XkFrame *frame) {
    for (int i = 0; i < program->stream_count; i++) {
        for (int axis = 0; axis < program->ndim; axis++)
            program->streams[i].offset -= frame->corner[axis] * program->streams[i].strides[axis];
    }
    for (int axis = 0; axis < program->ndim; axis++) {
        int64_t steps[XK_MAX_DIMS] = {0};
        steps[axis] = 1;
        if (program->shape[axis] < frame->shape[axis]) {
            xk_add_stream(program, NULL, XK_I64, -frame->corner[axis], steps);
            program->box_lengths[program->spec.frame_axes++] = program->shape[axis];
        }
    }
    xk_add_stream(program, target->storage->value->buffer, target->dtype, 0,
                  target->layout.strides);
    program->shape = frame->shape;
    program->size = xk_shape_size(program->ndim, frame->shape);
}

bool xk_write_framed(XkProgram *program, const XkView *target, const XkFrame *frame) {
    XkView whole = {.dtype = XK_U8,
                    .layout = {.ndim = 1, .shape = {target->storage->value->bytes}}};
    if (!xk_view_allocate(program->device, &whole))
        return false;
    widen_to_frame(program, target, frame);
    xk_add_output(program, target->dtype, xk_root_step(program), 0, target->layout.strides)
        ->buffer = whole.storage->value->buffer;
    bool ok = xk_run_elementwise(program);
    if (ok)
        xk_storage_swap(target->storage, whole.storage);
    xk_storage_free(whole.storage);
    return ok;
}
