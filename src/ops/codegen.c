// A program becomes two functions, `evaluate_one` and `evaluate_lanes`, which its family's
// kernel calls. In the second, a step is computed once if all lanes agree on it, as one vector
// where that is possible and wanted, and lane by lane otherwise.
#include "ops/codegen.h"

#include "ops/library.h"
#include "ops/tuning.h"

enum { MAX_UNROLLED_STEPS = 8 };

typedef enum { UNIFORM, VECTOR, PER_LANE } Form;

typedef struct {
    const XkProgramSpec *spec;
    XkText *text;
    unsigned conditions;
    bool simd;
    int lanes;
    Form forms[XK_MAX_STEPS];
} Writer;

static const char *tag(XkDtype dtype) { return xk_dtypes[dtype].tag; }

static int operand_count(const XkStep *step) {
    return step->op < XK_OP_COUNT ? xk_ops[step->op].operand_count : step->op == XK_STEP_CAST;
}

bool xk_step_has_vector_form(const XkStep *step, const XkStep *steps, unsigned conditions) {
    // Planners ask at every launch.
    static uint8_t known[XK_IF_EMULATED][XK_OP_COUNT + XK_KERNEL_TYPE_COUNT][XK_KERNEL_TYPE_COUNT];
    if (operand_count(step) == 0)
        return true;
    int from = steps[step->operands[0]].dtype;
    bool is_cast = step->op == XK_STEP_CAST;
    uint8_t *answer = &known[conditions][is_cast ? XK_OP_COUNT + step->dtype : step->op][from];
    if (!*answer) {
        bool widens = xk_dtype_in(from, XK_SET_HALF);
        bool has = is_cast
                       ? xk_library_has(conditions, "%sv_from_%sv", tag(step->dtype), tag(from))
                       : xk_library_has(conditions, "%sv_%s", tag(xk_compute_dtype(from)),
                                        xk_ops[step->op].name) &&
                             (!widens || (xk_library_has(conditions, "f32v_from_%sv", tag(from)) &&
                                          !xk_library_has(conditions, "%s_%s", tag(from),
                                                          xk_ops[step->op].name)));
        *answer = 1 + has;
    }
    return *answer == 2;
}

static Form form_of(const Writer *writer, const XkStep *step) {
    if (writer->lanes == 1 || step->op == XK_STEP_SCALAR)
        return UNIFORM;
    if (step->op == XK_STEP_LOAD || step->op == XK_STEP_COUNTER) {
        XkAccess access = writer->spec->streams[step->operands[0]].access;
        if (access == XK_SAME)
            return UNIFORM;
        return access == XK_ADJACENT && step->op == XK_STEP_LOAD ? VECTOR : PER_LANE;
    }
    bool uniform = true;
    for (int i = 0; i < operand_count(step); i++)
        uniform &= writer->forms[step->operands[i]] == UNIFORM;
    if (uniform)
        return UNIFORM;
    bool vector =
        writer->simd && xk_step_has_vector_form(step, writer->spec->steps, writer->conditions);
    return vector ? VECTOR : PER_LANE;
}

static void write_lane(const Writer *writer, int index, int lane) {
    if (writer->forms[index] == UNIFORM)
        xk_print(writer->text, "v%d", index);
    else if (writer->forms[index] == PER_LANE)
        xk_print(writer->text, "v%d_%d", index, lane);
    else if (xk_is_pair(writer->spec->steps[index].dtype))
        xk_print(writer->text, "v%d.s%x%x", index, 2 * lane, 2 * lane + 1);
    else
        xk_print(writer->text, "v%d.s%x", index, lane);
}

static void write_vector(const Writer *writer, int index) {
    if (writer->forms[index] == VECTOR) {
        xk_print(writer->text, "v%d", index);
        return;
    }
    xk_print(writer->text, "(%sv)(", tag(writer->spec->steps[index].dtype));
    for (int lane = 0; lane < writer->lanes; lane++) {
        xk_print(writer->text, "%s", lane ? ", " : "");
        write_lane(writer, index, lane);
    }
    xk_print(writer->text, ")");
}

