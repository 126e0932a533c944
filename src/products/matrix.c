#include "products/matrix.h"

XkMatrix xk_matrix_of(const XkView *view, bool is_right_operand) {
    const XkLayout *layout = &view->layout;
    int64_t itemsize = xk_itemsize(view->dtype);
    int outer = is_right_operand, inner = !is_right_operand;
    return (XkMatrix){layout->offset / itemsize, layout->strides[outer] / itemsize,
                      layout->strides[inner] / itemsize, layout->shape[outer],
                      layout->shape[inner]};
}

int64_t xk_scratch_budget(const XkDevice *device) {
    int64_t unused = device->total_memory - device->stats.memory_in_use;
    return xk_min(xk_min(device->total_memory / 8, unused / 2), device->max_allocation);
}

bool xk_has_matrix_units(const XkCall *call) {
    return call->matrix_units && call->device->ptx_generation >= 80 &&
           !call->device->refuses_matrix_units;
}

bool xk_is_compute_gpu(const XkDevice *device) {
    int generation = device->ptx_generation;
    return generation == 80 || generation == 90 || generation == 100;
}

int64_t xk_matrix_unit_memory(const XkDevice *device) {
    return (!xk_is_compute_gpu(device) ? 96 : device->ptx_generation < 90 ? 160 : 200) << 10;
}
