// New arrays that are empty, filled, or count their own positions.
#include "python/tables.h"

#include "python/arguments.h"
#include "python/array.h"
#include "python/device_type.h"
#include "python/dtypes.h"
#include "python/indexing.h"

typedef struct {
    const char *operation;
    PyObject *shape, *dtype, *device;
    NPY_ORDER order;
} Blueprint;

static bool lay_out(XkView *view, PyObject *shape, NPY_ORDER order) {
    XkLayout *layout = &view->layout;
    if (order != NPY_CORDER && order != NPY_FORTRANORDER)
        return PyErr_Format(PyExc_ValueError, "only 'C' or 'F' order is permitted");
    if ((layout->ndim = parse_integers(shape, layout->shape)) < 0)
        return false;
    if (!xk_check_shape(layout, xk_itemsize(view->dtype)))
        return raise_last_error(NULL, NULL);
    pack_in_order(layout, 0, xk_itemsize(view->dtype), order);
    return true;
}

static PyObject *create_on_cpu(const XkView *view, NPY_ORDER order, bool zeroed) {
    npy_intp shape[XK_MAX_DIMS];
    for (int i = 0; i < view->layout.ndim; i++)
        shape[i] = (npy_intp)view->layout.shape[i];
    PyArray_Descr *descr = (PyArray_Descr *)Py_NewRef(descr_of(view->dtype));
    return wrap_host((zeroed ? PyArray_Zeros : PyArray_Empty)(view->layout.ndim, shape, descr,
                                                              order == NPY_FORTRANORDER));
}

// An array that is about to be assigned to starts as pending zeros, which are never computed.
static bool start_on_xpu(const Call *call, XkView *view, PyObject *value) {
    if (!value || (value != Py_False && !call->core.fusion))
        return xk_view_allocate(call->core.device, view);
    XkOperation zeros = xk_copy_of(xk_scalar_input(view->dtype, 0, view->dtype));
    return xk_apply_with_layout(&call->core, &zeros, view);
}

// `value` is NULL for arbitrary contents. Zeros on cpu come straight from the allocator.
static PyObject *create(const Blueprint *blueprint, XkDtype dtype, PyObject *value) {
    Device *device = resolve_device(blueprint->device);
    Array *array = device && parse_dtype(blueprint->dtype, &dtype) ? new_array(device) : NULL;
    if (!array)
        return NULL;
    XkView *view = &array->view;
    view->dtype = dtype;
    Call call;
    if (!lay_out(view, blueprint->shape, blueprint->order)) {
        Py_CLEAR(array);
    } else if (!device->xpu) {
        Py_SETREF(array, (Array *)create_on_cpu(view, blueprint->order, value == Py_False));
    } else if (begin_call(&call, device, blueprint->operation)) {
        bool ok = start_on_xpu(&call, view, value);
        array = (Array *)finish_result(&call, array, ok);
    } else {
        Py_CLEAR(array);
    }
    if (array && value && value != Py_False && !assign(array, value, blueprint->operation))
        Py_CLEAR(array);
    return (PyObject *)array;
}

static PyObject *create_filled(const char *format, PyObject *args, PyObject *kwargs,
                               PyObject *value) {
    static char *keywords[] = {"shape", "dtype", "order", "device", NULL};
    Blueprint blueprint = {.operation = strchr(format, ':') + 1, .order = NPY_CORDER};
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, format, keywords, &blueprint.shape,
                                     &blueprint.dtype, PyArray_OrderConverter, &blueprint.order,
                                     &blueprint.device))
        return NULL;
    return create(&blueprint, XK_F64, value);
}

static PyObject *empty(PyObject *Py_UNUSED(module), PyObject *args, PyObject *kwargs) {
    return create_filled("O|OO&$O:empty", args, kwargs, NULL);
}

static PyObject *zeros(PyObject *Py_UNUSED(module), PyObject *args, PyObject *kwargs) {
    return create_filled("O|OO&$O:zeros", args, kwargs, Py_False);
}

