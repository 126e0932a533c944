// The runtime's hooks: the GIL, Ctrl-C, and the store of binaries in xpukern/_kernel_cache.py.
#include "python/call.h"

#include <signal.h>

#include "runtime/hooks.h"

static void *release_gil(void) { return PyEval_SaveThread(); }
static void take_gil(void *token) { PyEval_RestoreThread(token); }

// Only Python's own handler is sure to raise. Any other might want the device, or might let the
// operation go on, so it runs when the call has returned.
static bool has_default_handler(void) {
    static PyObject *signals;
    if (!signals)
        signals = PyImport_ImportModule("_signal");
    PyObject *usual = signals ? PyObject_GetAttrString(signals, "default_int_handler") : NULL;
    PyObject *handler = usual ? PyObject_CallMethod(signals, "getsignal", "i", SIGINT) : NULL;
    bool is_default = handler && handler == usual;
    if (!handler)
        PyErr_Clear();
    Py_XDECREF(usual);
    Py_XDECREF(handler);
    return is_default;
}

static bool is_interrupted(void) {
    if (!has_default_handler() || !PyOS_InterruptOccurred())
        return false;
    // Asking clears the signal.
    PyErr_SetInterrupt();
    return true;
}

static bool stores_binaries(void) { return get_setting(SETTING_CACHE_DIR) != Py_None; }

static bool succeeded(PyObject *result) {
    Py_XDECREF(result);
    return result || XK_FAIL(XK_ERROR_RAISED, "the kernel cache raised an exception");
}

static bool load_binary(const XkText *key, XkText *binary) {
    PyObject *found =
        call_python("xpukern._kernel_cache", "load", "(Oy#)", get_setting(SETTING_CACHE_DIR),
                    key->data, (Py_ssize_t)key->length);
    if (found && PyBytes_Check(found))
        xk_text_add(binary, PyBytes_AS_STRING(found), PyBytes_GET_SIZE(found));
    return succeeded(found);
}

static bool store_binary(const XkText *key, const void *binary, size_t size) {
    return !stores_binaries() ||
           succeeded(call_python("xpukern._kernel_cache", "store", "(Oy#y#)",
                                 get_setting(SETTING_CACHE_DIR), key->data, (Py_ssize_t)key->length,
                                 binary, (Py_ssize_t)size));
}

const XkHooks xk_hooks = {.before_wait = release_gil,
                          .after_wait = take_gil,
                          .is_interrupted = is_interrupted,
                          .load_binary = load_binary,
                          .store_binary = store_binary,
                          .stores_binaries = stores_binaries};
