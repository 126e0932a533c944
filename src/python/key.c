#include "python/key.h"

#include "python/array.h"
#include "python/conversion.h"
#include "python/gate.h"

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
        return admit(gate, item, AS_PARAMETER);
    const PySliceObject *slice = (PySliceObject *)item;
    return admit_index(gate, slice->start) && admit_index(gate, slice->stop) &&
           admit_index(gate, slice->step);
}

static bool is_basic(PyObject *item) {
    return item == Py_None || item == Py_Ellipsis || PySlice_Check(item) || is_integer(item);
}

static PyObject *refuse_index(void) {
    return PyErr_Format(PyExc_IndexError,
                        "only integers, slices (`:`), ellipsis (`...`), numpy.newaxis (`None`) and "
                        "integer or boolean arrays are valid indices");
}

static PyObject *index_array(Device *device, PyObject *item) {
    Array *array = array_on(device, item, NULL, "indexing");
    if (!array)
        return PyErr_ExceptionMatches(PyExc_TypeError) ? refuse_index() : NULL;
    bool is_typed = is_array(item) || PyArray_Check(item);
    // An empty list has no dtype of its own.
    if (!is_typed && xk_size(&array->view.layout) == 0)
        Py_SETREF(array, array_on(device, (PyObject *)array, &(XkDtype){XK_I64}, "indexing"));
    if (array && !xk_dtype_in(array->view.dtype, 1 << XK_B8 | XK_SET_INTEGER))
        Py_SETREF(array,
                  (Array *)(is_typed
                                ? PyErr_Format(
                                      PyExc_IndexError,
                                      "arrays used as indices must be of integer (or boolean) type")
                                : refuse_index()));
    return (PyObject *)array;
}

static bool is_mask(PyObject *item) {
    return is_array(item) && ((Array *)item)->view.dtype == XK_B8;
}

static bool add_item(Key *key, Device *device, PyObject *item, int *added) {
    if (item == Py_Ellipsis && key->has_ellipsis)
        return PyErr_Format(PyExc_IndexError, "an index can only have a single ellipsis ('...')");
    key->has_ellipsis |= item == Py_Ellipsis;
    key->is_basic &= is_basic(item);
    // A 0-d array is read once, and then counts as any other integer.
    item = !is_basic(item)  ? index_array(device, item)
           : is_array(item) ? PyNumber_Index(item)
                            : Py_NewRef(item);
    if (!item)
        return false;
    key->items[key->count++] = item;
    int consumed =
        is_mask(item) ? ((Array *)item)->view.layout.ndim : item != Py_None && item != Py_Ellipsis;
    key->consumed += consumed;
    *added += item == Py_None || PySlice_Check(item) ? 1
              : is_array(item)                       ? (int)xk_max(consumed, 1)
                                                     : 0;
    return true;
}

bool read_key(PyObject *given, const Array *array, Key *key) {
    bool is_tuple = PyTuple_Check(given);
    PyObject *const *items = is_tuple ? &PyTuple_GET_ITEM(given, 0) : &given;
    Py_ssize_t count = is_tuple ? PyTuple_GET_SIZE(given) : 1;
    int ndim = array->view.layout.ndim, added = 0;
    Gate gate = {"indexing", array->device};
    key->count = key->consumed = 0;
    key->has_ellipsis = false;
    key->is_basic = true;
    if (count > MAX_KEY_ITEMS)
        return PyErr_Format(PyExc_IndexError, "too many indices for array");
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!admit_index(&gate, items[i]))
            return false;
    }
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!add_item(key, array->device, items[i], &added))
            return false;
    }
    if (key->consumed > ndim)
        return PyErr_Format(PyExc_IndexError,
                            "too many indices for array: array is %d-dimensional, but %d were "
                            "indexed",
                            ndim, key->consumed);
    if (ndim - key->consumed + added > XK_MAX_DIMS)
        return PyErr_Format(PyExc_IndexError, "an array has at most %d dimensions", XK_MAX_DIMS);
    return true;
}

void release_key(Key *key) {
    while (key->count > 0)
        Py_DECREF(key->items[--key->count]);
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

// A 0-d mask acts on a new axis. NumPy lets an empty one have any length of zero.
static bool add_index(const XkLayout *from, int *axis, const XkView *array,
                      XkSelection *selection) {
    XkLayout *to = &selection->base.layout;
    XkIndex *index = &selection->indices[selection->count++];
    *index = (XkIndex){*array, to->ndim, *axis};
    if (!xk_is_mask(index)) {
        append_axis(to, from->shape[*axis], from->strides[*axis]);
        ++*axis;
    } else if (array->layout.ndim == 0) {
        xk_insert_axis(&index->array.layout, 0);
        append_axis(to, 1, 0);
    }
    for (int i = 0; xk_is_mask(index) && i < array->layout.ndim; i++, ++*axis) {
        if (array->layout.shape[i] != from->shape[*axis] && array->layout.shape[i] > 0)
            return PyErr_Format(PyExc_IndexError,
                                "boolean index did not match indexed array along axis %d; size of "
                                "axis is %lld but size of corresponding boolean axis is %lld",
                                *axis, (long long)from->shape[*axis],
                                (long long)array->layout.shape[i]);
        append_axis(to, array->layout.shape[i], from->strides[*axis]);
    }
    return true;
}

// The picks stand where their indices do if nothing separates those, and otherwise first. Among
// arrays, integers count as indices too.
static int position_of_picks(const Key *key, int ellipsis_axes) {
    int position = 0, runs = 0;
    bool in_run = false;
    for (int i = 0; i < key->count; i++) {
        PyObject *item = key->items[i];
        bool picks = item != Py_None && item != Py_Ellipsis && !PySlice_Check(item);
        runs += picks && !in_run;
        in_run = picks;
        if (runs == 0)
            position += item == Py_Ellipsis ? ellipsis_axes : 1;
    }
    return runs == 1 ? position : 0;
}

bool select_with(const Array *array, const Key *key, XkSelection *selection) {
    const XkLayout *from = &array->view.layout;
    XkLayout *to = &selection->base.layout;
    int axis = 0, ellipsis_axes = from->ndim - key->consumed;
    selection->base.storage = array->view.storage;
    selection->base.dtype = array->view.dtype;
    selection->count = to->ndim = 0;
    selection->is_in_range = false;
    selection->position = position_of_picks(key, ellipsis_axes);
    to->offset = from->offset;
    for (int i = 0; i < key->count; i++) {
        PyObject *item = key->items[i];
        if (item == Py_None) {
            append_axis(to, 1, 0);
        } else if (item == Py_Ellipsis) {
            for (int end = axis + ellipsis_axes; axis < end; axis++)
                append_axis(to, from->shape[axis], from->strides[axis]);
        } else if (is_array(item) ? !add_index(from, &axis, &((Array *)item)->view, selection)
                                  : !index_axis(from, axis++, item, to)) {
            return false;
        }
    }
    for (; axis < from->ndim; axis++)
        append_axis(to, from->shape[axis], from->strides[axis]);
    return true;
}
