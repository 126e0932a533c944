// Python's operators and number conversions.
#include "python/tables.h"

#include "python/array.h"
#include "python/ufuncs.h"

// Any other type gets its own chance to handle the operator.
static bool is_operand(PyObject *object) {
    return is_array(object) || PyArray_IsPythonNumber(object) || PyArray_Check(object) ||
           PyArray_IsScalar(object, Generic) || PyList_Check(object) || PyTuple_Check(object) ||
           PyRange_Check(object);
}

// NumPy's `out=` alone would spread the product with a vector over the whole matrix.
static bool check_in_place_factor(PyObject *right) {
    PyObject *ndim = is_array(right) ? PyLong_FromLong(((Array *)right)->view.layout.ndim)
                                     : PyObject_CallMethod(state.numpy, "ndim", "(O)", right);
    bool ok = ndim && (PyLong_AsLong(ndim) >= 2 ||
                       PyErr_Format(PyExc_ValueError, "@= needs a matrix on its right"));
    Py_XDECREF(ndim);
    return ok;
}

// NumPy's integer scalar repeats a list, and its 0-d array multiplies one. Here they are one type.
static bool may_repeat(PyObject *sequence, PyObject *array) {
    return (PyList_Check(sequence) || PyTuple_Check(sequence)) && is_array(array) &&
           ((Array *)array)->view.layout.ndim == 0 &&
           xk_dtype_in(((Array *)array)->view.dtype, XK_SET_INTEGER);
}

static PyObject *binary(int ufunc, PyObject *left, PyObject *right, PyObject *out) {
    if (!is_operand(left) || !is_operand(right))
        Py_RETURN_NOTIMPLEMENTED;
    if (ufunc == XK_OP_MULTIPLY && (may_repeat(left, right) || may_repeat(right, left)))
        return PyErr_Format(PyExc_TypeError,
                            "a sequence times a 0-d integer array is ambiguous; use int(x) to "
                            "repeat it, or np.multiply");
    if (ufunc == UFUNC_MATMUL && out && !check_in_place_factor(right))
        return NULL;
    return apply_ufunc(ufunc, (PyObject *[]){left, right}, out, NULL);
}

// clang-format off
#define BINARY_OPERATORS(X) \
    X(add, XK_OP_ADD) \
    X(subtract, XK_OP_SUBTRACT) \
    X(multiply, XK_OP_MULTIPLY) \
    X(true_divide, XK_OP_DIVIDE) \
    X(floor_divide, XK_OP_FLOOR_DIVIDE) \
    X(remainder, XK_OP_REMAINDER) \
    X(and, XK_OP_BITWISE_AND) \
    X(or, XK_OP_BITWISE_OR) \
    X(xor, XK_OP_BITWISE_XOR) \
    X(lshift, XK_OP_LEFT_SHIFT) \
    X(rshift, XK_OP_RIGHT_SHIFT) \
    X(matrix_multiply, UFUNC_MATMUL)

#define UNARY_OPERATORS(X) \
    X(negative, XK_OP_NEGATIVE) \
    X(positive, XK_OP_POSITIVE) \
    X(absolute, XK_OP_ABSOLUTE) \
    X(invert, XK_OP_INVERT)
// clang-format on

#define DEFINE_BINARY(name, ufunc)                                                                 \
    static PyObject *operator_##name(PyObject *left, PyObject *right) {                            \
        return binary(ufunc, left, right, NULL);                                                   \
    }                                                                                              \
    static PyObject *in_place_##name(PyObject *left, PyObject *right) {                            \
        return binary(ufunc, left, right, left);                                                   \
    }
#define DEFINE_UNARY(name, ufunc)                                                                  \
    static PyObject *operator_##name(PyObject *self) {                                             \
        return apply_ufunc(ufunc, &self, NULL, NULL);                                              \
    }
