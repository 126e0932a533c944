#include "python/diagnostics.h"

#include "python/call.h"
#include "python/device_type.h"
#include "runtime/queue.h"

// Steals `item`, which may be NULL. On failure it drops the list.
static void append(PyObject **list, PyObject *item) {
    if (!item || PyList_Append(*list, item) < 0)
        Py_CLEAR(*list);
    Py_XDECREF(item);
}

// Drivers' strings need not be UTF-8.
static PyObject *decode(const char *text) { return PyUnicode_FromFormat("%s", text); }

static PyObject *list_usable(const XkPlatform *platform) {
    PyObject *list = PyList_New(0);
    for (int i = 0; list && i < xk_device_count(); i++) {
        const XkDevice *device = xk_device(i);
        if (device->platform_id == platform->id)
            append(&list, Py_BuildValue("{sNsNsssI}", "device", PyUnicode_FromFormat("xpu:%d", i),
                                        "name", decode(device->name), "kind",
                                        kind_name(device->kind), "vendor_id", device->vendor_id));
    }
    return list;
}

static PyObject *list_left_out(const XkSurvey *survey, int platform) {
    PyObject *list = PyList_New(0);
    for (int i = 0; list && i < survey->left_out_count; i++) {
        const XkLeftOut *entry = &survey->left_out[i];
        if (entry->platform == platform)
            append(&list, Py_BuildValue("{sNssss}", "name", decode(entry->name), "kind",
                                        kind_name(entry->kind), "reason", entry->reason));
    }
    return list;
}

static PyObject *survey_drivers(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing)) {
    xk_device_count();
    const XkSurvey *survey = xk_survey();
    PyObject *platforms = PyList_New(0);
    for (int i = 0; platforms && i < survey->platform_count; i++) {
        const XkPlatform *platform = &survey->platforms[i];
        append(&platforms,
               Py_BuildValue("{sNsNsssNsN}", "name", decode(platform->name), "version",
                             decode(platform->version), "status",
                             xk_cl_status_name(platform->status), "devices", list_usable(platform),
                             "left_out", list_left_out(survey, i)));
    }
    PyObject *loader =
        survey->loader ? PyUnicode_DecodeFSDefault(survey->loader) : Py_NewRef(Py_None);
    return Py_BuildValue("{sNszsN}", "loader", loader, "problem", xk_no_device_reason(),
                         "platforms", platforms);
}

static bool add_timings(PyObject **list, Device *device) {
    Call call;
    if (!begin_call(&call, device, "profile"))
        return false;
    XkTimeline taken = {0};
    bool ok = xk_queue_follow_profile(device->xpu);
    if (ok) {
        taken = *xk_queue_timeline(device->xpu);
        *xk_queue_timeline(device->xpu) = (XkTimeline){0};
    }
    ok = end_call(&call, ok);
    for (int64_t i = 0; *list && i < taken.count; i++) {
        const XkTiming *timing = &taken.timings[i];
        append(list, Py_BuildValue("(OsLLLLL)", device, timing->label, (long long)timing->start,
                                   (long long)(timing->end - timing->start),
                                   (long long)timing->group_count, (long long)timing->group_size,
                                   (long long)timing->bytes));
    }
    xk_timeline_clear(&taken);
    return ok && *list;
}

static PyObject *take_timings(PyObject *Py_UNUSED(module), PyObject *keep_profiling) {
    xk_want_profile(keep_profiling == Py_True);
    PyObject *list = PyList_New(0);
    for (int i = 0; list && i < known_xpu_count(); i++) {
        if (known_xpu(i)->xpu->queue && !add_timings(&list, known_xpu(i)))
            Py_CLEAR(list);
    }
    return list;
}

PyMethodDef diagnostic_functions[] = {
    {"_survey", survey_drivers, METH_NOARGS, NULL},
    {"_take_timings", take_timings, METH_O, NULL},
    {0},
};
