// Random bits and variates, for xpukern/random.py.
#include "python/tables.h"

#include "python/arguments.h"
#include "python/array.h"
#include "python/dtypes.h"
#include "random/draw.h"

// Integers wrap, and floats round to the dtype.
static bool parse_bits(PyObject *number, XkDtype dtype, uint64_t *bits) {
    *bits = xk_dtype_in(dtype, XK_SET_FLOAT) ? xk_float_bits(PyFloat_AsDouble(number), dtype)
                                             : PyLong_AsUnsignedLongLongMask(number);
    return !PyErr_Occurred();
}

static PyObject *draw(PyObject *Py_UNUSED(module), PyObject *args) {
    PyObject *shape = NULL, *dtype = NULL, *scale = NULL, *shift = NULL;
    Device *device = NULL;
    int kind = 0, per_block = 0, skipped = 0;
    unsigned long long key[2], first_block = 0;
    if (!PyArg_ParseTuple(args, "OOO!ii(KK)KiOO", &shape, &dtype, state.device_type, &device, &kind,
                          &per_block, &key[0], &key[1], &first_block, &skipped, &scale, &shift))
        return NULL;
    Array *array = device->xpu ? new_array(device) : NULL;
    if (!array)
        return device->xpu ? NULL : PyErr_Format(PyExc_ValueError, "kernels need an xpu");
    XkView *view = &array->view;
    view->dtype = XK_F64;
    XkDraw request = {(XkDrawKind)kind, per_block, {key[0], key[1]}, first_block, skipped, 0, 0};
    Call call;
    if (!parse_dtype(dtype, &view->dtype) || !parse_bits(scale, view->dtype, &request.scale) ||
        !parse_bits(shift, view->dtype, &request.shift) ||
        (view->layout.ndim = parse_integers(shape, view->layout.shape)) < 0 ||
        !begin_call(&call, device, "random")) {
        Py_DECREF(array);
        return NULL;
    }
    bool ok = xk_check_shape(&view->layout, xk_itemsize(view->dtype));
    if (ok)
        xk_layout_pack(&view->layout, xk_itemsize(view->dtype), NULL);
    ok = ok && xk_view_allocate(device->xpu, view) &&
         (view->storage->value->bytes == 0 || xk_draw(&call.core, &request, view));
    return finish_result(&call, array, ok);
}

PyMethodDef random_functions[] = {
    {"_draw", draw, METH_VARARGS, NULL},
    {0},
};
