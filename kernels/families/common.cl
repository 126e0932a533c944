// Every kernel starts with these. Kernels also copy their `Arguments` before anything else:
// Rusticl prints a warning if they are read in a branch.

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
