/* How the cost of one object changes when there are ten times as many. `make bench-scaling` runs
 * it. */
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

static void make_types(int count) {
    for (int i = 0; i < count; i++) ND_CHECK(nd_vector(nd_u8, 1 + i) ? ND_OK : nd_last_status());
}

static double seconds_each(void (*make)(int), int count) {
    double best = 1e9;
    for (int round = 0; round < ROUNDS; round++) {
        struct timespec start, end;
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
    report("types", make_types, 20000);
}
