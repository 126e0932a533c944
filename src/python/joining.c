// The loop of `concat`, whose arguments xpukern/_assembly.py has prepared.
#include "python/tables.h"

#include "python/arguments.h"
#include "python/array.h"
#include "python/indexing.h"

static const XkLayout *layout_at(PyObject *members, Py_ssize_t i) {
    return &((Array *)PyTuple_GET_ITEM(members, i))->view.layout;
}

static bool find_shape(PyObject *members, int axis, XkLayout *shape) {
    const XkLayout *first = layout_at(members, 0);
    xk_layout_copy(shape, first);
    int64_t length = 0;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(members); i++) {
        const XkLayout *member = layout_at(members, i);
        shape->shape[axis] = member->ndim == first->ndim ? member->shape[axis] : 0;
        if (!xk_same_shape(shape, member)) {
            xk_set_error(XK_ERROR_VALUE,
                         "the arrays' dimensions must match except along axis %d, got ", axis);
            xk_extend_error_with_shape(first);
            xk_extend_error(" and ");
            xk_extend_error_with_shape(member);
            return raise_last_error(NULL, NULL);
        }
        // A sum that is too large stays so, without overflowing.
        length = xk_min(length, INT64_MAX - member->shape[axis]) + member->shape[axis];
    }
    shape->shape[axis] = length;
    return true;
}

static bool copy_members(PyObject *members, int axis, Array *result) {
    Array *part = new_view(result);
    bool ok = part;
    for (Py_ssize_t i = 0; ok && i < PyTuple_GET_SIZE(members); i++) {
        XkLayout *layout = &part->view.layout;
        layout->shape[axis] = layout_at(members, i)->shape[axis];
        ok = assign(part, PyTuple_GET_ITEM(members, i), "concatenate");
        layout->offset += layout->shape[axis] * layout->strides[axis];
    }
    Py_XDECREF(part);
    return ok;
}

static PyObject *join(PyObject *module, PyObject *args) {
    PyObject *members = NULL, *dtype = NULL;
    int axis = 0;
    if (!PyArg_ParseTuple(args, "O!iO", &PyTuple_Type, &members, &axis, &dtype))
        return NULL;
    bool ok = PyTuple_GET_SIZE(members) > 0;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(members); i++)
        ok &= is_array(PyTuple_GET_ITEM(members, i));
    if (!ok || axis < 0 || axis >= layout_at(members, 0)->ndim)
        return PyErr_Format(PyExc_TypeError, "expected arrays and one of their axes");
    XkLayout shape;
    if (!find_shape(members, axis, &shape))
        return NULL;
    PyObject *empty = PyObject_GetAttrString(module, "empty");
    PyObject *given =
        empty ? Py_BuildValue("(NO)", integer_tuple(shape.shape, shape.ndim), dtype) : NULL;
    PyObject *device =
        given ? Py_BuildValue("{sO}", "device", ((Array *)PyTuple_GET_ITEM(members, 0))->device)
              : NULL;
    PyObject *result = device ? PyObject_Call(empty, given, device) : NULL;
    Py_XDECREF(empty);
    Py_XDECREF(given);
    Py_XDECREF(device);
    if (result && !copy_members(members, axis, (Array *)result))
        Py_CLEAR(result);
    return result;
}

PyMethodDef joining_functions[] = {
    {"_join", join, METH_VARARGS, NULL},
    {0},
};
