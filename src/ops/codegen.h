// Writes the OpenCL C for a program.
#ifndef XK_CODEGEN_H
#define XK_CODEGEN_H

#include "ops/program.h"

// Whether `step` can compute all lanes at once in a vector type.
bool xk_step_has_vector_form(const XkStep *step, const XkStep *steps, unsigned conditions);
// Completes the program's key from its traversal and returns the kernel.
const XkKernel *xk_program_kernel(XkProgram *program, const XkTraversal *traversal);

#endif
