// Views that need no index: reshaping, transposing, and the parts of complex numbers.
#include "python/tables.h"

#include "python/arguments.h"
#include "python/array.h"
#include "python/conversion.h"
#include "python/dtypes.h"
#include "python/indexing.h"

// `f(2, 3)` and `f((2, 3))` mean the same.
static PyObject *sole_or_all(PyObject *args) {
    return PyTuple_GET_SIZE(args) == 1 ? PyTuple_GET_ITEM(args, 0) : args;
}

static bool complete_shape(XkLayout *layout, int64_t size) {
    int unknown = -1;
    for (int i = 0; i < layout->ndim; i++) {
        if (layout->shape[i] >= 0)
            continue;
        if (unknown >= 0)
            return PyErr_Format(PyExc_ValueError, "can only specify one unknown dimension");
        unknown = i;
        layout->shape[i] = 1;
    }
    int64_t known = xk_check_shape(layout, 1) ? xk_size(layout) : -1;
    bool fits = unknown < 0 ? known == size : known > 0 && size % known == 0;
    if (unknown >= 0)
        layout->shape[unknown] = fits ? size / known : -1;
    if (fits)
        return true;
    xk_set_error(XK_ERROR_VALUE, "cannot reshape array of size %lld into shape ", (long long)size);
    xk_extend_error_with_shape(layout);
    return raise_last_error(NULL, NULL);
}

static bool try_reshape(const XkView *from, bool fortran, XkLayout *to) {
    int64_t itemsize = xk_itemsize(from->dtype);
    if (!fortran)
        return xk_try_reshape(&from->layout, itemsize, to);
    XkLayout reversed_from, reversed_to;
    xk_reverse_axes(&from->layout, &reversed_from);
    xk_reverse_axes(to, &reversed_to);
    bool ok = xk_try_reshape(&reversed_from, itemsize, &reversed_to);
    xk_reverse_axes(&reversed_to, to);
    return ok;
}

static PyObject *reshape(Array *self, PyObject *args, PyObject *kwargs) {
    static char *keywords[] = {"order", "copy", NULL};
    NPY_ORDER order = NPY_CORDER;
    PyObject *copy = Py_None, *no_args = PyTuple_New(0);
    XkLayout layout = {0};
    bool parsed = no_args && PyArg_ParseTupleAndKeywords(no_args, kwargs, "|$O&O:reshape", keywords,
                                                         PyArray_OrderConverter, &order, &copy);
    Py_XDECREF(no_args);
    int wants_copy = parsed ? PyObject_IsTrue(copy) : -1;
    if (wants_copy < 0 || (layout.ndim = parse_integers(sole_or_all(args), layout.shape)) < 0 ||
        !complete_shape(&layout, xk_size(&self->view.layout)))
        return NULL;
    if (order == NPY_KEEPORDER)
        return PyErr_Format(PyExc_ValueError, "order 'K' is not permitted for reshaping");
    bool fortran = is_fortran(&self->view.layout, xk_itemsize(self->view.dtype), order);
    Array *source = (Array *)Py_NewRef(self);
    if (wants_copy || !try_reshape(&self->view, fortran, &layout)) {
        Py_SETREF(
            source,
            (Array *)(wants_copy || copy == Py_None
                          ? convert(self, self->view.dtype, fortran ? NPY_FORTRANORDER : NPY_CORDER,
                                    "reshape")
                          : PyErr_Format(PyExc_ValueError, "Unable to avoid creating a copy while "
                                                           "reshaping.")));
        if (!source)
            return NULL;
        try_reshape(&source->view, fortran, &layout);
    }
    Array *view = new_view(source);
    if (view)
        xk_layout_copy(&view->view.layout, &layout);
    Py_DECREF(source);
    return (PyObject *)view;
}

static PyObject *permuted(Array *self, const int *axes) {
    Array *view = new_view(self);
    if (view)
        xk_permute_axes(&self->view.layout, axes, &view->view.layout);
    return (PyObject *)view;
}

static PyObject *get_transposed(Array *self, void *Py_UNUSED(closure)) {
    Array *view = new_view(self);
    if (view)
        xk_reverse_axes(&self->view.layout, &view->view.layout);
    return (PyObject *)view;
}

static PyObject *get_matrix_transposed(Array *self, void *Py_UNUSED(closure)) {
    int axes[XK_MAX_DIMS], ndim = self->view.layout.ndim;
    if (ndim < 2)
        return PyErr_Format(PyExc_ValueError, "matrix transpose with ndim < 2 is undefined");
    for (int i = 0; i < ndim; i++)
        axes[i] = i < ndim - 2 ? i : 2 * ndim - 3 - i;
    return permuted(self, axes);
}

static PyObject *transpose(Array *self, PyObject *args) {
    if (PyTuple_GET_SIZE(args) == 0 || sole_or_all(args) == Py_None)
        return get_transposed(self, NULL);
    int axes[XK_MAX_DIMS], count = parse_axes(sole_or_all(args), self->view.layout.ndim, axes);
    if (count < 0)
        return NULL;
    if (count != self->view.layout.ndim)
        return PyErr_Format(PyExc_ValueError, "axes don't match array");
    return permuted(self, axes);
}