static void write_position(const Writer *writer, int stream, int lane) {
    xk_print(writer->text, "cursor.at[%d]", XK_GUARDS + stream);
    if (lane > 0)
        xk_print(writer->text, " + %d * args->lane.at[%d]", lane, XK_GUARDS + stream);
}

static void write_element(const Writer *writer, int stream, int lane) {
    xk_print(writer->text, "stream%d[", stream);
    write_position(writer, stream, lane);
    xk_print(writer->text, "]");
}

// GPUs move a pack in one instruction only through an aligned vector pointer.
static void write_pack(const Writer *writer, int stream) {
    xk_print(writer->text, "*(__global %sv%s *)&", tag(writer->spec->streams[stream].dtype),
             writer->simd ? "_unaligned" : "");
    write_element(writer, stream, 0);
}

static void write_scalar(const Writer *writer, const XkStep *step) {
    int word = step->operands[0];
    if (step->dtype == XK_C128)
        xk_print(writer->text, "(c128)(f64_from_bits(args->scalars[%d]), ", word++);
    xk_print(writer->text, "%s_from_bits(args->scalars[%d])%s",
             tag(step->dtype == XK_C128 ? XK_F64 : step->dtype), word,
             step->dtype == XK_C128 ? ")" : "");
}

static void write_operand(const Writer *writer, int index, int lane, bool vector) {
    if (vector)
        write_vector(writer, index);
    else
        write_lane(writer, index, lane);
}

// An operation that the library lacks for a half type goes through float32.
static void write_operation(const Writer *writer, const XkStep *step, int lane, bool vector) {
    XkText *text = writer->text;
    const char *name = xk_ops[step->op].name, *suffix = vector ? "v" : "";
    XkDtype dtype = writer->spec->steps[step->operands[0]].dtype;
    bool widen = !xk_library_has(writer->conditions, "%s_%s", tag(dtype), name);
    bool narrow = widen && xk_dtype_in(step->dtype, XK_SET_HALF);
    if (narrow)
        xk_print(text, "%s%s_from_f32%s(", tag(step->dtype), suffix, suffix);
    // A CPU runtime's scalar and vector functions differ in the last place, but an element must
    // have one value in every kernel that computes it.
    const char *computed = tag(widen ? XK_F32 : dtype);
    bool spreads = !vector && writer->simd && xk_ops[step->op].effort == XK_ELEMENTARY &&
                   xk_step_has_vector_form(step, writer->spec->steps, writer->conditions);
    xk_print(text, "%s%s_%s(", computed, spreads ? "v" : suffix, name);
    for (int i = 0; i < operand_count(step); i++) {
        XkDtype given = writer->spec->steps[step->operands[i]].dtype;
        xk_print(text, "%s", i ? ", " : "");
        if (spreads)
            xk_print(text, "(%sv)", computed);
        if (widen && xk_dtype_in(given, XK_SET_HALF))
            xk_print(text, "f32%s_from_%s%s", suffix, tag(given), suffix);
        xk_print(text, "(");
        write_operand(writer, step->operands[i], lane, vector);
        xk_print(text, ")");
    }
    xk_print(text, ")%s%s", spreads ? ".s0" : "", narrow ? ")" : "");
}

static void write_expression(const Writer *writer, const XkStep *step, int lane, bool vector) {
    const char *suffix = vector ? "v" : "";
    switch (step->op) {
    case XK_STEP_SCALAR:
        write_scalar(writer, step);
        break;
    case XK_STEP_COUNTER:
        write_position(writer, step->operands[0], lane);
        break;
    case XK_STEP_LOAD:
        // A view of other bytes can hold any nonzero value for true.
        xk_print(writer->text, "%s", step->dtype == XK_B8 ? "min(" : "");
        if (vector)
            write_pack(writer, step->operands[0]);
        else
            write_element(writer, step->operands[0], lane);
        xk_print(writer->text, "%s", step->dtype == XK_B8 ? ", (b8)1)" : "");
        break;
    case XK_STEP_CAST:
        xk_print(writer->text, "%s%s_from_%s%s(", tag(step->dtype), suffix,
                 tag(writer->spec->steps[step->operands[0]].dtype), suffix);
        write_operand(writer, step->operands[0], lane, vector);
        xk_print(writer->text, ")");
        break;
    default:
        write_operation(writer, step, lane, vector);
    }
}

