// sum, prod, min, max, mean, any and all.
#include "python/tables.h"

#include "ops/reduce.h"
#include "python/arguments.h"
#include "python/array.h"
#include "python/conversion.h"
#include "python/dtypes.h"
#include "python/gate.h"
#include "python/indexing.h"
#include "python/ufuncs.h"

// How a reduction picks its dtype when none is given.
typedef enum { WIDEN_INTEGERS, TO_FLOAT, SAME_DTYPE, TO_BOOL } DtypeRule;

typedef struct {
    const char *name, *format;
    XkOp op;
    DtypeRule rule;
} Kind;

typedef struct {
    PyObject *array, *axis, *dtype, *out, *keepdims, *initial, *where;
} Arguments;

static XkDtype default_dtype(DtypeRule rule, XkDtype input) {
    bool is_exact = input == XK_B8 || xk_dtype_in(input, XK_SET_INTEGER);
    if (rule == TO_BOOL)
        return XK_B8;
    if (rule == SAME_DTYPE || !is_exact)
        return input;
    return rule == TO_FLOAT ? XK_F64 : xk_dtype_in(input, XK_SET_UNSIGNED) ? XK_U64 : XK_I64;
}

static bool parse(const Kind *kind, PyObject *args, PyObject *kwargs, Arguments *given) {
    static char *keywords[] = {"a", "axis", "dtype", "out", "keepdims", "initial", "where", NULL};
    static char *without_dtype[] = {"a", "axis", "out", "keepdims", "initial", "where", NULL};
    if (kind->rule == WIDEN_INTEGERS || kind->rule == TO_FLOAT)
        return PyArg_ParseTupleAndKeywords(args, kwargs, kind->format, keywords, &given->array,
                                           &given->axis, &given->dtype, &given->out,
                                           &given->keepdims, &given->initial, &given->where);
    return PyArg_ParseTupleAndKeywords(args, kwargs, kind->format, without_dtype, &given->array,
                                       &given->axis, &given->out, &given->keepdims, &given->initial,
                                       &given->where);
}

// NumPy's wrappers pass a sentinel for what their caller left out.
static PyObject *or_none(PyObject *argument) {
    return argument && strcmp(Py_TYPE(argument)->tp_name, "_NoValueType") != 0 ? argument : Py_None;
}

static bool parse_mask(PyObject *axis, int ndim, uint32_t *mask) {
    // NumPy lets a 0-d array have an axis 0.
    if (ndim == 0 && axis && PyLong_Check(axis)) {
        *mask = 0;
        return parse_axes(axis, 1, (int[XK_MAX_DIMS]){0}) >= 0;
    }
    int axes[XK_MAX_DIMS], count = is_given(axis) ? parse_axes(axis, ndim, axes) : 0;
    *mask = is_given(axis) ? 0 : xk_all_axes(ndim);
    for (int i = 0; i < count; i++)
        *mask |= 1U << axes[i];
    return count >= 0;
}

static Array *run(const Kind *kind, const XkReduction *reduction, Array *input) {
    if (!input->device->xpu)
        return (Array *)wrap_host(call_python("xpukern._cpu", "reduce", "(sNkO)", kind->name,
                                              to_host(input, NULL), (unsigned long)reduction->axes,
                                              descr_of(reduction->result_dtype)));
    Call call;
    Array *result = begin_result(&call, input->device, kind->name);
    return result
               ? (Array *)finish_result(
                     &call, result, xk_reduce(&call.core, reduction, &input->view, &result->view))
               : NULL;
}

static PyObject *reduce_in_numpy(const Kind *kind, PyObject *args, PyObject *kwargs) {
    PyObject *function = PyObject_GetAttrString(state.numpy, kind->name);
    PyObject *result = function ? fall_back(function, args, kwargs) : NULL;
    Py_XDECREF(function);
    return result;
}

// NumPy rounds a mean twice on its way to integers.
static bool has_kernel(const Kind *kind, const Arguments *given, XkDtype dtype) {
    if (is_given(given->out) && !is_array(given->out))
        return false;
    XkDtype stored = is_given(given->out) ? ((Array *)given->out)->view.dtype : dtype;
    return kind->rule != TO_FLOAT ||
           (default_dtype(TO_FLOAT, dtype) == dtype && default_dtype(TO_FLOAT, stored) == stored);
}

