// What xpukern/_doctor.py and xpukern/_profile.py need from the runtime.
#ifndef XK_DIAGNOSTICS_H
#define XK_DIAGNOSTICS_H

#include "python/core.h"

extern PyMethodDef diagnostic_functions[];

#endif
