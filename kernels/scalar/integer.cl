// Booleans and integers. Arithmetic goes through the unsigned type W, where overflow wraps.

//@ T=b8,integer
static T T_from_bits(ulong bits) { return (T)bits; }

static b8 T_equal(T a, T b) { return a == b; }

static b8 T_less(T a, T b) { return a < b; }

static b8 T_less_equal(T a, T b) { return a <= b; }

static b8 T_isnan(T a) { return 0; }

static b8 T_isinf(T a) { return 0; }

static b8 T_isfinite(T a) { return 1; }

static T T_floor(T a) { return a; }

static T T_ceil(T a) { return a; }

static T T_trunc(T a) { return a; }

//@ T=b8,integer lanewise
static T T_bitwise_and(T a, T b) { return a & b; }

static T T_bitwise_or(T a, T b) { return a | b; }

static T T_bitwise_xor(T a, T b) { return a ^ b; }

//@ T=b8,unsigned
static T T_absolute(T a) { return a; }

static T T_lowest(void) { return 0; }

static T T_highest(void) { return T_invert(0); }

//@ T=b8 lanewise
static T T_add(T a, T b) { return a | b; }

static T T_multiply(T a, T b) { return a & b; }

static T T_invert(T a) { return a ^ (T)1; }

//@ T=integer lanewise
static T T_invert(T a) { return ~a; }

// Vector arithmetic wraps as it is.
//@ T=integer vector
static T T_add(T a, T b) { return a + b; }

static T T_subtract(T a, T b) { return a - b; }

static T T_multiply(T a, T b) { return a * b; }

//@ T=integer
static T T_add(T a, T b) { return (T)((W)a + (W)b); }

static T T_subtract(T a, T b) { return (T)((W)a - (W)b); }

static T T_multiply(T a, T b) { return (T)((W)a * (W)b); }

static T T_negative(T a) { return (T)(0 - (W)a); }

// Rusticl 22.3 miscompiles the equivalent selection for a boolean that was converted to int8.
static T T_reciprocal(T a) { return (T)((W)a * (T_absolute(a) == 1)); }

static T T_left_shift(T a, T count) { return (U)count < 8 * sizeof(T) ? (T)((W)a << count) : 0; }

// The host has refused negative exponents.
static T T_power(T base, T exponent) {
    W result = 1, square = (W)base;
    for (U rest = (U)exponent; rest != 0; rest >>= 1) {
        result *= rest & 1 ? square : 1;
        square *= square;
    }
    return (T)result;
}

// A divisor is replaced rather than branched around: drivers that run work-items as vector lanes
// execute both sides of a branch, and a division by zero would trap.
//@ T=unsigned
static T T_floor_divide(T a, T b) { return b == 0 ? 0 : a / max(b, (T)1); }

static T T_remainder(T a, T b) { return a % max(b, (T)1); }

static T T_fmod(T a, T b) { return T_remainder(a, b); }

static T T_sign(T a) { return a != 0; }

static T T_right_shift(T a, T count) { return count < 8 * sizeof(T) ? a >> count : 0; }

//@ T=signed
static T T_safe_divisor(T b) { return b == 0 || b == -1 ? 1 : b; }

static T T_fmod(T a, T b) { return a % T_safe_divisor(b); }

static b8 T_rounds_up(T rest, T b) { return rest != 0 && (rest < 0) != (b < 0); }

static T T_remainder(T a, T b) {
    T rest = T_fmod(a, b);
    return T_rounds_up(rest, b) ? rest + b : rest;
}

static T T_floor_divide(T a, T b) {
    T quotient = a / T_safe_divisor(b) - T_rounds_up(T_fmod(a, b), b);
    return b == 0 ? 0 : b == -1 ? T_negative(a) : quotient;
}

static T T_absolute(T a) { return a < 0 ? T_negative(a) : a; }

static T T_sign(T a) { return (a > 0) - (a < 0); }

static T T_right_shift(T a, T count) { return a >> min((U)count, (U)(8 * sizeof(T) - 1)); }

static T T_highest(void) { return (T)(U_highest() >> 1); }

static T T_lowest(void) { return T_invert(T_highest()); }

// -1, 0 or 1: no one integer type holds both operands.
//@
static i8 i64_compare_signed(i64 a, u64 b) { return a < 0 || (u64)a < b ? -1 : (u64)a > b; }
