#include "bundle/shipping.h"

const char *own_target(void) {
    nd_device_info device;
    OK(nd_device_describe(NULL, &device));
    char *name = keep_memory(16);
    snprintf(name, 16, "sm_%d", device.capability);
    return device.is_gpu ? name : PLAINEST_CPU;
}

void ship(void) {
    setenv("NDCUDA_BUNDLE", temporary("app.ndb"), 1);
    setenv("NDCUDA_NO_COMPILE", "1", 1);
    setenv("NDCUDA_CXX", "/absent/c++", 1);
}

static nd_status run_on(nd_view out, const char *file, const char *function) {
    const nd_kernel kernel = nd_kernel_from_file(temporary(file), function, NULL);
    const nd_status status = nd_for_each(kernel, out.extent, out);
    nd_kernel_free(kernel);
    return status;
}

nd_status try_kernel(const char *file, const char *function) {
    return run_on(field(nd_i32, ND_EXTENT(1)), file, function);
}

int32_t result_of(const char *file, const char *function) {
    const nd_array out = field(nd_i32, ND_EXTENT(1));
    OK(run_on(out, file, function));
    return *(int32_t *)contents(out);
}
