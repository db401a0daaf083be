/* Results as Google Benchmark's JSON. Its own keys are all there; the rest are ndcuda's. */
#include "cli/bench/bench.h"

#include <errno.h>
#include <jansson.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { FORMAT = 1 };

static json_t *baseline; /* The list of its benchmarks. */

void bench_need_json(void) {}

static json_t *context_of(const bench_setting *setting) {
    char date[32], host[256] = "";
    struct tm now;
    strftime(date, sizeof date, "%FT%T+00:00", gmtime_r(&(time_t){time(NULL)}, &now));
    gethostname(host, sizeof host - 1);
    return json_pack("{ss ss ss si si sb s[] ss si ss ss ss si sI sb}", "date", date, "host_name",
                     host, "executable", "ndcuda", "num_cpus", (int)sysconf(_SC_NPROCESSORS_ONLN),
                     "mhz_per_cpu", 0, "cpu_scaling_enabled", false, "caches", "library_build_type",
                     "release", "ndcuda_format", FORMAT, "ndcuda_version", nd_version(), "device",
                     setting->device.id, "device_model", setting->device.model, "device_processors",
                     setting->device.processors, "array_bytes", (json_int_t)setting->bytes,
                     "aligned", setting->aligned);
}

static json_t *entry_of(const bench_result *result, int index) {
    const nd_timing *timing = &result->timing;
    json_t *extent = json_array();
    for (int axis = 0; axis < result->extent.rank; axis++)
        json_array_append_new(extent, json_integer(result->extent.dim[axis]));
    return json_pack("{ss si si ss ss si si si sI sf sf ss sf sf sf sf sf sf sf sf sf so}", "name",
                     result->name, "family_index", index, "per_family_instance_index", 0,
                     "run_name", result->name, "run_type", "iteration", "repetitions", 1,
                     "repetition_index", 0, "threads", 1, "iterations", (json_int_t)timing->calls,
                     "real_time", 1e9 * timing->seconds, "cpu_time", 1e9 * timing->seconds,
                     "time_unit", "ns", "bytes_per_second", result->bytes / timing->seconds,
                     "best_time", 1e9 * timing->best_seconds, "spread", timing->spread, "ratio",
                     timing->ratio, "ratio_spread", timing->ratio_spread, "ratio_to_plain_c",
                     result->of_plain, "ratio_to_cub", result->of_cub, "ratio_to_direct",
                     result->of_direct, "ratio_to_forward", result->of_forward, "extent", extent);
}

static nd_status write_json(const char *path, void *root) {
    if (json_dump_file(root, path, JSON_INDENT(2) | JSON_REAL_PRECISION(6)) == 0) return ND_OK;
    char message[128];
    snprintf(message, sizeof message, "cannot write the results: %s", strerror(errno));
    return nd_report(ND_ERR_IO, message);
}

void bench_save(const char *path, const bench_setting *setting, const bench_result *results,
                int count) {
    json_t *list = json_array();
    for (int i = 0; i < count; i++) json_array_append_new(list, cli_need(entry_of(&results[i], i)));
    json_t *root =
        cli_need(json_pack("{so so}", "context", context_of(setting), "benchmarks", list));
    struct stat info;
    const bool is_stream = stat(path, &info) == 0 && !S_ISREG(info.st_mode);
    cli_check(is_stream ? write_json(path, root) : nd_replace_file(path, write_json, root));
    json_decref(root);
}

static json_t *parse(const char *path, json_error_t *error) {
    FILE *file = fopen(path, "rbe");
    if (!file) cli_die(CLI_USAGE, "cannot read the baseline \"%s\": %s", path, strerror(errno));
    (void)!fscanf(file, "\xef\xbb\xbf"); /* An editor's byte-order mark. */
    json_t *root = json_loadf(file, 0, error);
    fclose(file);
    if (!root)
        cli_die(CLI_USAGE, "the baseline \"%s\" is damaged at line %d: %s", path, error->line,
                error->text);
    return root;
}

static bool unpack(json_t *entry, json_error_t *error, const char **name, double *ratio,
                   double *spread) {
    return json_unpack_ex(entry, error, 0, "{ss sF sF}", "name", name, "ratio", ratio,
                          "ratio_spread", spread) == 0;
}

void bench_load_baseline(const char *path, const bench_setting *setting) {
    json_error_t error;
    json_t *root = parse(path, &error);
    const char *model = NULL, *name = NULL;
    int format = 0, processors = 0, aligned = 0;
    json_int_t bytes = 0;
    if (json_unpack(root, "{s{si}}", "context", "ndcuda_format", &format) == 0 && format > FORMAT)
        cli_die(CLI_USAGE, "the baseline \"%s\" has format %d, from a later ndcuda", path, format);
    bool whole =
        json_unpack_ex(root, &error, 0, "{s{ss si sI sb} s[] so}", "context", "device_model",
                       &model, "device_processors", &processors, "array_bytes", &bytes, "aligned",
                       &aligned, "benchmarks", "benchmarks", &baseline) == 0;
    for (size_t i = 0; whole && i < json_array_size(baseline); i++) {
        double ratio = 0, spread = 0;
        whole = unpack(json_array_get(baseline, i), &error, &name, &ratio, &spread);
        if (whole && (ratio <= 0 || spread < 0))
            cli_die(CLI_USAGE, "the baseline \"%s\" is damaged: %s has ratio %g and spread %g",
                    path, name, ratio, spread);
    }
    if (!whole)
        cli_die(CLI_USAGE, "the baseline \"%s\" is damaged, or not from ndcuda bench --json: %s",
                path, error.text);
    if (strcmp(model, setting->device.model) != 0 || processors != setting->device.processors)
        cli_die(CLI_USAGE,
                "the baseline \"%s\" is from another device: %s with %d processors, not %s with %d",
                path, model, processors, setting->device.model, setting->device.processors);
    if (bytes != setting->bytes || (aligned != 0) != setting->aligned)
        cli_die(CLI_USAGE, "the baseline \"%s\" is of other sizes: it was made with --size %g%s",
                path, (double)bytes / (1 << 20), aligned ? " --aligned" : "");
    json_incref(baseline);
    json_decref(root);
}

bool bench_baseline_of(const char *name, double *ratio, double *spread) {
    for (size_t i = 0; i < json_array_size(baseline); i++) {
        const char *own = NULL;
        if (unpack(json_array_get(baseline, i), NULL, &own, ratio, spread) &&
            strcmp(own, name) == 0)
            return true;
    }
    return false;
}
