#include "cuda/trace.h"

static const char *path;
static long taken;

void start_trace(void) {
    if (!getenv("CUDASIM")) cr_skip_test("needs the simulator's trace");
    path = write_temporary("trace", "");
    setenv("CUDASIM_TRACE", path, 1);
    require_gpus(1);
}

const char *take_trace(void) {
    OK(nd_trim());
    FILE *file = fopen(path, "r");
    cr_assert(file && fseek(file, 0, SEEK_END) == 0);
    long size = ftell(file) - taken;
    char *text = keep_memory(size);
    cr_assert(fseek(file, taken, SEEK_SET) == 0 && fread(text, 1, size, file) == (size_t)size);
    fclose(file);
    taken += size;
    return text;
}

int count_in(const char *trace, const char *text) {
    int count = 0;
    for (const char *at = strstr(trace, text); at; at = strstr(at + 1, text)) count++;
    return count;
}

double total_in(const char *trace, const char *key) {
    char quoted[64];
    double total = 0;
    int length = snprintf(quoted, sizeof quoted, "\"%s\":", key);
    for (const char *at = strstr(trace, quoted); at; at = strstr(at + 1, quoted))
        total += strtod(at + length, NULL);
    return total;
}

double efficiency_in(const char *trace, const char *access) {
    char bytes[32], sectors[32];
    snprintf(bytes, sizeof bytes, "%s_bytes", access);
    snprintf(sectors, sizeof sectors, "%s_sectors", access);
    return total_in(trace, bytes) / (32 * total_in(trace, sectors));
}
