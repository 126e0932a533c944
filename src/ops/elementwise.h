// Plans and launches a program that has its outputs.
#ifndef XK_ELEMENTWISE_H
#define XK_ELEMENTWISE_H

#include "ops/program.h"

bool xk_run_elementwise(XkProgram *program);

#endif
