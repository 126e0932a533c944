// Waiting for devices, and their counters and caches.
#include "python/tables.h"

#include "ops/evaluate.h"
#include "python/call.h"
#include "python/device_type.h"
#include "runtime/queue.h"
#include "runtime/transfer.h"

typedef bool DeviceTask(XkDevice *device, PyObject *arrays);

// Runs `task` on each device that has been used.
static bool on_open_devices(DeviceTask *task, PyObject *arrays, const char *operation) {
    for (int i = 0; i < known_xpu_count(); i++) {
        Device *device = known_xpu(i);
        bool wanted = !arrays;
        for (Py_ssize_t j = 0; arrays && !wanted && j < PyTuple_GET_SIZE(arrays); j++)
            wanted = ((Array *)PyTuple_GET_ITEM(arrays, j))->device == device;
        Call call;
        if (wanted && device->xpu->queue &&
            !(begin_call(&call, device, operation) && end_call(&call, task(device->xpu, arrays))))
            return false;
    }
    return true;
}

static bool compute_listed(XkDevice *device, PyObject *arrays) {
    XkValue **values = xk_allocate(PyTuple_GET_SIZE(arrays) * sizeof(XkValue *));
    int64_t count = 0;
    for (Py_ssize_t i = 0; values && i < PyTuple_GET_SIZE(arrays); i++) {
        const Array *array = (Array *)PyTuple_GET_ITEM(arrays, i);
        if (array->device->xpu == device)
            values[count++] = array->view.storage->value;
    }
    bool ok = values && xk_compute_many(values, count);
    for (int64_t i = 0; ok && i < count; i++)
        ok = !values[i]->buffer || xk_check_readable(device, values[i]->buffer);
    free(values);
    return ok;
}

static bool compute(XkDevice *device, PyObject *arrays) {
    return arrays ? compute_listed(device, arrays) : xk_compute_all(device);
}

static bool finish(XkDevice *device, PyObject *Py_UNUSED(arrays)) {
    return xk_queue_finish(device);
}

static bool check_arrays(PyObject *arrays) {
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(arrays); i++) {
        PyObject *item = PyTuple_GET_ITEM(arrays, i);
        if (!is_array(item))
            return PyErr_Format(PyExc_TypeError, "expected arrays, got %s", Py_TYPE(item)->tp_name);
    }
    return true;
}

// All devices start before any is waited for.
static PyObject *synchronize(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *arrays = PyTuple_GET_SIZE(args) ? args : NULL;
    bool ok = check_arrays(args) && on_open_devices(compute, arrays, "synchronize") &&
              on_open_devices(finish, arrays, "synchronize");
    return ok ? Py_NewRef(Py_None) : NULL;
}

static bool release_caches(XkDevice *device, PyObject *Py_UNUSED(arrays)) {
    xk_pool_empty(device);
    xk_staging_release(device);
    return xk_queue_finish(device);
}

static PyObject *empty_cache(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing)) {
    return on_open_devices(release_caches, NULL, "empty_cache") ? Py_NewRef(Py_None) : NULL;
}

static PyObject *stats(PyObject *Py_UNUSED(module), PyObject *args, PyObject *kwargs) {
    static char *keywords[] = {"device", NULL};
    PyObject *name = NULL;
    const Device *only = NULL;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "|O:stats", keywords, &name) ||
        (is_given(name) && !(only = resolve_device(name))))
        return NULL;
    long long launches = 0, compiles = 0, fallbacks = 0, up = 0, down = 0, in_use = 0, cached = 0;
    for (int i = 0; i < known_xpu_count(); i++) {
        const Device *device = known_xpu(i);
        const XkStats *counted = &device->xpu->stats;
        if (only && device != only)
            continue;
        launches += counted->launches;
        compiles += counted->compiles;
        fallbacks += device->fallbacks;
        up += counted->bytes_to_device;
        down += counted->bytes_to_host;
        in_use += counted->memory_in_use;
        cached += counted->memory_cached;
    }
    return Py_BuildValue("{sLsLsLsLsLsLsL}", "launches", launches, "compiles", compiles,
                         "fallbacks", fallbacks, "bytes_to_device", up, "bytes_to_host", down,
                         "memory_in_use", in_use, "memory_cached", cached);
}

static PyObject *count_fallback(PyObject *Py_UNUSED(module), PyObject *name) {
    Device *device = resolve_device(name);
    if (!device)
        return NULL;
    device->fallbacks++;
    Py_RETURN_NONE;
}

PyMethodDef control_functions[] = {
    {"synchronize", synchronize, METH_VARARGS,
     "synchronize(*arrays)\n--\n\n"
     "Computes these arrays and waits for them; with none, all outstanding work on all devices."},
    {"empty_cache", empty_cache, METH_NOARGS,
     "empty_cache()\n--\n\nGives pooled device memory and pinned host memory back to the drivers."},
    {"stats", AS_FUNCTION(stats), WITH_KEYWORDS,
     "stats(device=None)\n--\n\nCounters and memory use of one device, or of all together."},
    {"_count_fallback", count_fallback, METH_O, NULL},
    {0},
};
