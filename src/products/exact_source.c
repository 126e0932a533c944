#include "products/exact_source.h"

#include <math.h>

#include "ops/library.h"

enum { FLOAT32_MODULI = 7, FLOAT64_MODULI = 15, LIMBS = 4 };

// Modulo 2^128, least significant first.
typedef struct {
    uint32_t limbs[LIMBS];
} Wide;

int xk_plane_count(XkDtype dtype) {
    return 1 + (dtype == XK_F32 ? FLOAT32_MODULI : FLOAT64_MODULI);
}

static bool are_coprime(uint32_t a, uint32_t b) { return b == 0 ? a == 1 : are_coprime(b, a % b); }

// The largest pairwise coprime numbers whose centred residues fit a signed byte.
static void list_moduli(uint32_t *moduli, int count) {
    uint32_t candidate = 256;
    for (int found = 0; found < count; candidate--) {
        bool coprime = true;
        for (int i = 0; i < found; i++)
            coprime &= are_coprime(candidate, moduli[i]);
        if (coprime)
            moduli[found++] = candidate;
    }
}

static Wide times(Wide number, uint32_t factor) {
    uint64_t carry = 0;
    for (int i = 0; i < LIMBS; i++) {
        carry += (uint64_t)number.limbs[i] * factor;
        number.limbs[i] = (uint32_t)carry;
        carry >>= 32;
    }
    return number;
}

static void write_limbs(XkText *text, Wide number) {
    for (int i = 0; i < LIMBS; i++)
        xk_print(text, "%s0x%xu", i ? ", " : "(uint4)(", number.limbs[i]);
    xk_print(text, ")");
}

// In hexadecimal by hand, since printf's floats follow the locale.
static void write_float(XkText *text, double value) {
    int exponent = 0;
    double mantissa = frexp(value, &exponent);
    xk_print(text, "0x%xp%df", (unsigned)ldexp(mantissa, 24), exponent - 24);
}

// X(index, modulus, weight / product, the weight's limbs)
static void write_modulus(XkText *text, const uint32_t *moduli, int count, int index) {
    uint32_t modulus = moduli[index], others = 1, inverse = 1;
    Wide weight = {{1}};
    for (int i = 0; i < count; i++) {
        if (i != index) {
            weight = times(weight, moduli[i]);
            others = others * moduli[i] % modulus;
        }
    }
    while (others * inverse % modulus != 1)
        inverse++;
    xk_print(text, " X(%d, %uu, ", index, modulus);
    write_float(text, (double)inverse / modulus);
    xk_print(text, ", ");
    write_limbs(text, times(weight, inverse));
    xk_print(text, ")");
}

static void write_moduli(XkText *text, int count) {
    uint32_t moduli[FLOAT64_MODULI];
    list_moduli(moduli, count);
    Wide minus_product = {{UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX}};
    double product = 1;
    xk_print(text, "#define MODULI %d\n#define FOR_EACH_MODULUS(X)", count);
    for (int i = 0; i < count; i++) {
        write_modulus(text, moduli, count, i);
        minus_product = times(minus_product, moduli[i]);
        product *= moduli[i];
    }
    xk_print(text, "\n#define MINUS_PRODUCT ");
    write_limbs(text, minus_product);
    // Results stay a little short of half the product, so a float estimate finds their wraps.
    xk_print(text, "\n#define NORM_LIMIT ");
    write_float(text, sqrt(0.49 * product));
    xk_print(text, "\n");
}

void xk_write_exact_prelude(XkText *text, XkDtype dtype) {
    const char *real = xk_dtypes[dtype].tag;
    xk_print(text, "typedef %s Real;\ntypedef %s Bits;\n", real,
             xk_dtypes[xk_dtypes[dtype].bits].tag);
    xk_print(text, "#define MANTISSA_BITS %d\n#define EXPONENT_BIAS %d\n",
             dtype == XK_F32 ? 23 : 52, dtype == XK_F32 ? 127 : 1023);
    xk_print(text,
             "#define MULTIPLY_ADD %s_multiply_add\n#define ADD %s_add\n#define LDEXP %s_ldexp\n",
             real, real, real);
    xk_print(text, "#define FROM_U64 %s_from_u64\n#define NEGATIVE %s_negative\n", real, real);
    write_moduli(text, xk_plane_count(dtype) - 1);
    xk_print(text, "%s%s", xk_matrix_cl, xk_exact_cl);
}
