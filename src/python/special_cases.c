#include "python/special_cases.h"

#include "python/array.h"
#include "python/dtypes.h"
#include "python/ufuncs.h"

static bool is_comparison(XkOp op) { return op >= XK_OP_EQUAL && op <= XK_OP_GREATER_EQUAL; }

// A Python integer outside the dtype's range compares with every element as infinity does.
static bool compare_with_huge(Operand *operands, int huge, XkOperation *operation) {
    int overflow = 0;
    long value = PyLong_AsLongAndOverflow(operands[huge].object, &overflow);
    uint32_t infinity = (overflow ? overflow : value) < 0 ? 0xFF800000 : 0x7F800000;
    operation->inputs[huge] = xk_scalar_input(XK_F32, infinity, XK_F32);
    return operand_input(&operands[1 - huge], XK_F32, &operation->inputs[1 - huge]);
}

// int64 against uint64 becomes a three-way comparison against zero.
static bool compare_mixed(Device *device, Operand *operands, XkOperation *operation) {
    int is_signed = operation->inputs[1].converted == XK_I64;
    XkOperation order = {.op = XK_OP_COMPARE_SIGNED,
                         .dtype = XK_I8,
                         .inputs = {operation->inputs[is_signed], operation->inputs[!is_signed]}};
    PyObject *result = run_operation(device, &order, NULL, xk_ops[operation->op].name);
    if (!result)
        return false;
    Py_SETREF(operands[is_signed].object, result);
    operation->inputs[is_signed] = xk_array_input(&((Array *)result)->view, XK_I8);
    operation->inputs[!is_signed] = xk_scalar_input(XK_I8, 0, XK_I8);
    return true;
}

static bool check_exponent(const Operand *exponent) {
    if (exponent->type != WEAK_INT && !xk_dtype_in(exponent->type, XK_SET_SIGNED))
        return true;
    PyObject *zero = PyLong_FromLong(0);
    PyObject *negative = zero ? PyObject_RichCompare(exponent->object, zero, Py_LT) : NULL;
    if (negative && is_array(negative))
        Py_SETREF(negative, PyObject_CallMethod(negative, "any", NULL));
    int found = negative ? PyObject_IsTrue(negative) : -1;
    Py_XDECREF(zero);
    Py_XDECREF(negative);
    if (found > 0)
        PyErr_SetString(PyExc_ValueError, "Integers to negative integer powers are not allowed.");
    return found == 0;
}

// NumPy takes the same short cuts, which round correctly where `pow` need not.
static bool simplify_power(const Operand *exponent, XkOperation *operation) {
    bool is_integer = xk_dtype_in(operation->dtype, XK_SET_INTEGER);
    if (is_integer && !check_exponent(exponent))
        return false;
    if (is_array(exponent->object) || exponent->type == WEAK_COMPLEX ||
        xk_dtype_in(exponent->type, XK_SET_COMPLEX))
        return true;
    double value = PyFloat_AsDouble(exponent->object);
    XkOp simpler = value == 2                   ? XK_OP_SQUARE
                   : value == 1                 ? XK_OP_POSITIVE
                   : value == 0.5               ? XK_OP_SQRT
                   : value == -1 && !is_integer ? XK_OP_RECIPROCAL
                                                : XK_OP_POWER;
    operation->op = simpler;
    return !PyErr_Occurred();
}

// The kernels take a 32-bit exponent; any larger one overflows or underflows just the same.
static bool clamp_exponent(Operand *exponent, XkOperation *operation) {
    static const struct {
        int ufunc;
        long limit;
    } bounds[] = {{XK_OP_MINIMUM, 1 << 16}, {XK_OP_MAXIMUM, -(1 << 16)}};
    for (int i = 0; i < XK_LENGTH(bounds); i++) {
        PyObject *args =
            Py_BuildValue("(ON)", exponent->object,
                          PyObject_CallMethod(state.numpy, "int64", "l", bounds[i].limit));
        PyObject *clamped = args ? PyObject_CallObject(numpy_ufunc(bounds[i].ufunc), args) : NULL;
        Py_XDECREF(args);
        if (!clamped)
            return false;
        Py_SETREF(exponent->object, clamped);
    }
    return operand_input(exponent, XK_I32, &operation->inputs[1]);
}

bool build_operation(Device *device, XkOp op, Operand *operands, const Signature *signature,
                     XkOperation *operation) {
    operation->op = op;
    operation->dtype = signature->output;
    for (int i = 0; i < xk_ops[op].operand_count; i++) {
        if (operand_input(&operands[i], signature->inputs[i], &operation->inputs[i]))
            continue;
        if (!is_comparison(op) || operands[i].type != WEAK_INT ||
            !xk_dtype_in(signature->inputs[i], XK_SET_INTEGER) ||
            !PyErr_ExceptionMatches(PyExc_OverflowError))
            return false;
        PyErr_Clear();
        return compare_with_huge(operands, i, operation);
    }
    if (is_comparison(op) && signature->inputs[0] != signature->inputs[1])
        return compare_mixed(device, operands, operation);
    if (op == XK_OP_LDEXP && signature->inputs[1] != XK_I32)
        return clamp_exponent(&operands[1], operation);
    return op != XK_OP_POWER || simplify_power(&operands[1], operation);
}
