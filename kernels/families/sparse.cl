// A matrix of compressed rows of blocks times a dense one; src/sparse/product.c describes the
// tiles. A row of the result has `width` elements: each of a block's rows for each dense column.

typedef struct {
    ulong first_group;
    long tile, tiles, entries, width, columns, team_log2, spacing;
    long block_columns, values_offset, block_stride, row_stride, column_stride, dense_offset;
} Arguments;

#define OPERANDS                                                                                   \
    const __global Position *restrict starts, const __global Position *restrict indices,           \
        const __global Element *restrict values, const __global Element *restrict dense,           \
        const __global Position *restrict first_rows
#define OPERAND_NAMES starts, indices, values, dense, first_rows

// Adds one entry's products to the totals of SPAN neighbouring dense columns.
INLINE void add_entry(OPERANDS, const Arguments *args, Offset entry, Offset block_row,
                      Offset column, Element *totals) {
    Offset count = HAS_BLOCKS ? (Offset)args->block_columns : 1, columns = (Offset)args->columns;
    Offset value = (Offset)args->values_offset + entry * (Offset)args->block_stride +
                   block_row * (Offset)args->row_stride;
    Offset other = (Offset)args->dense_offset + (Offset)indices[entry] * count * columns + column;
    for (Offset i = 0; i < count; i++, value += (Offset)args->column_stride, other += columns) {
        UNROLLED
        for (int j = 0; j < SPAN; j++)
            totals[j] = ADD(totals[j], MULTIPLY(LOAD(values[value]), LOAD(dense[other + j])));
    }
}

#if STAGE == STREAM
#define CHUNK 16

