/* `ndcuda bench`: checks each case, times it, and judges it against a baseline. */
#include "cli/bench/bench.h"
#include "cli/bench/libraries.h"

#include <math.h>
#include <regex.h>

static const char usage[] =
    "Usage: ndcuda bench [OPTION...]\n"
    "Checks and times each case, in turns with a plain copy of as many bytes.\n"
    "On a GPU, CUB is timed beside the cases that it can do. Products and transforms are timed\n"
    "beside a direct call of their library, and gradients beside their program with no tape.\n\n"
    "  --quick          every case, on less data and in fewer rounds\n"
    "  --filter REGEX   only the cases whose names match\n"
    "  --list           print those names\n"
    "  --device DEVICE  cpu, cuda or cuda:N\n"
    "  --size MIB       of each array (default: well beyond the last-level cache)\n"
    "  --aligned        sizes that are multiples of 32, in place of odd ones\n"
    "  --json FILE      save the results, in Google Benchmark's format\n"
    "  --compare FILE   fail if a case has fallen behind such results\n"
    "  --calls N        time nothing: check each case and run it N more times, for a profiler\n\n"
    "Exit status: 0 on success, 1 on a wrong result or a regression, 2 on wrong usage or a bad\n"
    "baseline.\n";

enum { MAX_CASES = 128, ATTEMPTS = 4 };

typedef struct request {
    bench_setting setting;
    const char *filter, *json, *baseline;
    bool quick, lists;
    int64_t calls;     /* -1 to time. */
    const char *rival; /* The heading of what does the same work without ndcuda. */
    bool is_simulated;
} request;

/* Fills in what depends on the device. `mebibytes` is 0 if no size was asked for. */
static void suit_device(request *own, double mebibytes) {
    nd_device_info *device = &own->setting.device;
    cli_check(nd_device_describe(NULL, device));
    const double cache = (double)device->cache_bytes / (1 << 20);
    double usual =
        own->quick ? fmin(fmax(64, ceil(1.25 * cache)), 96) : fmax(256, ceil(2.5 * cache));
    own->rival = "of plain C";
    if (device->is_gpu) {
        usual = floor(fmin(4 * usual, (double)device->memory_bytes / (16 << 20)));
        own->rival = "of CUB";
        own->is_simulated = getenv("CUDASIM");
    }
    own->setting.bytes = (int64_t)((mebibytes > 0 ? mebibytes : usual) * (1 << 20));
}

static request parse_options(int argc, char **argv) {
    static const struct option options[] = {{"quick", 0, NULL, 'q'},
                                            {"filter", 1, NULL, 'f'},
                                            {"list", 0, NULL, 'l'},
                                            {"device", 1, NULL, 'd'},
                                            {"size", 1, NULL, 's'},
                                            {"aligned", 0, NULL, 'a'},
                                            {"json", 1, NULL, 'j'},
                                            {"compare", 1, NULL, 'c'},
                                            {"calls", 1, NULL, 'n'},
                                            CLI_HELP,
                                            {0}};
    request own = {.filter = "", .calls = -1};
    double mebibytes = 0;
    for (int option; (option = cli_next_option(argc, argv, "", options, usage)) != -1;) {
        switch (option) {
        case 'q': own.quick = true; break;
        case 'f': own.filter = optarg; break;
        case 'l': own.lists = true; break;
        case 'd': setenv("NDCUDA_DEVICE", optarg, 1); break;
        case 'a': own.setting.aligned = true; break;
        case 'j': own.json = optarg; break;
        case 'c': own.baseline = optarg; break;
        case 'n': own.calls = cli_integer(optarg, "--calls", 0, INT32_MAX); break;
        case 's':
            mebibytes = cli_real(optarg, "--size");
            if (!(mebibytes >= 0.01 && mebibytes <= 1e6))
                cli_die(CLI_USAGE, "--size %s is not from 0.01 to 1000000", optarg);
            break;
        default: cli_die(CLI_USAGE, "\"%s\" is not an option", optarg);
        }
    }
    if (own.calls >= 0 && (own.json || own.baseline))
        cli_die(CLI_USAGE, "--calls gives no times to save or compare");
    suit_device(&own, mebibytes);
    return own;
}