static void write_step(Writer *writer, int index) {
    const XkStep *step = &writer->spec->steps[index];
    Form form = writer->forms[index] = form_of(writer, step);
    for (int lane = 0; lane < (form == PER_LANE ? writer->lanes : 1); lane++) {
        xk_print(writer->text, "    %s%s v%d", tag(step->dtype), form == VECTOR ? "v" : "", index);
        if (form == PER_LANE)
            xk_print(writer->text, "_%d", lane);
        xk_print(writer->text, " = ");
        write_expression(writer, step, lane, form == VECTOR);
        xk_print(writer->text, ";\n");
    }
}

// A reduction takes the values itself; an elementwise kernel stores them.
static void write_result(const Writer *writer, int stream) {
    const XkStreamSpec *output = &writer->spec->streams[stream];
    bool reduces = writer->spec->family == XK_REDUCE;
    if (!reduces && writer->lanes > 1 && output->access == XK_ADJACENT) {
        xk_print(writer->text, "    ");
        write_pack(writer, stream);
        xk_print(writer->text, " = ");
        write_vector(writer, output->step);
        xk_print(writer->text, ";\n");
        return;
    }
    for (int lane = 0; lane < writer->lanes; lane++) {
        xk_print(writer->text, "    ");
        if (reduces)
            xk_print(writer->text, "values[%d]", lane);
        else
            write_element(writer, stream, lane);
        xk_print(writer->text, " = ");
        write_lane(writer, output->step, lane);
        xk_print(writer->text, ";\n");
    }
}

static void write_fed_items(const Writer *writer) {
    for (int i = 0; i < writer->spec->fed_count; i++) {
        for (int lane = 0; lane < writer->lanes; lane++) {
            xk_print(writer->text, "    items[%d].%c = ", lane, 'a' + i);
            write_lane(writer, writer->spec->fed_steps[i], lane);
            xk_print(writer->text, ";\n");
        }
    }
}

static void write_evaluation(Writer *writer, const char *name, int lanes) {
    const XkProgramSpec *spec = writer->spec;
    writer->lanes = lanes;
    xk_print(writer->text, "INLINE void %s(BUFFERS, const Arguments *args, Cursor cursor%s) {\n",
             name,
             spec->family == XK_REDUCE ? ", Total *values"
             : spec->family == XK_FED  ? ", Item *items"
                                       : "");
    for (int i = 0; i < spec->step_count; i++)
        write_step(writer, i);
    write_fed_items(writer);
    for (int i = spec->output_count; spec->family != XK_FED && i > 0; i--)
        write_result(writer, spec->traversal.stream_count - i);
    xk_print(writer->text, "}\n");
}

static void write_buffer_list(const Writer *writer, const char *macro, bool with_types) {
    const char *separator = " ";
    xk_print(writer->text, "#define %s", macro);
    for (int i = 0; i < writer->spec->traversal.stream_count; i++) {
        const XkStreamSpec *stream = &writer->spec->streams[i];
        if (stream->is_counter)
            continue;
        xk_print(writer->text, "%s", separator);
        if (with_types)
            xk_print(writer->text, "__global %s *", tag(stream->dtype));
        xk_print(writer->text, "stream%d", i);
        separator = ", ";
    }
    xk_print(writer->text, "\n");
}

static void write_reducer(const Writer *writer, int group_size) {
    const XkProgramSpec *spec = writer->spec;
    int last = spec->traversal.stream_count - 1;
    const char *total = tag(spec->steps[spec->streams[last].step].dtype);
    XkText *text = writer->text;
    xk_print(text, "typedef %s Total;\n", total);
    xk_print(text, "#define IDENTITY %s_%s()\n", total, xk_identity_name(spec->reducer));
    xk_print(text, "#define COMBINE %s_%s\n", total, xk_ops[spec->reducer].name);
    xk_print(text, "#define FINISH(total) %s_from_%s(", tag(spec->streams[last].dtype), total);
    if (spec->averages)
        xk_print(text, "%s_divide(total, %s_from_u64(args->scalars[%d])))\n", total, total,
                 spec->traversal.scalar_words - 1);
    else
        xk_print(text, "total)\n");
    xk_print(text, "#define IN_TEAMS %d\n#define LANES_ARE_OUTPUTS %d\n#define MAX_GROUP %d\n",
             spec->in_teams, spec->lanes_are_outputs, group_size);
}

