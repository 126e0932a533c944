#include "ops/feed.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "ops/codegen.h"
#include "ops/evaluate.h"
#include "ops/lanes.h"
#include "ops/library.h"
#include "ops/tuning.h"

// A skeleton holds a copy of the expression for each step of a round. Past this many
// instructions, the inputs are stored first.
enum { MAX_REPEATED_COST = 1024 };

typedef struct {
    uint8_t family, table_count, has_output, unused[5];
    XkSkeleton skeleton;
    XkProgramSpec program;
} Key;

static struct {
    int64_t size; // Or 0.
    bool is_new;
} group_limits[XK_MAX_DEVICES];

void xk_feed_input(XkFeed *feed, XkInput input) { feed->inputs[feed->input_count++] = input; }

void xk_feed_reads(XkFeed *feed, const char *name, const XkView *table) {
    feed->skeleton.table_names[feed->table_count] = name;
    feed->tables[feed->table_count++] = table;
}

void xk_feed_writes(XkFeed *feed, const char *name, const XkView *table) {
    xk_feed_reads(feed, name, table);
    feed->written_tables++;
}

void xk_feed_define(XkFeed *feed, const char *format, ...) {
    char *text = feed->skeleton.definitions;
    size_t used = strlen(text);
    va_list values;
    va_start(values, format);
    vsnprintf(text + used, sizeof feed->skeleton.definitions - used, format, values);
    va_end(values);
}

bool xk_make_repeatable(const XkCall *call, const XkView *input) {
    XkValue *value = input->storage->value;
    if (!value->node || !xk_tuning(call->device)->simd)
        return true;
    XkProgram program;
    if (!xk_fuse(&program, value))
        return false;
    for (int i = 0; i < program.spec.step_count; i++) {
        const XkStep *step = &program.spec.steps[i];
        if (step->op < XK_OP_COUNT && xk_ops[step->op].effort >= XK_DIVISION &&
            !xk_dtype_in(step->dtype, XK_SET_INTEGER))
            return xk_compute(value);
    }
    return true;
}

int64_t xk_feed_steps(const XkFeed *feed) {
    int64_t steps = 1;
    for (int i = 0; i < feed->shape->ndim; i++)
        steps *= feed->step_axes >> i & 1 ? feed->shape->shape[i] : 1;
    return steps;
}

int xk_fit_feed_group(const XkDevice *device, int64_t wanted) {
    int64_t limit = group_limits[device->index].size;
    return (int)xk_floor_pow2(xk_min(wanted, limit ? limit : device->max_group_size));
}

int xk_feed_group_size(const XkDevice *device, int64_t item_bytes, int64_t shared_bytes) {
    const XkTuning *tuning = xk_tuning(device);
    int64_t room = (device->local_memory - shared_bytes) / xk_max(item_bytes, 1);
    return xk_fit_feed_group(device, tuning->simd ? 1 : xk_min(tuning->group_size, room));
}

bool xk_feed_should_replan(const XkDevice *device) {
    bool is_new = group_limits[device->index].is_new;
    group_limits[device->index].is_new = false;
    return is_new;
}

static const char *tag(XkDtype dtype) { return xk_dtypes[dtype].tag; }

static void write_output(XkText *body, const XkProgramSpec *spec, bool simd) {
    const XkStreamSpec *output = &spec->streams[spec->traversal.stream_count - 1];
    if (spec->traversal.lanes == 1 || output->access != XK_ADJACENT)
        return;
    xk_print(body, "#define STORE_LANES(at, results) *(__global %sv%s *)&OUTPUT[at] = (%sv)(",
             tag(output->dtype), simd ? "_unaligned" : "", tag(output->dtype));
    for (int lane = 0; lane < spec->traversal.lanes; lane++)
        xk_print(body, "%s(results)[%d]", lane ? ", " : "", lane);
    xk_print(body, ")\n");
}

