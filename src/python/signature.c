// NumPy resolves each combination of types once, so promotion and its errors are NumPy's own.
#include "python/signature.h"

#include "python/conversion.h"
#include "python/dtypes.h"
#include "python/extra_ufuncs.h"

static PyObject *ufuncs[UFUNC_COUNT];
static Signature signatures[UFUNC_COUNT][TYPE_COUNT][TYPE_COUNT];

const char *ufunc_name(int ufunc) { return ufunc == UFUNC_MATMUL ? "matmul" : xk_ops[ufunc].name; }
int ufunc_input_count(int ufunc) { return ufunc == UFUNC_MATMUL ? 2 : xk_ops[ufunc].operand_count; }
PyObject *numpy_ufunc(int ufunc) { return ufuncs[ufunc]; }

bool init_signatures(void) {
    for (int i = 0; i < UFUNC_COUNT; i++) {
        if (!(ufuncs[i] = find_ufunc(ufunc_name(i))))
            return false;
    }
    return true;
}

static bool read_operand(Device *device, PyObject *object, Operand *operand,
                         const char *operation) {
    operand->type = is_array(object)               ? (int)((Array *)object)->view.dtype
                    : PyFloat_CheckExact(object)   ? WEAK_FLOAT
                    : PyLong_CheckExact(object)    ? WEAK_INT
                    : PyComplex_CheckExact(object) ? WEAK_COMPLEX
                                                   : -1;
    if (operand->type >= 0) {
        operand->object = Py_NewRef(object);
        return true;
    }
    PyObject *host = PyArray_FromAny(object, NULL, 0, 0, 0, NULL);
    XkDtype dtype = XK_B8;
    if (!host || !dtype_of(PyArray_DESCR((PyArrayObject *)host), &dtype)) {
        Py_XDECREF(host);
        return false;
    }
    operand->type = (int)dtype;
    if (PyArray_NDIM((PyArrayObject *)host) > 0)
        Py_SETREF(host, (PyObject *)array_on(device, host, NULL, operation));
    operand->object = host;
    return host;
}

bool read_operands(Device *device, PyObject *const *objects, int count, Operand *operands,
                   const char *operation) {
    for (int i = 0; i < count; i++) {
        if (!read_operand(device, objects[i], &operands[i], operation)) {
            release_operands(operands, i);
            return false;
        }
    }
    return true;
}

void release_operands(Operand *operands, int count) {
    for (int i = 0; i < count; i++)
        Py_DECREF(operands[i].object);
}

bool operand_input(const Operand *operand, XkDtype dtype, XkInput *input) {
    if (!is_array(operand->object))
        return scalar_input(operand->object, dtype, input);
    *input = xk_array_input(&((Array *)operand->object)->view, dtype);
    return true;
}

static PyObject *type_object(int type) {
    return type == WEAK_INT       ? (PyObject *)&PyLong_Type
           : type == WEAK_FLOAT   ? (PyObject *)&PyFloat_Type
           : type == WEAK_COMPLEX ? (PyObject *)&PyComplex_Type
                                  : (PyObject *)descr_of(type);
}

// With no `types`, the inputs are None.
static PyObject *per_operand(int ufunc, const uint8_t *types, PyObject *output) {
    int count = ufunc_input_count(ufunc);
    PyObject *tuple = PyTuple_New(count + 1);
    for (int i = 0; tuple && i <= count; i++)
        PyTuple_SET_ITEM(tuple, i,
                         Py_NewRef(i == count ? output
                                   : types    ? type_object(types[i])
                                              : Py_None));
    return tuple;
}

static PyObject *ask_numpy(int ufunc, const uint8_t *types, PyObject *out, PyObject *dtype) {
    PyObject *method = PyObject_GetAttrString(ufuncs[ufunc], "resolve_dtypes");
    PyObject *args = Py_BuildValue("(N)", per_operand(ufunc, types, out));
    PyObject *kwargs = is_given(dtype)
                           ? Py_BuildValue("{sN}", "signature", per_operand(ufunc, NULL, dtype))
                           : PyDict_New();
    PyObject *answer = method && args && kwargs ? PyObject_Call(method, args, kwargs) : NULL;
    Py_XDECREF(method);
    Py_XDECREF(args);
    Py_XDECREF(kwargs);
    return answer;
}

static bool resolve(int ufunc, const Operand *operands, PyObject *dtype, Signature *signature) {
    int count = ufunc_input_count(ufunc);
    uint8_t types[XK_MAX_OPERANDS] = {0};
    for (int i = 0; i < count; i++)
        types[i] = (uint8_t)operands[i].type;
    PyObject *answer = ask_numpy(ufunc, types, Py_None, dtype);
    bool ok = answer;
    for (int i = 0; ok && i <= count; i++) {
        XkDtype chosen;
        ok = dtype_of((PyArray_Descr *)PyTuple_GET_ITEM(answer, i), &chosen);
        *(i < count ? &signature->inputs[i] : &signature->output) = (uint8_t)chosen;
    }
    Py_XDECREF(answer);
    signature->known = ok;
    signature->has_kernel =
        ok && (ufunc == UFUNC_MATMUL || xk_op_has_kernel(ufunc, signature->inputs[0]));
    return ok;
}

bool resolve_signature(int ufunc, const Operand *operands, PyObject *dtype, Signature *signature) {
    int count = ufunc_input_count(ufunc);
    if (is_given(dtype) || (count == 3 && operands[1].type != operands[0].type))
        return resolve(ufunc, operands, dtype, signature);
    Signature *cached = &signatures[ufunc][operands[0].type][operands[count - 1].type];
    if (!cached->known && !resolve(ufunc, operands, NULL, cached))
        return false;
    *signature = *cached;
    return true;
}

bool check_output_dtype(int ufunc, const Signature *signature, XkDtype out) {
    if (out == signature->output ||
        PyArray_CanCastTypeTo(descr_of(signature->output), descr_of(out), NPY_SAME_KIND_CASTING))
        return true;
    PyObject *answer = ask_numpy(ufunc, signature->inputs, (PyObject *)descr_of(out), NULL);
    Py_XDECREF(answer);
    return answer;
}
