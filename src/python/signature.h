// Operands, and the dtypes that NumPy's ufuncs choose for them.
#ifndef XK_SIGNATURE_H
#define XK_SIGNATURE_H

#include "python/core.h"

// matmul is a ufunc too.
enum { UFUNC_MATMUL = XK_UFUNC_COUNT, UFUNC_COUNT };
// Python's numbers take their dtype from the other operand.
enum { WEAK_INT = XK_DTYPE_COUNT, WEAK_FLOAT, WEAK_COMPLEX, TYPE_COUNT };

typedef struct {
    PyObject *object; // Owned: an Array, or a Python or NumPy scalar.
    int type;         // A dtype, or a weak type.
} Operand;

typedef struct {
    bool known, has_kernel;
    uint8_t inputs[XK_MAX_OPERANDS], output;
} Signature;

bool init_signatures(void);
// NumPy's; borrowed.
PyObject *numpy_ufunc(int ufunc);
const char *ufunc_name(int ufunc);
int ufunc_input_count(int ufunc);

// Uploads whatever is neither an array nor a scalar. On failure, releases all of them.
bool read_operands(Device *device, PyObject *const *objects, int count, Operand *operands,
                   const char *operation);
void release_operands(Operand *operands, int count);
bool operand_input(const Operand *operand, XkDtype dtype, XkInput *input);

// `dtype` is the ufunc's keyword argument, or NULL.
bool resolve_signature(int ufunc, const Operand *operands, PyObject *dtype, Signature *signature);
// Raises NumPy's own error if the result may not be stored in `out`.
bool check_output_dtype(int ufunc, const Signature *signature, XkDtype out);

#endif
