#include "core/products.h"
#include "core/transforms.h"
#include "cpu/cpu.h"
#include "cpu/module.h"
#include "cpu/raw/launch.h"

static int count(const char **why) {
    (void)why;
    return 1;
}

static int rate(const nd_device_info *device, ndi_target target) {
    (void)device;
    return target.family == NDI_HOST_FAMILY && target.level <= ndi_cpu_processor()->vector_bytes
               ? target.level
               : 0;
}

static nd_status launch(ndi_stream stream, const ndi_launch *job) {
    (void)stream;
    return job->function->max_threads ? ndi_cpu_launch_grid(job) : ndi_cpu_launch_items(job);
}

const ndi_backend ndi_cpu_backend = {
    .traits = {.owns_host_memory = true,
               .most_blocks = {INT32_MAX, 65535, 65535},
               .most_threads = {1024, 1024, 64},
               .streams_stores = true,
               .unrolls_late = true,
               .unrolls_short_rows = true,
               .most_ranked = 48,
               .sorts_packed_rows = true},
    .tuning = &ndi_cpu_tuning,
    .products = &ndi_cpu_products,
    .transforms = &ndi_cpu_transforms,
    .count = count,
    .describe = ndi_cpu_describe,
    .allocate = ndi_cpu_allocate,
    .release = ndi_cpu_release,
    .trim = ndi_cpu_trim,
    .copy = ndi_cpu_copy,
    .fill = ndi_cpu_fill,
    .sort = ndi_cpu_sort,
    .name_compiler = ndi_cpu_name_compiler,
    .compile = ndi_cpu_compile,
    .rate = rate,
    .load = ndi_cpu_load,
    .find = ndi_cpu_find,
    .unload = ndi_cpu_unload,
    .launch = launch,
    .read_constant = ndi_cpu_read_constant,
    .list_globals = ndi_cpu_list_globals,
};
