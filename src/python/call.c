#include "python/call.h"

#include "python/diagnostics.h"

static PyObject *setting_names[SETTING_COUNT];
// Two dicts, which xpukern/_settings.py fills. The second is a context variable's value.
static PyObject *process_settings, *block_settings;

static PyObject *add_exception(PyObject *module, const char *name, const char *doc,
                               PyObject *base) {
    PyObject *type = PyErr_NewExceptionWithDoc(name, doc, base, NULL);
    return type && PyModule_AddObjectRef(module, strchr(name, '.') + 1, type) == 0 ? type : NULL;
}

static bool init_exceptions(PyObject *module) {
    return (state.device_error = add_exception(
                module, "xpukern.DeviceError",
                "A device is missing, or its driver reported a failure.", PyExc_RuntimeError)) &&
           (state.mismatch_error = add_exception(module, "xpukern.DeviceMismatchError",
                                                 "An operation's arrays are on different devices.",
                                                 PyExc_RuntimeError)) &&
           (state.memory_error =
                add_exception(module, "xpukern.OutOfMemoryError",
                              "A device cannot provide the memory asked for.", PyExc_MemoryError));
}

bool init_calls(PyObject *module) {
    static const char *const names[SETTING_COUNT] = {"device",       "fp64",  "fusion",
                                                     "matrix_units", "trace", "cache_dir"};
    for (int i = 0; i < SETTING_COUNT; i++) {
        if (!(setting_names[i] = PyUnicode_InternFromString(names[i])))
            return false;
    }
    process_settings = PyDict_New();
    block_settings = PyContextVar_New("xpukern.config", NULL);
    return PyModule_AddObjectRef(module, "_process_settings", process_settings) == 0 &&
           PyModule_AddObjectRef(module, "_block_settings", block_settings) == 0 &&
           init_exceptions(module) && PyModule_AddFunctions(module, diagnostic_functions) == 0;
}

PyObject *get_setting(Setting setting) {
    PyObject *block = NULL, *value = NULL;
    if (PyContextVar_Get(block_settings, NULL, &block) == 0 && block) {
        value = PyDict_GetItem(block, setting_names[setting]);
        Py_DECREF(block);
    }
    if (!value)
        value = PyDict_GetItem(process_settings, setting_names[setting]);
    return value ? value : Py_None;
}

static void raise_interrupt(void) {
    if (PyErr_CheckSignals() == 0)
        PyErr_SetNone(PyExc_KeyboardInterrupt);
}

static const char *advice(const XkError *error) {
    if (error->kind == XK_ERROR_MEMORY)
        return "\nUse smaller arrays or a narrower dtype, or delete arrays that you no longer "
               "need.";
    if (!error->is_from_driver)
        return "";
    return "\nIf this repeats, restart the process: `python -m xpukern doctor` tests each driver.";
}

void *raise_last_error(const char *operation, const Device *device) {
    const XkError *error = xk_last_error();
    if (error->kind == XK_ERROR_VALUE || error->kind == XK_ERROR_INDEX)
        PyErr_SetString(error->kind == XK_ERROR_VALUE ? PyExc_ValueError : PyExc_IndexError,
                        error->message);
    else if (error->kind == XK_ERROR_INTERRUPTED)
        raise_interrupt();
    else if (error->kind != XK_ERROR_RAISED)
        PyErr_Format(error->kind == XK_ERROR_MEMORY ? state.memory_error : state.device_error,
                     "%s on %U (%s): %s%s", operation, device->name,
                     device->xpu ? device->xpu->name : "NumPy", error->message, advice(error));
    return NULL;
}

bool begin_call(Call *call, Device *device, const char *operation) {
    XkDevice *xpu = device->xpu;
    PyObject *fp64 = get_setting(SETTING_FP64);
    call->core.device = xpu;
    call->core.emulate64 = !xpu->has_fp64 || (PyUnicode_Check(fp64) &&
                                              !PyUnicode_CompareWithASCIIString(fp64, "emulated"));
    call->core.fusion = get_setting(SETTING_FUSION) == Py_True;
    call->core.matrix_units = get_setting(SETTING_MATRIX_UNITS) == Py_True;
    call->device = device;
    call->operation = operation;
    if (!xk_device_enter(xpu))
        return raise_last_error(operation, device);
    xpu->trace = get_setting(SETTING_TRACE) == Py_True;
    return true;
}

static void free_unused_and_leave(Device *device) {
    while (device->unused) {
        XkStorage *storage = device->unused;
        device->unused = storage->next_unused;
        xk_storage_free(storage);
    }
    xk_device_leave(device->xpu);
}

bool end_call(const Call *call, bool ok) {
    free_unused_and_leave(call->device);
    return ok || raise_last_error(call->operation, call->device);
}

void drop_storage(Device *device, XkStorage *storage) {
    storage->next_unused = device->unused;
    device->unused = storage;
    if (xk_device_try_enter(device->xpu))
        free_unused_and_leave(device);
}
