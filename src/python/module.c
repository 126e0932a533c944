// xpukern._core. Importing it touches no driver.
#define XK_IMPORTS_NUMPY
#include "python/tables.h"

#include "python/call.h"
#include "python/device_type.h"
#include "python/dtypes.h"
#include "python/signature.h"

State state;

PyObject *call_python(const char *module, const char *function, const char *format, ...) {
    va_list values;
    va_start(values, format);
    PyObject *args = Py_VaBuildValue(format, values);
    va_end(values);
    PyObject *imported = args ? PyImport_ImportModule(module) : NULL;
    PyObject *callable = imported ? PyObject_GetAttrString(imported, function) : NULL;
    PyObject *result = callable ? PyObject_CallObject(callable, args) : NULL;
    Py_XDECREF(args);
    Py_XDECREF(imported);
    Py_XDECREF(callable);
    return result;
}

static bool add_functions(PyObject *module) {
    PyMethodDef *tables[] = {algorithm_functions, control_functions,   conversion_functions,
                             creation_functions,  gate_functions,      joining_functions,
                             random_functions,    reduction_functions, ufunc_functions,
                             view_functions};
    for (int i = 0; i < XK_LENGTH(tables); i++) {
        if (PyModule_AddFunctions(module, tables[i]) < 0)
            return false;
    }
    return true;
}

static int execute(PyObject *module) {
    if (state.numpy) {
        PyErr_SetString(PyExc_ImportError, "xpukern can be loaded only once in a process");
        return -1;
    }
    bool ok = PyArray_ImportNumPyAPI() == 0 && (state.numpy = PyImport_ImportModule("numpy")) &&
              (state.implementations = PyDict_New()) &&
              PyModule_AddObjectRef(module, "_implementations", state.implementations) == 0 &&
              init_dtypes() && init_signatures() && init_calls(module) && init_devices(module) &&
              add_functions(module) && init_array_type(module);
    return ok ? 0 : -1;
}

static PyModuleDef_Slot slots[] = {{Py_mod_exec, execute}, {0, NULL}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "xpukern._core",
                                 .m_slots = slots};

PyMODINIT_FUNC PyInit__core(void) { return PyModuleDef_Init(&definition); }
