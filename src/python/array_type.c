// Assembles `Array` from the other files' tables. xpukern/_methods.py adds the rest.
#include "python/tables.h"

#include <structmember.h>

#include "python/arguments.h"
#include "python/array.h"
#include "python/dtypes.h"

#define GETTER(name, expression)                                                                   \
    static PyObject *get_##name(Array *self, void *Py_UNUSED(closure)) {                           \
        const XkView *view = &self->view;                                                          \
        (void)view;                                                                                \
        return expression;                                                                         \
    }
GETTER(device, Py_NewRef(self->device))
GETTER(dtype, Py_NewRef(descr_of(view->dtype)))
GETTER(shape, integer_tuple(view->layout.shape, view->layout.ndim))
GETTER(strides, integer_tuple(view->layout.strides, view->layout.ndim))
GETTER(ndim, PyLong_FromLong(view->layout.ndim))
GETTER(size, PyLong_FromLongLong(xk_size(&view->layout)))
GETTER(itemsize, PyLong_FromLongLong(xk_itemsize(view->dtype)))
GETTER(nbytes, PyLong_FromLongLong(xk_size(&view->layout) * xk_itemsize(view->dtype)))
GETTER(base, Py_NewRef(self->base ? self->base : Py_None))
GETTER(offset, PyLong_FromLongLong(view->layout.offset))
GETTER(writeable, PyBool_FromLong(self->writeable))
GETTER(flags, call_python(
                  "xpukern._memory", "Flags", "(ONN)", self,
                  PyBool_FromLong(xk_is_contiguous(&view->layout, xk_itemsize(view->dtype), false)),
                  PyBool_FromLong(xk_is_contiguous(&view->layout, xk_itemsize(view->dtype), true))))

static int set_writeable(Array *self, PyObject *value, void *Py_UNUSED(closure)) {
    int writeable = value ? PyObject_IsTrue(value) : 0;
    bool may_write =
        !self->base || (is_array(self->base) ? ((Array *)self->base)->writeable
                                             : PyArray_ISWRITEABLE((PyArrayObject *)self->base));
    if (writeable > 0 && !may_write)
        PyErr_SetString(PyExc_ValueError, "cannot set WRITEABLE flag to True of this array");
    else if (writeable >= 0)
        self->writeable = writeable;
    return PyErr_Occurred() ? -1 : 0;
}

// Another thread may be using the layout, with the GIL released.
static int set_shape(Array *Py_UNUSED(self), PyObject *Py_UNUSED(value), void *Py_UNUSED(closure)) {
    PyErr_SetString(PyExc_TypeError, "an array's shape cannot be set; use x = x.reshape(shape)");
    return -1;
}

static PyGetSetDef attributes[] = {
    {"device", (getter)get_device, NULL, "Where the elements are.", NULL},
    {"dtype", (getter)get_dtype, NULL, "The elements' NumPy dtype.", NULL},
    {"shape", (getter)get_shape, (setter)set_shape, "The length of each axis.", NULL},
    {"strides", (getter)get_strides, NULL, "The bytes between neighbours along each axis.", NULL},
    {"ndim", (getter)get_ndim, NULL, "The number of axes.", NULL},
    {"size", (getter)get_size, NULL, "The number of elements.", NULL},
    {"itemsize", (getter)get_itemsize, NULL, "The bytes of one element.", NULL},
    {"nbytes", (getter)get_nbytes, NULL, "The bytes of all elements.", NULL},
    {"base", (getter)get_base, NULL, "The array whose memory this one views, or None.", NULL},
    {"flags", (getter)get_flags, NULL, "Whether it is contiguous, and writeable.", NULL},
    {"_writeable", (getter)get_writeable, (setter)set_writeable, NULL, NULL},
    {"_offset", (getter)get_offset, NULL, NULL, NULL},
    {0},
};

static PyMemberDef members[] = {
    {"__weaklistoffset__", T_PYSSIZET, offsetof(Array, weak_references), READONLY, NULL},
    {0},
};

static PyType_Slot own_slots[] = {
    {Py_tp_doc,
     "An n-dimensional array on a device. Make one with `asarray`, `zeros` and the like."},
    {Py_tp_dealloc, array_dealloc},
    {Py_tp_getset, attributes},
    {Py_tp_members, members},
    {0, NULL},
};

static PyTypeObject *create_type(void) {
    enum { MAX_SLOTS = 64 };
    PyType_Slot slots[MAX_SLOTS] = {{0}}, *end = slots;
    const PyType_Slot *tables[] = {own_slots, indexing_slots, operator_slots};
    for (int i = 0; i < XK_LENGTH(tables); i++) {
        for (const PyType_Slot *slot = tables[i]; slot->slot; slot++)
            *end++ = *slot;
    }
    PyType_Spec spec = {.name = "xpukern.Array",
                        .basicsize = sizeof(Array),
                        .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                        .slots = slots};
    return (PyTypeObject *)PyType_FromSpec(&spec);
}

// Steals `value`.
static bool add_member(const char *name, PyObject *value) {
    bool ok = value && PyObject_SetAttrString((PyObject *)state.array_type, name, value) == 0;
    Py_XDECREF(value);
    return ok;
}

// A function whose first parameter is the array serves as a method too.
static bool add_function(PyObject *module, const char *name) {
    PyObject *function = PyObject_GetAttrString(module, name);
    bool ok = function && add_member(name, PyInstanceMethod_New(function));
    Py_XDECREF(function);
    return ok;
}

bool init_array_type(PyObject *module) {
    PyTypeObject *type = state.array_type = create_type();
    bool ok = type && PyModule_AddType(module, type) == 0 && add_function(module, "astype");
    PyMethodDef *tables[] = {conversion_methods, protocol_methods, view_methods};
    for (int i = 0; i < XK_LENGTH(tables); i++) {
        for (PyMethodDef *method = tables[i]; ok && method->ml_name; method++)
            ok = add_member(method->ml_name, PyDescr_NewMethod(type, method));
    }
    for (PyGetSetDef *attribute = view_attributes; ok && attribute->name; attribute++)
        ok = add_member(attribute->name, PyDescr_NewGetSet(type, attribute));
    for (const PyMethodDef *function = reduction_functions; ok && function->ml_name; function++)
        ok = add_function(module, function->ml_name);
    return ok;
}