static bool can_run(const bench_case *what) {
    if (what->needs_cuda && !strstr(nd_build_parts(), "+cuda")) return false;
    if (!what->library || bench_has_library(what->library)) return true;
    fprintf(stderr, "SKIPPED: %s, which needs the device's %s (see ndcuda info)\n", what->name,
            what->library);
    return false;
}

static int choose_cases(const char *filter, const bench_case **chosen) {
    const bench_case *const lists[] = {bench_layouts,    bench_kernels,    bench_raw,
                                       bench_operations, bench_everyday,   bench_simulation,
                                       bench_products,   bench_transforms, bench_tables,
                                       bench_gradients,  bench_latencies,  NULL};
    regex_t pattern;
    if (regcomp(&pattern, filter, REG_EXTENDED | REG_NOSUB) != 0)
        cli_die(CLI_USAGE, "\"%s\" is not a regular expression", filter);
    int count = 0;
    for (const bench_case *const *list = lists; *list; list++)
        for (const bench_case *each = *list; each->name; each++)
            if (regexec(&pattern, each->name, 0, NULL, 0) == 0 && can_run(each))
                chosen[count++] = each;
    regfree(&pattern);
    if (count == 0) cli_die(CLI_USAGE, "no case matches \"%s\"; --list names them", filter);
    return count;
}

static bool is_right(bench_job *job) {
    const int kept = job->owned_count;
    const bool agrees = job->what->check(job);
    while (job->owned_count > kept) nd_free(job->owned[--job->owned_count]);
    return agrees;
}

static void begin_checked(bench_job *job, const bench_case *what, const request *own) {
    cli_progress("%s", what->name);
    bench_begin(job, what, own->setting.bytes, own->setting.aligned);
    cli_check(what->run(job));
    if (!is_right(job)) cli_die(EXIT_FAILURE, "%s gives a wrong result", what->name);
    if (!what->cub || !job->on_gpu || job->count > INT32_MAX) return;

    const nd_view result = bench_prepare_cub(job);
    cli_check(bench_run_cub(job));
    cli_check(nd_eval(job->to, "a", result));
    job->tolerance = 1e-2; /* CUB adds floats up in float. */
    if (!is_right(job)) cli_die(EXIT_FAILURE, "CUB gives a wrong result for %s", what->name);
}

static void run_untimed(const bench_case *what, const request *own) {
    bench_job job;
    begin_checked(&job, what, own);
    for (int64_t call = 0; call < own->calls; call++) {
        cli_check(what->run(&job));
        if (job.cub.work) cli_check(bench_run_cub(&job));
    }
    bench_end(&job);
    cli_progress("%s", "");
    printf("%-22s right%s; %lld elements, %.0f bytes\n", what->name,
           job.cub.work ? ", and so is CUB" : "", (long long)job.count, job.bytes);
}

static bench_result measure(const bench_case *what, const request *own) {
    bench_job job;
    begin_checked(&job, what, own);
    bench_prepare_yardstick(&job);
    bench_result result = {
        .name = what->name, .on_gpu = job.on_gpu, .extent = job.extent, .bytes = job.bytes};
    nd_timing_options options = {.rounds = own->quick ? 7 : 21, .reference = bench_yardstick};
    if (job.bytes == 0) options.rounds = own->quick ? 3 : 9;
    cli_check(nd_time(what->run, &job, &options, &result.timing));
    options.reference = job.cub.work ? bench_run_cub : job.on_gpu ? NULL : what->plain;
    if (options.reference) {
        nd_timing beside;
        cli_check(nd_time(what->run, &job, &options, &beside));
        *(job.on_gpu ? &result.of_cub : &result.of_plain) = beside.ratio;
    }
    if ((options.reference = what->direct ? what->direct : what->forward)) {
        nd_timing beside;
        cli_check(nd_time(what->run, &job, &options, &beside));
        *(what->direct ? &result.of_direct : &result.of_forward) = beside.ratio;
    }
    bench_end(&job);
    cli_progress("%s", "");
    return result;
}

/* A case may lose a quarter of its ratio, and up to 40% if the rounds were uneven. Noise passes and
 * a regression does not, so one that loses more is measured again, on fresh arrays. */
