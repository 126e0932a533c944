#include "python/conversion.h"

#include "python/arguments.h"
#include "python/array.h"
#include "python/device_type.h"
#include "python/dlpack.h"
#include "python/dtypes.h"
#include "python/gate.h"

typedef enum { COPY_IF_NEEDED, COPY_ALWAYS, COPY_NEVER } CopyRule;

typedef struct {
    const char *operation;
    Device *device;       // NULL keeps an array's.
    const XkDtype *dtype; // NULL keeps the data's.
    NPY_ORDER order;
    CopyRule copy;
} Request;

static char order_letter(NPY_ORDER order) {
    return (char)(order == NPY_CORDER         ? 'C'
                  : order == NPY_FORTRANORDER ? 'F'
                  : order == NPY_ANYORDER     ? 'A'
                                              : 'K');
}

// Steals `host`. NumPy's own casts differ from the devices' where its result is undefined.
static PyObject *convert_on_host(PyObject *host, XkDtype dtype, NPY_ORDER order) {
    return host ? call_python("xpukern._cpu", "convert", "(NOC)", host, descr_of(dtype),
                              order_letter(order))
                : NULL;
}

PyObject *convert(Array *array, XkDtype dtype, NPY_ORDER order, const char *operation) {
    if (!warn_if_discarding(array->view.dtype, dtype))
        return NULL;
    if (!array->device->xpu)
        return wrap_host(convert_on_host(to_host(array, operation), dtype, order));
    Call call;
    Array *result = begin_result(&call, array->device, operation);
    if (!result)
        return NULL;
    XkLayout *layout = &result->view.layout;
    XkOperation copy = xk_copy_of(xk_array_input(&array->view, dtype));
    xk_layout_copy(layout, &array->view.layout);
    bool ok = xk_check_shape(layout, xk_itemsize(dtype));
    if (ok)
        pack_in_order(layout, xk_itemsize(array->view.dtype), xk_itemsize(dtype), order);
    return finish_result(&call, result,
                         ok && xk_apply_with_layout(&call.core, &copy, &result->view));
}

static bool has_order(const XkView *view, NPY_ORDER order) {
    return order == NPY_KEEPORDER || order == NPY_ANYORDER ||
           xk_is_contiguous(&view->layout, xk_itemsize(view->dtype), order == NPY_FORTRANORDER);
}

static PyObject *refuse_copy(const char *reason) {
    return PyErr_Format(PyExc_ValueError, "copy=False was given, but %s needs a copy", reason);
}

static PyObject *fulfil_for_array(Array *array, const Request *request) {
    XkDtype dtype = request->dtype ? *request->dtype : array->view.dtype;
    bool moves = request->device && request->device != array->device;
    bool changes = dtype != array->view.dtype || !has_order(&array->view, request->order);
    if (request->copy == COPY_NEVER && (moves || changes))
        return refuse_copy(moves ? "another device" : "another dtype or order");
    PyObject *result = changes || (request->copy == COPY_ALWAYS && !moves)
                           ? convert(array, dtype, request->order, request->operation)
                           : Py_NewRef(array);
    if (result && moves)
        Py_SETREF(result, from_host(to_host((Array *)result, request->operation), request->device,
                                    request->operation));
    return result;
}

static PyObject *fulfil(PyObject *object, const Request *request) {
    if (is_array(object))
        return fulfil_for_array((Array *)object, request);
    Request rest = *request;
    Gate gate = {request->operation, NULL};
    if (!admit(&gate, object, AS_PARAMETER) || !(rest.device || (rest.device = gate_device(&gate))))
        return NULL;
    if (gate.device && gate.device->xpu && !PyDict_Check(object)) {
        PyObject *stack =
            request->copy == COPY_NEVER
                ? refuse_copy("a list")
                : call_python("xpukern._creation", "from_members", "(OOO)", object,
                              request->dtype ? (PyObject *)descr_of(*request->dtype) : Py_None,
                              gate.device);
        if (stack)
            Py_SETREF(stack, fulfil_for_array((Array *)stack, &rest));
        return stack;
    }
    // Python numbers go straight to the dtype, so that those out of its range raise.
    bool typed = PyArray_Check(object) || PyArray_IsScalar(object, Generic);
    PyObject *descr = request->dtype && !typed ? Py_NewRef(descr_of(*request->dtype)) : NULL;
    PyObject *host =
        PyArray_FromAny(object, (PyArray_Descr *)descr, 0, 0,
                        request->copy == COPY_NEVER ? NPY_ARRAY_ENSURENOCOPY : 0, NULL);
    if (host && request->copy == COPY_NEVER && PyArray_ISBYTESWAPPED((PyArrayObject *)host))
        Py_SETREF(host, refuse_copy("another byte order"));
    XkDtype given;
    if (host && request->dtype && !dtype_of(PyArray_DESCR((PyArrayObject *)host), &given)) {
        PyErr_Clear();
        Py_SETREF(host,
                  PyArray_CastToType((PyArrayObject *)host,
                                     (PyArray_Descr *)Py_NewRef(descr_of(*request->dtype)), 0));
    }
    PyObject *shared = wrap_host(host);
    PyObject *result = shared ? fulfil_for_array((Array *)shared, &rest) : NULL;
    Py_XDECREF(shared);
    return result;
}

