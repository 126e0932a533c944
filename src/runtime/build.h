// Turns source into a program, through the store of compiled binaries.
#ifndef XK_BUILD_H
#define XK_BUILD_H

#include "runtime/kernel.h"

cl_program xk_build_program(XkDevice *device, const XkKernelText *text);

#endif