static PyObject *ones(PyObject *Py_UNUSED(module), PyObject *args, PyObject *kwargs) {
    return create_filled("O|OO&$O:ones", args, kwargs, Py_True);
}

static bool natural_dtype(PyObject *value, XkDtype *dtype) {
    if (is_array(value)) {
        *dtype = ((Array *)value)->view.dtype;
        return true;
    }
    PyArray_Descr *descr = PyArray_DescrFromObject(value, NULL);
    bool ok = descr && dtype_of(descr, dtype);
    Py_XDECREF(descr);
    return ok;
}

static PyObject *full(PyObject *Py_UNUSED(module), PyObject *args, PyObject *kwargs) {
    static char *keywords[] = {"shape", "fill_value", "dtype", "order", "device", NULL};
    Blueprint blueprint = {.operation = "full", .order = NPY_CORDER};
    PyObject *value = NULL;
    XkDtype dtype = XK_F64;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "OO|OO&$O:full", keywords, &blueprint.shape,
                                     &value, &blueprint.dtype, PyArray_OrderConverter,
                                     &blueprint.order, &blueprint.device) ||
        !(is_given(blueprint.dtype) || natural_dtype(value, &dtype)))
        return NULL;
    if (is_array(value) && !is_given(blueprint.device))
        blueprint.device = (PyObject *)((Array *)value)->device;
    // NumPy's `full` converts a float like an array, where assignment would refuse some values.
    PyObject *typed =
        PyFloat_Check(value) ? PyArray_FromAny(value, NULL, 0, 0, 0, NULL) : Py_NewRef(value);
    PyObject *array = typed ? create(&blueprint, dtype, typed) : NULL;
    Py_XDECREF(typed);
    return array;
}

// Each element is `start` plus the sum of its indices times `steps`, converted from int64.
static PyObject *counter(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *shape = NULL, *steps = NULL, *dtype = NULL;
    Device *device = NULL;
    long long start = 0;
    XkLayout counted = {0};
    if (!PyArg_ParseTuple(args, "OOLOO!", &shape, &steps, &start, &dtype, state.device_type,
                          &device) ||
        parse_integers(steps, counted.strides) < 0)
        return NULL;
    Array *array = device->xpu ? new_array(device) : NULL;
    if (!array)
        return device->xpu ? NULL : PyErr_Format(PyExc_ValueError, "counters need an xpu");
    XkView *view = &array->view;
    view->dtype = XK_I64;
    Call call;
    if (!parse_dtype(dtype, &view->dtype) || !lay_out(view, shape, NPY_CORDER) ||
        !begin_call(&call, device, "arange")) {
        Py_DECREF(array);
        return NULL;
    }
    counted.ndim = view->layout.ndim;
    counted.offset = start;
    memcpy(counted.shape, view->layout.shape, counted.ndim * sizeof(int64_t));
    XkOperation count = xk_copy_of((XkInput){
        .kind = XK_OPERAND_COUNTER, .dtype = XK_I64, .converted = view->dtype, .layout = &counted});
    return finish_result(&call, array, xk_apply_with_layout(&call.core, &count, view));
}

#define FILLED(name, contents)                                                                     \
    {                                                                                              \
#name, AS_FUNCTION(name), WITH_KEYWORDS,                                                   \
            #name "(shape, dtype=None, order='C', *, device=None)\n--\n\n"                         \
                  "A new array of " contents "; float64 by default."                               \
    }

PyMethodDef creation_functions[] = {
    FILLED(empty, "arbitrary values"),
    FILLED(zeros, "zeros"),
    FILLED(ones, "ones"),
    {"full", AS_FUNCTION(full), WITH_KEYWORDS,
     "full(shape, fill_value, dtype=None, order='C', *, device=None)\n--\n\n"
     "A new array filled with one value."},
    {"_counter", counter, METH_VARARGS, NULL},
    {0},
};