Array *array_on(Device *device, PyObject *object, const XkDtype *dtype, const char *operation) {
    return (Array *)fulfil(object, &(Request){operation, device, dtype, NPY_KEEPORDER, 0});
}

// Fills in the parts of `request` that are given. `dtype` is room for the dtype.
static bool parse_request(Request *request, XkDtype *dtype, PyObject *dtype_argument,
                          PyObject *device, PyObject *copy) {
    if (is_given(dtype_argument))
        request->dtype = dtype;
    int copies = is_given(copy) ? PyObject_IsTrue(copy) : 0;
    if (is_given(copy))
        request->copy = copies ? COPY_ALWAYS : COPY_NEVER;
    return copies >= 0 && parse_dtype(dtype_argument, dtype) &&
           (!is_given(device) || (request->device = resolve_device(device)));
}

static PyObject *asarray(PyObject *Py_UNUSED(module), PyObject *args, PyObject *kwargs) {
    static char *keywords[] = {"", "dtype", "order", "device", "copy", NULL};
    PyObject *object = NULL, *dtype = NULL, *device = NULL, *copy = NULL;
    Request request = {.operation = "asarray", .order = NPY_KEEPORDER};
    XkDtype room;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "O|OO&$OO:asarray", keywords, &object, &dtype,
                                     PyArray_OrderConverter, &request.order, &device, &copy) ||
        !parse_request(&request, &room, dtype, device, copy))
        return NULL;
    return fulfil(object, &request);
}

static PyObject *astype(PyObject *Py_UNUSED(module), PyObject *args, PyObject *kwargs) {
    static char *keywords[] = {"", "dtype", "order", "casting", "subok", "copy", "device", NULL};
    Array *array = NULL;
    PyObject *dtype = NULL, *device = NULL;
    NPY_CASTING casting = NPY_UNSAFE_CASTING;
    int subok = true, copy = true;
    XkDtype target = XK_F64;
    Request request = {.operation = "astype", .dtype = &target, .order = NPY_KEEPORDER};
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "O!O|O&O&pp$O:astype", keywords,
                                     state.array_type, &array, &dtype, PyArray_OrderConverter,
                                     &request.order, PyArray_CastingConverter, &casting, &subok,
                                     &copy, &device) ||
        !parse_request(&request, &target, dtype, device, copy ? Py_True : NULL))
        return NULL;
    if (!PyArray_CanCastTypeTo(descr_of(array->view.dtype), descr_of(target), casting))
        return PyErr_Format(PyExc_TypeError,
                            "Cannot cast array data from %R to %R according to the casting rule",
                            descr_of(array->view.dtype), descr_of(target));
    return fulfil_for_array(array, &request);
}

static bool names_device(PyObject *argument) {
    if (Py_IS_TYPE(argument, state.device_type))
        return true;
    const char *text = PyUnicode_Check(argument) ? PyUnicode_AsUTF8(argument) : NULL;
    PyErr_Clear();
    return text && (PyOS_strnicmp(text, "xpu", 3) == 0 || PyOS_strnicmp(text, "cpu", 3) == 0 ||
                    PyOS_strnicmp(text, "cuda", 4) == 0 || strchr(text, ':'));
}

