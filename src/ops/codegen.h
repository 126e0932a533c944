// Writes the OpenCL C for a program.
#ifndef XK_CODEGEN_H
#define XK_CODEGEN_H

#include "ops/program.h"

// Whether `step` can compute all lanes at once in a vector type.
bool xk_step_has_vector_form(const XkStep *step, const XkStep *steps, unsigned conditions);
// Writes the traversal and the evaluating functions, which a skeleton follows.
void xk_write_program(XkText *body, const XkDevice *device, const XkProgramSpec *spec);
// Appends the names of its operations.
void xk_label_steps(const XkProgramSpec *spec, XkText *label);
// Completes the program's key from its traversal and returns the kernel.
const XkKernel *xk_program_kernel(XkProgram *program, const XkTraversal *traversal);

#endif
