/* How the cost of one object changes when there are ten times as many. `make bench-scaling` runs
 * it. */
#include <malloc.h>
#include <math.h>
#include <ndcuda.h>
#include <time.h>

enum { MOST = 100000, ROUNDS = 5 };

static nd_array arrays[MOST];
static nd_kernel kernels[MOST];
static nd_queue queues[MOST];

static void make_arrays(int count) {
    for (int i = 0; i < count; i++)
        ND_CHECK(nd_fill(arrays[i] = nd_field(nd_f32, ND_EXTENT(16)), 1));
    for (int i = 0; i < count; i++) ND_CHECK(nd_free(arrays[i]));
}

/* Each is loaded from the disk cache. */
static void make_kernels(int count) {
    for (int i = 0; i < count; i++) {
        kernels[i] = nd_kernel_from_source("void k(nd::index<0>) {}", "k", NULL);
        ND_CHECK(nd_for_each(kernels[i], ND_SCALAR));
    }
    for (int i = 0; i < count; i++) ND_CHECK(nd_kernel_free(kernels[i]));
}

static void make_queues(int count) {
    for (int i = 0; i < count; i++) ND_CHECK(nd_wait(queues[i] = nd_queue_create(NULL)));
    for (int i = 0; i < count; i++) ND_CHECK(nd_queue_free(queues[i]));
}

/* Types are never freed, so each of these makes ones that it has not made before. */
static void make_vectors(int count) {
    static int length;
    for (int i = 0; i < count; i++) ND_CHECK(nd_vector(nd_u8, ++length) ? ND_OK : nd_last_status());
}

/* They differ only in an offset, as those from files may. */
static void make_structs(int count) {
    static nd_member_info member = {"x", nd_u8, 0, 0};
    for (int i = 0; i < count; i++, member.offset++)
        ND_CHECK(nd_struct("Record", 1 << 30, &member, 1) ? ND_OK : nd_last_status());
}

/* Each step needs scratch, since it reads what it writes. */
static void record_steps(int count) {
    const nd_array a = nd_field(nd_f32, ND_EXTENT(4096));
    ND_CHECK(nd_record_begin(ND_DEFAULT_QUEUE));
    for (int i = 0; i < count; i++) ND_CHECK(nd_eval(a, "a + b", a, nd_flip(a, 0)));
    const nd_recording recording = nd_record_end(ND_DEFAULT_QUEUE);
    ND_CHECK(nd_replay(recording));
    ND_CHECK(nd_recording_free(recording));
    ND_CHECK(nd_free(a));
}

/* The range is so narrow that its edges collapse in f32. */
static void count_in_bins(int count) {
    const nd_array values = nd_field(nd_f32, ND_EXTENT(1000)),
                   counts = nd_field(nd_i32, ND_EXTENT(count));
    ND_CHECK(nd_fill(values, 1.7e9));
    ND_CHECK(nd_histogram(counts, values, 1.7e9 - 30, 1.7e9 + 30));
    ND_CHECK(nd_free(values));
    ND_CHECK(nd_free(counts));
}

/* Each point has about 30 neighbours. */
static void visit_points(int count) {
    static nd_kernel visit;
    static bool has_kernel;
    if (!has_kernel)
        visit = nd_kernel_from_source("void k(nd::index<1> k, auto n, auto x, auto grid) {\n"
                                      "    const auto i = grid.order(k[0]);\n"
                                      "    for (auto each : grid.near(x(i))) n(i)++;\n}",
                                      "k", NULL);
    has_kernel = true;
    const nd_array x = nd_vector_field(nd_f32, 3, ND_EXTENT(count)), n = nd_field(nd_i32, x.extent);
    ND_CHECK(nd_random_uniform(x, &(nd_rng){0}, 0, cbrt(count / 7.0)));
    const nd_point_grid grid = nd_point_grid_create(x, 1, NULL);
    ND_CHECK(nd_for_each(visit, x.extent, n, x, grid));
    ND_CHECK(nd_point_grid_free(grid));
    ND_CHECK(nd_free(x));
    ND_CHECK(nd_free(n));
}

static double seconds_each(void (*make)(int), int count) {
    double best = 1e9;
    for (int round = 0; round < ROUNDS; round++) {
        struct timespec start, end;
        malloc_trim(0); /* Or only the smaller count would find its pages ready. */
        clock_gettime(CLOCK_MONOTONIC, &start);
        make(count);
        ND_CHECK(nd_trim());
        clock_gettime(CLOCK_MONOTONIC, &end);
        const double seconds =
            (double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec);
        if (seconds < best) best = seconds;
    }
    return best / count;
}

static void report(const char *name, void (*make)(int), int count) {
    const double few = seconds_each(make, count / 10), many = seconds_each(make, count);
    printf("%-8s %8d %12.2f %8d %12.2f %8.2f\n", name, count / 10, 1e6 * few, count, 1e6 * many,
           many / few);
}

static nd_status do_nothing(void *context) { return (void)context, ND_OK; }

int main(void) {
    ND_CHECK(nd_time(do_nothing, NULL, NULL, &(nd_timing){0})); /* Refuses a simulated GPU. */
    printf("%-8s %8s %12s %8s %12s %8s\n", "", "few", "us each", "many", "us each", "ratio");
    report("arrays", make_arrays, MOST);
    report("kernels", make_kernels, 2000);
    report("queues", make_queues, 10000);
    report("vectors", make_vectors, 200000);
    report("structs", make_structs, 200000);
    report("steps", record_steps, 10000);
    report("bins", count_in_bins, 100000);
    report("points", visit_points, 4000000);
}
