#include "python/indexing.h"

#include "ops/access.h"
#include "python/array.h"
#include "python/conversion.h"
#include "python/dtypes.h"
#include "python/gate.h"
#include "python/tables.h"

typedef struct {
    PyObject *const *items;
    Py_ssize_t count;
    int consumed, added; // Axes of the array that it indexes, and of the result that it makes.
    bool has_ellipsis, is_basic;
} Key;

// A 0-d integer array counts, because it stands for the scalar that NumPy would have returned.
static bool is_integer(PyObject *item) {
    if (is_array(item)) {
        const XkView *view = &((Array *)item)->view;
        return view->layout.ndim == 0 && xk_dtype_in(view->dtype, XK_SET_INTEGER);
    }
    return PyIndex_Check(item) && !PyBool_Check(item) && !PyArray_IsScalar(item, Bool) &&
           !PyArray_Check(item);
}

static bool admit_index(Gate *gate, PyObject *item) {
    if (!PySlice_Check(item))
        return !is_array(item) || admit(gate, item, AS_PARAMETER);
    const PySliceObject *slice = (PySliceObject *)item;
    return admit_index(gate, slice->start) && admit_index(gate, slice->stop) &&
           admit_index(gate, slice->step);
}

static bool read_key(PyObject **given, const Array *array, Key *key) {
    bool is_tuple = PyTuple_Check(*given);
    *key = (Key){.items = is_tuple ? &PyTuple_GET_ITEM(*given, 0) : given,
                 .count = is_tuple ? PyTuple_GET_SIZE(*given) : 1,
                 .is_basic = true};
    Gate gate = {"indexing", array->device};
    for (Py_ssize_t i = 0; i < key->count; i++) {
        PyObject *item = key->items[i];
        if (item == Py_Ellipsis && key->has_ellipsis)
            return PyErr_Format(PyExc_IndexError,
                                "an index can only have a single ellipsis ('...')");
        key->has_ellipsis |= item == Py_Ellipsis;
        key->added += item == Py_None || PySlice_Check(item);
        if (item == Py_None || item == Py_Ellipsis)
            continue;
        key->consumed++;
        key->is_basic &= PySlice_Check(item) || is_integer(item);
        if (!admit_index(&gate, item))
            return false;
    }
    int ndim = array->view.layout.ndim;
    if (key->is_basic && key->consumed > ndim)
        return PyErr_Format(PyExc_IndexError,
                            "too many indices for array: array is %d-dimensional, but %d were "
                            "indexed",
                            ndim, key->consumed);
    if (key->is_basic && ndim - key->consumed + key->added > XK_MAX_DIMS)
        return PyErr_Format(PyExc_IndexError, "an array has at most %d dimensions", XK_MAX_DIMS);
    return true;
}

static void append_axis(XkLayout *layout, int64_t length, int64_t stride) {
    layout->shape[layout->ndim] = length;
    layout->strides[layout->ndim++] = stride;
}

static bool index_axis(const XkLayout *from, int axis, PyObject *item, XkLayout *to) {
    Py_ssize_t length = (Py_ssize_t)from->shape[axis], start = 0, stop = 0, step = 0;
    if (PySlice_Check(item)) {
        if (PySlice_Unpack(item, &start, &stop, &step) < 0)
            return false;
        length = PySlice_AdjustIndices(length, &start, &stop, step);
        append_axis(to, length, from->strides[axis] * (length > 1 ? step : 1));
        start = length ? start : 0;
    } else {
        start = PyNumber_AsSsize_t(item, PyExc_IndexError);
        if (start == -1 && PyErr_Occurred())
            return false;
        if (start < -length || start >= length)
            return PyErr_Format(PyExc_IndexError,
                                "index %zd is out of bounds for axis %d with size %zd", start, axis,
                                length);
        start += start < 0 ? length : 0;
    }
    to->offset += start * from->strides[axis];
    return true;
}

