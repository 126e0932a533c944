// For product_units.cl on Hopper: each 128 work-items compute 64 x 256, and one work-item keeps
// the stages coming.

INLINE void copy_stage(const Tile *tile, int stage, __local uint4 *slot, __local ulong *signal) {
    expect_bytes(signal, STAGE_SIZE * sizeof(uint4));
    UNROLLED
    for (int i = 0; i < STRIPS; i++)
        start_bulk_copy(slot + i * STRIP_SIZE, tile->strips[i] + (long)stage * STRIP_SIZE,
                        STRIP_SIZE * sizeof(uint4), signal);
}

__kernel __attribute__((reqd_work_group_size(256, 1, 1))) void
run(const __global uint4 *a, const __global uint4 *b, __global Result *c, Arguments args) {
    __local uint4 slots[STAGES][STAGE_SIZE] __attribute__((aligned(128)));
    __local ulong signals[STAGES];
    const Tile tile = locate_tile(a, b, c, &args);
    uint id = (uint)get_local_id(0), stages = (uint)args.stages;
    for (uint stage = 0; id == 0 && stage < min(stages, (uint)STAGES); stage++) {
        init_signal(&signals[stage]);
        copy_stage(&tile, stage, slots[stage], &signals[stage]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    Total totals[32][4] = {{0}};
    ROLLED
    for (uint stage = 0; stage < stages; stage++) {
        const __local uint4 *slot = slots[stage % STAGES];
        ulong left = describe_cores(slot + id / 128 * 256),
              right = describe_cores(slot + STRIP_SIZE);
        wait_for_signal(&signals[stage % STAGES], stage / STAGES);
        begin_warpgroup_steps();
        WARPGROUP_STEP(left, right, totals);
        WARPGROUP_STEP(left + 16, right + 16, totals);
        end_warpgroup_steps();
        // Once both halves have finished the stage before this one, its slot can be filled again.
        WAIT_FOR_WARPGROUP(1);
        barrier(CLK_LOCAL_MEM_FENCE);
        uint next = stage - 1 + STAGES;
        if (id == 0 && stage > 0 && next < stages)
            copy_stage(&tile, next, slots[next % STAGES], &signals[next % STAGES]);
    }
    WAIT_FOR_WARPGROUP(0);
    // The compiler must not read a total before that wait.
    UNROLLED
    for (int n = 0; n < 128; n++)
        __asm__ volatile("" : IN_AND_OUT(totals[n / 4][n % 4]));
    UNROLLED
    for (int j = 0; j < 16; j++)
        store_block(&tile, &args.result, id / 32 * 16, j * 16, &totals[2 * j]);
}
