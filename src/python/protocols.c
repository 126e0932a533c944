// NumPy's dispatch: a call goes to this package's function if there is one, else to the fallback.
#include "python/tables.h"

#include "python/ufuncs.h"

// Another library's array, such as Dask's, may know how to wrap this one; never the reverse.
static bool is_foreign(PyObject *type, const char *protocol) {
    return type != (PyObject *)state.array_type &&
           !PyType_IsSubtype((PyTypeObject *)type, &PyArray_Type) &&
           PyObject_HasAttrString(type, protocol);
}

static PyObject *array_ufunc(PyObject *Py_UNUSED(self), PyObject *const *args, Py_ssize_t count,
                             PyObject *names) {
    if (count < 2 || !PyUnicode_Check(args[1]))
        return PyErr_Format(PyExc_TypeError, "expected a ufunc and the name of its method");
    for (Py_ssize_t i = 2; i < count; i++) {
        if (!PyArray_IsPythonNumber(args[i]) &&
            is_foreign((PyObject *)Py_TYPE(args[i]), "__array_ufunc__"))
            Py_RETURN_NOTIMPLEMENTED;
    }
    bool is_call = PyUnicode_CompareWithASCIIString(args[1], "__call__") == 0;
    PyObject *function = is_call ? Py_NewRef(args[0]) : PyObject_GetAttr(args[0], args[1]);
    PyObject *own = function ? PyDict_GetItem(state.implementations, function) : NULL;
    PyObject *result = !function ? NULL
                       : own     ? PyObject_Vectorcall(own, args + 2, count - 2, names)
                                 : fall_back_fastcall(function, args + 2, count - 2, names);
    Py_XDECREF(function);
    return result;
}

static PyObject *array_function(Array *self, PyObject *const *args, Py_ssize_t count) {
    if (count != 4 || !PyTuple_Check(args[2]) || !PyDict_Check(args[3]))
        return PyErr_Format(PyExc_TypeError, "expected a function, types, args and kwargs");
    PyObject *types = PySequence_Fast(args[1], "expected a collection of types");
    if (!types)
        return NULL;
    bool foreign = false;
    for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(types); i++) {
        PyObject *type = PySequence_Fast_GET_ITEM(types, i);
        foreign |= PyType_Check(type) && is_foreign(type, "__array_function__");
    }
    Py_DECREF(types);
    if (foreign)
        Py_RETURN_NOTIMPLEMENTED;
    PyObject *own = PyDict_GetItem(state.implementations, args[0]);
    if (own)
        return PyObject_Call(own, args[2], args[3]);
    // With `like=`, this array is not among the arguments, and still names the device.
    return call_python("xpukern._dispatch", "call_unregistered", "(OOOO)", args[0], args[2],
                       args[3], self->device);
}

PyMethodDef protocol_methods[] = {
    {"__array_ufunc__", AS_FUNCTION(array_ufunc), METH_FASTCALL | METH_KEYWORDS,
     "__array_ufunc__($self, ufunc, method, /, *inputs, **kwargs)\n--\n\n"
     "Runs one of NumPy's ufuncs on the device, or else through the fallback."},
    {"__array_function__", AS_FUNCTION(array_function), METH_FASTCALL,
     "__array_function__($self, func, types, args, kwargs, /)\n--\n\n"
     "Runs one of NumPy's functions on the device, or else through the fallback."},
    {0},
};
