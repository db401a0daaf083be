/* What stands in for json.c in a build without Jansson. */
#include "cli/bench/bench.h"

void bench_need_json(void) {
    cli_die(EXIT_FAILURE,
            "this ndcuda was built without Jansson (install libjansson-dev and build it again)");
}

void bench_save(const char *path, const bench_setting *setting, const bench_result *results,
                int count) {
    (void)path, (void)setting, (void)results, (void)count;
    bench_need_json();
}

void bench_load_baseline(const char *path, const bench_setting *setting) {
    (void)path, (void)setting;
    bench_need_json();
}

bool bench_baseline_of(const char *name, double *ratio, double *spread) {
    (void)name;
    *ratio = *spread = 0;
    return false;
}
