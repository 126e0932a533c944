// The bracket around all work on an xpu: settings, the device's lock, and errors.
#ifndef XK_CALL_H
#define XK_CALL_H

#include "python/core.h"

typedef enum {
    SETTING_DEVICE,
    SETTING_FP64,
    SETTING_FUSION,
    SETTING_MATRIX_UNITS,
    SETTING_TRACE,
    SETTING_CACHE_DIR,
    SETTING_COUNT,
} Setting;

typedef struct {
    XkCall core;
    Device *device;
    const char *operation;
} Call;

bool init_calls(PyObject *module);
// The value in force for this thread or task; borrowed.
PyObject *get_setting(Setting setting);

// No Python code may run between these two. Both raise on failure; `end_call` returns `ok`.
bool begin_call(Call *call, Device *device, const char *operation);
bool end_call(const Call *call, bool ok);
// Never waits, so it is safe in a deallocator.
void drop_storage(Device *device, XkStorage *storage);

// Raises the C layers' last error, and returns NULL.
void *raise_last_error(const char *operation, const Device *device);

#endif
