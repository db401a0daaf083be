/* The ndcuda tool, run as a user would. */
#include "support.h"

static void write_inputs(void) {
    write_temporary("scale.cu",
                    "void scale(auto i, auto out, auto in, float k) {\n  out[i] = in[i] * k;\n}\n");
    OK(nd_save(temporary("in.npy"), counting(ND_EXTENT(2, 3))));
}

TestSuite(tool, .init = write_inputs, .fini = clean_up, .timeout = 300);

#define SCALE(...) TOOL("run", "scale.cu", "scale", __VA_ARGS__)

Test(tool, run_saves_prints_and_compares) {
    ENDS(SCALE("out=zeros:f32:2x3", "in=in.npy", "-0.5", "--save", "out=out.npy", "--check"), 0,
         "");
    HOLDS(keep(nd_load(temporary("out.npy"), NULL)), float, -0.f, -0.5f, -1, -1.5f, -2, -2.5f);
    ENDS(SCALE("full:f32:2x3:9", "in.npy", "2", "--domain", "1x2"), 0, "[[0, 2, 9],\n [9, 9, 9]]");
    ENDS(SCALE("zeros:f32:2x3", "arange:i32:2x3", "-0.500001", "--expect", "1=out.npy"), 0,
         "agrees");
    ENDS(SCALE("zeros:f32:2x3", "in.npy", "-0.51", "--expect", "1=out.npy"), 1,
         "5 of 6 values differ; the first, at (0, 1), is -0.50999");
    ENDS(SCALE("zeros:f32:2x3", "in.npy", "-0.51", "--expect", "1=out.npy", "--rtol", "0.03"), 0,
         "agrees");
    ENDS(SCALE("zeros:f32:1x3", "in.npy", "1", "--expect", "1=out.npy"), 1,
         "f32 (1, 3) cannot be compared with f32 (2, 3)");
    ENDS(SCALE("zeros:f32:2x3", "in.npy", "1", "--time", "--repeat=3", "--device", "cpu"), 0,
         "of a copy");
    ENDS(SCALE("zeros:f32:2x3", "in.npy", "1", "--source", "--info"), 0, "nd_call(");
}

Test(tool, run_checks_gradients) {
    write_temporary("g.cu", "void k(auto i, auto x, auto n, double grain) {\n"
                            "  const auto *p = &x[i];\n"
                            "  x[i] = n[i] ? rint(*p / grain) * grain : *p * max(*p, 2 * *p) + "
                            "abs(*p) + max(*p, 0); }");
    write_temporary("raw.cu", "__global__ void raw(double *x) { *x *= 2; }");
#define CHECKED(...) TOOL("run", "g.cu", __VA_ARGS__, "--gradient-check")
    ENDS(CHECKED("k", "x=normal:f64:50", "zeros:i32:50", "0"), 0,
         "gradient of x: agrees at 40 of 50");
    ENDS(CHECKED("k", "x=full:f64:2:1e-8", "zeros:i32:2", "0"), 0, "2 are at kinks");
    ENDS(CHECKED("k", "x=normal:f64:3", "ones:i32:3", "1e-13"), 1,
         "gradient of x: 3 of 3 values differ; the first, at (0), is 0 and not ");
    ENDS(TOOL("run", "raw.cu", "raw", "ones:f64:1", "--grid", "1", "--block", "1",
              "--gradient-check"),
         1, "nd_launch of raw, which has no");
    ENDS(SCALE("zeros:i32:2x3", "in.npy", "1", "--gradient-check"), 2,
         "needs an array of f32 or f64");
}

Test(tool, run_makes_every_kind_of_argument) {
    write_temporary(
        "all.cu",
        "void all(auto, auto out, auto u, auto n, auto k, auto v, auto big, auto f, bool yes) {\n"
        "  out() = u(0) >= 2 && u(0) < 3 && n(0) == 5 && k(0).y == 7 && v(1, 0) == 3 && big == 1L "
        "<< 40 && sizeof f == 4 && yes && X == 2; }");
    ENDS(TOOL("run", "all.cu", "all", "ok=zeros:bool:", "uniform:f32:1:2:3", "normal:f64:1:5:0",
              "integers:u8x2:1:7:8", "f32x2x2:1,2,3,4", "1099511627776", "0.5f", "true", "-DX=2",
              "--seed", "3", "--print", "ok"),
         0, "\ntrue");
}

Test(tool, run_compares_devices_and_launches_raw_kernels) {
    require_gpus(1);
    ENDS(SCALE("zeros:f32:9", "in=uniform:f32:9", "3", "--compare", "--tolerance", "0"), 0,
         "in, GPU against CPU: agrees");
    write_temporary("raw.cu",
                    "__global__ void k(int *p) { p[blockIdx.x * 2 + threadIdx.x] = threadIdx.x; }");
    ENDS(TOOL("run", "raw.cu", "k", "zeros:i32:4", "--grid", "2", "--block", "2"), 0,
         "[0, 1, 0, 1]");
    ENDS(TOOL("run", "raw.cu", "k", "zeros:i32:4", "--grid", "2", "--block", "2", "--info"), 0,
         "occupancy");
}

