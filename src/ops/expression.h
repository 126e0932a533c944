// Elementwise operations. They are checked at the call and computed when something needs them.
// The caller has entered the device, and owns the storage of each result.
#ifndef XK_EXPRESSION_H
#define XK_EXPRESSION_H

#include "array/value.h"
#include "ops/op_table.h"

// The settings in force at a call.
typedef struct {
    XkDevice *device;
    bool emulate64, fusion, matrix_units;
} XkCall;

typedef struct {
    XkOperandKind kind;
    XkDtype dtype, converted;
    XkStorage *storage;     // Of an array.
    const XkLayout *layout; // Of an array or a counter.
    XkScalar scalar;
} XkInput;

typedef struct {
    XkOp op;
    XkDtype dtype;
    XkInput inputs[XK_MAX_OPERANDS];
} XkOperation;

static inline XkInput xk_array_input(const XkView *view, XkDtype converted) {
    return (XkInput){.kind = XK_OPERAND_ARRAY,
                     .dtype = view->dtype,
                     .converted = converted,
                     .storage = view->storage,
                     .layout = &view->layout};
}

static inline XkInput xk_scalar_input(XkDtype dtype, uint64_t bits, XkDtype converted) {
    return (XkInput){
        .kind = XK_OPERAND_SCALAR, .dtype = dtype, .converted = converted, .scalar = {{bits}}};
}

// The offset and strides of `layout` count in ones.
static inline XkInput xk_counter_input(const XkLayout *layout, XkDtype converted) {
    return (XkInput){
        .kind = XK_OPERAND_COUNTER, .dtype = XK_I64, .converted = converted, .layout = layout};
}

static inline XkOperation xk_copy_of(XkInput input) {
    return (XkOperation){.op = XK_OP_COPY, .dtype = input.converted, .inputs = {input}};
}

// Broadcasts the inputs and lays the result out in their memory order.
bool xk_result_layout(const XkOperation *operation, XkLayout *layout);
// The result has a packed layout already, to which the inputs broadcast.
bool xk_apply_with_layout(const XkCall *call, const XkOperation *operation, XkView *result);
bool xk_apply(const XkCall *call, const XkOperation *operation, XkView *result);
// As `xk_apply_with_layout`, for a result that a kernel will inline: it stays pending whatever
// the settings, and may be larger than the device's memory.
bool xk_defer(const XkCall *call, const XkOperation *operation, XkView *result);
// As `xk_defer`, with the layout that `xk_apply` would choose. The result replaces what `view`
// held, which may be nothing or one of the inputs.
bool xk_derive(const XkCall *call, const XkOperation *operation, XkView *view);
// Makes a pending vector whose elements are all `value`.
bool xk_fill_vector(const XkCall *call, XkDtype dtype, int64_t length, int64_t value, XkView *view);
XkNode *xk_make_node(const XkCall *call, const XkOperation *operation, const XkLayout *layout);

#endif
