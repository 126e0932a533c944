// What NVIDIA's compute capability 9.0 adds: bulk copies that signal a barrier in local memory,
// and matrix steps that 128 work-items run in the background, straight from local memory.

// src/runtime/build.c turns these comments into instructions.
#define HOPPER_ONLY "//sm_90a "

static uint local_address(const __local void *pointer) { return (uint)(size_t)pointer; }

static void init_signal(__local ulong *signal) {
    __asm__ volatile("mbarrier.init.shared::cta.b64 [%0], 1; fence.proxy.async;"
                     :
                     : "r"(local_address(signal))
                     : "memory");
}

static void expect_bytes(__local ulong *signal, uint bytes) {
    __asm__ volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
                     :
                     : "r"(local_address(signal)), "r"(bytes)
                     : "memory");
}

static void start_bulk_copy(__local uint4 *to, const __global uint4 *from, uint bytes,
                            __local ulong *signal) {
    __asm__ volatile(
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
        :
        : "r"(local_address(to)), "l"(from), "r"(bytes), "r"(local_address(signal))
        : "memory");
}

// `round` counts the signal's uses.
static void wait_for_signal(__local ulong *signal, uint round) {
    uint done = 0;
    while (!done)
        __asm__ volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; "
                         "selp.u32 %0, 1, 0, p; }"
                         : "=r"(done)
                         : "r"(local_address(signal)), "r"(round & 1)
                         : "memory");
}

// Describes cores that are 128 bytes apart along the inner axis and 512 along the outer.
static ulong describe_cores(const __local uint4 *first) {
    return (local_address(first) >> 4 & 0x3FFF) | 8 << 16 | (ulong)32 << 32;
}

static void begin_warpgroup_steps(void) {
    __asm__ volatile(HOPPER_ONLY "wgmma.fence.sync.aligned;" : : : "memory");
}

static void end_warpgroup_steps(void) {
    __asm__ volatile(HOPPER_ONLY "wgmma.commit_group.sync.aligned;" : : : "memory");
}

#define WAIT_FOR_WARPGROUP(groups_left)                                                            \
    __asm__ volatile(HOPPER_ONLY "wgmma.wait_group.sync.aligned %0;"                               \
                     :                                                                             \
                     : "n"(groups_left)                                                            \
                     : "memory")
