/* Cases that only move data. */
#include "cli/bench/bench.h"

static double bytes_of(nd_view view) {
    return (double)nd_size(view) * (double)nd_type_size(view.type);
}

/* `from` looks into job->b. */
static void copy_from(bench_job *job, nd_view from, double bytes_read) {
    job->a = from;
    job->to = bench_zeros(job, from.type, from.extent);
    job->bytes = bytes_read + bytes_of(job->to);
}

static nd_view whole(bench_job *job) { return job->b = bench_noise(job, job->type, job->extent); }

static void prepare_plain(bench_job *job) {
    const nd_view from =
        job->what->order.rank ? nd_permute(whole(job), job->what->order) : whole(job);
    copy_from(job, from, bytes_of(from));
}

static void prepare_section(bench_job *job) {
    const nd_view from = nd_section(whole(job), ND_INDEX(1, 8),
                                    ND_EXTENT(job->extent.dim[0] - 2, job->extent.dim[1] - 16));
    copy_from(job, from, bytes_of(from));
}

static void prepare_step(bench_job *job) {
    const nd_view from = nd_slice(whole(job), 1, 0, ND_REST, 2);
    copy_from(job, from, bytes_of(job->b));
}

static void prepare_reverse(bench_job *job) {
    const nd_view from = nd_flip(whole(job), 1);
    copy_from(job, from, bytes_of(from));
}

static void prepare_member(bench_job *job) {
    const nd_member_info position = {"position", nd_vector(nd_f32, 3), 0, 0};
    const nd_view from = nd_member(
        nd_reinterpret_as(whole(job), nd_struct("Particle", 32, &position, 1)), "position");
    copy_from(job, from, bytes_of(job->b));
}

static nd_status run_copy(void *context) {
    const bench_job *job = context;
    return nd_copy(job->to, job->a);
}

static bool check_copy(bench_job *job) {
    const nd_view *from = &job->a;
    const size_t size = nd_type_size(from->type);
    const char *got = bench_values(job, job->to), *end = got + (size_t)nd_size(job->to) * size;
    const char *wanted = (const char *)bench_values(job, job->b) +
                         ((char *)nd_data(*from) - (char *)nd_data(job->b));
    for (int64_t at[ND_MAX_RANK] = {0}; got < end; got += size) {
        for (size_t k = 0; k < size; k++)
            if (got[k] != wanted[k]) return false;
        int axis = from->extent.rank - 1;
        for (; axis > 0 && ++at[axis] == from->extent.dim[axis]; at[axis--] = 0)
            wanted -= (at[axis] - 1) * from->stride[axis];
        wanted += from->stride[axis];
    }
    return true;
}

static void prepare_fill(bench_job *job) {
    job->to = bench_zeros(job, job->type, job->extent);
    job->bytes = bytes_of(job->to);
}

static nd_status run_fill(void *job) { return nd_fill(((bench_job *)job)->to, 1.5f); }

static bool check_fill(bench_job *job) {
    const float *got = bench_values(job, job->to);
    for (int64_t i = 0; i < job->count; i++)
        if (got[i] != 1.5f) return false;
    return true;
}

#define COPY(title, how, type)                                                                     \
    .name = title, .prepare = how, .run = run_copy, .check = check_copy, .scalar = type
#define PLANE .shape = {2, {FREE, FREE}}
#define TRANSPOSE(title, type) COPY("transpose/" title, prepare_plain, type), .order = {2, {1, 0}}
#define PERMUTE(title, type) COPY("permute/" title, prepare_plain, type)

const bench_case bench_layouts[] = {
    {COPY("copy/plain", prepare_plain, nd_f32), PLANE},
    {COPY("copy/section", prepare_section, nd_f32), PLANE},
    {COPY("copy/step", prepare_step, nd_f32), PLANE},
    {COPY("copy/reverse", prepare_reverse, nd_f32), PLANE},
    {COPY("copy/member", prepare_member, nd_f32), .shape = {1, {FREE}}, .components = 8},
    {.name = "fill/plain", prepare_fill, run_fill, check_fill, nd_f32, PLANE},
    {TRANSPOSE("u8", nd_u8), PLANE},
    {TRANSPOSE("u16", nd_u16), PLANE},
    {TRANSPOSE("f32", nd_f32), PLANE},
    {TRANSPOSE("f64", nd_f64), PLANE},
    {TRANSPOSE("f32x3", nd_f32), PLANE, .components = 3},
    {TRANSPOSE("f32-4096", nd_f32), .shape = {2, {FREE, 4096}}},
    {PERMUTE("hwc-chw-u8", nd_u8), .shape = {3, {FREE, FREE, 3}}, .order = {3, {2, 0, 1}}},
    {PERMUTE("chw-hwc-u8", nd_u8), .shape = {3, {3, FREE, FREE}}, .order = {3, {1, 2, 0}}},
    {PERMUTE("hwc-chw-f32", nd_f32), .shape = {3, {FREE, FREE, 3}}, .order = {3, {2, 0, 1}}},
    {PERMUTE("chw-hwc-f32", nd_f32), .shape = {3, {3, FREE, FREE}}, .order = {3, {1, 2, 0}}},
    {PERMUTE("rank4", nd_f32), .shape = {4, {FREE, 64, 28, 28}}, .order = {4, {0, 2, 3, 1}}},
    {PERMUTE("rank5", nd_f32), .shape = {5, {FREE, 6, 10, 12, 24}}, .order = {5, {1, 4, 3, 0, 2}}},
    {PERMUTE("rank6", nd_f32), .shape = {6, {8, 6, FREE, 5, 7, 8}},
     .order = {6, {5, 4, 3, 2, 1, 0}}},
    {0}};
