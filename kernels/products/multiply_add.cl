// The step of a product: a * b + c.

//@ T=integer lanewise
static T T_multiply_add(T a, T b, T c) { return T_add(T_multiply(a, b), c); }

// Without the instruction, `fma` is a slow routine, and a product may round twice instead.
//@ T=f32 lanewise !fma32
static T T_multiply_add(T a, T b, T c) { return a * b + c; }

//@ T=float lanewise
static T T_multiply_add(T a, T b, T c) { return T_fma(a, b, c); }

// Four signed bytes at once, from cl_khr_integer_dot_product.
//@
static int khr_dot_add(uint a, uint b, int c) { return dot_4x8packed_ss_int(a, b) + c; }
