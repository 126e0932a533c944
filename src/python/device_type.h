// `Device`, and finding devices by name.
#ifndef XK_DEVICE_TYPE_H
#define XK_DEVICE_TYPE_H

#include "python/core.h"

bool init_devices(PyObject *module);
// Takes a Device or its name; NULL and None stand for the default device.
Device *resolve_device(PyObject *specification);
// The xpus that have been looked for so far: none before the first use.
int known_xpu_count(void);
Device *known_xpu(int index);
const char *kind_name(XkDeviceKind kind);

#endif
