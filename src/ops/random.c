/* Random fills. Values are made in row-major order in packed memory: the destination itself, or
 * scratch that is small enough to stay in the cache until it is copied there. */
#include "core/error.h"
#include "core/number.h"
#include "jit/built_in.h"
#include "jit/bundles/notes.h"
#include "ops/counter.h"
#include "ops/move.h"
#include "runtime/submit.h"

#include <math.h>
#include <ndk/ops/random.cuh>

enum { PIECE_BYTES = 8 << 20 };

typedef struct vendor_fill {
    void *to;
    ndk_random values;
} vendor_fill;

static nd_status run_vendor_fill(const ndi_backend *backend, ndi_stream stream, void *job) {
    const vendor_fill *fill = job;
    return backend->random(stream, fill->to, &fill->values);
}

static const ndi_command_kind vendor_kind = {.run = run_vendor_fill,
                                             .job_bytes = sizeof(vendor_fill)};

/* The type that is drawn: a complex number is two floats. */
static const nd_type *drawn_type(const nd_type *type) {
    type = ndi_innermost(type);
    return type == nd_c64 ? nd_f32 : type == nd_c128 ? nd_f64 : type;
}

/* Fills a packed operand with the scalars from position `first` of the whole view. */
static nd_status generate(const ndi_operand *packed, ndk_random job, int64_t first) {
    static ndi_program program = NDI_BUILT_IN("ops/random.cuh", "fill_randomly");

    const nd_type *scalar = drawn_type(packed->type);
    const int64_t per_draw = scalar->size == 8 ? 2 : 4;
    job.offset += 4 * (uint64_t)(first / per_draw);
    job.skipped = (int)(first % per_draw);
    job.count = ndi_bytes(&packed->layout) / scalar->size;
    job.groups = ndi_ceil_div(job.skipped + job.count, per_draw * NDK_DRAWS_PER_GROUP);
    job.scalar_bytes = (int)scalar->size;
    job.is_bf16 = scalar == nd_bf16;

    ndi_queue *queue = packed->queue;
    ndi_operand row = {ndi_packed(packed->layout.data, scalar->size, 1, &job.count), scalar,
                       packed->storage, queue, true};
    if (queue->backend->random)
        return ndi_submit(
            queue, (ndi_command){.kind = &vendor_kind, .job = &(vendor_fill){row.layout.data, job}},
            1, &row);

    return ndi_run_blocks(
        &program, NDI_JOB(ndk_fill_job, .distribution = job.distribution, .values = job, .to = row),
        queue, ndi_ceil_div(job.groups, NDK_GROUPS_PER_BLOCK));
}

static nd_status generate_in_pieces(const ndi_operand *to, const ndk_random *job, int64_t start) {
    const int64_t count = ndi_count(&to->layout), size = to->layout.size,
                  limit = ndi_min(count, ndi_max(1, PIECE_BYTES / size));
    ndi_operand scratch, piece = *to;
    nd_status status = ndi_open_scratch(to->queue, to->type, 1, &limit, &scratch);
    for (int64_t first = 0; first < count && !status; first += ndi_count(&piece.layout)) {
        piece.layout = ndi_piece(&to->layout, first, limit);
        ndi_operand packed = ndi_packed_in(&scratch, piece.layout.rank, piece.layout.dim, true);
        status = generate(&packed, *job, start + first * (size / drawn_type(to->type)->size));
        if (!status) status = ndi_copy_on(to->queue, &piece, &packed);
    }
    ndi_close(&scratch);
    return status;
}

/* Fills the box at `origin` of a row-major array of extent `whole`. */
static nd_status generate_box(const ndi_operand *to, const ndk_random *job, const nd_extent *whole,
                              const nd_index *origin) {
    static ndi_program program = NDI_BUILT_IN("ops/random.cuh", "draw_part");
    const nd_type *scalar = drawn_type(to->type);
    ndi_layout positions = ndi_packed(NULL, to->type->size / scalar->size, whole->rank, whole->dim);
    int64_t first = 0;
    for (int axis = 0; axis < whole->rank; axis++)
        first += origin->at[axis] * positions.stride[axis];
    memcpy(positions.dim, to->layout.dim, sizeof positions.dim);
    if (ndi_is_packed(&positions))
        return ndi_is_packed(&to->layout) ? generate(to, *job, first)
                                          : generate_in_pieces(to, job, first);

    const ndi_job part = NDI_JOB(ndk_part_job, .distribution = job->distribution, .values = *job,
                                 .to = *to, .scalars = ndi_placeholder(to->queue, scalar),
                                 .first = first, .steps = ndi_strides_of(&positions));
    return ndi_run_job(&program, part, to->queue, positions.rank, positions.dim);
}

