#include "ops/traversal.h"

#include <string.h>

#include "ops/library.h"

// Positions past this need 64 bits. Half of int32's range is left for padding.
enum { NARROW_LIMIT = 1 << 30 };

static int cursor_width(const XkTraversal *traversal) {
    return XK_GUARDS + traversal->stream_count;
}

static int64_t in_elements(const XkStream *stream, int64_t bytes) {
    return stream->buffer ? bytes / xk_itemsize(stream->dtype) : bytes;
}

void xk_axis_init(const XkTraversal *traversal, XkAxis *axis, int64_t length) {
    axis->length = length;
    memset(axis->strides, 0, cursor_width(traversal) * sizeof(int64_t));
}

void xk_traversal_init(XkTraversal *traversal, const XkStream *streams, int count, int outputs) {
    traversal->streams = streams;
    traversal->stream_count = count;
    traversal->output_count = outputs;
    traversal->items.count = traversal->steps.count = traversal->scalar_words = 0;
    xk_axis_init(traversal, &traversal->lane, 1);
    traversal->limits[0] = traversal->limits[1] = 1;
    memset(traversal->parameters, 0, sizeof traversal->parameters);
}

static bool continues(const XkTraversal *traversal, const XkAxis *inner, const XkAxis *outer) {
    for (int i = 0; i < cursor_width(traversal); i++) {
        if (outer->strides[i] != inner->strides[i] * inner->length)
            return false;
    }
    return true;
}

void xk_add_digits(const XkTraversal *traversal, XkDigits *digits, int ndim, const int64_t *shape,
                   const int *order, uint32_t mask) {
    for (int position = ndim - 1; position >= 0; position--) {
        int index = order[position];
        if (!(mask >> index & 1) || shape[index] == 1)
            continue;
        XkAxis *axis = &digits->axes[digits->count];
        xk_axis_init(traversal, axis, shape[index]);
        for (int i = 0; i < traversal->stream_count; i++) {
            const XkStream *stream = &traversal->streams[i];
            axis->strides[XK_GUARDS + i] = in_elements(stream, stream->strides[index]);
        }
        if (digits->count > 0 && continues(traversal, axis - 1, axis))
            axis[-1].length *= axis->length;
        else
            digits->count++;
    }
    if (digits->count == 0)
        xk_axis_init(traversal, &digits->axes[digits->count++], 1);
}

void xk_split_axis(const XkTraversal *traversal, XkAxis *axis, int64_t length, XkAxis *outer) {
    outer->length = xk_ceil_div(axis->length, length);
    for (int i = 0; i < cursor_width(traversal); i++)
        outer->strides[i] = axis->strides[i] * length;
    axis->length = length;
}

void xk_guard_axis(XkTraversal *traversal, XkAxis *axis, int guard) {
    axis->strides[guard] = 1;
    traversal->limits[guard] = axis->length;
}

int64_t xk_digits_size(const XkDigits *digits) {
    int64_t size = 1;
    for (int i = 0; i < digits->count; i++)
        size *= digits->axes[i].length;
    return size;
}

int64_t xk_argument_bytes(int axes, int stream_count, int scalar_words, bool wide) {
    int64_t width = XK_GUARDS + stream_count, digits = xk_max(axes, 1) + 2;
    int64_t numbers = 3 + XK_GUARDS + XK_PARAMETERS + 2 * width + digits * (3 + width);
    return 8 * (int64_t)(1 + stream_count + scalar_words) + (wide ? 8 : 4) * numbers;
}

bool xk_may_be_wide(int64_t elements) { return elements >= NARROW_LIMIT / 4; }

// In floating point, because a counter's reach can overflow.
static double reach(const XkDigits *digits, int position) {
    double total = 0;
    for (int i = 0; i < digits->count; i++)
        total += (double)(digits->axes[i].length - 1) *
                 (double)xk_abs(digits->axes[i].strides[position]);
    return total;
}

static bool needs_wide_positions(const XkTraversal *traversal) {
    bool wide = xk_digits_size(&traversal->items) >= NARROW_LIMIT ||
                xk_digits_size(&traversal->steps) >= NARROW_LIMIT;
    for (int i = 0; i < XK_GUARDS; i++)
        wide |= traversal->limits[i] >= NARROW_LIMIT;
    for (int i = 0; i < traversal->stream_count; i++) {
        const XkStream *stream = &traversal->streams[i];
        int position = XK_GUARDS + i;
        if (stream->buffer)
            wide |= stream->buffer->capacity >= NARROW_LIMIT * xk_itemsize(stream->dtype);
        else
            wide |=
                (double)xk_abs(stream->offset) + reach(&traversal->items, position) +
                    reach(&traversal->steps, position) +
                    (double)(traversal->lane.length * xk_abs(traversal->lane.strides[position])) >=
                NARROW_LIMIT;
    }
    return wide;
}

