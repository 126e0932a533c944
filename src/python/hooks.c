// The runtime's hooks: the GIL, and the store of binaries in xpukern/_kernel_cache.py.
#include "python/call.h"

#include "runtime/hooks.h"

static void *release_gil(void) { return PyEval_SaveThread(); }
static void take_gil(void *token) { PyEval_RestoreThread(token); }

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
                          .load_binary = load_binary,
                          .store_binary = store_binary,
                          .stores_binaries = stores_binaries};
