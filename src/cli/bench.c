/* Times ndcuda beside plain code that does the same work, in turns, and prints the ratios. */
#include "cli/cli.h"

#include <math.h>
#include <time.h>

enum { ROUNDS = 15, LAUNCHES = 20000 };

static const char source[] =
    "void triad(nd::index<2> i, auto out, auto a, auto b, float k) { out[i] = a[i] + k * b[i]; }\n"
    "void stencil(nd::index<2> i, auto out, auto u, float k) {\n"
    "    auto y = i[0] + 1, x = i[1] + 1;\n"
    "    out(y, x) = u(y, x) + k * (u(y - 1, x) + u(y + 1, x) + u(y, x - 1) + u(y, x + 1) - 4 * "
    "u(y, x));\n"
    "}\n";

typedef struct workspace {
    int64_t n;
    nd_array out, a, b; /* Each n x n of f32. */
    nd_kernel triad, stencil;
} workspace;

#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define TUNED __attribute__((target_clones("avx2", "default")))
#else
#define TUNED
#endif

TUNED static void plain_triad(const workspace *w) {
    float *restrict out = nd_data(w->out);
    const float *restrict a = nd_data(w->a), *restrict b = nd_data(w->b);
    const int64_t count = w->n * w->n;
#pragma omp parallel for simd
    for (int64_t i = 0; i < count; i++) out[i] = a[i] + 0.2f * b[i];
}

TUNED static void plain_stencil(const workspace *w) {
    float *restrict out = nd_data(w->out);
    const float *restrict u = nd_data(w->a);
    const int64_t n = w->n;
#pragma omp parallel for
    for (int64_t y = 1; y < n - 1; y++) {
#pragma omp simd
        for (int64_t i = y * n + 1; i < y * n + n - 1; i++)
            out[i] = u[i] + 0.2f * (u[i - n] + u[i + n] + u[i - 1] + u[i + 1] - 4 * u[i]);
    }
}

static void run_triad(const workspace *w) {
    ND_CHECK(nd_for_each(w->triad, w->out.extent, w->out, w->a, w->b, 0.2f));
}

static void run_stencil(const workspace *w) {
    ND_CHECK(nd_for_each(w->stencil, ND_EXTENT(w->n - 2, w->n - 2), w->out, w->a, 0.2f));
}

static void run_copy(const workspace *w) { ND_CHECK(nd_copy(w->out, w->a)); }

static void run_fill(const workspace *w) { ND_CHECK(nd_fill(w->out, 1.5f)); }

static void run_section(const workspace *w) {
    nd_extent inner = ND_EXTENT(w->n - 16, w->n - 16);
    ND_CHECK(nd_copy(nd_section(w->out, ND_INDEX(0, 0), inner),
                     nd_section(w->a, ND_INDEX(8, 8), inner)));
}

static void run_transpose(const workspace *w) { ND_CHECK(nd_copy(w->out, nd_transpose(w->a))); }

static void run_eval(const workspace *w) {
    ND_CHECK(nd_eval(w->out, "a * b + c", w->a, w->b, 1.5));
}
static void run_sum(const workspace *w) {
    ND_CHECK(nd_reduce(nd_section(w->out, ND_INDEX(0, 0), ND_EXTENT(1, 1)), ND_SUM, w->a));
}
static void run_launches(const workspace *w) {
    for (int i = 0; i < LAUNCHES; i++)
        ND_CHECK(nd_for_each(w->triad, ND_EXTENT(2, 2), w->out, w->a, w->b, 0.2f));
}

typedef void work(const workspace *);

static const struct {
    const char *name;
    double passes; /* Arrays read or written. */
    work *run, *plain;
} cases[] = {
    {"copy", 2, run_copy, NULL},          {"fill", 1, run_fill, NULL},
    {"section", 2, run_section, NULL},    {"transpose", 2, run_transpose, NULL},
    {"triad", 3, run_triad, plain_triad}, {"stencil", 2, run_stencil, plain_stencil},
    {"eval", 3, run_eval, NULL},          {"sum", 1, run_sum, NULL},
};

static double time_once(work *run, const workspace *w) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    run(w);
    ND_CHECK(nd_wait(ND_DEFAULT_QUEUE));
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec);
}

static void measure(const workspace *w, int i, bool on_cpu) {
    work *runs[] = {cases[i].run, run_copy, on_cpu ? cases[i].plain : NULL};
    double best[] = {INFINITY, INFINITY, INFINITY};
    for (int round = 0; round < ROUNDS; round++)
        for (int k = 0; k < 3 && runs[k]; k++) best[k] = fmin(best[k], time_once(runs[k], w));
    double bytes = cases[i].passes * sizeof(float) * (double)(w->n * w->n);
    printf("%-12s%9.3f%9.1f%9.2f", cases[i].name, best[0] * 1e3, bytes / best[0] / 1e9,
           cases[i].passes / 2 * best[1] / best[0]);
    if (runs[2]) printf("%12.2f", best[2] / best[0]);
    printf("\n");
}

int cli_bench(int argc, char **argv) {
    if (argc > 1) {
        bool help = strcmp(argv[1], "--help") == 0;
        fprintf(help ? stdout : stderr, "Usage: ndcuda bench\nNDCUDA_DEVICE chooses the device.\n");
        return help ? EXIT_SUCCESS : CLI_USAGE;
    }
    nd_device_info device;
    ND_CHECK(nd_device_describe(NULL, &device));
    if (device.is_gpu && getenv("CUDASIM")) {
        fprintf(stderr, "ndcuda bench: the GPU is simulated, so its times would mean nothing\n");
        return EXIT_FAILURE;
    }
    workspace w = {.n = device.is_gpu ? 16000 : 6000,
                   .triad = nd_kernel_from_source(source, "triad", NULL),
                   .stencil = nd_kernel_from_source(source, "stencil", NULL)};
    nd_array *arrays[] = {&w.out, &w.a, &w.b};
    for (int i = 0; i < 3; i++) {
        *arrays[i] = nd_field(nd_f32, ND_EXTENT(w.n, w.n));
        ND_CHECK(nd_fill(*arrays[i], i));
    }
    printf("%s: %s; %d x %d f32; best of %d\n", device.id, device.model, (int)w.n, (int)w.n,
           ROUNDS);
    printf("%-12s%9s%9s%9s%12s\n", "case", "ms", "GB/s", "of copy", "of OpenMP C");
    for (int i = 0; i < (int)(sizeof cases / sizeof *cases); i++) measure(&w, i, !device.is_gpu);
    double best = INFINITY;
    for (int round = 0; round < ROUNDS; round++) best = fmin(best, time_once(run_launches, &w));
    printf("cached launch on a 2 x 2 domain: %.0f ns\n", best / LAUNCHES * 1e9);
    for (int i = 0; i < 3; i++) nd_free(*arrays[i]);
    nd_kernel_free(w.triad);
    nd_kernel_free(w.stencil);
    return EXIT_SUCCESS;
}
