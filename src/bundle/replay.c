#include "bundle/replay.h"

#include "core/error.h"
#include "core/handle.h"
#include "grad/changes.h"
#include "grad/formula.h"
#include "grad/reverse.h"
#include "jit/bundles/attempt.h"
#include "jit/kernel.h"
#include "jit/probe.h"
#include "runtime/storage.h"

typedef struct replay {
    const ndi_stored_call *call;
    nd_kernel kernel;
    ndi_queue *queue;
} replay;

#define ARG(i) (own->call->args[i])
#define VIEW(i) ARG(i).as.view
#define INT(i) int_in(&ARG(i))
#define MORE(i) (own->call->count - (i)), &ARG(i)

static int int_in(const nd_arg *arg) {
    int number;
    memcpy(&number, arg->as.bytes, sizeof number);
    return number;
}

static double real_in(const nd_arg *arg) {
    double real;
    memcpy(&real, arg->as.bytes, sizeof real);
    return real;
}

static nd_status discard(nd_array array) { return array.status ? array.status : nd_free(array); }

static nd_array allocate(const replay *own, const nd_type *type, nd_extent extent) {
    return ndi_allocate(own->queue, (ndi_block){0}, type, &extent);
}

/* A call on fewer than two values would skip all but the copy. */
static nd_status unique(const replay *own) {
    const nd_array row = allocate(own, ARG(0).type, ND_EXTENT(ndi_max(nd_size(VIEW(0)), 2)));
    const nd_status status = discard(nd_unique(row));
    nd_free(row);
    return status;
}

/* A call that had no rows is kept with one, and an enlarged one has too many offsets. */
static nd_status reduce_rows(const replay *own) {
    const int64_t count = nd_size(VIEW(0)) + 1;
    const nd_array fitting = allocate(own, ARG(3).type, ND_EXTENT(count));
    const nd_status status = nd_reduce_rows(VIEW(0), (nd_op)INT(1), VIEW(2),
                                            nd_size(VIEW(3)) == count ? VIEW(3) : fitting);
    nd_free(fitting);
    return status;
}

/* No code depends on the two numbers, and every type takes these. */
static nd_status draw(const replay *own, nd_view to, nd_extent whole, nd_index origin) {
    const nd_draw numbers = {(nd_distribution)INT(1), .b = 1, .high = 1};
    return nd_random_part(to, &(nd_rng){0}, &numbers, whole, origin);
}

static nd_status draw_all(const replay *own) {
    return draw(own, VIEW(0), VIEW(0).extent, (nd_index){.rank = VIEW(0).extent.rank});
}

/* A part that lies in one run of the whole takes another kernel than a box. */
static nd_status draw_part(const replay *own) {
    nd_extent whole = ARG(2).as.extent, box = {.rank = whole.rank};
    const nd_index origin = {.rank = whole.rank};
    if (!ndi_rehearses_generally(own->queue)) {
        for (int axis = 0; axis < whole.rank; axis++)
            whole.dim[axis] = ndi_max(whole.dim[axis], VIEW(0).extent.dim[axis]);
        return draw(own, VIEW(0), whole, origin);
    }
    for (int axis = 0; axis < whole.rank; axis++) box.dim[axis] = 2, whole.dim[axis] = 3;
    const nd_array part = allocate(own, ARG(0).type, box);
    const nd_status status = draw(own, part, whole, origin);
    nd_free(part);
    return status ? status : draw_all(own);
}

static nd_status emit(const replay *own) {
    const nd_ragged result = nd_emit_args(own->kernel, ARG(0).type, ARG(1).as.extent, MORE(2));
    return result.status ? result.status : nd_ragged_free(result);
}

/* No code depends on the radius or the period. */
static nd_status make_grid(const replay *own, bool searches) {
    const nd_array other = allocate(own, ARG(0).type, ND_EXTENT(2));
    const nd_point_grid grid = nd_point_grid_create(searches ? other : VIEW(0), 1, NULL);
    const nd_ragged rows =
        searches ? nd_neighbors(grid, VIEW(0)) : (nd_ragged){.status = grid.status};
    nd_ragged_free(rows);
    nd_point_grid_free(grid);
    nd_free(other);
    return rows.status;
}

static nd_status probe(const replay *own) {
    ndi_program *program = NULL;
    nd_status status = ndi_acquire_kernel(own->kernel, &program);
    if (status) return status;
    status = ndi_rehearse_probe(program, own->queue->device, MORE(0));
    ndi_handle_release(own->kernel.handle_);
    return status;
}

/* The arguments from `first` on, after a mask of the active ones and the ways that ran. */
static ndi_reversed reversed(const replay *own, int first) {
    return (ndi_reversed){MORE(first), .active = (uint32_t)INT(1), .ways = INT(2)};
}

static nd_status reverse_kernel(const replay *own) {
    ndi_program *program = NULL;
    nd_status status = ndi_acquire_kernel(own->kernel, &program);
    if (status) return status;
    const ndi_reversed arguments = reversed(own, 3);
    status = ndi_reverse_kernel(&(ndi_reverser){.queue = own->queue}, program, &ARG(0).as.extent,
                                &arguments);
    ndi_handle_release(own->kernel.handle_);
    return status;
}

static nd_status reverse_formula(const replay *own) {
    const ndi_reversed operands = reversed(own, 4);
    nd_view seeds = VIEW(0);
    seeds.flags_ &= ~(uint64_t)NDI_CONST; /* They may be broadcast. */
    return ndi_reverse_formula(&(ndi_reverser){.queue = own->queue}, seeds, INT(3), own->call->text,
                               &operands);
}

