// Comparisons. Magnitudes are ordered as their bits are.

static bool soft_are_ordered(ulong a, ulong b) { return !soft_is_nan(a) && !soft_is_nan(b); }

// A signed integer that sorts as x does, except that -0 comes before +0.
static long soft_rank(ulong x) {
    uint flip = (int)soft_high(x) >> 31;
    return soft_join(soft_high(x) ^ flip >> 1, soft_low(x) ^ flip);
}

// For numbers that are ordered.
static bool soft_precedes(ulong a, ulong b) {
    return soft_rank(a) < soft_rank(b) && !soft_is_zero(a | b);
}

//@ soft64

static b8 f64_equal(f64 a, f64 b) { return (a == b && !soft_is_nan(a)) || soft_is_zero(a | b); }

static b8 f64_less(f64 a, f64 b) { return soft_are_ordered(a, b) && soft_precedes(a, b); }

static b8 f64_less_equal(f64 a, f64 b) { return soft_are_ordered(a, b) && !soft_precedes(b, a); }
