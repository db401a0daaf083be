/* Cases for tapes. Each times nd_backward beside the same program with no tape, which is some steps
 * of a kernel between two buffers, and a sum of squares. The check is by central differences. */
#include "cli/bench/bench.h"

#include <math.h>
#include <ndcuda_grad.h>

enum { STEPS = 4, DIFFUSION_STEPS = 100, DIFFUSION_SIDE = 512 };

/* What the program writes. The tape has its own, which timing the other would overwrite. */
typedef struct buffers {
    nd_array sides[2], loss;
} buffers;

typedef struct state {
    buffers plain, taped;
    nd_tape tape;
    nd_extent domain;
    int steps;
} state;

static nd_status run_program(const bench_job *job, const buffers *own, nd_view from) {
    const state *all = job->state;
    nd_status status = ND_OK;
    for (int step = 0; step < all->steps && !status; from = own->sides[step++ % 2])
        status = job->b.type
                     ? nd_for_each(job->kernel, all->domain, own->sides[step % 2], nd_const(from),
                                   nd_const(job->b))
                     : nd_for_each(job->kernel, all->domain, own->sides[step % 2], nd_const(from));
    return status ? status
                  : nd_reduce_eval(own->loss, ND_SUM, "a * a", nd_reinterpret_as(from, nd_f32));
}

static nd_status forward(void *context) {
    const bench_job *job = context;
    return run_program(job, &((state *)job->state)->plain, job->a);
}

static nd_status note(const bench_job *job) {
    state *own = job->state;
    nd_tape_free(own->tape);
    own->tape = nd_tape_begin(&job->a, 1);
    const nd_status status = run_program(job, &own->taped, job->a);
    return status ? status : nd_tape_end(own->tape);
}

static void release(void *own) {
    nd_tape_free(((state *)own)->tape);
    free(own);
}

static buffers make_buffers(bench_job *job) {
    return (buffers){
        {bench_zeros(job, job->type, job->extent), bench_zeros(job, job->type, job->extent)},
        bench_zeros(job, nd_f64, ND_SCALAR)};
}

static void prepare_steps(bench_job *job, int steps, nd_extent domain) {
    state *own = job->state = cli_need(malloc(sizeof *own));
    *own = (state){make_buffers(job), make_buffers(job), .domain = domain, .steps = steps};
    job->release = release;
    job->kernel = bench_kernel(job->what->function);
    job->a = bench_noise(job, job->type, job->extent);
    job->count = nd_size(job->a);
    job->bytes = 3.0 * steps * (double)job->count * (double)nd_type_size(job->type);
    cli_check(note(job));
}

static void prepare_whole(bench_job *job) { prepare_steps(job, STEPS, job->extent); }

static void prepare_triad(bench_job *job) {
    job->b = bench_noise(job, job->type, job->extent);
    prepare_whole(job);
}

static void prepare_inside(bench_job *job) {
    nd_extent inside = job->extent;
    for (int axis = 0; axis < inside.rank; axis++) inside.dim[axis] -= 2;
    prepare_steps(job, STEPS, inside);
}

/* A second step would divide by the empty halo's density. */
static void prepare_lattice(bench_job *job) {
    prepare_steps(job, 1, ND_EXTENT(job->extent.dim[0] - 2, job->extent.dim[1] - 2));
}

static void prepare_diffusion(bench_job *job) {
    if (job->extent.dim[0] > DIFFUSION_SIDE)
        job->extent = ND_EXTENT(DIFFUSION_SIDE, DIFFUSION_SIDE);
    prepare_steps(job, DIFFUSION_STEPS, job->extent);
}

static nd_status backward(void *context) {
    const state *own = ((bench_job *)context)->state;
    return nd_backward(own->tape, own->taped.loss);
}

static nd_status both_ways(void *context) {
    const nd_status status = note(context);
    return status ? status : backward(context);
}

/* Along the gradient, the loss's slope is that gradient's length. */
static bool check(bench_job *job) {
    const state *own = job->state;
    const nd_view gradient = nd_gradient(own->tape, job->a),
                  moved = bench_zeros(job, job->type, job->extent);
    double length = 0, losses[2];
    cli_check(nd_read_reduce(nd_reinterpret_as(gradient, nd_f32), ND_L2_NORM, nd_f64, &length));
    const double step = 1e-3 * sqrt((double)job->count);
    for (int side = 0; side < 2; side++) {
        cli_check(nd_eval(moved, "a + b * c", job->a, gradient, (side ? step : -step) / length));
        cli_check(run_program(job, &own->plain, moved));
        cli_check(nd_read(own->plain.loss, &losses[side], sizeof *losses));
    }
    return fabs((losses[1] - losses[0]) / (2 * step) - length) < 1e-2 * length;
}

#define CASE(title, kernel, kind, run, less)                                                       \
    "gradient/" title, prepare_##kind, run, check, nd_f32, .function = (kernel),                   \
                                                           .forward = forward, .shrink = (less)

const bench_case bench_gradients[] = {
    {CASE("triad", "triad", triad, backward, 4), .shape = {2, {FREE, FREE}}},
    {CASE("stencil-2d", "stencil_2d", inside, backward, 4), .shape = {2, {FREE, FREE}}},
    {CASE("stencil-3d", "stencil_3d", inside, backward, 4), .shape = {3, {FREE, FREE, FREE}}},
    {CASE("at-2d", "wrapped_2d", whole, backward, 4), .shape = {2, {FREE, FREE}}},
    {CASE("branches", "leaky", whole, backward, 4), .shape = {1, {FREE}}},
    {CASE("guarded", "guarded", whole, backward, 4), .shape = {2, {FREE, FREE}}},
    {CASE("borders", "bordered", whole, backward, 4), .shape = {2, {FREE, FREE}}},
    {CASE("conditional", "conditional", whole, backward, 4), .shape = {2, {FREE, FREE}}},
    {CASE("taps", "taps", whole, backward, 4), .shape = {2, {FREE, FREE}}},
    {CASE("subscript", "chosen", whole, backward, 4), .shape = {2, {FREE, FREE}}, .components = 2},
    {CASE("reference", "walled", whole, backward, 4), .shape = {2, {FREE, FREE}}, .components = 2},
    {CASE("rows", "rows", inside, backward, 4), .shape = {2, {FREE, FREE}}, .components = 2},
    {CASE("either", "damped", whole, backward, 4), .shape = {2, {FREE, FREE}}, .components = 2},
    {CASE("matrix", "squared", whole, backward, 4), .shape = {2, {FREE, FREE}}, .components = 2},
    {CASE("swaps", "median", inside, backward, 4), .shape = {2, {FREE, FREE}}},
    {CASE("upwind", "upwind", inside, backward, 4), .shape = {2, {FREE, FREE}}},
    {CASE("iteration", "newton", whole, backward, 64), .shape = {1, {FREE}}},
    {CASE("lattice", "lattice", lattice, backward, 16), .shape = {3, {FREE, FREE, 9}}},
    {CASE("window", "window", whole, backward, 256), .shape = {1, {FREE}}},
    {CASE("diffusion", "diffuse", diffusion, both_ways, 32), .shape = {2, {FREE, FREE}}},
    {0}};
