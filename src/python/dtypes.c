#include "python/dtypes.h"

// bfloat16's is filled in when it is first met, so that importing never loads ml_dtypes.
static PyArray_Descr *descrs[XK_DTYPE_COUNT];

bool init_dtypes(void) {
    for (int dtype = 0; dtype < XK_DTYPE_COUNT; dtype++) {
        if (dtype == XK_BF16)
            continue;
        descrs[dtype] =
            (PyArray_Descr *)PyObject_CallMethod(state.numpy, "dtype", "s", xk_dtypes[dtype].name);
        if (!descrs[dtype])
            return false;
    }
    return true;
}

PyArray_Descr *descr_of(XkDtype dtype) { return descrs[dtype]; }

static bool is_bfloat16(const PyArray_Descr *descr) {
    if (!PyTypeNum_ISUSERDEF(descr->type_num) ||
        strcmp(descr->typeobj->tp_name, "ml_dtypes.bfloat16") != 0)
        return false;
    if (!descrs[XK_BF16])
        descrs[XK_BF16] = PyArray_DescrFromType(descr->type_num);
    return true;
}

bool dtype_of(PyArray_Descr *descr, XkDtype *dtype) {
    *dtype = XK_BF16;
    if (is_bfloat16(descr))
        return true;
    for (int each = 0; each < XK_DTYPE_COUNT && PyTypeNum_ISNUMBER(descr->type_num); each++) {
        if (each != XK_BF16 && descrs[each]->kind == descr->kind &&
            PyDataType_ELSIZE(descr) == xk_itemsize(each)) {
            *dtype = each;
            return true;
        }
    }
    PyErr_Format(PyExc_TypeError,
                 "the dtype %S is not supported; arrays hold bool, int8 to int64, uint8 to uint64, "
                 "float16 to float64, bfloat16, complex64 or complex128",
                 descr);
    return false;
}

bool parse_dtype(PyObject *specification, XkDtype *dtype) {
    PyArray_Descr *descr = NULL;
    if (!is_given(specification))
        return true;
    bool ok = PyArray_DescrConverter(specification, &descr) && dtype_of(descr, dtype);
    Py_XDECREF(descr);
    return ok;
}

bool scalar_input(PyObject *scalar, XkDtype dtype, XkInput *input) {
    *input = xk_scalar_input(dtype, 0, dtype);
    return PyArray_Pack(descrs[dtype], input->scalar.words, scalar) == 0;
}

bool warn_if_discarding(XkDtype from, XkDtype to) {
    if (!xk_dtype_in(from, XK_SET_COMPLEX) || xk_dtype_in(to, XK_SET_COMPLEX) || to == XK_B8)
        return true;
    PyObject *exceptions = PyObject_GetAttrString(state.numpy, "exceptions");
    PyObject *category = exceptions ? PyObject_GetAttrString(exceptions, "ComplexWarning") : NULL;
    bool ok = category &&
              PyErr_WarnEx(category, "Casting complex values to real discards the imaginary part",
                           1) == 0;
    Py_XDECREF(exceptions);
    Py_XDECREF(category);
    return ok;
}
