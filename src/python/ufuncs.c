#include "python/ufuncs.h"

#include "ops/access.h"
#include "products/matmul.h"
#include "python/array.h"
#include "python/conversion.h"
#include "python/gate.h"
#include "python/indexing.h"
#include "python/special_cases.h"
#include "python/tables.h"

PyObject *fall_back(PyObject *function, PyObject *args, PyObject *kwargs) {
    return call_python("xpukern._fallback", "fall_back", "(OOO)", function, args,
                       kwargs ? kwargs : Py_None);
}

PyObject *fall_back_fastcall(PyObject *function, PyObject *const *args, Py_ssize_t count,
                             PyObject *names) {
    PyObject *tuple = PyTuple_New(count), *kwargs = PyDict_New();
    bool ok = tuple && kwargs;
    for (Py_ssize_t i = 0; ok && i < count; i++)
        PyTuple_SET_ITEM(tuple, i, Py_NewRef(args[i]));
    for (Py_ssize_t i = 0; ok && names && i < PyTuple_GET_SIZE(names); i++)
        ok = PyDict_SetItem(kwargs, PyTuple_GET_ITEM(names, i), args[count + i]) == 0;
    PyObject *result = ok ? fall_back(function, tuple, kwargs) : NULL;
    Py_XDECREF(tuple);
    Py_XDECREF(kwargs);
    return result;
}

static PyObject *ufunc_in_numpy(int ufunc, PyObject *const *inputs, PyObject *out,
                                PyObject *dtype) {
    int count = ufunc_input_count(ufunc);
    PyObject *args[XK_MAX_OPERANDS + 2];
    memcpy(args, inputs, count * sizeof(PyObject *));
    args[count] = out ? out : Py_None;
    args[count + 1] = dtype ? dtype : Py_None;
    PyObject *names = Py_BuildValue("(ss)", "out", "dtype");
    PyObject *result = names ? fall_back_fastcall(numpy_ufunc(ufunc), args, count, names) : NULL;
    Py_XDECREF(names);
    return result;
}

// `out` may be NULL.
static PyObject *call_on_cpu(PyObject *function, PyObject *const *inputs, int count,
                             PyObject *out) {
    PyObject *args[XK_MAX_OPERANDS + 1] = {NULL};
    bool ok = true;
    int total = count + (out != NULL);
    for (int i = 0; ok && i < total; i++) {
        PyObject *given = i < count ? inputs[i] : out;
        ok = (args[i] = is_array(given) ? to_host((Array *)given, NULL) : Py_NewRef(given));
    }
    PyObject *keywords = ok && out ? Py_BuildValue("(s)", "out") : NULL;
    PyObject *result =
        ok && (keywords || !out) ? PyObject_Vectorcall(function, args, count, keywords) : NULL;
    for (int i = 0; i < total; i++)
        Py_XDECREF(args[i]);
    Py_XDECREF(keywords);
    if (result && out)
        Py_SETREF(result, Py_NewRef(out));
    // A subclass, such as a masked array, holds more than an array could.
    return out || (result && PyArray_Check(result) && !PyArray_CheckExact(result))
               ? result
               : wrap_host(result);
}

static PyObject *apply_on_cpu(int ufunc, PyObject *const *inputs, PyObject *out) {
    if (ufunc != XK_OP_RECIPROCAL)
        return call_on_cpu(numpy_ufunc(ufunc), inputs, ufunc_input_count(ufunc), out);
    PyObject *divisor = call_python("xpukern._cpu", "without_integer_zeros", "(O)", inputs[0]);
    PyObject *result = divisor ? call_on_cpu(numpy_ufunc(ufunc), &divisor, 1, out) : NULL;
    Py_XDECREF(divisor);
    return result;
}

PyObject *run_operation(Device *device, const XkOperation *operation, Array *out,
                        const char *name) {
    Call call;
    Array *result = !out                              ? begin_result(&call, device, name)
                    : begin_call(&call, device, name) ? (Array *)Py_NewRef(out)
                                                      : NULL;
    if (!result)
        return NULL;
    return finish_result(&call, result,
                         out ? xk_write(&call.core, &out->view, operation)
                             : xk_apply(&call.core, operation, &result->view));
}

static PyObject *run_matmul(Device *device, const Operand *operands, XkDtype dtype, Array *out) {
    if (!is_array(operands[0].object) || !is_array(operands[1].object))
        return PyErr_Format(PyExc_ValueError, "matmul: a scalar does not have enough dimensions");
    Call call;
    Array *product = begin_result(&call, device, "matmul");
    if (!product)
        return NULL;
    bool ok = xk_matmul(&call.core, &((Array *)operands[0].object)->view,
                        &((Array *)operands[1].object)->view, dtype, &product->view);
    PyObject *result = finish_result(&call, product, ok);
    if (result && out)
        Py_SETREF(result, store_result(out, product, "matmul"));
    return result;
}

