#include "python/device_type.h"

#include "python/call.h"
#include "runtime/text.h"

static Device *xpus[XK_MAX_DEVICES];
static int xpu_count;
static XkDevice cpu_properties = {.kind = XK_CPU_RUNTIME,
                                  .name = "NumPy",
                                  .platform = "host",
                                  .has_fp64 = true,
                                  .has_fp16 = true,
                                  .has_atomic64 = true,
                                  .max_group_size = 1};

int known_xpu_count(void) { return xpu_count; }
Device *known_xpu(int index) { return xpus[index]; }

static Device *new_device(XkDevice *xpu) {
    Device *device = (Device *)PyType_GenericAlloc(state.device_type, 0);
    if (!device)
        return NULL;
    device->xpu = xpu;
    device->name = xpu ? PyUnicode_FromFormat("xpu:%d", xpu->index) : PyUnicode_FromString("cpu");
    if (!device->name)
        Py_CLEAR(device);
    return device;
}

static bool discover(void) {
    // That runs once Python has stopped its daemon threads and run everyone's exit handlers.
    if (xpu_count == 0 && xk_device_count() > 0)
        Py_AtExit(xk_finish_at_exit);
    for (; xpu_count < xk_device_count(); xpu_count++) {
        if (!(xpus[xpu_count] = new_device(xk_device(xpu_count))))
            return false;
    }
    return true;
}

static PyObject *list_devices(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(nothing)) {
    PyObject *devices = discover() ? PyTuple_New(xpu_count + 1) : NULL;
    for (int i = 0; devices && i <= xpu_count; i++)
        PyTuple_SET_ITEM(devices, i, Py_NewRef(i < xpu_count ? xpus[i] : state.cpu));
    return devices;
}

static Device *fail_to_find(PyObject *name) {
    XkText known = {0};
    for (int i = 0; i < xpu_count; i++)
        xk_print(&known, "xpu:%d (%s), ", i, xpus[i]->xpu->name);
    const char *reason = xk_no_device_reason();
    PyErr_Format(state.device_error,
                 "there is no device %R; this machine has %scpu%s%s. "
                 "`python -m xpukern doctor` explains why a device is missing",
                 name, xk_text_string(&known), reason ? " only, because " : "",
                 reason ? reason : "");
    xk_text_free(&known);
    return NULL;
}

static Device *find_by_name(PyObject *name) {
    Py_ssize_t length = 0;
    const char *text = PyUnicode_AsUTF8AndSize(name, &length);
    if (!text)
        return NULL;
    bool is_cpu = PyOS_strnicmp(text, "cpu", 3) == 0, is_xpu = PyOS_strnicmp(text, "xpu", 3) == 0;
    bool numbered =
        length > 4 && text[3] == ':' && strspn(text + 4, "0123456789") == (size_t)length - 4;
    if (!(is_cpu || is_xpu) || !(length == 3 || numbered)) {
        PyErr_Format(PyExc_ValueError, "expected a device such as 'xpu', 'xpu:1' or 'cpu', got %R",
                     name);
        return NULL;
    }
    long index = numbered ? strtol(text + 4, NULL, 10) : 0;
    if (is_cpu && index == 0)
        return state.cpu;
    if (!discover())
        return NULL;
    return is_xpu && index < xpu_count ? xpus[index] : fail_to_find(name);
}

Device *resolve_device(PyObject *specification) {
    if (!is_given(specification))
        specification = get_setting(SETTING_DEVICE);
    if (specification == Py_None)
        return !discover() ? NULL : xpu_count ? xpus[0] : state.cpu;
    if (Py_IS_TYPE(specification, state.device_type))
        return (Device *)specification;
    if (PyUnicode_Check(specification))
        return find_by_name(specification);
    PyErr_Format(PyExc_TypeError, "expected a Device or a name such as 'xpu:0', got %s",
                 Py_TYPE(specification)->tp_name);
    return NULL;
}

static PyObject *device_new(PyTypeObject *Py_UNUSED(type), PyObject *args, PyObject *kwargs) {
    static char *keywords[] = {"", NULL};
    PyObject *name = NULL;
    if (!PyArg_ParseTupleAndKeywords(args, kwargs, "|O:Device", keywords, &name))
        return NULL;
    return Py_XNewRef((PyObject *)resolve_device(name));
}

static PyObject *device_str(Device *self) { return Py_NewRef(self->name); }
static PyObject *device_repr(Device *self) {
    return PyUnicode_FromFormat("Device(%R)", self->name);
}
static Py_hash_t device_hash(Device *self) { return PyObject_Hash(self->name); }

// A device equals its own name, as its hash promises.
static PyObject *device_compare(Device *self, PyObject *other, int op) {
    if ((op != Py_EQ && op != Py_NE) || !PyUnicode_Check(other))
        Py_RETURN_NOTIMPLEMENTED;
    return PyObject_RichCompare(self->name, other, op);
}