XkTraversalSpec xk_traversal_spec(const XkTraversal *traversal) {
    return (XkTraversalSpec){.wide = needs_wide_positions(traversal),
                             .lanes = (uint8_t)traversal->lane.length,
                             .stream_count = (uint8_t)traversal->stream_count,
                             .scalar_words = (uint8_t)traversal->scalar_words,
                             .item_digits = (uint8_t)traversal->items.count,
                             .step_digits = (uint8_t)traversal->steps.count};
}

void xk_write_traversal(XkText *text, const XkTraversalSpec *spec) {
    xk_print(text,
             "#define WIDE %d\n#define GUARDS %d\n#define STREAMS %d\n"
             "#define SCALAR_WORDS %d\n#define PARAMETERS %d\n#define ITEM_DIGITS %d\n"
             "#define STEP_DIGITS %d\n%s",
             spec->wide, XK_GUARDS, spec->stream_count, spec->scalar_words, XK_PARAMETERS,
             spec->item_digits, spec->step_digits, xk_traversal_cl);
}

// Writes the kernel's `Arguments`. Hosts and devices are little-endian, so each 64-bit store
// leaves the right low half even when the next one overwrites the rest.
typedef struct {
    size_t used, step;
    unsigned char bytes[8 * (XK_MAX_DIMS + 8) * (XK_MAX_STREAMS + 8)];
} Packer;

static void put(Packer *packer, const int64_t *values, int count) {
    for (int i = 0; i < count; i++, packer->used += packer->step)
        memcpy(packer->bytes + packer->used, &values[i], sizeof values[i]);
}

// For n below 2^31, n / length is (mul_hi(n, magic) + n) >> shift.
static void put_digits(Packer *packer, const XkDigits *digits, int width) {
    for (int i = 0; i < digits->count; i++) {
        int64_t length = digits->axes[i].length, divider[3] = {length, 0, 0};
        if (i + 1 < digits->count && length < NARROW_LIMIT) {
            int shift = xk_ceil_log2(length);
            divider[1] = ((((int64_t)1 << shift) - length) << 32) / length + 1;
            divider[2] = shift;
        }
        put(packer, divider, 3);
        put(packer, digits->axes[i].strides, width);
    }
}

static void pack_arguments(Packer *packer, const XkTraversal *traversal, bool wide) {
    int width = cursor_width(traversal);
    int64_t counts[] = {xk_digits_size(&traversal->items), xk_digits_size(&traversal->steps)};
    int64_t origin[XK_GUARDS + XK_MAX_STREAMS] = {0};
    for (int i = 0; i < traversal->stream_count; i++)
        origin[XK_GUARDS + i] = in_elements(&traversal->streams[i], traversal->streams[i].offset);
    packer->used = packer->step = 8;
    put(packer, (const int64_t *)traversal->scalars, traversal->scalar_words);
    packer->step = wide ? 8 : 4;
    put(packer, counts, 2);
    put(packer, traversal->limits, XK_GUARDS);
    put(packer, traversal->parameters, XK_PARAMETERS);
    put(packer, origin, width);
    put(packer, traversal->lane.strides, width);
    put_digits(packer, &traversal->items, width);
    put_digits(packer, &traversal->steps, width);
    packer->used = (packer->used + 7) / 8 * 8;
}

bool xk_launch_traversal(XkDevice *device, const XkKernel *kernel, const XkTraversal *traversal,
                         const XkTraversalSpec *spec, XkLaunch launch) {
    XkBuffer *buffers[XK_MAX_STREAMS];
    for (int i = 0; i < traversal->stream_count; i++) {
        if (traversal->streams[i].buffer)
            buffers[launch.buffer_count++] = traversal->streams[i].buffer;
    }
    Packer packer;
    pack_arguments(&packer, traversal, spec->wide);
    if (packer.used + launch.buffer_count * sizeof(int64_t) > XK_MAX_ARGUMENT_BYTES)
        return XK_FAIL(XK_ERROR_VALUE,
                       "%s has too many axes that cannot be merged (%d); copy its operands first",
                       kernel->label, spec->item_digits + spec->step_digits);
    launch.buffers = buffers;
    launch.output_count = traversal->output_count;
    launch.arguments = packer.bytes;
    launch.argument_bytes = packer.used;
    return xk_launch(device, kernel, &launch);
}