static PyObject *apply_on_xpu(Device *device, int ufunc, PyObject *const *inputs, Array *out,
                              PyObject *dtype) {
    Operand operands[XK_MAX_OPERANDS];
    int count = ufunc_input_count(ufunc);
    if (!read_operands(device, inputs, count, operands, ufunc_name(ufunc)))
        return NULL;
    Signature signature;
    XkOperation operation;
    PyObject *result = NULL;
    if (!resolve_signature(ufunc, operands, dtype, &signature) ||
        (out && !(check_writeable(out) && check_output_dtype(ufunc, &signature, out->view.dtype))))
        result = NULL;
    else if (!signature.has_kernel)
        result = ufunc_in_numpy(ufunc, inputs, (PyObject *)out, dtype);
    else if (ufunc == UFUNC_MATMUL)
        result = run_matmul(device, operands, signature.output, out);
    else if (build_operation(device, ufunc, operands, &signature, &operation))
        result = run_operation(device, &operation, out, ufunc_name(ufunc));
    release_operands(operands, count);
    return result;
}

PyObject *apply_ufunc(int ufunc, PyObject *const *inputs, PyObject *out, PyObject *dtype) {
    Gate gate = {ufunc_name(ufunc), NULL};
    int count = ufunc_input_count(ufunc);
    for (int i = 0; i < count; i++) {
        if (!admit(&gate, inputs[i], AS_OPERAND))
            return NULL;
    }
    if (out && !admit(&gate, out, AS_OUTPUT))
        return NULL;
    Device *device = gate_device(&gate);
    if (!device)
        return NULL;
    if (!device->xpu)
        return is_given(dtype) ? ufunc_in_numpy(ufunc, inputs, out, dtype)
                               : apply_on_cpu(ufunc, inputs, out);
    if (out && !is_array(out))
        return PyErr_Format(PyExc_TypeError, "out must be an array, got %s", Py_TYPE(out)->tp_name);
    for (int i = 0; i < count; i++) {
        if (is_array(inputs[i]) || !PyArray_IsPythonNumber(inputs[i]))
            return apply_on_xpu(device, ufunc, inputs, (Array *)out, dtype);
    }
    // Python's numbers alone have no dtype to go by.
    PyObject *typed[XK_MAX_OPERANDS];
    memcpy(typed, inputs, count * sizeof(PyObject *));
    typed[0] = (PyObject *)array_on(device, inputs[0], NULL, gate.operation);
    PyObject *result = typed[0] ? apply_on_xpu(device, ufunc, typed, (Array *)out, dtype) : NULL;
    Py_XDECREF(typed[0]);
    return result;
}

static PyObject *apply_where(int ufunc, PyObject *const *inputs, PyObject *out, PyObject *dtype,
                             PyObject *mask) {
    PyObject *tuple = PyTuple_New(ufunc_input_count(ufunc));
    for (int i = 0; tuple && i < ufunc_input_count(ufunc); i++)
        PyTuple_SET_ITEM(tuple, i, Py_NewRef(inputs[i]));
    return call_python("xpukern._elementwise", "apply_where", "(ONOOO)", numpy_ufunc(ufunc), tuple,
                       out ? out : Py_None, dtype ? dtype : Py_None, mask);
}

// NumPy handles the rarer keywords, and words the complaints about wrong ones.
static PyObject *call_ufunc(int ufunc, PyObject *const *args, Py_ssize_t count, PyObject *names) {
    int inputs = ufunc_input_count(ufunc);
    PyObject *out = count == inputs + 1 ? args[inputs] : NULL, *dtype = NULL, *mask = Py_True;
    bool plain = count == inputs || out;
    for (Py_ssize_t i = 0; names && i < PyTuple_GET_SIZE(names); i++) {
        PyObject *name = PyTuple_GET_ITEM(names, i);
        if (!out && PyUnicode_CompareWithASCIIString(name, "out") == 0)
            out = args[count + i];
        else if (PyUnicode_CompareWithASCIIString(name, "dtype") == 0)
            dtype = args[count + i];
        else if (ufunc != UFUNC_MATMUL && PyUnicode_CompareWithASCIIString(name, "where") == 0)
            mask = args[count + i];
        else
            plain = false;
    }
    if (!plain)
        return fall_back_fastcall(numpy_ufunc(ufunc), args, count, names);
    if (out && PyTuple_Check(out) && PyTuple_GET_SIZE(out) == 1)
        out = PyTuple_GET_ITEM(out, 0);
    if (mask != Py_True)
        return apply_where(ufunc, args, out, dtype, mask);
    return apply_ufunc(ufunc, args, is_given(out) ? out : NULL, dtype);
}

static PyObject *select_on_xpu(Device *device, PyObject *const *args, Array *out) {
    Operand operands[] = {{0}, {0}, {0}};
    if (!read_operands(device, (PyObject *[]){args[1], args[2], args[0]}, 3, operands, "where"))
        return NULL;
    // `maximum` promotes as `where` does.
    Signature common;
    XkOperation select = {.op = XK_OP_SELECT};
    bool ok = resolve_signature(XK_OP_MAXIMUM, operands, NULL, &common);
    select.dtype = ok ? common.output : XK_B8;
    for (int i = 0; ok && i < 3; i++)
        ok = operand_input(&operands[i], i < 2 ? select.dtype : XK_B8, &select.inputs[i]);
    PyObject *result = ok ? run_operation(device, &select, out, "where") : NULL;
    release_operands(operands, 3);
    return result;
}

