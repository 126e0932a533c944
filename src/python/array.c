#include "python/array.h"

#include "ops/access.h"
#include "python/dtypes.h"

Array *new_array(Device *device) {
    Array *array = PyObject_New(Array, state.array_type);
    if (!array)
        return NULL;
    array->device = device;
    array->base = array->weak_references = NULL;
    array->host = NULL;
    array->writeable = true;
    array->view.storage = NULL;
    return array;
}

Array *new_view(Array *parent) {
    Array *view = new_array(parent->device);
    if (!view)
        return NULL;
    view->base = Py_NewRef(parent->base ? parent->base : (PyObject *)parent);
    view->host = parent->host;
    view->writeable = parent->writeable;
    view->view.storage = parent->view.storage;
    view->view.dtype = parent->view.dtype;
    xk_layout_copy(&view->view.layout, &parent->view.layout);
    return view;
}

void array_dealloc(Array *self) {
    PyTypeObject *type = Py_TYPE(self);
    if (self->weak_references)
        PyObject_ClearWeakRefs((PyObject *)self);
    if (!self->base && self->view.storage)
        drop_storage(self->device, self->view.storage);
    Py_XDECREF(self->base);
    PyObject_Free(self);
    Py_DECREF(type);
}

Array *begin_result(Call *call, Device *device, const char *operation) {
    Array *result = new_array(device);
    if (result && !begin_call(call, device, operation))
        Py_CLEAR(result);
    return result;
}

PyObject *finish_result(const Call *call, Array *result, bool ok) {
    if (end_call(call, ok))
        return (PyObject *)result;
    Py_DECREF(result);
    return NULL;
}

bool check_writeable(const Array *array) {
    if (!array->writeable)
        PyErr_SetString(PyExc_ValueError, "assignment destination is read-only");
    return array->writeable;
}

bool check_ndim(Py_ssize_t ndim) {
    if (ndim > XK_MAX_DIMS)
        PyErr_Format(PyExc_ValueError, "an array has at most %d dimensions, got %zd", XK_MAX_DIMS,
                     ndim);
    return ndim <= XK_MAX_DIMS;
}

static bool describe_host(PyArrayObject *host, XkView *view) {
    if (!dtype_of(PyArray_DESCR(host), &view->dtype) || !check_ndim(PyArray_NDIM(host)))
        return false;
    view->layout.ndim = PyArray_NDIM(host);
    view->layout.offset = 0;
    for (int i = 0; i < view->layout.ndim; i++) {
        view->layout.shape[i] = PyArray_DIM(host, i);
        view->layout.strides[i] = PyArray_STRIDE(host, i);
    }
    return true;
}

static PyArrayObject *native_copy(PyArrayObject *host, XkDtype dtype) {
    PyArrayObject *copy = (PyArrayObject *)PyArray_NewLikeArray(
        host, NPY_KEEPORDER, (PyArray_Descr *)Py_NewRef(descr_of(dtype)), false);
    if (copy && PyArray_CopyInto(copy, host) < 0)
        Py_CLEAR(copy);
    return copy;
}

// Describes `object` in `view`, after copying it if it is byte-swapped, or has gaps and
// `packed` is asked for. Steals `object`.
static PyArrayObject *adopt_host(PyObject *object, bool packed, XkView *view) {
    PyArrayObject *host = object ? (PyArrayObject *)PyArray_EnsureArray(object) : NULL;
    bool ok = host && describe_host(host, view);
    if (ok && (PyArray_ISBYTESWAPPED(host) ||
               (packed && !xk_is_packed(&view->layout, xk_itemsize(view->dtype))))) {
        Py_SETREF(host, native_copy(host, view->dtype));
        ok = host && describe_host(host, view);
    }
    if (!ok)
        Py_CLEAR(host);
    return host;
}

PyObject *wrap_host(PyObject *host) { return from_host(host, state.cpu, NULL); }

PyObject *from_host(PyObject *object, Device *device, const char *operation) {
    // Before the host packs a broadcast that the device could never hold.
    bool fits = !object || !device->xpu || !PyArray_Check(object) ||
                xk_check_buffer_size(device->xpu, PyArray_NBYTES((PyArrayObject *)object)) ||
                raise_last_error(operation, device);
    Array *array = object && fits ? new_array(device) : NULL;
    if (!array) {
        Py_XDECREF(object);
        return NULL;
    }
    PyArrayObject *host = adopt_host(object, device->xpu, &array->view);
    if (host && !device->xpu) {
        array->base = (PyObject *)host;
        array->host = PyArray_BYTES(host);
        array->writeable = PyArray_ISWRITEABLE(host);
        return (PyObject *)array;
    }
    Call call;
    if (host && begin_call(&call, device, operation)) {
        xk_layout_repack(&array->view.layout, xk_itemsize(array->view.dtype));
        bool ok = xk_view_from_host(&call.core, &array->view, PyArray_DATA(host));
        array = (Array *)finish_result(&call, array, ok);
    } else {
        Py_CLEAR(array);
    }
    Py_XDECREF(host);
    return (PyObject *)array;
}

// With no `data`, NumPy allocates.
static PyArrayObject *new_host(XkDtype dtype, const XkLayout *layout, char *data, int flags) {
    npy_intp shape[XK_MAX_DIMS], strides[XK_MAX_DIMS];
    for (int i = 0; i < layout->ndim; i++) {
        shape[i] = (npy_intp)layout->shape[i];
        strides[i] = (npy_intp)layout->strides[i];
    }
    return (PyArrayObject *)PyArray_NewFromDescr(&PyArray_Type,
                                                 (PyArray_Descr *)Py_NewRef(descr_of(dtype)),
                                                 layout->ndim, shape, strides, data, flags, NULL);
}

PyObject *to_host(Array *array, const char *operation) {
    const XkView *view = &array->view;
    PyArrayObject *host = NULL;
    if (!array->device->xpu) {
        host = new_host(view->dtype, &view->layout, array->host + view->layout.offset,
                        array->writeable ? NPY_ARRAY_WRITEABLE : 0);
        if (host && PyArray_SetBaseObject(host, Py_NewRef(array->base)) < 0)
            Py_CLEAR(host);
        return (PyObject *)host;
    }
    XkLayout layout;
    xk_layout_copy(&layout, &view->layout);
    xk_layout_repack(&layout, xk_itemsize(view->dtype));
    Call call;
    host = new_host(view->dtype, &layout, NULL, 0);
    if (host && !(begin_call(&call, array->device, operation) &&
                  end_call(&call, xk_read(&call.core, view, &layout, PyArray_DATA(host)))))
        Py_CLEAR(host);
    return (PyObject *)host;
}
