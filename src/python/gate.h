// The device rule. Kernels and the fallback both pass their arguments through here first.
#ifndef XK_GATE_H
#define XK_GATE_H

#include "python/core.h"

typedef struct {
    const char *operation;
    Device *device; // Of the arrays met so far, or NULL.
} Gate;

// What a NumPy array is to an operation.
typedef enum {
    AS_OPERAND,   // It is on cpu, unless it is 0-d.
    AS_OUTPUT,    // It is on cpu.
    AS_PARAMETER, // It is uploaded as needed: an index, a mask, assigned data.
} Role;

// Looks into lists, tuples and dicts. Raises DeviceMismatchError.
bool admit(Gate *gate, PyObject *argument, Role role);
// The arrays' device, or the default one if there were none.
Device *gate_device(const Gate *gate);

#endif
