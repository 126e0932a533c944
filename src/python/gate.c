#include "python/gate.h"

#include "python/device_type.h"

static bool admit_device(Gate *gate, Device *device) {
    if (!gate->device)
        gate->device = device;
    if (gate->device == device)
        return true;
    PyObject *target = (gate->device->xpu ? gate->device : device)->name;
    PyErr_Format(state.mismatch_error,
                 "Expected all arrays to be on the same device, but found at least two devices, "
                 "%U and %U! Before calling %s, move them to one device with x.to(%R) or "
                 "xk.asarray(x, device=%R).",
                 gate->device->name, device->name, gate->operation, target, target);
    return false;
}

// Runs no Python code, so the container cannot change meanwhile.
static bool admit_members(Gate *gate, PyObject *container, Role role) {
    if (Py_EnterRecursiveCall(" while looking for arrays"))
        return false;
    bool ok = true;
    if (PyDict_Check(container)) {
        PyObject *value = NULL;
        for (Py_ssize_t position = 0; ok && PyDict_Next(container, &position, NULL, &value);)
            ok = admit(gate, value, role);
    } else {
        for (Py_ssize_t i = 0; ok && i < PySequence_Fast_GET_SIZE(container); i++)
            ok = admit(gate, PySequence_Fast_GET_ITEM(container, i), role);
    }
    Py_LeaveRecursiveCall();
    return ok;
}

bool admit(Gate *gate, PyObject *argument, Role role) {
    if (is_array(argument))
        return admit_device(gate, ((Array *)argument)->device);
    if (PyList_Check(argument) || PyTuple_Check(argument) || PyDict_Check(argument))
        return admit_members(gate, argument, role);
    if (role == AS_PARAMETER || !PyArray_Check(argument) ||
        (role == AS_OPERAND && PyArray_NDIM((PyArrayObject *)argument) == 0))
        return true;
    return admit_device(gate, state.cpu);
}

Device *gate_device(const Gate *gate) { return gate->device ? gate->device : resolve_device(NULL); }

static PyObject *common_device(PyObject *Py_UNUSED(module), PyObject *args) {
    Gate gate = {0};
    PyObject *operands = NULL, *outputs = NULL, *parameters = NULL;
    if (!PyArg_ParseTuple(args, "sOOO", &gate.operation, &operands, &outputs, &parameters) ||
        !admit(&gate, operands, AS_OPERAND) || !admit(&gate, outputs, AS_OUTPUT) ||
        !admit(&gate, parameters, AS_PARAMETER))
        return NULL;
    return Py_NewRef(gate.device ? (PyObject *)gate.device : Py_None);
}

PyMethodDef gate_functions[] = {
    {"_common_device", common_device, METH_VARARGS, NULL},
    {0},
};