/* Rounds `bound` to the float type, and steps to the next value while that is outside the range. */
static nd_status nearest_inside(const nd_type *scalar, double bound, bool is_low, double *result) {
    uint64_t bits = 0, sign = UINT64_C(1) << (8 * scalar->size - 1);
    nd_status status = ndi_number_store(scalar, (ndi_number){bound, 0}, &bits);
    long double value = ndi_number_load(scalar, &bits).real;
    if (is_low ? value < bound : value >= bound) {
        if (value == 0) bits = is_low ? 0 : sign;
        bits += is_low == !(bits & sign) ? 1 : UINT64_MAX;
    }
    *result = (double)ndi_number_load(scalar, &bits).real;
    return status;
}

/* Far from the ends of float's range, too, so that no step towards a value leaves it. */
static bool has_short_bounds(double low, double width) {
    int exponent = 0;
    frexp(fmax(width, fmax(fabs(low), fabs(low + width))), &exponent);
    const double unit = ldexp(1, exponent - 16);
    return abs(exponent) <= 64 && fmod(low, unit) == 0 && fmod(width, unit) == 0;
}

static nd_status check_uniform(const nd_type *scalar, double low, double high, ndk_random *job) {
    if (!(low < high) || !isfinite(high - low))
        return ndi_fail(ND_ERR_ARGUMENT,
                        "%g to %g is no range (want finite bounds, the first lower)", low, high);
    nd_status status = nearest_inside(scalar, low, true, &job->least);
    if (!status) status = nearest_inside(scalar, high, false, &job->greatest);
    if (!status && job->least > job->greatest)
        return ndi_fail(ND_ERR_ARGUMENT, "no %s lies from %.17g up to %.17g", scalar->name, low,
                        high);
    job->has_short_bounds = has_short_bounds(job->start, job->scale);
    job->is_fraction = job->has_short_bounds && low == 0 && frexp(high, &(int){0}) == 0.5;
    job->single.least = (float)job->least;
    job->single.greatest = (float)job->greatest;
    return status;
}

/* `a` and `b` are the call's two numbers. */
static nd_status check(const nd_type *type, long double a, long double b, ndk_random *job) {
    const nd_type *scalar = drawn_type(type);
    bool floats = job->distribution == NDK_UNIFORM || job->distribution == NDK_NORMAL;
    if (floats ? scalar->kind != NDI_FLOAT
               : !ndi_is_integer(scalar) && (scalar != nd_bool || job->distribution == NDK_BITS))
        return ndi_fail(ND_ERR_TYPE, "the destination holds %s, but this draws %s", type->name,
                        floats ? "floats" : "integers");
    if (job->distribution == NDK_UNIFORM) return check_uniform(scalar, (double)a, (double)b, job);
    if (job->distribution == NDK_NORMAL && (!isfinite(a) || !isfinite(b) || b < 0))
        return ndi_fail(ND_ERR_ARGUMENT,
                        "mean %Lg and deviation %Lg must be finite, and the deviation not negative",
                        a, b);
    if (job->distribution == NDK_INTEGERS &&
        (a >= b || a < ndi_least_of(scalar) || b - 1 > ndi_greatest_of(scalar)))
        return ndi_fail(ND_ERR_ARGUMENT,
                        "%.0Lf up to %.0Lf is empty, or outside the %.0Lf to %.0Lf of %s", a, b,
                        ndi_least_of(scalar), ndi_greatest_of(scalar), scalar->name);
    return ND_OK;
}

