// Comparisons. Magnitudes are ordered as their bits are.

static bool soft_are_ordered(ulong a, ulong b) { return !soft_is_nan(a) && !soft_is_nan(b); }

// A signed integer that sorts as x does, the same for both zeros.
static long soft_rank(ulong x) { return soft_negate_if(soft_sign(x) != 0, soft_magnitude(x)); }

//@ soft64

static b8 f64_equal(f64 a, f64 b) { return (a == b && !soft_is_nan(a)) || soft_is_zero(a | b); }

static b8 f64_less(f64 a, f64 b) { return soft_are_ordered(a, b) && soft_rank(a) < soft_rank(b); }

static b8 f64_less_equal(f64 a, f64 b) {
    return soft_are_ordered(a, b) && soft_rank(a) <= soft_rank(b);
}
