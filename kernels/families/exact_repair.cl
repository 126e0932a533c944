// A work-group computes one listed entry with ordinary multiply-adds.

#define MAX_GROUP 64

__kernel void run(const __global Real *a, const __global Real *b, const __global Scale *row_scales,
                  const __global Scale *column_scales, const __global int *planes,
                  const __global uint *failures, __global Real *c, Block arguments) {
    __local Real totals[MAX_GROUP];
    const Block block = arguments;
    int id = (int)get_local_id(0), team = (int)get_local_size(0);
    uint entry = failures[1 + group_number(block.first_group)], columns = (uint)block.result.inner;
    uint i = entry / columns, j = entry % columns;
    Scale row = row_scales[i], column = column_scales[j];
    int2 span = shared_span(&row, &column);
    totals[id] = plain_dot(a, &block.a, i, b, &block.b, j, span.x + id, span.y, team);
    for (int width = team / 2; width > 0; width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < width)
            totals[id] = ADD(totals[id], totals[id + width]);
    }
    if (id == 0)
        c[matrix_offset(&block.result, i, j)] = totals[0];
}
