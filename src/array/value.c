#include "array/value.h"

#include <stdlib.h>

XkGraph *xk_graph(const XkDevice *device) {
    static XkGraph graphs[XK_MAX_DEVICES];
    XkGraph *graph = &graphs[device->index];
    if (!graph->pending.next) {
        xk_link_init(&graph->pending);
        xk_link_init(&graph->orphans);
    }
    return graph;
}

XkNode *xk_node_new(const XkLayout *layout, int operand_count) {
    size_t ndim = layout->ndim;
    XkNode *node = xk_allocate(sizeof *node + (2 + operand_count) * ndim * sizeof(int64_t));
    if (!node)
        return NULL;
    node->inlined = 0;
    node->ndim = layout->ndim;
    node->operand_count = operand_count;
    node->shape = node->dimensions;
    node->strides = node->dimensions + ndim;
    for (size_t i = 0; i < ndim; i++) {
        node->shape[i] = layout->shape[i];
        node->strides[i] = layout->strides[i];
    }
    for (int i = 0; i < operand_count; i++)
        node->operands[i].strides = node->dimensions + (2 + i) * ndim;
    return node;
}

static void leave_graph(XkValue *value) {
    XkGraph *graph = xk_graph(value->device);
    if (xk_is_linked(&value->in_graph))
        *(value->buffer ? &graph->orphan_bytes : &graph->pending_bytes) -= value->bytes;
    xk_unlink(&value->in_graph);
}

static void enter_graph(XkValue *value) {
    XkGraph *graph = xk_graph(value->device);
    if (value->held && value->node) {
        xk_link_append(&graph->pending, &value->in_graph);
        graph->pending_bytes += value->bytes;
    } else if (!value->held && value->buffer) {
        xk_link_append(&graph->orphans, &value->in_graph);
        graph->orphan_bytes += value->bytes;
    }
}

static void attach_node(XkValue *value, XkNode *node) {
    value->node = node;
    for (int i = 0; node && i < node->operand_count; i++) {
        XkOperand *operand = &node->operands[i];
        if (operand->kind == XK_OPERAND_ARRAY) {
            operand->reader = value;
            xk_link_append(&operand->source->readers, &operand->among_readers);
            operand->source->reader_count++;
        }
    }
}

static void free_if_unused(XkValue *value);

// The recursion is as deep as an expression, which ops/expression.c bounds.
static void free_node(XkNode *node) {
    for (int i = 0; node && i < node->operand_count; i++) {
        XkOperand *operand = &node->operands[i];
        if (operand->kind == XK_OPERAND_ARRAY) {
            xk_unlink(&operand->among_readers);
            operand->source->reader_count--;
            free_if_unused(operand->source);
        }
    }
    free(node);
}

static void free_if_unused(XkValue *value) {
    if (value->held || value->reader_count > 0)
        return;
    leave_graph(value);
    if (value->buffer)
        xk_buffer_release(value->device, value->buffer);
    free_node(value->node);
    free(value);
}

XkStorage *xk_storage_new(XkDevice *device, int64_t bytes, XkNode *node, XkBuffer *buffer) {
    XkStorage *storage = xk_allocate(sizeof *storage);
    XkValue *value = xk_allocate(sizeof *value);
    if (!storage || !value) {
        if (buffer)
            xk_buffer_release(device, buffer);
        free(node);
        free(storage);
        free(value);
        return NULL;
    }
    *value = (XkValue){.device = device, .bytes = bytes, .buffer = buffer, .held = true};
    xk_link_init(&value->readers);
    xk_link_init(&value->in_graph);
    attach_node(value, node);
    enter_graph(value);
    storage->value = value;
    return storage;
}

bool xk_view_allocate(XkDevice *device, XkView *view) {
    int64_t bytes = xk_size(&view->layout) * xk_itemsize(view->dtype);
    XkBuffer *buffer = bytes ? xk_buffer_new(device, bytes) : NULL;
    view->storage = buffer || !bytes ? xk_storage_new(device, bytes, NULL, buffer) : NULL;
    return view->storage;
}

XkView xk_slice(const XkView *view, int axis, int64_t start, int64_t length) {
    XkView part = *view;
    part.layout.offset += start * part.layout.strides[axis];
    part.layout.shape[axis] = xk_min(length, part.layout.shape[axis] - start);
    return part;
}

bool xk_scratch(XkDevice *device, XkDtype dtype, int ndim, const int64_t *shape, XkView *view) {
    view->dtype = dtype;
    view->layout.ndim = ndim;
    for (int i = 0; i < ndim; i++)
        view->layout.shape[i] = shape[i];
    xk_layout_pack(&view->layout, xk_itemsize(dtype), NULL);
    return xk_view_allocate(device, view);
}

void xk_view_keep_part(XkView *view, bool imaginary) {
    view->dtype = xk_dtypes[view->dtype].real;
    view->layout.offset += imaginary ? xk_itemsize(view->dtype) : 0;
}

void xk_view_release(XkView *view) {
    xk_storage_free(view->storage);
    view->storage = NULL;
}

void xk_views_release(XkView *const *views, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (views[i])
            xk_view_release(views[i]);
    }
}

void xk_storage_free(XkStorage *storage) {
    if (!storage)
        return;
    XkValue *value = storage->value;
    free(storage);
    leave_graph(value);
    value->held = false;
    enter_graph(value);
    free_if_unused(value);
}

void xk_storage_swap(XkStorage *a, XkStorage *b) {
    XkValue *value = a->value;
    a->value = b->value;
    b->value = value;
}

void xk_value_resolve(XkValue *value, XkBuffer *buffer) {
    XkNode *node = value->node;
    leave_graph(value);
    value->node = NULL;
    value->buffer = buffer;
    enter_graph(value);
    free_node(node);
}

void xk_value_replace_node(XkValue *value, XkNode *node) {
    XkNode *old = value->node;
    attach_node(value, node);
    free_node(old);
}

XkBuffer *xk_value_take_buffer(XkValue *value) {
    XkBuffer *buffer = value->buffer;
    leave_graph(value);
    value->buffer = NULL;
    return buffer;
}

static XkValue *climb(XkValue *value, const XkValue *spared, int64_t mark) {
    for (XkLink *link = value->readers.next; link != &value->readers; link = link->next) {
        XkValue *reader = XK_CONTAINER(link, XkOperand, among_readers)->reader;
        if (reader == spared || reader->mark == mark)
            continue;
        reader->mark = mark;
        XkValue *found = reader->held ? reader : climb(reader, spared, mark);
        if (found)
            return found;
    }
    return NULL;
}

XkValue *xk_find_held_reader(XkValue *value, const XkValue *spared) {
    // Negative, because the fusion walk keeps indices in the same field.
    return climb(value, spared, --xk_graph(value->device)->last_mark);
}
