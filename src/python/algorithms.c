// The kernels under the package's sorting, searching, scanning, counting and sparse functions.
// Those check their users' arguments, and call these only with arrays on one xpu.
#include "python/tables.h"

#include "algorithms/bins.h"
#include "algorithms/compact.h"
#include "algorithms/extremes.h"
#include "algorithms/scan.h"
#include "algorithms/sort.h"
#include "algorithms/variance.h"
#include "ops/reduce.h"
#include "python/arguments.h"
#include "python/array.h"
#include "python/dtypes.h"
#include "python/ufuncs.h"
#include "sparse/product.h"

#define RUN(array, name, work)                                                                     \
    Call call;                                                                                     \
    Array *made = begin_result(&call, (array)->device, name);                                      \
    XkView *result = made ? &made->view : NULL;                                                    \
    return made ? finish_result(&call, made, work) : NULL

static int on_xpu(PyObject *argument, Array **array) {
    *array = (Array *)argument;
    return (is_array(argument) && (*array)->device->xpu) ||
           PyErr_Format(PyExc_TypeError, "expected an array on an xpu");
}

static int read_dtype(PyObject *argument, XkDtype *dtype) { return parse_dtype(argument, dtype); }

static int read_op(PyObject *name, XkOp *op) {
    for (*op = 0; (int)*op < XK_UFUNC_COUNT; ++*op) {
        if (xk_identity_name(*op) && PyUnicode_Check(name) &&
            PyUnicode_CompareWithASCIIString(name, xk_ops[*op].name) == 0)
            return true;
    }
    return PyErr_Format(PyExc_ValueError, "%R has no reduction", name) != NULL;
}

static PyObject *reduce(PyObject *Py_UNUSED(module), PyObject *args) {
    Array *x = NULL;
    XkReduction reduction = {0};
    if (!PyArg_ParseTuple(args, "O&O&I", read_op, &reduction.op, on_xpu, &x, &reduction.axes))
        return NULL;
    reduction.operand_dtype = reduction.result_dtype = x->view.dtype;
    RUN(x, xk_ops[reduction.op].name, xk_reduce(&call.core, &reduction, &x->view, result));
}

static PyObject *scan(PyObject *Py_UNUSED(module), PyObject *args) {
    Array *x = NULL;
    XkOp op = XK_OP_ADD;
    int axis = 0;
    if (!PyArg_ParseTuple(args, "O&O&i", read_op, &op, on_xpu, &x, &axis))
        return NULL;
    XkDtype dtype = x->view.dtype;
    RUN(x, "accumulate",
        xk_scan(&call.core, op, xk_array_input(&x->view, dtype), axis, dtype, result));
}

static PyObject *find_extreme(PyObject *Py_UNUSED(module), PyObject *args) {
    Array *x = NULL;
    unsigned axes = 0;
    int least = false;
    if (!PyArg_ParseTuple(args, "O&Ip", on_xpu, &x, &axes, &least))
        return NULL;
    RUN(x, least ? "argmin" : "argmax", xk_find_extreme(&call.core, &x->view, axes, least, result));
}

// None where two passes are as fast.
static PyObject *one_pass_variance(PyObject *Py_UNUSED(module), PyObject *args) {
    Array *x = NULL;
    unsigned axes = 0;
    XkDtype dtype = XK_F64;
    double correction = 0;
    if (!PyArg_ParseTuple(args, "O&IO&d", on_xpu, &x, &axes, read_dtype, &dtype, &correction))
        return NULL;
    if (!xk_variance_suits_one_pass(&x->view, axes))
        Py_RETURN_NONE;
    RUN(x, "var", xk_variance(&call.core, &x->view, axes, dtype, correction, result));
}

static PyObject *flat_nonzero(PyObject *Py_UNUSED(module), PyObject *argument) {
    Array *x = NULL;
    if (!on_xpu(argument, &x))
        return NULL;
    XkLayout positions = x->view.layout;
    xk_layout_pack(&positions, 1, NULL);
    RUN(x, "nonzero",
        xk_compact(&call.core, &x->view, xk_counter_input(&positions, XK_I64), result));
}

// Returns the sorted values and their old positions, or None for what is not wanted.
static PyObject *sort(PyObject *Py_UNUSED(module), PyObject *args) {
    Array *x = NULL;
    int descending = false, wanted[2] = {0};
    if (!PyArg_ParseTuple(args, "O&ppp", on_xpu, &x, &descending, &wanted[0], &wanted[1]))
        return NULL;
    Array *values = new_array(x->device), *positions = values ? new_array(x->device) : NULL;
    Call call;
    bool ok = positions && begin_call(&call, x->device, "sort") &&
              end_call(&call, xk_sort(&call.core, &(XkSort){&x->view, descending, NULL,
                                                            wanted[0] ? &values->view : NULL,
                                                            wanted[1] ? &positions->view : NULL}));
    PyObject *pair = ok ? PyTuple_Pack(2, wanted[0] ? (PyObject *)values : Py_None,
                                       wanted[1] ? (PyObject *)positions : Py_None)
                        : NULL;
    Py_XDECREF(values);
    Py_XDECREF(positions);
    return pair;
}

