// For product_pack.cl: one plane that holds the elements as they are.

#define PLANES 1
#define SOURCES const __global Bits *data
#define SOURCE_NAMES data

typedef uint Prepared;

INLINE Prepared prepare(SOURCES, bool exists, long row, long offset) {
    return exists ? min((uint)data[offset], (uint)LARGEST_BITS) : 0;
}

INLINE uint plane_element(Prepared bits, int plane) { return bits; }
