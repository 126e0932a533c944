// What each file adds to the module and to `Array`.
#ifndef XK_TABLES_H
#define XK_TABLES_H

#include "python/core.h"

extern PyMethodDef algorithm_functions[], control_functions[], conversion_functions[],
    creation_functions[], gate_functions[], joining_functions[], random_functions[],
    reduction_functions[], ufunc_functions[], view_functions[];
extern PyMethodDef conversion_methods[], protocol_methods[], view_methods[];
extern PyGetSetDef view_attributes[];
extern PyType_Slot indexing_slots[], operator_slots[];

bool init_array_type(PyObject *module);

#endif
