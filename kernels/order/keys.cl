// The order of sorted arrays: equal zeros, and NaN after everything.

// An unsigned number that rises with `a`, or falls if `flip` is all ones. NaN is last either way.
//@ T=half,float
static U T_sort_key(T a, U flip) {
    U sign = (U)(0 - (T_bits(a) >> (8 * sizeof(T) - 1)));
    U rank = (U)((T_magnitude_bits(a) ^ sign) - sign);
    return T_isnan(a) ? U_highest() : rank ^ (U)(flip ^ T_sign_bit());
}

//@ T=b8,integer
static U T_sort_key(T a, U flip) { return (U)a ^ (U)T_lowest() ^ flip; }

//@ T=real
static b8 T_sorts_before(T a, T b) { return T_sort_key(a, 0) < T_sort_key(b, 0); }

// NumPy puts a NaN in the imaginary part first, then one in the real part, then one in both.
//@ T=complex
static b8 T_sorts_before(T a, T b) {
    int first = 2 * R_isnan(a.x) + R_isnan(a.y), second = 2 * R_isnan(b.x) + R_isnan(b.y);
    if (first != second)
        return first < second;
    return R_sorts_before(a.x, b.x) || (!R_sorts_before(b.x, a.x) && R_sorts_before(a.y, b.y));
}

// An index times a stride. One out of range gives so low a number that any sum of 32 is negative.
//@
static i64 i64_locate(i64 index, i64 length, i64 stride) {
    u64 wrapped = (u64)index + (index < 0 ? (u64)length : 0);
    return wrapped < (u64)length ? (i64)wrapped * stride : -((i64)1 << 57);
}