static PyObject *where(PyObject *Py_UNUSED(module), PyObject *const *args, Py_ssize_t count) {
    if (count == 1)
        return call_python("xpukern._indexing", "nonzero", "(O)", args[0]);
    Gate gate = {"where", NULL};
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!admit(&gate, args[i], i == 0 ? AS_PARAMETER : AS_OPERAND))
            return NULL;
    }
    Device *device = gate_device(&gate);
    bool is_numeric = count == 3 && !is_text_or_none(args[1]) && !is_text_or_none(args[2]);
    if (device && device->xpu && is_numeric)
        return select_on_xpu(device, args, NULL);
    PyObject *function = device ? PyObject_GetAttrString(state.numpy, "where") : NULL;
    PyObject *result = !function    ? NULL
                       : is_numeric ? call_on_cpu(function, args, 3, NULL)
                                    : fall_back_fastcall(function, args, count, NULL);
    Py_XDECREF(function);
    return result;
}

// `target[mask] = values[mask]` as one step, so that other threads' writes elsewhere survive.
static PyObject *assign_where(PyObject *Py_UNUSED(module), PyObject *args) {
    Array *target = NULL;
    PyObject *mask = NULL, *values = NULL;
    if (!PyArg_ParseTuple(args, "O!OO", state.array_type, &target, &mask, &values))
        return NULL;
    Gate gate = {"assignment", target->device};
    if (!admit(&gate, args, AS_PARAMETER) || !check_writeable(target))
        return NULL;
    if (!target->device->xpu)
        return PyErr_Format(PyExc_TypeError, "expected an array on an xpu");
    return select_on_xpu(target->device, (PyObject *[]){mask, values, (PyObject *)target}, target);
}

// For a float array on an xpu.
static PyObject *split_exponent(PyObject *Py_UNUSED(module), PyObject *argument) {
    Array *array = (Array *)argument;
    if (!is_array(argument) || !array->device->xpu ||
        !xk_dtype_in(array->view.dtype, XK_SET_HALF | XK_SET_FLOAT))
        return PyErr_Format(PyExc_TypeError, "expected a float array on an xpu");
    XkInput input = xk_array_input(&array->view, array->view.dtype);
    XkOperation mantissa = {XK_OP_FREXP_MANTISSA, input.dtype, {input}};
    XkOperation exponent = {XK_OP_FREXP_EXPONENT, XK_I32, {input}};
    PyObject *first = run_operation(array->device, &mantissa, NULL, "frexp");
    return first ? Py_BuildValue("(NN)", first,
                                 run_operation(array->device, &exponent, NULL, "frexp"))
                 : NULL;
}

#define ENTRY_POINT(ufunc, name)                                                                   \
    static PyObject *call_##name(PyObject *Py_UNUSED(module), PyObject *const *args,               \
                                 Py_ssize_t count, PyObject *names) {                              \
        return call_ufunc(ufunc, args, count, names);                                              \
    }
#define DEFINE(id, name, standard_name, operands, effort) ENTRY_POINT(XK_OP_##id, name)
XK_UFUNCS(DEFINE)
ENTRY_POINT(UFUNC_MATMUL, matmul)

#define PARAMETERS_1 "x"
#define PARAMETERS_2 "x1, x2"
#define PARAMETERS_3 "x1, x2, x3"
#define FUNCTION(public_name, name, operands, keywords, summary)                                   \
    {#public_name, AS_FUNCTION(call_##name), METH_FASTCALL | METH_KEYWORDS,                        \
     #public_name "(" PARAMETERS_##operands ", /, out=None, *, dtype=None" keywords                \
                                            ")\n--\n\n" summary},
#define SUMMARY(name) "The ufunc `" #name "`, computed on the operands' device."
#define LIST(id, name, standard_name, operands, effort)                                            \
    FUNCTION(name, name, operands, ", where=True", SUMMARY(name))                                  \
    FUNCTION(standard_name, name, operands, ", where=True", SUMMARY(name))

PyMethodDef ufunc_functions[] = {
    // clang-format off
    XK_UFUNCS(LIST)
    FUNCTION(matmul, matmul, 2, "", "The matrix product, with NumPy's rules for vectors and stacks.")
    // clang-format on
    {"_assign_where", assign_where, METH_VARARGS, NULL},
    {"_frexp", split_exponent, METH_O, NULL},
    {"where", AS_FUNCTION(where), METH_FASTCALL,
     "where(condition, x1=None, x2=None, /)\n--\n\nElements of x1 where the condition holds, else "
     "of x2. "
     "With only a condition, `nonzero` of it."},
    {0},
};
