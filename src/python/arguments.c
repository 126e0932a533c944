#include "python/arguments.h"

#include "python/array.h"

int parse_integers(PyObject *argument, int64_t *values) {
    // NumPy takes any sequence for a shape, but a 0-d array has no length.
    bool is_0d = is_array(argument) && ((Array *)argument)->view.layout.ndim == 0;
    PyObject *plain = is_0d ? PyNumber_Index(argument) : Py_NewRef(argument);
    PyArray_Dims dims = {0};
    bool ok = plain && PyArray_IntpConverter(plain, &dims) && check_ndim(dims.len);
    for (int i = 0; ok && i < dims.len; i++)
        values[i] = dims.ptr[i];
    PyDimMem_FREE(dims.ptr);
    Py_XDECREF(plain);
    return ok ? dims.len : -1;
}

static void raise_axis_error(int64_t axis, int ndim) {
    PyObject *exceptions = PyObject_GetAttrString(state.numpy, "exceptions");
    PyObject *error =
        exceptions ? PyObject_CallMethod(exceptions, "AxisError", "Li", (long long)axis, ndim)
                   : NULL;
    if (error)
        PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(exceptions);
    Py_XDECREF(error);
}

int parse_axes(PyObject *argument, int ndim, int *axes) {
    int64_t values[XK_MAX_DIMS];
    int count = parse_integers(argument, values);
    uint32_t seen = 0;
    for (int i = 0; i < count; i++) {
        if (values[i] < -ndim || values[i] >= ndim) {
            raise_axis_error(values[i], ndim);
            return -1;
        }
        axes[i] = (int)(values[i] < 0 ? values[i] + ndim : values[i]);
        if (seen >> axes[i] & 1) {
            PyErr_Format(PyExc_ValueError, "repeated axis %d", axes[i]);
            return -1;
        }
        seen |= 1U << axes[i];
    }
    return count;
}

PyObject *integer_tuple(const int64_t *values, int count) {
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *item = PyLong_FromLongLong(values[i]);
        if (item)
            PyTuple_SET_ITEM(tuple, i, item);
        else
            Py_CLEAR(tuple);
    }
    return tuple;
}

bool is_fortran(const XkLayout *layout, int64_t itemsize, NPY_ORDER order) {
    return order == NPY_FORTRANORDER ||
           (order == NPY_ANYORDER && xk_is_contiguous(layout, itemsize, true) &&
            !xk_is_contiguous(layout, itemsize, false));
}

void pack_in_order(XkLayout *layout, int64_t old_itemsize, int64_t itemsize, NPY_ORDER order) {
    if (order == NPY_KEEPORDER) {
        xk_layout_repack(layout, itemsize);
        return;
    }
    bool fortran = is_fortran(layout, old_itemsize, order);
    int axes[XK_MAX_DIMS];
    for (int i = 0; i < layout->ndim; i++)
        axes[i] = fortran ? layout->ndim - 1 - i : i;
    xk_layout_pack(layout, itemsize, axes);
}
