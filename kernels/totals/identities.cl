// What reductions and scans start from, besides zero, one, highest and lowest.

//@ T=b8,integer
static T T_all_ones(void) { return T_invert(0); }

static T T_fmin_identity(void) { return T_highest(); }

static T T_fmax_identity(void) { return T_lowest(); }

//@ T=float
static T T_fmin_identity(void) { return T_nan(); }

static T T_fmax_identity(void) { return T_nan(); }

// Adding a positive zero would change a negative one.
static T T_neutral_zero(void) { return T_negative(T_zero()); }

//@ T=complex
static T T_fmin_identity(void) { return (T)(R_nan(), R_nan()); }

static T T_fmax_identity(void) { return T_fmin_identity(); }

static T T_neutral_zero(void) { return (T)(R_neutral_zero(), R_neutral_zero()); }

//@ T=b8,integer,run64
static T T_neutral_zero(void) { return T_zero(); }
