/* Cases for edges, lattices and point grids. Each has a twin in OpenMP C, which is also its check.
 */
#include "cli/bench/bench.h"
#include "cli/bench/twins.h"

#include <math.h>

static bool agree(bench_job *job, const float *got, float *wanted, int64_t count) {
    bool agrees = true;
    for (int64_t i = 0; i < count; i++) agrees &= bench_is_near(job, got[i], wanted[i]);
    free(wanted);
    return agrees;
}

/* ---- Stencils with `at`, beside those in C that have a halo */

static void prepare_wrapped(bench_job *job) {
    job->kernel = bench_kernel(job->extent.rank == 2 ? "wrapped_2d" : "wrapped_3d");
    bench_prepare_alike(job);
}

static nd_status run_wrapped(void *context) {
    const bench_job *job = context;
    return nd_for_each(job->kernel, job->extent, job->to, job->a);
}

static nd_status plain_wrapped(void *context) {
    const bench_job *job = context;
    (job->extent.rank == 2 ? bench_stencil_2d : bench_stencil_3d)(nd_data(job->to), nd_data(job->a),
                                                                  job->extent.dim);
    return ND_OK;
}

static bool check_wrapped(bench_job *job) {
    const float *u = bench_values(job, job->a);
    float *wanted = cli_need(calloc((size_t)job->count, sizeof *wanted));
    for (int64_t i = 0; i < job->count; i++) {
        int64_t step = job->count;
        for (int axis = 0; axis < job->extent.rank; axis++) {
            const int64_t size = job->extent.dim[axis], at = i / (step /= size) % size;
            wanted[i] += u[i + (at ? -1 : size - 1) * step] +
                         u[i + (at + 1 < size ? 1 : 1 - size) * step] - 2 * u[i];
        }
    }
    return agree(job, bench_values(job, job->to), wanted, job->count);
}

/* ---- Lattice Boltzmann */

static bool is_planar(const bench_job *job) { return job->extent.dim[0] == 9; }

/* As rows, columns and velocities. */
static nd_view cells_of(const bench_job *job, nd_view array) {
    return is_planar(job) ? nd_permute(array, ND_INDEX(1, 2, 0)) : array;
}

static void prepare_lattice(bench_job *job) {
    job->kernel = bench_kernel("lattice");
    bench_prepare_alike(job);
}

static nd_status run_lattice(void *context) {
    const bench_job *job = context;
    const nd_view to = cells_of(job, job->to);
    return nd_for_each(job->kernel, ND_EXTENT(to.extent.dim[0] - 2, to.extent.dim[1] - 2), to,
                       cells_of(job, job->a));
}

static void twin_lattice(const bench_job *job, float *to, const float *from) {
    (is_planar(job) ? bench_planar_lattice
                    : bench_packed_lattice)(to, from, job->extent.dim + is_planar(job));
}

static nd_status plain_lattice(void *context) {
    const bench_job *job = context;
    twin_lattice(job, nd_data(job->to), nd_data(job->a));
    return ND_OK;
}

static bool check_lattice(bench_job *job) {
    float *wanted = cli_need(calloc((size_t)job->count, sizeof *wanted));
    twin_lattice(job, wanted, bench_values(job, job->a));
    return agree(job, bench_values(job, job->to), wanted, job->count);
}

/* ---- Building a grid of scattered points, and visiting about 30 neighbours of each */

static double side_of(const bench_job *job) { return cbrt((double)job->count / 7); }

static bool is_in_order(const bench_job *job) { return strstr(job->what->name, "order"); }

static void free_grid(void *grid) {
    nd_point_grid_free(*(nd_point_grid *)grid);
    free(grid);
}

static void prepare_neighbors(bench_job *job) {
    job->kernel = bench_kernel("crowding");
    bench_prepare(job, nd_f32, job->extent);
    cli_check(nd_random_uniform(job->a, &job->rng, 0, side_of(job)));
    nd_point_grid *grid = job->state = cli_need(malloc(sizeof *grid));
    job->release = free_grid;
    *grid = nd_point_grid_create(job->a, 1, NULL);
}

static nd_status run_neighbors(void *context) {
    const bench_job *job = context;
    const nd_point_grid *grid = job->state;
    const nd_status status = nd_point_grid_update(*grid, job->a);
    return status ? status
                  : nd_for_each(job->kernel, job->extent, job->to, job->a, *grid, is_in_order(job));
}

static nd_status plain_neighbors(void *context) {
    const bench_job *job = context;
    return bench_cell_list(nd_data(job->to), nd_data(job->a), job->count, side_of(job),
                           is_in_order(job))
               ? ND_OK
               : nd_report(ND_ERR_MEMORY, "bench: the host is out of memory");
}

static bool check_neighbors(bench_job *job) {
    float *wanted = cli_need(calloc((size_t)job->count, sizeof *wanted));
    const bool ran =
        bench_cell_list(wanted, bench_values(job, job->a), job->count, side_of(job), true);
    return agree(job, bench_values(job, job->to), wanted, job->count) && ran;
}

#define CASE(title, kind)                                                                          \
    "simulation/" title, prepare_##kind, run_##kind, check_##kind, nd_f32, .plain = plain_##kind

const bench_case bench_simulation[] = {
    {CASE("at-2d", wrapped), .shape = {2, {FREE, FREE}}},
    {CASE("at-3d", wrapped), .shape = {3, {FREE, FREE, FREE}}},
    {CASE("planar", lattice), .shape = {3, {9, FREE, FREE}}},
    {CASE("packed", lattice), .shape = {3, {FREE, FREE, 9}}},
    {CASE("neighbors", neighbors), .shape = {1, {FREE}}, .components = 3, .shrink = 22},
    {CASE("in-order", neighbors), .shape = {1, {FREE}}, .components = 3, .shrink = 22},
    {0}};
