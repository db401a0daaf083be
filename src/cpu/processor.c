/* What this processor is, and has. */
#include "cpu/cpu.h"

#include <pthread.h>
#include <unistd.h>

static void read_model(char *model, size_t capacity) {
    snprintf(model, capacity, "CPU");
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file) return;
    char line[256], name[200];
    for (int i = 0; i < 16 && fgets(line, sizeof line, file); i++)
        if (sscanf(line, "model name : %199[^\n]", name) == 1)
            snprintf(model, capacity, "%s", name);
    fclose(file);
}

static bool read_cache_fact(int level, const char *fact, char *text, int capacity) {
    char path[96];
    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu0/cache/index%d/%s", level, fact);
    FILE *file = fopen(path, "re");
    const bool read = file && fgets(text, capacity, file);
    if (file) fclose(file);
    return read;
}

/* All last-level caches together. sysconf would count a whole socket's in a virtual machine. */
static int64_t measure_cache(void) {
    char size[32], sharers[1024];
    for (int level = 3; level >= 2; level--) {
        if (!read_cache_fact(level, "size", size, sizeof size) ||
            !read_cache_fact(level, "shared_cpu_map", sharers, sizeof sharers))
            continue;
        int64_t count = 0;
        for (const char *digit = sharers; *digit; digit++)
            count += __builtin_popcountl(strtoul((char[]){*digit, '\0'}, NULL, 16));
        return strtol(size, NULL, 10) * 1024 *
               ndi_ceil_div(sysconf(_SC_NPROCESSORS_ONLN), ndi_max(count, 1));
    }
    return 0;
}

static int measure_vectors(void) {
    int bytes = 16;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi2"))
        bytes = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                        __builtin_cpu_supports("avx512dq")
                    ? 64
                    : 32;
#endif
    const char *limit = ndi_setting("NDCUDA_VECTOR_BITS");
    while (limit && bytes > 16 && 8L * bytes > strtol(limit, NULL, 10)) bytes /= 2;
    return bytes;
}

static ndi_processor processor;

static void examine(void) {
    processor.cache_bytes = measure_cache();
    processor.vector_bytes = measure_vectors();
    processor.movers = &ndi_movers_16;
#ifdef __x86_64__
    if (processor.vector_bytes > 16)
        processor.movers = processor.vector_bytes == 64 ? &ndi_movers_64 : &ndi_movers_32;
#endif
}

const ndi_processor *ndi_cpu_processor(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, examine);
    return &processor;
}

nd_status ndi_cpu_describe(int ordinal, nd_device_info *info) {
    *info = (nd_device_info){.id = "cpu",
                             .ordinal = ordinal,
                             .processors = ndi_cpu_threads(),
                             .memory_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
                             .cache_bytes = ndi_cpu_processor()->cache_bytes};
    read_model(info->model, sizeof info->model);
    return ND_OK;
}
