#include "python/extra_ufuncs.h"

#include <math.h>
#include <numpy/ufuncobject.h>

#define ELEMENT(Type, operand) (*(Type *)(data[operand] + i * steps[operand]))
#define LOOP(name, Type, inputs, expression)                                                       \
    static void name(char **data, const npy_intp *length, const npy_intp *steps,                   \
                     void *Py_UNUSED(unused)) {                                                    \
        for (npy_intp i = 0; i < *length; i++)                                                     \
            ELEMENT(Type, inputs) = expression;                                                    \
    }
LOOP(erf32, float, 1, erff(ELEMENT(float, 0)))
LOOP(erf64, double, 1, erf(ELEMENT(double, 0)))
LOOP(erfc32, float, 1, erfcf(ELEMENT(float, 0)))
LOOP(erfc64, double, 1, erfc(ELEMENT(double, 0)))
LOOP(fma32, float, 3, fmaf(ELEMENT(float, 0), ELEMENT(float, 1), ELEMENT(float, 2)))
LOOP(fma64, double, 3, fma(ELEMENT(double, 0), ELEMENT(double, 1), ELEMENT(double, 2)))

static struct {
    const char *name;
    int inputs;
    PyUFuncGenericFunction loops[2];
    char types[8];
} extras[] = {
    {"erf", 1, {erf32, erf64}, {NPY_FLOAT, NPY_FLOAT, NPY_DOUBLE, NPY_DOUBLE}},
    {"erfc", 1, {erfc32, erfc64}, {NPY_FLOAT, NPY_FLOAT, NPY_DOUBLE, NPY_DOUBLE}},
    {"fma",
     3,
     {fma32, fma64},
     {NPY_FLOAT, NPY_FLOAT, NPY_FLOAT, NPY_FLOAT, NPY_DOUBLE, NPY_DOUBLE, NPY_DOUBLE, NPY_DOUBLE}},
};

PyObject *find_ufunc(const char *name) {
    static void *no_data[2];
    for (int i = 0; i < XK_LENGTH(extras); i++) {
        if (strcmp(extras[i].name, name) != 0)
            continue;
        if (PyUFunc_ImportUFuncAPI() < 0)
            return NULL;
        return PyUFunc_FromFuncAndData(extras[i].loops, no_data, extras[i].types, 2,
                                       extras[i].inputs, 1, PyUFunc_None, extras[i].name, NULL, 0);
    }
    return PyObject_GetAttrString(state.numpy, name);
}
