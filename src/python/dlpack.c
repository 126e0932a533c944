#include "python/dlpack.h"

#include "python/array.h"
#include "python/dtypes.h"

// The layouts and codes of DLPack's binary interface.
enum { DL_CPU = 1, DL_CUDA_HOST = 3, DL_ROCM_HOST = 11 };
enum { DL_INT, DL_UINT, DL_FLOAT, DL_BFLOAT = 4, DL_COMPLEX, DL_BOOL };
enum { DL_READ_ONLY = 1, DL_COPIED = 2 };

typedef struct {
    char *data;
    int32_t device_type, device_index, ndim;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape, *strides; // In elements; no strides means C order.
    uint64_t byte_offset;
} Tensor;

typedef struct Legacy {
    Tensor tensor;
    void *owner;
    void (*deleter)(struct Legacy *);
} Legacy;

typedef struct Versioned {
    uint32_t major, minor;
    void *owner;
    void (*deleter)(struct Versioned *);
    uint64_t flags;
    Tensor tensor;
} Versioned;

// Each pair is indexed by whether the tensor is versioned.
static const char *const fresh_names[] = {"dltensor", "dltensor_versioned"};
static const char *const used_names[] = {"used_dltensor", "used_dltensor_versioned"};
static const char *const held_names[] = {"xpukern.dltensor", "xpukern.dltensor_versioned"};

typedef struct {
    union {
        Legacy legacy;
        Versioned versioned;
    };
    int64_t shape[XK_MAX_DIMS], strides[XK_MAX_DIMS];
} Export;

static uint8_t type_code(XkDtype dtype) {
    return dtype == XK_B8                        ? DL_BOOL
           : dtype == XK_BF16                    ? DL_BFLOAT
           : xk_dtype_in(dtype, XK_SET_SIGNED)   ? DL_INT
           : xk_dtype_in(dtype, XK_SET_UNSIGNED) ? DL_UINT
           : xk_dtype_in(dtype, XK_SET_COMPLEX)  ? DL_COMPLEX
                                                 : DL_FLOAT;
}

// A consumer may let go on any thread, or after Python has ended.
static void free_export(void *export, PyObject *owner) {
    if (Py_IsInitialized()) {
        PyGILState_STATE previous = PyGILState_Ensure();
        Py_DECREF(owner);
        PyGILState_Release(previous);
    }
    free(export);
}

static void delete_legacy(Legacy *self) { free_export(self, self->owner); }
static void delete_versioned(Versioned *self) { free_export(self, self->owner); }

// A consumer renames the capsule when it takes over this duty.
static void destroy_capsule(PyObject *capsule) {
    PyObject *type = NULL, *error = NULL, *traceback = NULL;
    PyErr_Fetch(&type, &error, &traceback);
    const char *name = PyCapsule_GetName(capsule);
    Legacy *legacy = PyCapsule_GetPointer(capsule, name);
    Versioned *versioned = (Versioned *)legacy;
    if (PyCapsule_IsValid(capsule, fresh_names[0]) || name == held_names[0]) {
        if (legacy->deleter)
            legacy->deleter(legacy);
    } else if (PyCapsule_IsValid(capsule, fresh_names[1]) || name == held_names[1]) {
        if (versioned->deleter)
            versioned->deleter(versioned);
    }
    PyErr_Restore(type, error, traceback);
}

static bool describe(const Array *array, Export *export, Tensor *tensor) {
    const XkLayout *layout = &array->view.layout;
    int64_t itemsize = xk_itemsize(array->view.dtype);
    for (int i = 0; i < layout->ndim; i++) {
        if (layout->shape[i] > 1 && xk_size(layout) && layout->strides[i] % itemsize)
            return PyErr_Format(PyExc_BufferError, "DLPack needs strides of whole elements");
        export->shape[i] = layout->shape[i];
        export->strides[i] = layout->strides[i] / itemsize;
    }
    *tensor = (Tensor){.data = array->host + layout->offset,
                       .device_type = DL_CPU,
                       .ndim = layout->ndim,
                       .code = type_code(array->view.dtype),
                       .bits = (uint8_t)(8 * itemsize),
                       .lanes = 1,
                       .shape = export->shape,
                       .strides = export->strides};
    return true;
}

