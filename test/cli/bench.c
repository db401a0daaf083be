/* `ndcuda bench`. Baselines are made up, so that no test depends on how fast anything runs. */
#include "support.h"

SUITE(bench);

#define BENCH(...)                                                                                 \
    TOOL("bench", "--quick", "--device=cpu", "--size=0.25", "--filter=copy/s", __VA_ARGS__)

/* Saves a baseline as "old.json". */
static void save_baseline(void) {
    require_part("jansson");
    ENDS(BENCH("--json", "old.json"), 0, "copy/step");
}

/* Writes "new.json" from it, with a sed script. */
static void edit_baseline(const char *script) {
    write_temporary("new.json", RUN("sed", "-E", script, "old.json").out);
}

Test(bench, every_case_gives_the_right_result) {
    ENDS(TOOL("bench", "--calls=0", "--size=0.02"), 0, "latency/cached-run     right");
}

Test(bench, gradients_are_checked_beside_their_forward_pass) {
    ENDS(TOOL("bench", "--quick", "--device=cpu", "--size=0.1", "--filter=gradient/window"), 0,
         "times the forward pass");
}

Test(bench, cub_does_the_same_work_on_a_gpu) {
    const ending run = TOOL("bench", "--calls=1", "--size=0.2",
                            "--filter=^(sum/all|scan/(all|i32)|histogram|select|sort)");
    int checked = 0;
    for (const char *at = run.out; (at = strstr(at, "right, and so is CUB")); at++) checked++;
    cr_assert(run.code == 0 && checked == (on_gpu() ? 8 : 0), "%s%s", run.out, run.errors);
}

Test(bench, results_have_google_benchmarks_form) {
    save_baseline();
    numpy(
        "import json\nall = json.load(open('old.json'))\nassert all['context']['device'] == 'cpu'\n"
        "first, second = all['benchmarks']\nassert first['name'] == 'copy/section' and "
        "first['time_unit'] == 'ns'\n"
        "assert min(first[key] for key in 'real_time cpu_time iterations bytes_per_second "
        "ratio'.split()) > 0");
}

Test(bench, a_regression_fails_the_comparison_and_a_gain_does_not) {
    save_baseline();
    edit_baseline("s/\"ratio\": [^,]*/\"ratio\": 1e6/");
    ENDS(BENCH("--compare", "new.json"), 1, "2 of 2 cases have fallen behind");
    edit_baseline(
        "s/\"ratio\": [^,]*/\"ratio\": 1e-6/; s/copy.step/gone/; 1s/^/\xef\xbb\xbf/; s/$/\r/");
    ENDS(BENCH("--compare", "new.json", "--json", "new.json"), 0, "not in the baseline");
}

Test(bench, a_baseline_with_no_ratio_to_cub_still_opens) {
    save_baseline();
    cr_assert(strstr(read_whole(temporary("old.json"), NULL), "ratio_to_cub"));
    edit_baseline("/ratio_to_cub/d; s/\"ratio\": [^,]*/\"ratio\": 1e-6/");
    ENDS(BENCH("--compare", "new.json"), 0, "of the baseline");
}

Test(bench, a_baseline_that_does_not_suit_is_explained) {
    static const char *const cases[][2] = {
        {"30q", "is damaged at line"},
        {"/\"ratio\"/d", "not from ndcuda bench --json"},
        {"s/\"ratio\": [^,]*/\"ratio\": 0/", "copy/section has ratio 0"},
        {"s/(\"device_model\": \")/\\1H100 /", "from another device: H100"},
        {"s/(\"array_bytes\": )[0-9]*/\\11048576/", "made with --size 1"},
        {"s/(\"ndcuda_format\": )1/\\12/", "from a later ndcuda"},
        {"s/copy/other/", "none of these cases"}};
    save_baseline();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        edit_baseline(cases[i][0]);
        ENDS(BENCH("--compare", "new.json"), 2, cases[i][1]);
    }
    ENDS(BENCH("--compare", "absent.json"), 2, "absent.json");
}

Test(bench, wrong_usage_is_refused_before_any_work) {
    ENDS(TOOL("bench", "--list", "--filter=^scan"), 0, "scan/all\nscan/rows\n");
    ENDS(TOOL("bench", "--filter=("), 2, "not a regular expression");
    ENDS(TOOL("bench", "--filter=nothing"), 2, "no case matches");
    ENDS(TOOL("bench", "--size=0"), 2, "--size 0");
    require_part("jansson");
    ENDS(BENCH("--json", "no/such.json"), 1, "no/such.json");
}

Test(bench, a_simulated_gpu_is_not_timed) {
    if (!on_gpu() || !getenv("CUDASIM")) cr_skip_test("needs the simulator");
    ENDS(TOOL("bench", "--quick"), 1, "simulated");
}
