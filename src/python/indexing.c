#include "python/indexing.h"

#include "ops/access.h"
#include "python/array.h"
#include "python/conversion.h"
#include "python/dtypes.h"
#include "python/gate.h"
#include "python/key.h"
#include "python/tables.h"

static Array *view_of(Array *array, const XkSelection *selection) {
    Array *view = new_view(array);
    if (view)
        xk_layout_copy(&view->view.layout, &selection->base.layout);
    return view;
}

static PyObject *get_view(Array *self, const Key *key, const XkSelection *selection) {
    Array *view = view_of(self, selection);
    // Where NumPy returns a scalar, later writes to the array must not show.
    if (view && view->view.layout.ndim == 0 && !key->has_ellipsis)
        Py_SETREF(view, (Array *)convert(view, view->view.dtype, NPY_CORDER, "indexing"));
    return (PyObject *)view;
}

static PyObject *get_picks(Array *self, const XkSelection *selection) {
    Call call;
    Array *result = begin_result(&call, self->device, "indexing");
    return result ? finish_result(&call, result, xk_gather(&call.core, selection, &result->view))
                  : NULL;
}

static PyObject *key_tuple(const Key *key) {
    PyObject *tuple = PyTuple_New(key->count);
    for (int i = 0; tuple && i < key->count; i++)
        PyTuple_SET_ITEM(tuple, i, Py_NewRef(key->items[i]));
    return tuple;
}

static PyObject *get_item(Array *self, PyObject *given) {
    Key key;
    XkSelection selection;
    PyObject *result = NULL;
    if (!read_key(given, self, &key) || !select_with(self, &key, &selection))
        result = NULL;
    else if (key.is_basic)
        result = get_view(self, &key, &selection);
    else if (self->device->xpu)
        result = get_picks(self, &selection);
    else
        result = call_python("xpukern._cpu_indexing", "get_item", "(ON)", self, key_tuple(&key));
    release_key(&key);
    return result;
}

static bool assign_on_cpu(Array *target, Array *source) {
    PyObject *to = to_host(target, NULL), *from = to ? to_host(source, NULL) : NULL;
    bool ok = from && PyArray_CopyInto((PyArrayObject *)to, (PyArrayObject *)from) == 0;
    Py_XDECREF(to);
    Py_XDECREF(from);
    return ok;
}

// With no `selection`, to all of the target.
static bool write_input(Array *target, const XkSelection *selection, XkInput input,
                        const char *operation) {
    XkOperation copy = xk_copy_of(input);
    Call call;
    return begin_call(&call, target->device, operation) &&
           end_call(&call, selection ? xk_scatter(&call.core, selection, input)
                                     : xk_write(&call.core, &target->view, &copy));
}

// One element in host memory travels as a kernel argument.
static bool assign_from(Array *target, const XkSelection *selection, Array *source,
                        const char *operation) {
    XkDtype dtype = target->view.dtype;
    if (!target->device->xpu)
        return assign_on_cpu(target, source);
    if (!source->device->xpu) {
        XkInput scalar = xk_scalar_input(dtype, 0, dtype);
        memcpy(scalar.scalar.words, source->host + source->view.layout.offset, xk_itemsize(dtype));
        return write_input(target, selection, scalar, operation);
    }
    XkView view = source->view;
    while (!selection && view.layout.ndim > target->view.layout.ndim && view.layout.shape[0] == 1)
        xk_remove_axis(&view.layout, 0);
    return warn_if_discarding(view.dtype, dtype) &&
           write_input(target, selection, xk_array_input(&view, dtype), operation);
}

static bool assign_selected(Array *target, const XkSelection *selection, PyObject *value,
                            const char *operation) {
    XkDtype dtype = target->view.dtype;
    if (!check_writeable(target))
        return false;
    // NumPy refuses an integer scalar that does not fit, though it wraps an array of them.
    if (!selection && PyArray_IsScalar(value, Integer) && xk_dtype_in(dtype, XK_SET_INTEGER) &&
        !scalar_input(value, dtype, &(XkInput){0}))
        return false;
    if (target->device->xpu && is_array(value))
        return assign_from(target, selection, (Array *)value, operation);
    if (target->device->xpu && PyArray_IsPythonNumber(value)) {
        XkInput scalar;
        return scalar_input(value, dtype, &scalar) &&
               write_input(target, selection, scalar, operation);
    }
    Array *source = array_on(state.cpu, value, &dtype, operation);
    if (source && xk_size(&source->view.layout) != 1)
        Py_SETREF(source, array_on(target->device, (PyObject *)source, NULL, operation));
    bool ok = source && assign_from(target, selection, source, operation);
    Py_XDECREF(source);
    return ok;
}

bool assign(Array *target, PyObject *value, const char *operation) {
    Gate gate = {operation, target->device};
    return admit(&gate, value, AS_PARAMETER) && assign_selected(target, NULL, value, operation);
}

PyObject *store_result(Array *out, Array *result, const char *operation) {
    if (xk_same_shape(&out->view.layout, &result->view.layout))
        return assign(out, (PyObject *)result, operation) ? Py_NewRef(out) : NULL;
    xk_set_error(XK_ERROR_VALUE, "%s: expected an output of shape ", operation);
    xk_extend_error_with_shape(&result->view.layout);
    xk_extend_error(", got ");
    xk_extend_error_with_shape(&out->view.layout);
    return raise_last_error(NULL, NULL);
}

static bool set_selected(Array *self, const Key *key, const XkSelection *selection,
                         PyObject *value) {
    if (!key->is_basic && self->device->xpu)
        return assign_selected(self, selection, value, "assignment");
    PyObject *result = key->is_basic ? (PyObject *)view_of(self, selection)
                                     : call_python("xpukern._cpu_indexing", "set_item", "(ONO)",
                                                   self, key_tuple(key), value);
    bool ok =
        result && (!key->is_basic || assign_selected((Array *)result, NULL, value, "assignment"));
    Py_XDECREF(result);
    return ok;
}

static int set_item(Array *self, PyObject *given, PyObject *value) {
    if (!value) {
        PyErr_SetString(PyExc_ValueError, "cannot delete array elements");
        return -1;
    }
    Key key;
    XkSelection selection;
    Gate gate = {"assignment", self->device};
    if (!admit(&gate, value, AS_PARAMETER))
        return -1;
    bool ok = read_key(given, self, &key) && select_with(self, &key, &selection) &&
              set_selected(self, &key, &selection, value);
    release_key(&key);
    return ok ? 0 : -1;
}

static Py_ssize_t length(Array *self) {
    if (self->view.layout.ndim > 0)
        return (Py_ssize_t)self->view.layout.shape[0];
    PyErr_SetString(PyExc_TypeError, "len() of unsized object");
    return -1;
}

static PyObject *get_nth(Array *self, Py_ssize_t index) {
    PyObject *key = PyLong_FromSsize_t(index), *item = key ? get_item(self, key) : NULL;
    Py_XDECREF(key);
    return item;
}

static PyObject *iterate(Array *self) {
    if (self->view.layout.ndim == 0)
        return PyErr_Format(PyExc_TypeError, "iteration over a 0-d array");
    return PySeqIter_New((PyObject *)self);
}

PyType_Slot indexing_slots[] = {
    {Py_mp_subscript, get_item},
    {Py_mp_ass_subscript, set_item},
    {Py_mp_length, length},
    {Py_sq_length, length},
    {Py_sq_item, get_nth},
    {Py_tp_iter, iterate},
    {0, NULL},
};