// Without a dtype, NumPy computes in one that holds both the input and `out`.
static bool choose_dtype(const Kind *kind, const Arguments *given, XkDtype input, XkDtype *dtype) {
    *dtype = default_dtype(kind->rule, input);
    if (is_given(given->dtype) || !given->out || !is_array(given->out) || kind->rule == TO_BOOL)
        return parse_dtype(given->dtype, dtype);
    PyArray_Descr *common = PyArray_PromoteTypes(descr_of(kind->rule == TO_FLOAT ? *dtype : input),
                                                 descr_of(((Array *)given->out)->view.dtype));
    bool ok = common && dtype_of(common, dtype);
    Py_XDECREF(common);
    return ok;
}

static PyObject *reduce_array(const Kind *kind, const Arguments *given, Array *input,
                              XkDtype dtype) {
    PyObject *initial = or_none(given->initial), *where = or_none(given->where);
    int keepdims = PyObject_IsTrue(or_none(given->keepdims));
    if (keepdims < 0)
        return NULL;
    if (is_given(initial) || (is_given(where) && where != Py_True))
        return call_python("xpukern._reductions", "reduce_selected", "(sOOOOiOO)", kind->name,
                           input, or_none(given->axis), descr_of(dtype), or_none(given->out),
                           keepdims, initial, is_given(where) ? where : Py_True);
    XkReduction reduction = {.op = kind->op,
                             .operand_dtype = dtype,
                             .result_dtype = dtype,
                             .averages = kind->rule == TO_FLOAT};
    if (!parse_mask(given->axis, input->view.layout.ndim, &reduction.axes) ||
        !warn_if_discarding(input->view.dtype, dtype))
        return NULL;
    Array *result = run(kind, &reduction, input);
    for (int axis = 0; result && keepdims && axis < input->view.layout.ndim; axis++) {
        if (reduction.axes >> axis & 1)
            xk_insert_axis(&result->view.layout, axis);
    }
    if (result && is_given(given->out))
        Py_SETREF(result, (Array *)store_result((Array *)given->out, result, kind->name));
    return (PyObject *)result;
}

static PyObject *reduce(const Kind *kind, PyObject *args, PyObject *kwargs) {
    Arguments given = {0};
    Gate gate = {kind->name, NULL};
    if (!parse(kind, args, kwargs, &given) || !admit(&gate, given.array, AS_OPERAND) ||
        (given.out && !admit(&gate, given.out, AS_OUTPUT)))
        return NULL;
    Device *device = gate_device(&gate);
    Array *input = device ? array_on(device, given.array, NULL, kind->name) : NULL;
    if (!input)
        return NULL;
    XkDtype dtype = XK_B8;
    PyObject *result = !choose_dtype(kind, &given, input->view.dtype, &dtype) ? NULL
                       : has_kernel(kind, &given, dtype) ? reduce_array(kind, &given, input, dtype)
                                                         : reduce_in_numpy(kind, args, kwargs);
    Py_DECREF(input);
    return result;
}

// clang-format off
#define REDUCTIONS(X) \
    X(sum, ADD, WIDEN_INTEGERS, TYPED, "The sum") \
    X(prod, MULTIPLY, WIDEN_INTEGERS, TYPED, "The product") \
    X(mean, ADD, TO_FLOAT, TYPED, "The arithmetic mean") \
    X(min, MINIMUM, SAME_DTYPE, PLAIN, "The least element, or NaN if there is one,") \
    X(max, MAXIMUM, SAME_DTYPE, PLAIN, "The greatest element, or NaN if there is one,") \
    X(any, ADD, TO_BOOL, PLAIN, "Whether any element is nonzero") \
    X(all, MULTIPLY, TO_BOOL, PLAIN, "Whether every element is nonzero")
// clang-format on

#define TYPED_FORMAT "O|OOOOOO:"
#define PLAIN_FORMAT "O|OOOOO:"
#define TYPED_SIGNATURE                                                                            \
    "(a, /, axis=None, dtype=None, out=None, keepdims=False, initial=None, where=True)"
#define PLAIN_SIGNATURE "(a, /, axis=None, out=None, keepdims=False, initial=None, where=True)"

#define DEFINE(name, op, rule, style, summary)                                                     \
    static PyObject *call_##name(PyObject *Py_UNUSED(module), PyObject *args, PyObject *kwargs) {  \
        static const Kind kind = {#name, style##_FORMAT #name, XK_OP_##op, rule};                  \
        return reduce(&kind, args, kwargs);                                                        \
    }
REDUCTIONS(DEFINE)

#define LIST(name, op, rule, style, summary)                                                       \
    {#name, AS_FUNCTION(call_##name), WITH_KEYWORDS,                                               \
     #name style##_SIGNATURE "\n--\n\n" summary " over the given axes; over all by default."},

PyMethodDef reduction_functions[] = {REDUCTIONS(LIST){0}};
