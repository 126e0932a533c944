// The formats' parameters, and constants for formulas that serve both float types.

static int f32_digits(void) { return 24; }

static int f64_digits(void) { return 53; }

static int f32_max_exponent(void) { return 127; }

static int f64_max_exponent(void) { return 1023; }

// A constant is given by its binary64 bits, since a literal would need hardware float64.
static f32 f32_constant(ulong bits) { return f32_from_bits(soft_narrow(bits)); }

static f64 f64_constant(ulong bits) { return f64_from_bits(bits); }

//@ T=float
static T T_half_pi(void) { return T_constant(0x3FF921FB54442D18); }

static T T_e(void) { return T_constant(0x4005BF0A8B145769); }

static T T_ln2(void) { return T_constant(0x3FE62E42FEFA39EF); }

static T T_log2_e(void) { return T_constant(0x3FF71547652B82FE); }

static T T_log10_e(void) { return T_constant(0x3FDBCB7B1526E50E); }

// A little less than the largest argument of `exp` that does not overflow.
static T T_exp_limit(void) { return T_from_f32(0.69f * T_max_exponent()); }

// The floor of log2 |a| for a normal number, and just outside their range for the others.
static int T_stored_exponent(T a) {
    return (int)(T_magnitude_bits(a) >> (T_digits() - 1)) - T_max_exponent();
}
