// NVIDIA's matrix and dot-product instructions, as inline PTX.
//
// A matrix step is shared by 32 work-items, in 8 rows of 4. It adds to a 16 x 8 block of totals
// the product of 16 rows and 8 columns that are each 32 bytes long. Work-item (g, t) holds the
// totals of rows g and g + 8 in columns 2t and 2t + 1. For float64 it supplies element t of those
// rows and of column g; narrower operands come from `load_cores`.

#define PTX_MATRIX_STEP(instruction, constraint)                                                   \
    __asm__ volatile("mma.sync.aligned." instruction                                               \
                     " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"            \
                     : constraint(c[0]), constraint(c[1]), constraint(c[2]), constraint(c[3])      \
                     : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y))

static void f16_matrix_step(uint4 a, uint2 b, float *c) {
    PTX_MATRIX_STEP("m16n8k16.row.col.f32.f16.f16.f32", "+f");
}

static void bf16_matrix_step(uint4 a, uint2 b, float *c) {
    PTX_MATRIX_STEP("m16n8k16.row.col.f32.bf16.bf16.f32", "+f");
}

static void i8_matrix_step(uint4 a, uint2 b, int *c) {
    PTX_MATRIX_STEP("m16n8k32.row.col.s32.s8.s8.s32", "+r");
}

static void f64_matrix_step(const f64 *a, f64 b, f64 *c) {
    __asm__ volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64"
                     " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                     : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
                     : "d"(a[0]), "d"(a[1]), "d"(b));
}

static int ptx_dot_add(uint a, uint b, int c) {
    __asm__("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(c) : "r"(a), "r"(b));
    return c;
}

// Copies 16 bytes in the background. Copies form groups, which finish in order.
static void start_copy(__local uint4 *to, const __global uint4 *from) {
    __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16;"
                     :
                     : "r"((uint)(size_t)to), "l"(from));
}

static void end_copy_group(void) { __asm__ volatile("cp.async.commit_group;"); }

#define WAIT_FOR_COPIES(groups_left)                                                               \
    __asm__ volatile("cp.async.wait_group %0;" : : "n"(groups_left) : "memory")

// Loads four cores of 8 rows by 16 bytes. Each of the 32 work-items names one row.
static uint4 load_cores(const __local uint4 *row) {
    uint x, y, z, w;
    __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
                     : "r"((uint)(size_t)row));
    return (uint4)(x, y, z, w);
}
