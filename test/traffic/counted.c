/* Leaves the marks that gpu-counts looks for in the simulator's trace. */
#include "traffic.h"

static const char *current;

/* Drawn on the CPU, which is far quicker than a simulated GPU. */
void fill_with_noise(nd_array array) {
    const nd_array drawn = nd_allocate(array.type, array.extent, &(nd_options){.memory = ND_HOST});
    draw_noise(drawn);
    ND_CHECK(nd_copy(array, drawn));
    nd_free(drawn);
}

void count_from_here(int64_t needed) {
    ND_CHECK(nd_wait(ND_DEFAULT_QUEUE));
    const char *path = getenv("CUDASIM_TRACE");
    FILE *trace = path ? fopen(path, "a") : NULL;
    if (!trace) ND_CHECK(nd_report(ND_ERR_IO, "there is no trace: run this through gpu-counts"));
    fprintf(trace, "{\"op\":\"mark\",\"name\":\"%s\",\"bytes\":%lld}\n", current,
            (long long)needed);
    fclose(trace);
}

void observe(const char *name, void (*run)(const nd_type *type), const nd_type *type) {
    current = name;
    run(type);
    count_from_here(0);
}