static PyObject *search_sorted(PyObject *Py_UNUSED(module), PyObject *args) {
    Array *edges = NULL, *x = NULL;
    int right = false;
    if (!PyArg_ParseTuple(args, "O&O&p", on_xpu, &edges, on_xpu, &x, &right))
        return NULL;
    RUN(x, "searchsorted", xk_search_sorted(&call.core, &edges->view, &x->view, right, result));
}

static PyObject *count_in_bins(PyObject *Py_UNUSED(module), PyObject *args) {
    Array *x = NULL, *edges = NULL;
    long long count = 0;
    XkBins bins = {0};
    if (!PyArg_ParseTuple(args, "O&L|O&ff", on_xpu, &x, &count, on_xpu, &edges, &bins.first_edge,
                          &bins.bins_per_unit))
        return NULL;
    bins.count = count;
    bins.edges = edges ? &edges->view : NULL;
    RUN(x, edges ? "histogram" : "bincount", xk_count_in_bins(&call.core, &x->view, &bins, result));
}

static PyObject *sum_runs(PyObject *Py_UNUSED(module), PyObject *args) {
    Array *x = NULL, *starts = NULL;
    if (!PyArg_ParseTuple(args, "O&O&", on_xpu, &x, on_xpu, &starts))
        return NULL;
    RUN(x, "bincount", xk_sum_runs(&call.core, &x->view, &starts->view, result));
}

static PyObject *sparse_tile(PyObject *Py_UNUSED(module), PyObject *args) {
    Array *values = NULL;
    long long columns = 0;
    if (!PyArg_ParseTuple(args, "O&L", on_xpu, &values, &columns))
        return NULL;
    return PyLong_FromLongLong(xk_sparse_tile(values->device->xpu, &values->view, columns));
}

static PyObject *sparse_product(PyObject *Py_UNUSED(module), PyObject *args) {
    Array *starts = NULL, *indices = NULL, *values = NULL, *first_rows = NULL, *dense = NULL;
    long long tile = 0, longest_row = 0;
    if (!PyArg_ParseTuple(args, "O&O&O&O&LLO&", on_xpu, &starts, on_xpu, &indices, on_xpu, &values,
                          on_xpu, &first_rows, &tile, &longest_row, on_xpu, &dense))
        return NULL;
    XkSparse sparse = {&starts->view,     &indices->view, &values->view,
                       &first_rows->view, tile,           longest_row};
    RUN(dense, "sparse matmul", xk_sparse_product(&call.core, &sparse, &dense->view, result));
}

// Two real arrays as the parts of one complex array.
static PyObject *join_parts(PyObject *Py_UNUSED(module), PyObject *args) {
    Array *real = NULL, *imaginary = NULL;
    XkDtype dtype = XK_C128;
    if (!PyArg_ParseTuple(args, "O&O&O&", on_xpu, &real, on_xpu, &imaginary, read_dtype, &dtype))
        return NULL;
    XkDtype part = xk_dtypes[dtype].real;
    XkOperation join = {
        XK_OP_COMPLEX,
        dtype,
        {xk_array_input(&real->view, part), xk_array_input(&imaginary->view, part)}};
    return run_operation(real->device, &join, NULL, "complex");
}

PyMethodDef algorithm_functions[] = {
    {"_count_in_bins", count_in_bins, METH_VARARGS, NULL},
    {"_find_extreme", find_extreme, METH_VARARGS, NULL},
    {"_flat_nonzero", flat_nonzero, METH_O, NULL},
    {"_join_parts", join_parts, METH_VARARGS, NULL},
    {"_one_pass_variance", one_pass_variance, METH_VARARGS, NULL},
    {"_reduce", reduce, METH_VARARGS, NULL},
    {"_scan", scan, METH_VARARGS, NULL},
    {"_search_sorted", search_sorted, METH_VARARGS, NULL},
    {"_sort", sort, METH_VARARGS, NULL},
    {"_sparse_product", sparse_product, METH_VARARGS, NULL},
    {"_sparse_tile", sparse_tile, METH_VARARGS, NULL},
    {"_sum_runs", sum_runs, METH_VARARGS, NULL},
    {0},
};
