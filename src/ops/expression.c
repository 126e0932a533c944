#include "ops/expression.h"

#include "ops/evaluate.h"

// Waiting may cost this fraction of the device's memory more than computing at once would.
enum { ORPHAN_SHARE = 16 };

static int input_count(const XkOperation *operation) { return xk_ops[operation->op].operand_count; }

static void describe_shapes(const XkOperation *operation) {
    xk_set_error(XK_ERROR_VALUE, "operands could not be broadcast together with shapes");
    for (int i = 0; i < input_count(operation); i++) {
        if (operation->inputs[i].layout) {
            xk_extend_error(" ");
            xk_extend_error_with_shape(operation->inputs[i].layout);
        }
    }
}

bool xk_result_layout(const XkOperation *operation, XkLayout *layout) {
    int64_t strides[XK_MAX_OPERANDS][XK_MAX_DIMS];
    const int64_t *models[XK_MAX_OPERANDS];
    int model_count = 0;
    layout->ndim = 0;
    for (int i = 0; i < input_count(operation); i++) {
        const XkLayout *input = operation->inputs[i].layout;
        if (input && !xk_broadcast_shape(layout, input)) {
            describe_shapes(operation);
            return false;
        }
    }
    if (!xk_check_shape(layout, xk_itemsize(operation->dtype)))
        return false;
    for (int i = 0; layout->ndim > 1 && i < input_count(operation); i++) {
        if (operation->inputs[i].kind == XK_OPERAND_ARRAY) {
            xk_broadcast_strides(operation->inputs[i].layout, layout, strides[i]);
            models[model_count++] = strides[i];
        }
    }
    xk_layout_pack_like(layout, xk_itemsize(operation->dtype), models, model_count);
    return true;
}

// Summing the operands counts shared parts twice; the weight made since the oldest part counts
// strangers. The smaller of the two is close in practice, and needs no walk.
static void estimate_size(XkGraph *graph, XkNode *node) {
    node->cost = xk_node_cost(node);
    node->weight = xk_max(node->cost, XK_NODE_WEIGHT);
    node->oldest = node->created_at = graph->clock;
    graph->clock += node->weight;
    for (int i = 0; i < node->operand_count; i++) {
        const XkOperand *operand = &node->operands[i];
        const XkNode *inner = operand->source ? operand->source->node : NULL;
        if (inner) {
            node->cost += inner->cost;
            node->weight += inner->weight;
            node->oldest = xk_min(node->oldest, inner->oldest);
        }
    }
    node->weight = xk_min(node->weight, graph->clock - node->oldest);
    node->cost = xk_min(node->cost, node->weight);
}

XkNode *xk_make_node(const XkCall *call, const XkOperation *operation, const XkLayout *layout) {
    XkNode *node = xk_node_new(layout, input_count(operation));
    if (!node)
        return NULL;
    node->op = operation->op;
    node->dtype = operation->dtype;
    node->emulate64 = call->emulate64;
    for (int i = 0; i < node->operand_count; i++) {
        const XkInput *input = &operation->inputs[i];
        XkOperand *operand = &node->operands[i];
        operand->kind = input->kind;
        operand->dtype = input->dtype;
        operand->converted = input->converted;
        operand->scalar = input->scalar;
        operand->source = input->storage ? input->storage->value : NULL;
        if (input->layout) {
            operand->offset = input->layout->offset;
            xk_broadcast_strides(input->layout, layout, operand->strides);
        }
    }
    estimate_size(xk_graph(call->device), node);
    return node;
}

// A reader that cannot be computed now is its own user's concern, not this operation's.
static bool release_orphans(XkDevice *device) {
    XkGraph *graph = xk_graph(device);
    while (graph->orphan_bytes - graph->pending_bytes > device->total_memory / ORPHAN_SHARE) {
        XkValue *oldest = XK_CONTAINER(graph->orphans.next, XkValue, in_graph);
        if (!xk_compute(xk_find_held_reader(oldest, NULL)))
            return xk_last_error()->kind != XK_ERROR_RAISED;
    }
    return true;
}

// Measures an expression that may have grown too large, and computes parts of it until it fits.
static bool trim(XkValue *value) {
    XkProgram program;
    if (!xk_fuse(&program, value))
        return false;
    value->node->weight = program.weight;
    value->node->cost = program.cost;
    value->node->oldest = program.oldest;
    return true;
}

bool xk_defer(const XkCall *call, const XkOperation *operation, XkView *result) {
    int64_t bytes = xk_size(&result->layout) * xk_itemsize(operation->dtype);
    XkNode *node = NULL;
    result->dtype = operation->dtype;
    result->storage = NULL;
    if (!release_orphans(call->device) ||
        (bytes && !(node = xk_make_node(call, operation, &result->layout))))
        return false;
    bool heavy = node && node->weight > XK_MAX_WEIGHT;
    result->storage = xk_storage_new(call->device, bytes, node, NULL);
    if (result->storage && heavy && !trim(result->storage->value))
        xk_view_release(result);
    return result->storage;
}

bool xk_apply_with_layout(const XkCall *call, const XkOperation *operation, XkView *result) {
    result->storage = NULL;
    if (!xk_check_buffer_size(call->device,
                              xk_size(&result->layout) * xk_itemsize(operation->dtype)) ||
        !xk_defer(call, operation, result))
        return false;
    if (!call->fusion && !xk_compute(result->storage->value))
        xk_view_release(result);
    return result->storage;
}

bool xk_apply(const XkCall *call, const XkOperation *operation, XkView *result) {
    result->storage = NULL;
    return xk_result_layout(operation, &result->layout) &&
           xk_apply_with_layout(call, operation, result);
}

bool xk_derive(const XkCall *call, const XkOperation *operation, XkView *view) {
    XkView result;
    if (!xk_result_layout(operation, &result.layout) || !xk_defer(call, operation, &result))
        return false;
    xk_storage_free(view->storage);
    view->storage = result.storage;
    view->dtype = result.dtype;
    xk_layout_copy(&view->layout, &result.layout);
    return true;
}

bool xk_fill_vector(const XkCall *call, XkDtype dtype, int64_t length, int64_t value,
                    XkView *view) {
    XkOperation fill = xk_copy_of(xk_scalar_input(XK_I64, value, dtype));
    view->layout = (XkLayout){.ndim = 1, .shape = {length}, .strides = {xk_itemsize(dtype)}};
    return xk_check_shape(&view->layout, xk_itemsize(dtype)) &&
           xk_apply_with_layout(call, &fill, view);
}