static Array *view_of(Array *array, const Key *key) {
    Array *view = new_view(array);
    if (!view)
        return NULL;
    const XkLayout *from = &array->view.layout;
    XkLayout *to = &view->view.layout;
    int axis = 0;
    to->ndim = 0;
    for (Py_ssize_t i = 0; i < key->count; i++) {
        if (key->items[i] == Py_None) {
            append_axis(to, 1, 0);
        } else if (key->items[i] == Py_Ellipsis) {
            for (int end = axis + from->ndim - key->consumed; axis < end; axis++)
                append_axis(to, from->shape[axis], from->strides[axis]);
        } else if (!index_axis(from, axis++, key->items[i], to)) {
            Py_DECREF(view);
            return NULL;
        }
    }
    for (; axis < from->ndim; axis++)
        append_axis(to, from->shape[axis], from->strides[axis]);
    return view;
}

static PyObject *get_item(Array *self, PyObject *given) {
    Key key;
    if (!read_key(&given, self, &key))
        return NULL;
    if (!key.is_basic)
        return call_python("xpukern._fallback", "get_item", "(OO)", self, given);
    Array *view = view_of(self, &key);
    // Where NumPy returns a scalar, later writes to the array must not show.
    if (view && view->view.layout.ndim == 0 && !key.has_ellipsis)
        Py_SETREF(view, (Array *)convert(view, view->view.dtype, NPY_CORDER, "indexing"));
    return (PyObject *)view;
}

static bool assign_on_cpu(Array *target, Array *source) {
    PyObject *to = to_host(target, NULL), *from = to ? to_host(source, NULL) : NULL;
    bool ok = from && PyArray_CopyInto((PyArrayObject *)to, (PyArrayObject *)from) == 0;
    Py_XDECREF(to);
    Py_XDECREF(from);
    return ok;
}

static bool write_input(Array *target, XkInput input, const char *operation) {
    XkOperation copy = xk_copy_of(input);
    Call call;
    return begin_call(&call, target->device, operation) &&
           end_call(&call, xk_write(&call.core, &target->view, &copy));
}

// One element in host memory travels as a kernel argument.
static bool assign_from(Array *target, Array *source, const char *operation) {
    XkDtype dtype = target->view.dtype;
    if (!target->device->xpu)
        return assign_on_cpu(target, source);
    if (!source->device->xpu) {
        XkInput scalar = xk_scalar_input(dtype, 0, dtype);
        memcpy(scalar.scalar.words, source->host + source->view.layout.offset, xk_itemsize(dtype));
        return write_input(target, scalar, operation);
    }
    XkView view = source->view;
    while (view.layout.ndim > target->view.layout.ndim && view.layout.shape[0] == 1)
        xk_remove_axis(&view.layout, 0);
    return warn_if_discarding(view.dtype, dtype) &&
           write_input(target, xk_array_input(&view, dtype), operation);
}

bool assign(Array *target, PyObject *value, const char *operation) {
    Gate gate = {operation, target->device};
    if (!admit(&gate, value, AS_PARAMETER) || !check_writeable(target))
        return false;
    XkDtype dtype = target->view.dtype;
    if (target->device->xpu && is_array(value))
        return assign_from(target, (Array *)value, operation);
    if (target->device->xpu && PyArray_IsPythonNumber(value)) {
        XkInput scalar;
        return scalar_input(value, dtype, &scalar) && write_input(target, scalar, operation);
    }
    Array *source = array_on(state.cpu, value, &dtype, operation);
    if (source && xk_size(&source->view.layout) != 1)
        Py_SETREF(source, array_on(target->device, (PyObject *)source, NULL, operation));
    bool ok = source && assign_from(target, source, operation);
    Py_XDECREF(source);
    return ok;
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

static int set_item(Array *self, PyObject *given, PyObject *value) {
    Key key;
    if (!value) {
        PyErr_SetString(PyExc_ValueError, "cannot delete array elements");
        return -1;
    }
    if (!read_key(&given, self, &key))
        return -1;
    PyObject *result =
        key.is_basic ? (PyObject *)view_of(self, &key)
                     : call_python("xpukern._fallback", "set_item", "(OOO)", self, given, value);
    bool ok = result && (!key.is_basic || assign((Array *)result, value, "assignment"));
    Py_XDECREF(result);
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