static bool keeps_up(const bench_case *what, const request *own, double ratio, double spread,
                     bench_result *best) {
    for (int attempt = 1;; attempt++) {
        const double allowed = fmin(0.4, 0.25 + (spread + best->timing.ratio_spread) / 2);
        if (best->timing.ratio >= (1 - allowed) * ratio) return true;
        if (attempt == ATTEMPTS) return false;
        const bench_result again = measure(what, own);
        if (again.timing.ratio > best->timing.ratio) *best = again;
    }
}

static void print_result(const bench_result *result) {
    const nd_timing *timing = &result->timing;
    printf("%-22s%10s%7.0f%%", result->name, cli_show_time(timing->seconds).text,
           100 * timing->spread);
    if (result->bytes > 0)
        printf("%9.1f%9.2f", result->bytes / timing->seconds / 1e9, timing->ratio);
    const double beside = result->on_gpu ? result->of_cub : result->of_plain;
    if (beside > 0) printf("%12.2f", beside);
    if (result->of_direct > 0) printf("   %.2f of a direct call", result->of_direct);
    if (result->of_forward > 0) printf("   %.1f times the forward pass", 1 / result->of_forward);
    if (result->on_gpu && strcmp(result->name, "latency/launch") == 0)
        printf("   %.2f times a bare launch", 1 / timing->ratio);
}

/* Returns the number of regressions. */
static int measure_all(const request *own, const bench_case **cases, int count,
                       bench_result *results) {
    const nd_device_info *device = &own->setting.device;
    printf("%s: %s, %d processors; arrays of %g MiB\n%-22s%10s%8s%9s%9s%12s\n", device->id,
           device->model, device->processors, (double)own->setting.bytes / (1 << 20), "case",
           "median", "spread", "GB/s", "of copy", own->rival);
    int regressions = 0;
    for (int i = 0; i < count; i++) {
        double ratio = 0, spread = 0;
        results[i] = measure(cases[i], own);
        const bool known = own->baseline && bench_baseline_of(cases[i]->name, &ratio, &spread);
        const bool behind = known && !keeps_up(cases[i], own, ratio, spread, &results[i]);
        print_result(&results[i]);
        if (known)
            printf("   %.2f of the baseline%s", results[i].timing.ratio / ratio,
                   behind ? ": REGRESSION" : "");
        printf("%s\n", own->baseline && !known ? "   not in the baseline" : "");
        fflush(stdout);
        regressions += behind;
    }
    return regressions;
}

static void open_baseline(const request *own, const bench_case **cases, int count) {
    bench_load_baseline(own->baseline, &own->setting);
    for (int i = 0; i < count; i++)
        if (bench_baseline_of(cases[i]->name, &(double){0}, &(double){0})) return;
    cli_die(CLI_USAGE, "the baseline \"%s\" has none of these cases", own->baseline);
}

static nd_status run_request(void *context) {
    const request *own = context;
    const bench_case *cases[MAX_CASES];
    const int count = choose_cases(own->filter, cases);
    for (int i = 0; i < count && own->lists; i++) puts(cases[i]->name);
    for (int i = 0; i < count && !own->lists && own->calls >= 0; i++) run_untimed(cases[i], own);
    if (own->lists || own->calls >= 0) return ND_OK;

    if (own->is_simulated)
        cli_die(EXIT_FAILURE, "the GPU is simulated, so its times would mean nothing (make traffic "
                              "counts its memory traffic)");
    if (own->json) bench_need_json();
    if (own->json) cli_check_writable(own->json);
    if (own->baseline) open_baseline(own, cases, count);
    static bench_result results[MAX_CASES];
    const int regressions = measure_all(own, cases, count, results);
    if (own->json) bench_save(own->json, &own->setting, results, count);
    if (regressions)
        cli_die(EXIT_FAILURE, "%d of %d cases have fallen behind \"%s\"", regressions, count,
                own->baseline);
    return ND_OK;
}

int cli_bench(int argc, char **argv) {
    request own = parse_options(argc, argv);
    /* CUB and the bare calls run on whichever GPU is current. */
    cli_check(nd_with_device(ND_DEFAULT_QUEUE, run_request, &own));
    return EXIT_SUCCESS;
}
