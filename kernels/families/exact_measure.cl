// Chooses each row's scale. A team of work-items surveys one row.

#define NO_ELEMENT (1 << 20)

typedef struct {
    ulong first_group;
    Matrix matrix;
    long team;
} Arguments;

// Magnitudes are below 2^top and multiples of 2^bottom; the sums are relative to 2^top.
typedef struct {
    int top, bottom, first, last;
    float sum, squares;
} Survey;

INLINE Survey survey_element(Bits bits, int position) {
    Parts parts = take_apart(bits);
    Survey none = {-NO_ELEMENT, NO_ELEMENT, NO_ELEMENT, -1, 0, 0};
    if (parts.mantissa == 0)
        return none;
    int zeros = (int)clz(parts.mantissa);
    float size = (float)((uint)(parts.mantissa << zeros >> 40) + 1) * 0x1p-24f;
    Survey one = {parts.is_finite ? parts.exponent + 64 - zeros : NO_ELEMENT,
                  parts.exponent + 63 - (int)clz(parts.mantissa & (0 - parts.mantissa)),
                  position,
                  position,
                  size,
                  size * size};
    return one;
}

// Clamping a factor only makes the sums larger, which is their safe side.
INLINE Survey merge(Survey a, Survey b) {
    int top = max(a.top, b.top);
    float p = power_of_two(max(a.top - top, -40)), q = power_of_two(max(b.top - top, -40));
    Survey both = {top,
                   min(a.bottom, b.bottom),
                   min(a.first, b.first),
                   max(a.last, b.last),
                   a.sum * p + b.sum * q,
                   a.squares * p * p + b.squares * q * q};
    return both;
}

// With both Euclidean norms under NORM_LIMIT, no sum of products can leave the moduli's range.
INLINE Scale choose_scale(Survey survey, int length) {
    Scale scale = {0, 0, survey.first, survey.last, survey.top != NO_ELEMENT, 0, 0, 0};
    if (!scale.is_finite) {
        scale.first = 0;
        scale.last = length - 1;
    } else if (survey.last >= 0) {
        int width = floor_log2(NORM_LIMIT / (sqrt(survey.squares) * MARGIN));
        scale.shift = width - survey.top;
        // A typical element becomes 32 to 64 in the guard plane, even in a sparse row.
        scale.guard_shift = width + floor_log2(survey.squares / survey.sum) - 5;
        scale.rounding = survey.bottom + scale.shift >= 0 ? 0 : 0.5f;
        scale.largest = power_of_two(width);
        scale.sum = survey.sum * scale.largest * MARGIN;
    }
    return scale;
}

__kernel void run(const __global Bits *data, __global Scale *scales, __global uint *failures,
                  Arguments arguments) {
    __local int4 ranges[MAX_GROUP];
    __local float2 sums[MAX_GROUP];
    const Arguments args = arguments;
    const Matrix *matrix = &args.matrix;
    uint id = (uint)get_local_id(0), team = (uint)args.team, rows = (uint)get_local_size(0) / team;
    // Neighbouring work-items follow the matrix's memory.
    bool along_inner = abs(matrix->inner_stride) < abs(matrix->outer_stride);
    uint member = along_inner ? id % team : id / rows, distance = along_inner ? 1 : rows;
    long row = (long)group_number(args.first_group) * rows + (along_inner ? id / team : id % rows);
    if (item_number(args.first_group) == 0)
        failures[0] = 0;

    Survey survey = survey_element(0, 0);
    int length = row < matrix->outer ? (int)matrix->inner : 0;
#pragma unroll 4
    for (int k = member; k < length; k += team)
        survey = merge(survey, survey_element(data[matrix_offset(matrix, row, k)], k));
    ranges[id] = (int4)(survey.top, survey.bottom, survey.first, survey.last);
    sums[id] = (float2)(survey.sum, survey.squares);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (member != 0 || length == 0)
        return;
    for (uint other = id + distance; other < id + team * distance; other += distance) {
        int4 range = ranges[other];
        Survey part = {range.x, range.y, range.z, range.w, sums[other].x, sums[other].y};
        survey = merge(survey, part);
    }
    scales[row] = choose_scale(survey, length);
}