static PyObject *device_reduce(Device *self, PyObject *Py_UNUSED(nothing)) {
    return Py_BuildValue("O(O)", state.device_type, self->name);
}

static const XkDevice *properties(const Device *self) {
    return self->xpu ? self->xpu : &cpu_properties;
}

static const void *member(const Device *self, const size_t *offset) {
    return (const char *)properties(self) + *offset;
}

static PyObject *get_text(Device *self, void *offset) {
    return PyUnicode_FromFormat("%s", (const char *)member(self, offset));
}

static PyObject *get_flag(Device *self, void *offset) {
    return PyBool_FromLong(*(const bool *)member(self, offset));
}

static PyObject *get_number(Device *self, void *offset) {
    return PyLong_FromLongLong(*(const int64_t *)member(self, offset));
}

static PyObject *get_type(Device *self, void *Py_UNUSED(closure)) {
    return PyUnicode_FromString(self->xpu ? "xpu" : "cpu");
}

static PyObject *get_index(Device *self, void *Py_UNUSED(closure)) {
    return PyLong_FromLong(properties(self)->index);
}

const char *kind_name(XkDeviceKind kind) {
    return kind == XK_CPU_RUNTIME ? "cpu" : kind == XK_ACCELERATOR ? "accelerator" : "gpu";
}

static PyObject *get_kind(Device *self, void *Py_UNUSED(closure)) {
    return PyUnicode_FromString(kind_name(properties(self)->kind));
}

#define PROPERTY(name, get, member, doc)                                                           \
    {                                                                                              \
        name, (getter)(get), NULL, doc, &(size_t) { offsetof(XkDevice, member) }                   \
    }

static PyGetSetDef attributes[] = {
    {"type", (getter)get_type, NULL, "'xpu' for an OpenCL device, 'cpu' for NumPy.", NULL},
    {"index", (getter)get_index, NULL, "The number among devices of its type.", NULL},
    {"kind", (getter)get_kind, NULL, "The hardware: 'gpu', 'accelerator' or 'cpu'.", NULL},
    PROPERTY("name", get_text, name, "The driver's name for the device."),
    PROPERTY("platform", get_text, platform, "The OpenCL platform's name."),
    PROPERTY("driver_version", get_text, driver_version, "The driver's version."),
    PROPERTY("has_fp64", get_flag, has_fp64, "Whether float64 is in hardware, not emulated."),
    PROPERTY("has_fp16", get_flag, has_fp16, "Whether the driver offers float16 arithmetic."),
    PROPERTY("has_atomic64", get_flag, has_atomic64, "Whether it has 64-bit atomic operations."),
    PROPERTY("total_memory", get_number, total_memory, "Its memory, in bytes."),
    PROPERTY("max_allocation", get_number, max_allocation, "The largest array, in bytes."),
    PROPERTY("max_work_group_size", get_number, max_group_size, "Work-items in one group."),
    PROPERTY("compute_units", get_number, compute_units, "Its cores or multiprocessors."),
    {0},
};

static PyMethodDef methods[] = {
    {"__reduce__", AS_FUNCTION(device_reduce), METH_NOARGS, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_doc, "Device(name=None, /)\n--\n\n"
                "A place for arrays: 'xpu:0', 'xpu:1', ... or 'cpu'. With no name, the default."},
    {Py_tp_new, device_new},
    {Py_tp_str, device_str},
    {Py_tp_repr, device_repr},
    {Py_tp_hash, device_hash},
    {Py_tp_richcompare, device_compare},
    {Py_tp_getset, attributes},
    {Py_tp_methods, methods},
    {0, NULL},
};

static PyType_Spec spec = {.name = "xpukern.Device",
                           .basicsize = sizeof(Device),
                           .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE,
                           .slots = slots};

static PyMethodDef functions[] = {
    {"devices", list_devices, METH_NOARGS,
     "devices()\n--\n\nEvery usable OpenCL device, the fastest kind first, and then cpu."},
    {0},
};

static bool describe_cpu(void) {
    PyObject *version = PyObject_GetAttrString(state.numpy, "__version__");
    const char *text = version ? PyUnicode_AsUTF8(version) : NULL;
    if (text)
        snprintf(cpu_properties.driver_version, sizeof cpu_properties.driver_version, "%s", text);
    Py_XDECREF(version);
    cpu_properties.total_memory = cpu_properties.max_allocation = xk_host_memory();
    cpu_properties.compute_units = xk_processor_count();
    return text;
}

bool init_devices(PyObject *module) {
    state.device_type = (PyTypeObject *)PyType_FromSpec(&spec);
    return state.device_type && PyModule_AddType(module, state.device_type) == 0 &&
           (state.cpu = new_device(NULL)) && describe_cpu() &&
           PyModule_AddFunctions(module, functions) == 0;
}