static void write_elementwise_options(const Writer *writer) {
    const XkProgramSpec *spec = writer->spec;
    bool all_bytes = spec->step_count <= MAX_UNROLLED_STEPS;
    xk_print(writer->text, "#define LANE_STRIDES 1, 0");
    for (int i = 0; i < spec->traversal.stream_count; i++) {
        const XkStreamSpec *stream = &spec->streams[i];
        all_bytes &= xk_itemsize(stream->dtype) == 1;
        if (stream->access == XK_STRIDED)
            xk_print(writer->text, ", args->lane.at[%d]", XK_GUARDS + i);
        else
            xk_print(writer->text, ", %d", stream->access == XK_ADJACENT);
    }
    xk_print(writer->text, "\n#define PACKS_AT_ONCE %d\n#define TILED %d\n", all_bytes ? 4 : 1,
             spec->tiled);
    xk_print(writer->text, "#define FRAME_AXES %d\n", spec->frame_axes);
    if (spec->frame_axes)
        xk_print(writer->text, "#define FRAME stream%d\n", spec->traversal.stream_count - 2);
}

void xk_label_steps(const XkProgramSpec *spec, XkText *label) {
    bool named[XK_OP_COUNT] = {false};
    for (int i = 0; i < spec->step_count; i++) {
        int op = spec->steps[i].op;
        if (op < XK_OP_COUNT && !named[op]) {
            xk_print(label, "%s%s", label->length ? "+" : "", xk_ops[op].name);
            named[op] = true;
        }
    }
}

static void write_label(const XkProgramSpec *spec, XkText *label) {
    xk_label_steps(spec, label);
    if (spec->family == XK_REDUCE)
        xk_print(label, "%s%s.reduce", label->length ? "+" : "", xk_ops[spec->reducer].name);
    xk_print(label, "%s -> %s", label->length ? "" : "copy",
             xk_dtypes[spec->streams[spec->traversal.stream_count - 1].dtype].name);
}

void xk_write_program(XkText *body, const XkDevice *device, const XkProgramSpec *spec) {
    const XkTuning *tuning = xk_tuning(device);
    Writer writer = {.spec = spec,
                     .text = body,
                     .conditions = xk_library_conditions(device, spec->emulate64),
                     .simd = tuning->simd};
    xk_write_traversal(body, &spec->traversal);
    write_buffer_list(&writer, "BUFFERS", true);
    write_buffer_list(&writer, "BUFFER_NAMES", false);
    xk_print(body, "#define SIMD %d\n#define OUTPUT stream%d\n", tuning->simd,
             spec->traversal.stream_count - 1);
    if (spec->family == XK_REDUCE)
        write_reducer(&writer, xk_team_group_size(device));
    else if (spec->family == XK_ELEMENTWISE)
        write_elementwise_options(&writer);
    write_evaluation(&writer, "evaluate_one", 1);
    if (spec->traversal.lanes > 1)
        write_evaluation(&writer, "evaluate_lanes", spec->traversal.lanes);
}

static void generate(const XkDevice *device, const void *key, XkKernelText *text) {
    const XkProgramSpec *spec = key;
    XkText body = {0};
    xk_write_program(&body, device, spec);
    xk_print(&body, "%s", spec->family == XK_REDUCE ? xk_reduce_cl : xk_elementwise_cl);
    xk_link(&text->source, &body, xk_library_conditions(device, spec->emulate64),
            spec->traversal.lanes);
    xk_text_free(&body);
    write_label(spec, &text->label);
}

const XkKernel *xk_program_kernel(XkProgram *program, const XkTraversal *traversal) {
    XkProgramSpec *spec = &program->spec;
    spec->traversal = xk_traversal_spec(traversal);
    size_t key_size = offsetof(XkProgramSpec, steps) + spec->step_count * sizeof(XkStep);
    return xk_get_kernel(program->device, spec, key_size, generate);
}