Test(tool, a_mistake_gets_one_message_and_touches_no_output) {
    write_temporary("out.npy", "old");
#define REFUSED(wanted, words, ...)                                                                \
    do {                                                                                           \
        ending run = TOOL("run", __VA_ARGS__, "--save", "1=out.npy");                              \
        ENDS(run, wanted, words);                                                                  \
        cr_assert(strchr(run.errors, '\n')[1] == '\0' && !*run.out, "%s", run.errors);             \
    } while (0)
    REFUSED(1, "has no function named scal", "scale.cu", "scal", "zeros:f32:2x3", "in.npy", "1");
    REFUSED(1, "absent.cu", "absent.cu", "scale", "zeros:f32:2");
    REFUSED(1, "absent.npy", "scale.cu", "scale", "absent.npy");
    REFUSED(2, "\"f33\" is not a type", "scale.cu", "scale", "zeros:f33:2");
    REFUSED(2, "\"2,3\" is not an extent", "scale.cu", "scale", "zeros:f32:2,3");
    REFUSED(2, "\"0,5\" is not a number", "scale.cu", "scale", "zeros:f32:2", "0,5");
    REFUSED(2, "--chek is not an option", "scale.cu", "scale", "in.npy", "--chek");
    REFUSED(2, "no argument is named b", "scale.cu", "scale", "a=in.npy", "--print", "b");
    REFUSED(1, "scale.cu:2: index (2, 0)", "scale.cu", "scale", "zeros:f32:3x1", "in.npy", "1",
            "--check");
    REFUSED(1, "no/b.npy", "scale.cu", "scale", "zeros:f32:2x3", "in.npy", "1", "--save",
            "2=no/b.npy");
    ENDS(SCALE("zeros:f32:2", "zeros:bf16:2", "1", "--save", "1=out.npy", "--save", "2=b.npy"), 1,
         "no bf16");
    cr_assert_str_eq(read_whole(temporary("out.npy"), NULL), "old");
    ENDS(TOOL("run", "--help"), 0, "Usage");
    ENDS(TOOL("rum"), 2, "not a command");
}

Test(tool, watch_runs_again_after_each_save) {
    const char *script = "\"$0\" run scale.cu scale zeros:f32:1x2 in.npy 2 --watch > log 2>&1 & "
                         "trap 'kill $!' EXIT\n"
                         "seen() { for n in $(seq 600); do [ $(grep -c watching log) = $1 ] && "
                         "return; sleep 0.1; done; exit 1; }\n"
                         "seen 1; sed -i 's/\\* k/oops/' scale.cu; seen 2; sed -i 's/oops/+ k/' "
                         "scale.cu; seen 3; cat log";
    ending run = RUN("sh", "-c", script, built("bin/ndcuda"));
    ENDS(run, 0, "[[0, 2]]");
    cr_assert(strstr(run.out, "oops") && strstr(run.out, "[[2, 3]]"), "%s", run.out);
}

Test(tool, show_prints_and_draws) {
    ENDS(TOOL("show", "in.npy"), 0, "[3, 4, 5]]\nmin 0, max 5, mean 2.5, deviation 1.70783");
    ENDS(TOOL("show", "in.npy", "--at", "1,1:"), 0, "[4, 5]");
    ENDS(TOOL("show", "in.npy", "--at", "2"), 1, "outside");
    nd_array pairs =
        field(nd_struct("P", 4, (nd_member_info[]){{"a", nd_f16, 0, 0}, {"b", nd_f16, 2, 0}}, 2),
              ND_EXTENT(2));
    OK(nd_fill(nd_member(pairs, "a"), -1.5));
    OK(nd_fill(nd_member(pairs, "b"), NAN));
    OK(nd_save(temporary("pairs.npy"), pairs));
    ENDS(TOOL("show", "pairs.npy"), 0,
         "a: min -1.5, max -1.5, mean -1.5, deviation 0\nb: no finite values; 2 NaN");
    require_part("zip");
    OK(nd_save(temporary("in.npz"), counting(ND_EXTENT(1, 2))));
    ENDS(TOOL("show", "in.npz"), 0, "arr_0: i32 (1, 2)");
    require_part("png");
    ENDS(TOOL("show", "in.npz:arr_0", "--png", "a.png", "--colors", "gray", "--range", "1:0"), 0,
         "");
    HOLDS(keep(nd_load(temporary("a.png"), NULL)), uint8_t, 255, 255, 255, 0, 0, 0);
}

Test(tool, cache_counts_and_clears_and_profiles_list_kernels) {
    setenv("NDCUDA_CACHE_DIR", temporary("cache"), 1);
    ending run = RUN("env", "NDCUDA_PROFILE=1", built("bin/ndcuda"), "run", "scale.cu", "scale",
                     "zeros:f32:2x3", "in.npy", "1");
    cr_assert(run.code == 0 && strstr(run.errors, "GB/s") &&
                  strstr(run.errors, "nd_for_each scale"),
              "%s", run.errors);
    ENDS(TOOL("cache"), 0, "kernels   1");
    ENDS(TOOL("cache", "clear"), 0, "kernels   0");
    ENDS(TOOL("info"), 0, "device    cpu");
}

Test(tool, gdb_stops_at_a_line_of_the_kernel) {
    if (RUN("gdb", "--version").code != 0) cr_skip_test("needs gdb");
    for (int debug = 0; debug < 2; debug++)
        ENDS(RUN("gdb", "-q", "-batch", "-ex", "set breakpoint pending on", "-ex",
                 "break scale.cu:2", "-ex", "run", "-ex", debug ? "print k" : "frame", "--args",
                 built("bin/ndcuda"), "run", "scale.cu", "scale", "zeros:f32:2x3", "in.npy", "2.5",
                 "--device=cpu", debug ? "--debug" : "--seed=1"),
             0, debug ? "$1 = 2.5" : "2\t  out[i] = in[i] * k;");
}