/* The name of each note, its arguments and its call. The letters stand for a view, a scalar, a
 * type, an index and an extent; `*` for any more; and a first `k` for a user's kernel. */
#define OPERATIONS(X)                                                                              \
    X(source, "k", ND_OK)                                                                          \
    X(for_each, "ke*", nd_for_each_args(own->kernel, ARG(0).as.extent, MORE(1)))                   \
    X(emit, "kte*", emit(own))                                                                     \
    X(launch, "k*", nd_launch_args(own->kernel, ND_EXTENT(1), ND_EXTENT(1), 0, MORE(0)))           \
    X(variable, "kt*", probe(own))                                                                 \
    X(eval, "v*", nd_eval_args(VIEW(0), own->call->text, MORE(1)))                                 \
    X(reduce, "vsv", nd_reduce(VIEW(0), (nd_op)INT(1), VIEW(2)))                                   \
    X(read_reduce, "vst", nd_read_reduce(VIEW(0), (nd_op)INT(1), ARG(2).type, &(char){0}))         \
    X(reduce_eval, "vs*", nd_reduce_eval_args(VIEW(0), (nd_op)INT(1), own->call->text, MORE(2)))   \
    X(reduce_rows, "vsvv", reduce_rows(own))                                                       \
    X(scan, "vsvs", nd_scan(VIEW(0), (nd_op)INT(1), VIEW(2), INT(3)))                              \
    X(scan_exclusive, "vsvs", nd_scan_exclusive(VIEW(0), (nd_op)INT(1), VIEW(2), INT(3)))          \
    X(histogram, "vvss", nd_histogram(VIEW(0), VIEW(1), real_in(&ARG(2)), real_in(&ARG(3))))       \
    X(sort, "v", nd_sort(VIEW(0)))                                                                 \
    X(sort_by_key, "vv", nd_sort_by_key(VIEW(0), VIEW(1)))                                         \
    X(unique, "v", unique(own))                                                                    \
    X(search_sorted, "vvv", nd_search_sorted(VIEW(0), VIEW(1), VIEW(2)))                           \
    X(select, "vv", discard(nd_select(VIEW(0), VIEW(1))))                                          \
    X(select_into, "vvvv", nd_select_into(VIEW(0), VIEW(1), VIEW(2), VIEW(3)))                     \
    X(gather, "vvvs", nd_gather(VIEW(0), VIEW(1), VIEW(2), INT(3)))                                \
    X(scatter, "vvvs", nd_scatter(VIEW(0), VIEW(1), VIEW(2), INT(3)))                              \
    X(scatter_add, "vvvs", nd_scatter_add(VIEW(0), VIEW(1), VIEW(2), INT(3)))                      \
    X(linspace, "v", nd_linspace(VIEW(0), 0, 1))                                                   \
    X(correlate, "vvv", nd_correlate(VIEW(0), VIEW(1), VIEW(2), (nd_edge)0))                       \
    X(matmul, "vvv", nd_matmul(VIEW(0), VIEW(1), VIEW(2)))                                         \
    X(fft, "vvi", nd_fft(VIEW(0), VIEW(1), ARG(2).as.index))                                       \
    X(inverse_fft, "vvi", nd_inverse_fft(VIEW(0), VIEW(1), ARG(2).as.index))                       \
    X(point_grid, "v", make_grid(own, false))                                                      \
    X(neighbors, "v", make_grid(own, true))                                                        \
    X(random, "vs", draw_all(own))                                                                 \
    X(random_part, "vsei", draw_part(own))                                                         \
    X(backward, "kess*", reverse_kernel(own))                                                      \
    X(backward_eval, "vsss*", reverse_formula(own))                                                \
    X(changes, "v", ndi_rehearse_changes(own->queue, VIEW(0)))

static bool is_call(const replay *own, const char *name, const char *letters) {
    if (strcmp(own->call->name, name) != 0 || (*letters == 'k') != (own->kernel.handle_ != 0))
        return false;
    letters += *letters == 'k';
    for (int i = 0; i < own->call->count && *letters != '*'; i++)
        if (*letters++ != "?vstiep"[ARG(i).kind]) return false;
    return !*letters || *letters == '*';
}

static nd_status dispatch(const replay *own) {
#define TRY(name, letters, work)                                                                   \
    if (is_call(own, #name, letters)) return work;
    OPERATIONS(TRY)
    return ndi_fail(ND_ERR_UNSUPPORTED, "ndcuda %s has no such operation", nd_version());
}

nd_status ndi_replay_call(ndi_stored_call *call, nd_kernel kernel, ndi_queue *queue) {
    nd_status status = ND_OK;
    for (nd_arg *arg = call->args; arg < call->args + call->count; arg++) {
        if (arg->kind != ND_ARG_VIEW) continue;
        const ndi_layout layout = ndi_layout_of(&arg->as.view);
        const uint64_t flags = arg->as.view.flags_;
        arg->as.view = ndi_adopt(queue, arg->type, &layout, &(ndi_foreign){.kind = ND_DEVICE});
        arg->as.view.flags_ |= flags;
        if (!status) status = arg->as.view.status;
    }
    if (!status) status = dispatch(&(replay){call, kernel, queue});
    for (nd_arg *arg = call->args; arg < call->args + call->count; arg++)
        if (arg->kind == ND_ARG_VIEW) ndi_handle_retire(arg->as.view.storage_);
    return status;
}
