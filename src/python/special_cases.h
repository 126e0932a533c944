// Ufunc calls that are not simply their op on their converted operands.
#ifndef XK_SPECIAL_CASES_H
#define XK_SPECIAL_CASES_H

#include "python/signature.h"

// Builds the operation for a ufunc call. It may replace `operands` with arrays that it needs.
bool build_operation(Device *device, XkOp op, Operand *operands, const Signature *signature,
                     XkOperation *operation);

#endif