static bool is_complex(const Array *array) {
    return xk_dtype_in(array->view.dtype, XK_SET_COMPLEX);
}

// The closure is NULL for the real part.
static PyObject *get_part(Array *self, void *imaginary) {
    if (imaginary && !is_complex(self))
        return call_python("xpukern._manipulation", "read_only_zeros", "(O)", self);
    Array *part = new_view(self);
    if (part)
        xk_view_keep_part(&part->view, imaginary);
    return (PyObject *)part;
}

static int set_part(Array *self, PyObject *value, void *imaginary) {
    if (!value || (imaginary && !is_complex(self))) {
        PyErr_SetString(value ? PyExc_TypeError : PyExc_AttributeError,
                        value ? "array does not have imaginary part to set"
                              : "cannot delete a part of an array");
        return -1;
    }
    Array *part = (Array *)get_part(self, imaginary);
    bool ok = part && assign(part, value, "assignment");
    Py_XDECREF(part);
    return ok ? 0 : -1;
}

// The bytes that views of `array` may cover, counted like its offset.
static XkSpan storage_span(const Array *array) {
    if (array->device->xpu)
        return (XkSpan){0, array->view.storage->value->bytes};
    PyArrayObject *base = (PyArrayObject *)array->base;
    XkLayout layout = {.ndim = PyArray_NDIM(base)};
    for (int i = 0; i < layout.ndim; i++) {
        layout.shape[i] = PyArray_DIM(base, i);
        layout.strides[i] = PyArray_STRIDE(base, i);
    }
    return xk_span(layout.ndim, layout.shape, layout.strides, 0, PyArray_ITEMSIZE(base));
}

// Kernels index whole elements, so on an xpu a view must be aligned to its dtype.
static bool check_strided(const Array *array) {
    const XkLayout *layout = &array->view.layout;
    int64_t itemsize = xk_itemsize(array->view.dtype);
    if (!xk_check_shape(layout, itemsize))
        return raise_last_error(NULL, NULL);
    XkSpan whole = storage_span(array);
    XkSpan span = xk_span(layout->ndim, layout->shape, layout->strides, layout->offset, itemsize);
    if (span.begin == span.end)
        return true;
    if (span.begin < whole.begin || span.end > whole.end)
        return PyErr_Format(PyExc_ValueError, "the view reaches outside its array");
    bool aligned = layout->offset % itemsize == 0;
    for (int i = 0; i < layout->ndim; i++)
        aligned &= layout->shape[i] == 1 || layout->strides[i] % itemsize == 0;
    return aligned || !array->device->xpu ||
           PyErr_Format(PyExc_ValueError,
                        "a %s view on an xpu must start and step at multiples of %d bytes; copy "
                        "the array first",
                        xk_dtypes[array->view.dtype].name, (int)itemsize);
}

// Any view of an array's storage; `shift` is its distance from the array's first element.
static PyObject *strided(PyObject *Py_UNUSED(module), PyObject *args, PyObject *kwargs) {
    static char *keywords[] = {"", "", "", "shift", "dtype", "writeable", NULL};
    Array *array = NULL;
    PyObject *shape = NULL, *strides = NULL, *dtype = NULL;
    long long shift = 0;
    int writeable = true;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "O!OO|$LOp:_strided", keywords, state.array_type,
                                     &array, &shape, &strides, &shift, &dtype, &writeable))
        return NULL;
    Array *view = new_view(array);
    if (!view)
        return NULL;
    XkLayout *layout = &view->view.layout;
    memset(layout->strides, 0, sizeof layout->strides);
    layout->offset += shift;
    view->writeable &= writeable;
    if (!parse_dtype(dtype, &view->view.dtype) ||
        (layout->ndim = parse_integers(shape, layout->shape)) < 0 ||
        parse_integers(strides, layout->strides) < 0 || !check_strided(view))
        Py_CLEAR(view);
    return (PyObject *)view;
}

PyMethodDef view_functions[] = {
    {"_strided", AS_FUNCTION(strided), WITH_KEYWORDS, NULL},
    {0},
};

PyMethodDef view_methods[] = {
    {"reshape", AS_FUNCTION(reshape), WITH_KEYWORDS,
     "reshape($self, /, *shape, order='C', copy=None)\n--\n\n"
     "The same elements in another shape: a view where possible."},
    {"transpose", AS_FUNCTION(transpose), METH_VARARGS,
     "transpose($self, /, *axes)\n--\n\nA view with its axes reordered; reversed by default."},
    {0},
};

PyGetSetDef view_attributes[] = {
    {"T", (getter)get_transposed, NULL, "A view with its axes reversed.", NULL},
    {"mT", (getter)get_matrix_transposed, NULL, "A view with its last two axes swapped.", NULL},
    {"real", (getter)get_part, (setter)set_part, "A view of the real part.", NULL},
    {"imag", (getter)get_part, (setter)set_part, "A view of the imaginary part.", "imaginary"},
    {0},
};