static PyObject *array_to(Array *self, PyObject *args, PyObject *kwargs) {
    static char *keywords[] = {"", "", "dtype", "device", "copy", NULL};
    PyObject *given[2] = {NULL}, *dtype = NULL, *device = NULL;
    int copy = false;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "|OO$OOp:to", keywords, &given[0], &given[1],
                                     &dtype, &device, &copy))
        return NULL;
    for (int i = 0; i < 2 && given[i]; i++) {
        PyObject **slot = names_device(given[i]) ? &device : &dtype;
        if (is_given(*slot))
            return PyErr_Format(PyExc_TypeError,
                                "to() takes one dtype and one device, got %R and %R", *slot,
                                given[i]);
        *slot = given[i];
    }
    Request request = {.operation = "to", .order = NPY_KEEPORDER};
    XkDtype room;
    return parse_request(&request, &room, dtype, device, copy ? Py_True : NULL)
               ? fulfil_for_array(self, &request)
               : NULL;
}

static PyObject *array_to_device(Array *self, PyObject *args, PyObject *kwargs) {
    static char *keywords[] = {"", "stream", NULL};
    PyObject *name = NULL, *stream = NULL;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "O|$O:to_device", keywords, &name, &stream))
        return NULL;
    if (is_given(stream))
        return PyErr_Format(PyExc_ValueError, "a device has one queue, so stream must be None");
    Device *device = resolve_device(name);
    return device ? (PyObject *)array_on(device, (PyObject *)self, NULL, "to_device") : NULL;
}

static PyObject *array_copy(Array *self, PyObject *args, PyObject *kwargs) {
    static char *keywords[] = {"order", NULL};
    NPY_ORDER order = NPY_CORDER;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "|O&:copy", keywords, PyArray_OrderConverter,
                                     &order))
        return NULL;
    return convert(self, self->view.dtype, order, "copy");
}

static PyObject *array_numpy(Array *self, PyObject *Py_UNUSED(nothing)) {
    PyObject *host = to_host(self, "numpy");
    if (host && !self->device->xpu)
        Py_SETREF(host, PyArray_NewCopy((PyArrayObject *)host, NPY_KEEPORDER));
    return host;
}

static PyObject *array_to_numpy(Array *self, PyObject *args, PyObject *kwargs) {
    static char *keywords[] = {"dtype", "copy", NULL};
    PyObject *dtype = NULL, *copy = NULL;
    Request request = {.operation = "np.asarray", .device = state.cpu, .order = NPY_KEEPORDER};
    XkDtype room;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "|OO:__array__", keywords, &dtype, &copy) ||
        !parse_request(&request, &room, NULL, NULL, copy))
        return NULL;
    if (self->device->xpu && request.copy == COPY_NEVER)
        return refuse_copy("moving an array from an xpu to NumPy");
    PyObject *host =
        request.copy == COPY_ALWAYS ? array_numpy(self, NULL) : to_host(self, request.operation);
    if (host && is_given(dtype))
        Py_SETREF(host, PyObject_CallMethod(state.numpy, "asarray", "OO", host, dtype));
    return host;
}

PyMethodDef conversion_functions[] = {
    {"asarray", AS_FUNCTION(asarray), WITH_KEYWORDS,
     "asarray(obj, /, dtype=None, order=None, *, device=None, copy=None)\n--\n\n"
     "Converts data to an array. Host data goes to the default device; an array stays on its own."},
    {"astype", AS_FUNCTION(astype), WITH_KEYWORDS,
     "astype(x, /, dtype, order='K', casting='unsafe', subok=True, copy=True, *, device=None)\n"
     "--\n\nConverts an array to another dtype, on its device."},
    {"_to_capsule", to_capsule, METH_VARARGS, NULL},
    {"_from_capsule", from_capsule, METH_O, NULL},
    {0},
};

PyMethodDef conversion_methods[] = {
    {"to", AS_FUNCTION(array_to), WITH_KEYWORDS,
     "to($self, /, *targets, dtype=None, device=None, copy=False)\n--\n\n"
     "The array with another dtype, on another device, or both; itself if nothing changes."},
    {"to_device", AS_FUNCTION(array_to_device), WITH_KEYWORDS,
     "to_device($self, device, /, *, stream=None)\n--\n\nThe array on a device."},
    {"copy", AS_FUNCTION(array_copy), WITH_KEYWORDS,
     "copy($self, /, order='C')\n--\n\nA copy on the same device."},
    {"numpy", AS_FUNCTION(array_numpy), METH_NOARGS, "numpy($self, /)\n--\n\nA copy in NumPy."},
    {"__array__", AS_FUNCTION(array_to_numpy), WITH_KEYWORDS,
     "__array__($self, /, dtype=None, copy=None)\n--\n\n"
     "A NumPy array: the same memory on cpu, a copy from an xpu."},
    {0},
};
