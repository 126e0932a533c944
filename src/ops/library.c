#include "ops/library.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MAX_NAME = 64, SPARE_LANES = 4 };

// A definition, with the dtypes that stand for T and S if it is a template.
typedef struct {
    const XkDefinition *definition;
    int t, s;
    bool vector;
} Instance;

typedef struct {
    XkText *source;
    XkText seen; // Names, each between spaces.
    unsigned conditions;
    int lanes;
} Linker;

unsigned xk_library_conditions(const XkDevice *device, bool emulate64) {
    return (emulate64 ? XK_IF_SOFT64 : 0) | (device->flushes_float32 ? XK_IF_FLUSH32 : 0) |
           (device->rounds_float32_division ? XK_IF_ROUNDED_DIVISION32 : 0) |
           (device->has_float32_fma ? XK_IF_FMA32 : 0);
}

// Reads a dtype's tag from the start of `*name`, or returns -1.
static int take_dtype(const char **name) {
    for (int dtype = 0; dtype < XK_KERNEL_TYPE_COUNT; dtype++) {
        size_t length = strlen(xk_dtypes[dtype].tag);
        if (strncmp(*name, xk_dtypes[dtype].tag, length) == 0) {
            *name += length;
            return dtype;
        }
    }
    return -1;
}

static bool is_emulated(int dtype, unsigned conditions) {
    return dtype >= 0 && conditions & XK_IF_SOFT64 && xk_dtype_in(dtype, XK_SET_NEEDS_FP64);
}

static bool find(const char *name, unsigned conditions, Instance *instance) {
    if (is_emulated(instance->t, conditions) || is_emulated(instance->s, conditions))
        conditions |= XK_IF_EMULATED;
    if (instance->vector)
        conditions |= XK_IF_VECTOR;
    int low = 0, high = xk_definition_count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (strcmp(xk_definitions[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < xk_definition_count && strcmp(xk_definitions[low].name, name) == 0; low++) {
        const XkDefinition *candidate = instance->definition = &xk_definitions[low];
        if ((candidate->required & ~conditions) == 0 && (candidate->forbidden & conditions) == 0 &&
            (instance->t < 0 || xk_dtype_in(instance->t, candidate->t_dtypes)) &&
            (instance->s < 0 || xk_dtype_in(instance->s, candidate->s_dtypes)))
            return true;
    }
    return false;
}

// Splits "f32v_add" into float32, vector and "_add". NULL if the name has no such form.
static const char *split_name(const char *name, Instance *instance) {
    *instance = (Instance){.t = take_dtype(&name), .s = -1};
    instance->vector = *name == 'v';
    name += instance->vector;
    return instance->t >= 0 && (*name == '_' || *name == '\0') ? name : NULL;
}

static bool resolve(const char *name, unsigned conditions, Instance *instance) {
    *instance = (Instance){.t = -1, .s = -1};
    if (find(name, conditions, instance))
        return true;
    const char *suffix = split_name(name, instance);
    if (!suffix)
        return false;
    if (strncmp(suffix, "_from_", strlen("_from_")) == 0) {
        const char *rest = suffix + strlen("_from_");
        instance->s = take_dtype(&rest);
        if (instance->s >= 0)
            suffix = instance->s == instance->t ? "_from_T" : "_from_S";
    }
    char template_name[MAX_NAME];
    snprintf(template_name, sizeof template_name, "T%s", suffix);
    return find(template_name, conditions, instance);
}

bool xk_library_has(unsigned conditions, const char *name_format, ...) {
    char name[MAX_NAME];
    va_list values;
    va_start(values, name_format);
    vsnprintf(name, sizeof name, name_format, values);
    va_end(values);
    Instance instance;
    return resolve(name, conditions, &instance);
}

// The dtype that a capital letter stands for, or -1.
static int placeholder(const Instance *instance, char letter) {
    switch (instance->t < 0 ? '\0' : letter) {
    case 'T':
        return instance->t;
    case 'S':
        return instance->s;
    case 'R':
        return xk_dtypes[instance->t].real;
    case 'U':
        return xk_dtypes[instance->t].bits;
    case 'W':
        return xk_itemsize(instance->t) <= 4 ? XK_U32 : XK_U64;
    default:
        return -1;
    }
}

// Placeholders are whole words, or parts of a word between underscores.
static void instantiate(const Instance *instance, XkText *text) {
    const char *start = instance->definition->text;
    for (const char *c = start; *c; c++) {
        bool alone =
            (c == start || !isalnum((unsigned char)c[-1])) && !isalnum((unsigned char)c[1]);
        int dtype = alone ? placeholder(instance, *c) : -1;
        if (dtype >= 0)
            xk_print(text, "%s%s", xk_dtypes[dtype].tag, instance->vector ? "v" : "");
        else
            xk_text_add(text, c, 1);
    }
}

static void define_type(Linker *linker, const char *name, const Instance *instance) {
    const XkDtypeInfo *info = &xk_dtypes[instance->t];
    bool emulated = is_emulated(instance->t, linker->conditions);
    int width = (instance->vector ? linker->lanes : 1) * info->size / xk_dtypes[info->real].size;
    if (!emulated && xk_dtype_in(instance->t, XK_SET_NEEDS_FP64))
        xk_print(linker->source, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
    xk_print(linker->source, "typedef %s%.0d %s;\n", emulated ? "ulong" : info->cl_type,
             width > 1 ? width : 0, name);
}

static void link_text(Linker *linker, const XkText *text);

static void link_name(Linker *linker, const char *name) {
    char spaced[MAX_NAME + 2];
    snprintf(spaced, sizeof spaced, " %s ", name);
    if (strstr(xk_text_string(&linker->seen), spaced))
        return;
    xk_print(&linker->seen, "%s", spaced);
    Instance instance;
    const char *suffix = split_name(name, &instance);
    if (suffix && !*suffix) {
        define_type(linker, name, &instance);
    } else if (resolve(name, linker->conditions, &instance)) {
        XkText text = {0};
        instantiate(&instance, &text);
        link_text(linker, &text);
        xk_text_free(&text);
    }
}

static void link_text(Linker *linker, const XkText *text) {
    linker->source->failed |= text->failed;
    for (const char *c = xk_text_string(text); *c;) {
        int length = 0;
        while (isalnum((unsigned char)c[length]) || c[length] == '_')
            length++;
        if (length > 0 && length < MAX_NAME && !isdigit((unsigned char)*c)) {
            char name[MAX_NAME];
            snprintf(name, sizeof name, "%.*s", length, c);
            link_name(linker, name);
        }
        c += length ? length : 1;
    }
    xk_print(linker->source, "%s\n", xk_text_string(text));
}

void xk_link(XkText *source, const XkText *body, unsigned conditions, int lanes) {
    Linker linker = {
        .source = source, .conditions = conditions, .lanes = lanes > 1 ? lanes : SPARE_LANES};
    // A fused expression must round where the separate operations would.
    xk_print(source, "#pragma OPENCL FP_CONTRACT OFF\n#define LANES %d\n%s", lanes, xk_common_cl);
    link_text(&linker, body);
    source->failed |= linker.seen.failed;
    xk_text_free(&linker.seen);
}