PyObject *to_capsule(PyObject *Py_UNUSED(module), PyObject *args) {
    Array *array = NULL;
    int versioned = false, copied = false;
    if (!PyArg_ParseTuple(args, "O!pp", state.array_type, &array, &versioned, &copied))
        return NULL;
    if (array->device->xpu)
        return PyErr_Format(PyExc_BufferError, "expected an array on cpu");
    if (!array->writeable && !versioned)
        return PyErr_Format(PyExc_BufferError,
                            "the array is read-only, which DLPack cannot say before version 1.0");
    Export *export = malloc(sizeof *export);
    if (!export)
        return PyErr_NoMemory();
    uint64_t flags = (array->writeable ? 0 : DL_READ_ONLY) | (copied ? DL_COPIED : 0);
    if (versioned)
        export->versioned =
            (Versioned){.major = 1, .owner = array, .deleter = delete_versioned, .flags = flags};
    else
        export->legacy = (Legacy){.owner = array, .deleter = delete_legacy};
    PyObject *capsule =
        describe(array, export, versioned ? &export->versioned.tensor : &export->legacy.tensor)
            ? PyCapsule_New(export, fresh_names[versioned], destroy_capsule)
            : NULL;
    if (capsule)
        Py_INCREF(array);
    else
        free(export);
    return capsule;
}

static PyArray_Descr *descr_of_tensor(const Tensor *tensor) {
    for (int dtype = 0; dtype < XK_DTYPE_COUNT && tensor->lanes == 1; dtype++) {
        if (type_code(dtype) != tensor->code || 8 * xk_itemsize(dtype) != tensor->bits)
            continue;
        return (PyArray_Descr *)(dtype == XK_BF16 ? call_python("xpukern._dtypes", "bfloat16",
                                                                "(O)", PyExc_BufferError)
                                                  : Py_NewRef(descr_of(dtype)));
    }
    PyErr_Format(PyExc_BufferError, "no dtype matches DLPack's type %d of %d bits and %d lanes",
                 tensor->code, tensor->bits, tensor->lanes);
    return NULL;
}

// A NumPy array that does not yet keep its memory alive.
static PyObject *view_tensor(const Tensor *tensor, bool writeable) {
    int32_t place = tensor->device_type;
    if (place != DL_CPU && place != DL_CUDA_HOST && place != DL_ROCM_HOST)
        return PyErr_Format(PyExc_BufferError, "expected host memory, got DLPack's device type %d",
                            place);
    if (tensor->ndim < 0 || tensor->ndim > XK_MAX_DIMS)
        return PyErr_Format(PyExc_BufferError, "an array has at most %d dimensions, got %d",
                            XK_MAX_DIMS, tensor->ndim);
    PyArray_Descr *descr = descr_of_tensor(tensor);
    if (!descr)
        return NULL;
    npy_intp shape[XK_MAX_DIMS], strides[XK_MAX_DIMS];
    for (int i = 0; i < tensor->ndim; i++) {
        shape[i] = (npy_intp)tensor->shape[i];
        strides[i] = tensor->strides ? (npy_intp)(tensor->strides[i] * (tensor->bits / 8)) : 0;
    }
    // An empty tensor may have no address, for which NumPy would allocate.
    static char nothing[16];
    return PyArray_NewFromDescr(&PyArray_Type, descr, tensor->ndim, shape,
                                tensor->strides ? strides : NULL,
                                tensor->data ? tensor->data + tensor->byte_offset : nothing,
                                writeable ? NPY_ARRAY_WRITEABLE : 0, NULL);
}

PyObject *from_capsule(PyObject *Py_UNUSED(module), PyObject *capsule) {
    bool is_versioned = PyCapsule_IsValid(capsule, fresh_names[1]);
    if (!is_versioned && !PyCapsule_IsValid(capsule, fresh_names[0]))
        return PyErr_Format(PyExc_BufferError, "expected an unused DLPack capsule, got %R",
                            capsule);
    void *managed = PyCapsule_GetPointer(capsule, fresh_names[is_versioned]);
    const Versioned *versioned = managed;
    if (is_versioned && versioned->major != 1)
        return PyErr_Format(PyExc_BufferError, "expected DLPack 1, got version %u",
                            versioned->major);
    PyObject *host = is_versioned
                         ? view_tensor(&versioned->tensor, !(versioned->flags & DL_READ_ONLY))
                         : view_tensor(&((Legacy *)managed)->tensor, true);
    PyObject *holder =
        host ? PyCapsule_New(managed, held_names[is_versioned], destroy_capsule) : NULL;
    if (holder)
        PyCapsule_SetName(capsule, used_names[is_versioned]);
    if (!holder || PyArray_SetBaseObject((PyArrayObject *)host, holder) < 0)
        Py_CLEAR(host);
    return wrap_host(host);
}
