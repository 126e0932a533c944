// Operations that have one formula for every dtype.

//@ vector
typedef T __attribute__((aligned(1))) T_unaligned;

//@ lanewise
static T T_from_T(T a) { return a; }

static T T_positive(T a) { return a; }

//@
static T T_zero(void) { return T_from_b8(0); }

static T T_one(void) { return T_from_b8(1); }

static T T_select(T a, T b, b8 condition) { return condition ? a : b; }

static b8 T_logical_not(T a) { return !b8_from_T(a); }

static b8 T_logical_and(T a, T b) { return b8_from_T(a) & b8_from_T(b); }

static b8 T_logical_or(T a, T b) { return b8_from_T(a) | b8_from_T(b); }

static b8 T_logical_xor(T a, T b) { return b8_from_T(a) ^ b8_from_T(b); }

//@ T=real lanewise
static T T_conjugate(T a) { return a; }

//@ T=b8,integer,float,complex
static b8 T_not_equal(T a, T b) { return !T_equal(a, b); }

static b8 T_greater(T a, T b) { return T_less(b, a); }

static b8 T_greater_equal(T a, T b) { return T_less_equal(b, a); }

static T T_minimum(T a, T b) { return T_less(a, b) | T_isnan(a) ? a : b; }

static T T_maximum(T a, T b) { return T_less(b, a) | T_isnan(a) ? a : b; }

static T T_fmin(T a, T b) { return T_less_equal(a, b) | T_isnan(b) ? a : b; }

static T T_fmax(T a, T b) { return T_less_equal(b, a) | T_isnan(b) ? a : b; }

static T T_square(T a) { return T_multiply(a, a); }

//@ T=float vector !emulated
static T T_square(T a) { return a * a; }
