// The integer engine's moduli, and the constants that its kernels derive from them.
#ifndef XK_EXACT_SOURCE_H
#define XK_EXACT_SOURCE_H

#include "array/dtype.h"
#include "runtime/text.h"

// One for each modulus, and the guard's. `dtype` is float32 or float64.
int xk_plane_count(XkDtype dtype);
// Everything that a kernel of the engine starts with.
void xk_write_exact_prelude(XkText *text, XkDtype dtype);

#endif