static void generate(const XkDevice *device, const void *given, XkKernelText *text) {
    const Key *key = given;
    const XkProgramSpec *spec = &key->program;
    const XkSkeleton *skeleton = &key->skeleton;
    int last = spec->traversal.stream_count - 1;
    XkText body = {0};
    xk_print(&body, "typedef struct {");
    for (int i = 0; i < spec->fed_count; i++)
        xk_print(&body, " %s %c;", tag(spec->steps[spec->fed_steps[i]].dtype), 'a' + i);
    xk_print(&body, " } Item;\ntypedef %s Result;\n", tag(spec->streams[last].dtype));
    xk_write_program(&body, device, spec);
    for (int i = 0; i < key->table_count; i++) {
        int stream = last - key->has_output - (key->table_count - 1 - i);
        xk_print(&body, "#define %s (stream%d + args->origin.at[%d])\n", skeleton->table_names[i],
                 stream, XK_GUARDS + stream);
    }
    if (key->has_output)
        write_output(&body, spec, xk_tuning(device)->simd);
    xk_print(&body, "#define GROUP %d\n#define RUN %d\n#define RUNS %d\n#define HAS_OUTPUT %d\n",
             skeleton->group_size, skeleton->run, skeleton->runs, key->has_output);
    xk_print(&body, "#define SCALAR(i) args->scalars[SCALAR_WORDS - %d + (i)]\n%s%s",
             XK_FEED_SCALARS, skeleton->definitions, xk_feed_cl);
    for (int i = 0; i < XK_SKELETON_PARTS && skeleton->parts[i]; i++)
        xk_print(&body, "%s", skeleton->parts[i]);
    xk_link(&text->source, &body, xk_library_conditions(device, spec->emulate64),
            spec->traversal.lanes);
    xk_text_free(&body);
    xk_label_steps(spec, &text->label);
    XkDtype subject =
        key->has_output ? spec->streams[last].dtype : spec->steps[spec->fed_steps[0]].dtype;
    xk_print(&text->label, "%s%s (%s)", text->label.length ? "+" : "", skeleton->name,
             xk_dtypes[subject].name);
}

// Unlike `xk_defer`, this computes nothing, so all the roots stay pending.
static XkStorage *make_root(const XkCall *call, XkInput input, const XkLayout *shape) {
    XkOperation copy = xk_copy_of(input);
    XkLayout layout;
    xk_layout_copy(&layout, shape);
    xk_layout_pack(&layout, xk_itemsize(copy.dtype), NULL);
    XkNode *node = xk_make_node(call, &copy, &layout);
    int64_t bytes = xk_size(&layout) * xk_itemsize(copy.dtype);
    return node ? xk_storage_new(call->device, bytes, node, NULL) : NULL;
}

static bool suits_skeleton(const XkProgram *program, const XkFeed *feed) {
    return program->cost * feed->skeleton.run * feed->skeleton.runs <= MAX_REPEATED_COST &&
           program->scalar_words + XK_FEED_SCALARS <= XK_MAX_SCALAR_WORDS &&
           xk_has_room_for_streams(program, feed->table_count + 2);
}

static bool fuse(XkProgram *program, const XkFeed *feed, XkValue *const *roots) {
    for (int stored = 0;;) {
        XkValue *blocker = xk_flatten(program, roots, feed->input_count, false);
        if (!blocker && (stored == feed->input_count || suits_skeleton(program, feed)))
            return true;
        if (!blocker || program->overflowed) {
            if (stored == feed->input_count)
                return XK_FAIL(XK_ERROR_VALUE, "%s has too many axes", feed->skeleton.name);
            const XkStorage *input = feed->inputs[stored++].storage;
            blocker = input ? input->value : NULL;
        }
        if (blocker && !xk_compute(blocker))
            return false;
    }
}

static void add_view(XkProgram *program, const XkView *view, const int64_t *strides, bool written) {
    if (written)
        xk_add_output(program, view->dtype, 0, view->layout.offset, strides)->buffer =
            xk_buffer_of(view);
    else
        xk_add_stream(program, xk_buffer_of(view), view->dtype, view->layout.offset, strides);
    if (xk_dtype_in(view->dtype, XK_SET_NEEDS_FP64))
        program->spec.emulate64 = program->emulate64;
}