// A group multiplies a tile's entries side by side, and then shares out the rows to add up. A long
// row takes whole chunks at a time, so that the others need not wait for it.
__kernel void run(OPERANDS, __global Element *carries, __global Element *result,
                  Arguments arguments) {
    const Arguments copy = arguments, *args = &copy;
    __local Element products[TILE + TILE / CHUNK];
    uint id = (uint)get_local_id(0), size = (uint)get_local_size(0);
    Offset group = (Offset)args->first_group + (Offset)get_group_id(0), width = (Offset)args->width;
    Offset tile = group / width, place = group - tile * width, columns = (Offset)args->columns;
    Offset first_row = (Offset)first_rows[tile], last_row = (Offset)first_rows[tile + 1];
    Offset first = tile * TILE - first_row;
    Offset end = min((tile + 1) * TILE - last_row, (Offset)args->entries);
    Offset block_row = HAS_BLOCKS ? place / columns : 0, column = place - block_row * columns;
    for (uint base = id; first + (Offset)base < end; base += AT_ONCE * size) {
        Element own[AT_ONCE];
        UNROLLED
        for (int i = 0; i < AT_ONCE; i++) {
            own[i] = ZERO;
            Offset entry = min(first + (Offset)(base + i * size), end - 1);
            add_entry(OPERAND_NAMES, args, entry, block_row, column, own + i);
        }
        UNROLLED
        for (int i = 0; i < AT_ONCE; i++) {
            if (base + i * size < TILE)
                products[base + i * size] = own[i];
        }
    }

    barrier(CLK_LOCAL_MEM_FENCE);
#if IN_CHUNKS
    // Each starts at another place, and so in another bank of local memory.
    for (uint chunk = id; chunk < (uint)(end - first) / CHUNK; chunk += size) {
        Element total = ZERO;
        UNROLLED
        for (uint i = 0; i < CHUNK; i++)
            total = ADD(total, products[chunk * CHUNK + (i + chunk / 2) % CHUNK]);
        products[TILE + chunk] = total;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    for (Offset row = first_row + (Offset)id; row <= last_row; row += (Offset)size) {
        uint at = (uint)(max((Offset)starts[row], first) - first);
        uint stop = (uint)((row < last_row ? (Offset)starts[row + 1] : end) - first);
        Element total = ZERO;
#if IN_CHUNKS
        for (; at < stop && at % CHUNK; at++)
            total = ADD(total, products[at]);
        for (; at + CHUNK <= stop; at += CHUNK)
            total = ADD(total, products[TILE + at / CHUNK]);
#endif
        for (; at < stop; at++)
            total = ADD(total, products[at]);
        if (row < last_row)
            result[row * width + place] = total;
        else
            carries[group] = total;
    }
}

#elif STAGE == WALK
// A work-item goes through a tile alone, for a few dense columns.
__kernel void run(OPERANDS, __global Element *carries, __global Element *result,
                  Arguments arguments) {
    const Arguments copy = arguments, *args = &copy;
    Offset width = (Offset)args->width, columns = (Offset)args->columns, steps = (Offset)args->tile;
    Offset spans = (columns + SPAN - 1) / SPAN, per_tile = width / columns * spans;
    Offset item =
        ((Offset)args->first_group + (Offset)get_group_id(0)) * (Offset)get_local_size(0) +
        (Offset)get_local_id(0);
    Offset tile = item / per_tile, rest = item - tile * per_tile, block_row = rest / spans;
    if (tile >= args->tiles)
        return;
    // A ragged last span steps back to overlap its neighbour.
    Offset column = min((rest - block_row * spans) * SPAN, columns - SPAN);
    Offset row = (Offset)first_rows[tile], last_row = (Offset)first_rows[tile + 1];
    Offset entry = tile * steps - row,
           end = min((tile + 1) * steps - last_row, (Offset)args->entries);
    for (; row <= last_row; row++) {
        Element totals[SPAN];
        UNROLLED
        for (int j = 0; j < SPAN; j++)
            totals[j] = ZERO;
        for (Offset stop = row < last_row ? (Offset)starts[row + 1] : end; entry < stop; entry++)
            add_entry(OPERAND_NAMES, args, entry, block_row, column, totals);
        UNROLLED
        for (int j = 0; j < SPAN; j++) {
            if (row < last_row)
                result[row * width + block_row * columns + column + j] = totals[j];
            else
                carries[tile * width + block_row * columns + column + j] = totals[j];
        }
    }
}

#else
// Leaves the sum of a team's totals with its first member.
INLINE Element add_team(Element total, uint team, __local Element *shared) {
    uint id = (uint)get_local_id(0), member = id & (team - 1);
    for (uint half_team = team / 2; half_team > 0; half_team /= 2) {
        if (member >= half_team && member < 2 * half_team)
            shared[id] = total;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (member < half_team)
            total = ADD(total, shared[id + half_team]);
    }
    return total;
}

// A team adds up what the tiles of one row carried over. It looks at every `spacing`th tile, and
// takes the row there if that is the first such tile inside it. A spacing of one serves the rows
// that cross fewer than LONG_ROW tiles, and a spacing of LONG_ROW the others.
__kernel void run(OPERANDS, __global Element *carries, __global Element *result,
                  Arguments arguments) {
    const Arguments copy = arguments, *args = &copy;
    __local Element shared[MAX_GROUP];
    uint id = (uint)get_local_id(0), team_log2 = (uint)args->team_log2, team = 1u << team_log2;
    Offset group = (Offset)args->first_group + (Offset)get_group_id(0), width = (Offset)args->width;
    Offset item = group * (Offset)(get_local_size(0) >> team_log2) + (Offset)(id >> team_log2);
    Offset spacing = (Offset)args->spacing, tile = item / width * spacing, place = item % width;
    Offset row = (Offset)first_rows[min(tile, (Offset)args->tiles - 1)];
    Offset first = ((Offset)starts[row] + row) / (Offset)args->tile;
    Offset last = ((Offset)starts[row + 1] + row) / (Offset)args->tile;
    bool takes_row = first < tile && tile <= min(first + spacing, last) &&
                     (last - first < LONG_ROW) == (spacing == 1);
    Element total = ZERO;
    for (Offset i = first + (Offset)(id & (team - 1)); takes_row && i < last; i += (Offset)team)
        total = ADD(total, carries[i * width + place]);
    total = add_team(total, team, shared);
    if (takes_row && (id & (team - 1)) == 0)
        result[row * width + place] = ADD(total, result[row * width + place]);
}
#endif