BINARY_OPERATORS(DEFINE_BINARY)
UNARY_OPERATORS(DEFINE_UNARY)

static PyObject *operator_power(PyObject *base, PyObject *exponent, PyObject *modulus) {
    return modulus == Py_None ? binary(XK_OP_POWER, base, exponent, NULL)
                              : Py_NewRef(Py_NotImplemented);
}

static PyObject *in_place_power(PyObject *base, PyObject *exponent, PyObject *Py_UNUSED(modulus)) {
    return binary(XK_OP_POWER, base, exponent, base);
}

static PyObject *operator_divmod(PyObject *left, PyObject *right) {
    PyObject *quotient = operator_floor_divide(left, right);
    if (!quotient || quotient == Py_NotImplemented)
        return quotient;
    return Py_BuildValue("(NN)", quotient, operator_remainder(left, right));
}

static PyObject *compare(PyObject *self, PyObject *other, int op) {
    static const int ufuncs[] = {
        [Py_LT] = XK_OP_LESS,      [Py_LE] = XK_OP_LESS_EQUAL, [Py_EQ] = XK_OP_EQUAL,
        [Py_NE] = XK_OP_NOT_EQUAL, [Py_GT] = XK_OP_GREATER,    [Py_GE] = XK_OP_GREATER_EQUAL};
    if ((op == Py_EQ || op == Py_NE) && is_text_or_none(other))
        return call_python("xpukern._creation", "full_like", "(OOO)", self,
                           op == Py_NE ? Py_True : Py_False, &PyBool_Type);
    return binary(ufuncs[op], self, other, NULL);
}

// NumPy decides what converts. An array that cannot is not worth a download to be told so.
static PyObject *convert_on_host(Array *self, PyObject *(*conversion)(PyObject *),
                                 PyObject *error_type, const char *message) {
    if (xk_size(&self->view.layout) != 1)
        return PyErr_Format(error_type, "%s", message);
    PyObject *host = to_host(self, "reading a scalar");
    PyObject *result = host ? conversion(host) : NULL;
    Py_XDECREF(host);
    return result;
}

static const char not_a_scalar[] = "only 0-dimensional arrays can be converted to Python scalars";

static PyObject *to_int(Array *self) {
    return convert_on_host(self, PyNumber_Long, PyExc_TypeError, not_a_scalar);
}

static PyObject *to_float(Array *self) {
    return convert_on_host(self, PyNumber_Float, PyExc_TypeError, not_a_scalar);
}

static PyObject *to_index(Array *self) {
    return convert_on_host(self, PyNumber_Index, PyExc_TypeError,
                           "only integer scalar arrays can be converted to a scalar index");
}

static PyObject *truth(PyObject *host) {
    int value = PyObject_IsTrue(host);
    return value < 0 ? NULL : PyBool_FromLong(value);
}

static int to_bool(Array *self) {
    PyObject *value = convert_on_host(self, truth, PyExc_ValueError,
                                      "The truth value of an array with more or fewer than one "
                                      "element is ambiguous. Use a.any() or a.all()");
    Py_XDECREF(value);
    return value ? value == Py_True : -1;
}

#define BINARY_SLOTS(name, ufunc)                                                                  \
    {Py_nb_##name, operator_##name}, {Py_nb_inplace_##name, in_place_##name},
#define UNARY_SLOT(name, ufunc) {Py_nb_##name, operator_##name},

PyType_Slot operator_slots[] = {
    // clang-format off
    BINARY_OPERATORS(BINARY_SLOTS)
    UNARY_OPERATORS(UNARY_SLOT)
    BINARY_SLOTS(power, XK_OP_POWER)
    // clang-format on
    {Py_nb_divmod, operator_divmod},
    {Py_tp_richcompare, compare},
    {Py_nb_int, to_int},
    {Py_nb_float, to_float},
    {Py_nb_index, to_index},
    {Py_nb_bool, to_bool},
    {0, NULL},
};
