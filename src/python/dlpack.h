// DLPack capsules for host memory. xpukern/_dlpack.py speaks the protocol.
#ifndef XK_DLPACK_H
#define XK_DLPACK_H

#include "python/core.h"

// Takes a cpu array, whether the consumer reads version 1, and whether the array is a copy.
PyObject *to_capsule(PyObject *module, PyObject *args);
// Returns a cpu array that has taken over the capsule's memory.
PyObject *from_capsule(PyObject *module, PyObject *capsule);

#endif