static void complete_program(XkProgram *program, const XkFeed *feed) {
    static const int64_t still[XK_MAX_DIMS];
    XkProgramSpec *spec = &program->spec;
    spec->family = XK_FED;
    spec->fed_count = (uint8_t)feed->input_count;
    for (int i = 0; i < feed->input_count; i++)
        spec->fed_steps[i] = (uint8_t)program->visits[program->roots[i]].step;
    for (int i = 0; i < XK_FEED_SCALARS; i++)
        xk_add_scalar_word(program, feed->scalars[i]);
    for (int i = 0; i < feed->table_count; i++)
        add_view(program, feed->tables[i], still, i >= feed->table_count - feed->written_tables);
    if (feed->output)
        add_view(program, feed->output, feed->output->layout.strides, true);
}

// Steps still count single elements afterwards.
static void place_lanes(XkProgram *program, XkTraversal *traversal, int run) {
    XkAxis *axis = &traversal->steps.axes[0], whole = *axis;
    int64_t lanes = program->size < XK_MIN_SIZE_FOR_LANES ? 1 : run;
    for (int i = 0; i < program->stream_count; i++) {
        const XkStream *stream = &program->streams[i];
        if (stream->buffer && axis->strides[XK_GUARDS + i])
            lanes = xk_min(lanes, xk_lane_limit(program->device, stream->dtype));
    }
    while (lanes > 1 &&
           (lanes > axis->length || (traversal->steps.count > 1 && axis->length % lanes != 0)))
        lanes /= 2;
    xk_pack_lanes(program, traversal, axis, (int)lanes);
    *axis = whole;
}

static void traverse(XkProgram *program, const XkFeed *feed, XkTraversal *traversal) {
    int c_order[XK_MAX_DIMS];
    for (int i = 0; i < program->ndim; i++)
        c_order[i] = i;
    const int *order = feed->order ? feed->order : c_order;
    xk_traverse_program(program, traversal);
    xk_add_digits(traversal, &traversal->items, program->ndim, program->shape, order,
                  ~feed->step_axes);
    xk_add_digits(traversal, &traversal->steps, program->ndim, program->shape, order,
                  feed->step_axes);
    place_lanes(program, traversal, feed->skeleton.run);
    // Skeletons count through all the lines, which may need 64 bits when no buffer does.
    traversal->limits[1] = program->size;
    memcpy(traversal->parameters, feed->parameters, sizeof feed->parameters);
}

static bool launch(XkProgram *program, const XkFeed *feed) {
    XkTraversal traversal;
    complete_program(program, feed);
    traverse(program, feed, &traversal);
    program->spec.traversal = xk_traversal_spec(&traversal);
    const XkSkeleton *skeleton = &feed->skeleton;
    Key key = {XK_FED,       (uint8_t)feed->table_count, feed->output != NULL, {0}, *skeleton,
               program->spec};
    size_t key_size = offsetof(Key, program.steps) + program->spec.step_count * sizeof(XkStep);
    const XkKernel *kernel = xk_get_kernel(program->device, &key, key_size, generate);
    if (!kernel)
        return false;
    if (kernel->max_group_size < skeleton->group_size) {
        group_limits[program->device->index].size = kernel->max_group_size;
        group_limits[program->device->index].is_new = skeleton->group_size > 1;
        return XK_FAIL(XK_ERROR_DEVICE, "the driver allows no work-group for %s", kernel->label);
    }
    XkLaunch geometry = {.group_size = skeleton->group_size,
                         .group_count = feed->group_count,
                         .writes_scratch = !feed->overwrites,
                         .item_cost = feed->rounds * skeleton->run * skeleton->runs *
                                      (feed->step_cost + xk_element_cost(program))};
    xk_note_inlined(program);
    return xk_launch_traversal(program->device, kernel, &traversal, &program->spec.traversal,
                               geometry);
}

bool xk_run_feed(const XkCall *call, const XkFeed *feed) {
    XkStorage *storages[XK_FEED_INPUTS] = {NULL};
    XkValue *roots[XK_FEED_INPUTS] = {NULL};
    bool ok = true;
    for (int i = 0; ok && i < feed->table_count; i++)
        ok = xk_compute(feed->tables[i]->storage->value);
    for (int i = 0; ok && i < feed->input_count; i++) {
        ok = (storages[i] = make_root(call, feed->inputs[i], feed->shape));
        roots[i] = ok ? storages[i]->value : NULL;
    }
    XkProgram program;
    ok = ok && fuse(&program, feed, roots) && launch(&program, feed);
    for (int i = 0; i < feed->input_count; i++)
        xk_storage_free(storages[i]);
    return ok;
}
