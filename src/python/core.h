// The types and state that the whole Python layer shares. Include it first.
#ifndef XK_CORE_H
#define XK_CORE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL xk_numpy_api
#ifndef XK_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include "ops/expression.h"

// Devices are interned and never freed, so pointers to them are not counted.
typedef struct {
    PyObject_HEAD
    XkDevice *xpu; // NULL for cpu.
    PyObject *name;
    int64_t fallbacks;
    XkStorage *unused; // Dropped while another thread had the device.
} Device;

typedef struct {
    PyObject_HEAD
    Device *device;
    // On cpu, the NumPy array whose memory starts at `host`. On an xpu, the array that owns the
    // storage, or NULL if this one does.
    PyObject *base;
    char *host;
    bool writeable;
    PyObject *weak_references;
    XkView view;
} Array;

// Drivers belong to the process, so this state does too.
typedef struct {
    PyTypeObject *array_type, *device_type;
    Device *cpu;
    PyObject *numpy;
    PyObject *device_error, *mismatch_error, *memory_error;
    PyObject *implementations; // From NumPy's functions and ufuncs to this package's.
} State;

extern State state;

#define AS_FUNCTION(function) ((PyCFunction)(void (*)(void))(function))
#define WITH_KEYWORDS (METH_VARARGS | METH_KEYWORDS)

static inline bool is_array(PyObject *object) { return Py_IS_TYPE(object, state.array_type); }
static inline bool is_given(PyObject *argument) { return argument && argument != Py_None; }

// Calls a function of one of this package's Python modules, which loads on first use.
PyObject *call_python(const char *module, const char *function, const char *format, ...);

#endif