static nd_status make_job(const nd_type *type, const nd_draw *draw, ndk_random *job) {
    _Static_assert((int)ND_NORMAL == NDK_NORMAL && (int)ND_INTEGERS == NDK_INTEGERS &&
                       (int)ND_BITS == NDK_BITS,
                   "the two lists agree");
    if ((unsigned)draw->distribution > ND_BITS)
        return ndi_fail(ND_ERR_ARGUMENT, "%d is no distribution (want ND_UNIFORM to ND_BITS)",
                        (int)draw->distribution);
    *job = (ndk_random){.distribution = (int)draw->distribution,
                        .start = draw->a,
                        .scale = draw->distribution == ND_UNIFORM ? draw->b - draw->a : draw->b,
                        .base = (uint64_t)draw->low,
                        .range = (uint64_t)draw->high - (uint64_t)draw->low};
    job->single.start = (float)job->start;
    job->single.scale = (float)job->scale;
    return draw->distribution == ND_INTEGERS ? check(type, draw->low, draw->high, job)
                                             : check(type, draw->a, draw->b, job);
}

static nd_status check_box(const nd_view *box, const nd_extent *whole, const nd_index *origin) {
    nd_status status = ndi_check_extent(whole, box->type->size);
    bool fits = whole->rank == box->extent.rank && origin->rank == whole->rank;
    for (int axis = 0; axis < whole->rank && fits && !status; axis++)
        fits =
            origin->at[axis] >= 0 && origin->at[axis] <= whole->dim[axis] - box->extent.dim[axis];
    if (status || fits) return status;
    return ndi_fail(ND_ERR_BOUNDS, "a box of extent %s at %s is not inside extent %s",
                    NDI_SHOW(box->extent), NDI_SHOW_INDEX(*origin), NDI_SHOW(*whole));
}

static nd_status fill(const nd_view *view, nd_rng *rng, const nd_draw *draw, const nd_extent *whole,
                      const nd_index *origin) {
    ndi_operand to;
    ndk_random job;
    nd_status status = ndi_open(view, NDI_WRITE, &to);
    if (status) return status;
    status = rng && draw ? make_job(to.type, draw, &job)
                         : ndi_fail(ND_ERR_ARGUMENT, "%s is NULL", rng ? "draw" : "rng");
    if (!status) status = check_box(view, whole, origin);
    if (!status) {
        job.seed = rng->seed;
        job.offset = rng->offset;
        if (ndi_count(&to.layout) > 0) status = generate_box(&to, &job, whole, origin);
        const int64_t words = ndi_product(whole->rank, whole->dim) * to.type->size /
                              ndi_min(drawn_type(to.type)->size, 4);
        if (!status) rng->offset += 4 * (uint64_t)ndi_ceil_div(words, 4);
    }
    ndi_close(&to);
    return status;
}

static nd_status fill_all(const nd_view *view, nd_rng *rng, nd_draw draw) {
    return NDI_NOTE(fill(view, rng, &draw, &view->extent, &(nd_index){.rank = view->extent.rank}),
                    "random", NDI_NOTED(*view, (int)draw.distribution));
}

nd_status nd_random_uniform(nd_view to, nd_rng *rng, double low, double high) {
    NDI_ENTER(__func__);
    return fill_all(&to, rng, (nd_draw){ND_UNIFORM, .a = low, .b = high});
}

nd_status nd_random_normal(nd_view to, nd_rng *rng, double mean, double deviation) {
    NDI_ENTER(__func__);
    return fill_all(&to, rng, (nd_draw){ND_NORMAL, .a = mean, .b = deviation});
}

nd_status nd_random_integers(nd_view to, nd_rng *rng, int64_t low, int64_t high) {
    NDI_ENTER(__func__);
    return fill_all(&to, rng, (nd_draw){ND_INTEGERS, .low = low, .high = high});
}

nd_status nd_random_bits(nd_view to, nd_rng *rng) {
    NDI_ENTER(__func__);
    return fill_all(&to, rng, (nd_draw){.distribution = ND_BITS});
}

nd_status nd_random_part(nd_view to, nd_rng *rng, const nd_draw *draw, nd_extent whole,
                         nd_index origin) {
    NDI_ENTER(__func__);
    const nd_status status = fill(&to, rng, draw, &whole, &origin);
    return status ? status
                  : NDI_NOTE(ND_OK, "random_part",
                             NDI_NOTED(to, (int)draw->distribution, whole, origin));
}
