/* Every rank gathers all the partial results and reduces them itself, in the order of the ranks.
 * MPI's own reductions lack half floats and the rule for NaN, and may differ between ranks. */
#include "mpi/state.h"

/* The arrays of one call, which are freed together. */
typedef struct scratch {
    nd_queue queue;
    int count;
    nd_array arrays[8];
} scratch;

static nd_array take(scratch *s, const nd_type *type, nd_extent extent) {
    return s->arrays[s->count++] =
               nd_allocate(type, extent, &(nd_options){.queue = s->queue, .uninitialized = true});
}

static void release(scratch *s) {
    while (s->count > 0) nd_free(s->arrays[--s->count]);
}

/* A type of the same shape, made of `scalar`. */
static const nd_type *made_of(const nd_type *type, const nd_type *scalar) {
    const nd_extent shape = nd_type_shape(type);
    if (shape.rank == 2) return nd_matrix(scalar, (int)shape.dim[0], (int)shape.dim[1]);
    return shape.rank == 1 ? nd_vector(made_of(nd_type_component(type), scalar), (int)shape.dim[0])
                           : scalar;
}

static char initial_of(const nd_type *scalar) { return *nd_type_name(scalar); }

static bool is_floating(const nd_type *scalar) {
    return initial_of(scalar) == 'f' || scalar == nd_bf16;
}

/* The type in which nd_reduce combines such scalars, so that a reduction through it wraps just
 * where one of the whole array does. */
static const nd_type *accumulator(const nd_type *value, const nd_type *result) {
    if (initial_of(value) == 'c' || initial_of(result) == 'c') return nd_c128;
    if (is_floating(value) || is_floating(result)) return nd_f64;
    if (nd_type_size(value) == 8) return value;
    if (nd_type_size(result) < 4) return nd_i64;
    if (nd_type_size(result) == 8) return initial_of(value) == 'i' ? nd_i64 : result;
    return value == nd_u32 ? nd_u32 : result == nd_u32 ? nd_i64 : nd_i32;
}

/* What a rank's share of the result is made of. A product that saturates is kept in a double, which
 * is exact as far as the result reaches, and has the right sign beyond. If it becomes infinite and
 * then meets a 0 it is NaN, which is stored as 0. */
static const nd_type *partial_scalar(nd_op op, const nd_type *value, const nd_type *result) {
    if (op == ND_L2_NORM) return nd_f64;
    if (op > ND_PRODUCT) return value;
    const nd_type *wide = accumulator(value, result);
    const bool saturates = wide != nd_c128 && wide != result && nd_type_size(result) <= 4;
    return op == ND_PRODUCT && saturates ? nd_f64 : wide;
}

/* The scalars of a contiguous view. */
static nd_view row_of(nd_view view) {
    if (view.status) return view;
    return nd_view_as(nd_reinterpret_as(view, ndm_scalar_of(view.type)), ND_EXTENT(1, ND_REST));
}

/* Sets `all` to a row of scalars for each rank, from its `own` view. */
static nd_status gather_rows(MPI_Comm comm, nd_status status, scratch *s, nd_view own,
                             nd_view *all) {
    int ranks = 0;
    MPI_Comm_size(comm, &ranks);
    const nd_type *scalar = status ? nd_u8 : ndm_scalar_of(own.type);
    const size_t bytes = status ? 0 : (size_t)nd_size(own) * nd_type_size(own.type);
    *all =
        status ? own : take(s, scalar, ND_EXTENT(ranks, (int64_t)(bytes / nd_type_size(scalar))));
    char *buffer = malloc(((size_t)ranks + 1) * bytes + 1);
    if (!status) status = buffer ? all->status : ndm_out_of_memory();
    if (!status) status = nd_read(own, buffer, bytes);
    status = ndm_agree(comm, status);
    if (!status)
        status = ndm_note(
            ND_OK,
            MPI_Allgather(buffer, (int)bytes, MPI_BYTE, buffer + bytes, (int)bytes, MPI_BYTE, comm),
            ND_ERR_DEVICE);
    if (!status)
        all->status =
            nd_write(*all, buffer + bytes, (size_t)ranks * bytes); /* Only on this rank. */
    free(buffer);
    return status;
}

/* Turns positions in this rank's block into positions in the field. */
static nd_status make_global(const nd_mpi_field *field, nd_view positions) {
    const nd_view row = nd_reinterpret_as(positions, nd_i64);
    nd_status status = row.status;
    for (int64_t k = 0, position = 0; !status && k < row.extent.dim[0]; k++) {
        status = nd_get(row, ND_INDEX(k), &position, sizeof position);
        nd_index index = ndm_index_at(&field->interior.extent, position);
        for (int axis = 0; axis < index.rank; axis++) index.at[axis] += field->origin.at[axis];
        position = ndm_position_of(&field->extent, &index);
        if (!status) status = nd_set(row, ND_INDEX(k), &position, sizeof position);
    }
    return status;
}

/* Of the ranks whose value is the `best`, the one with the first position wins. */
static nd_status find_position(const ndm_state *state, scratch *s, nd_op op, nd_view values,
                               nd_view total, nd_status *own) {
    const nd_mpi_field *field = &state->field;
    const nd_array position = take(s, made_of(field->interior.type, nd_i64), ND_SCALAR);
    nd_view positions;
    nd_status status = values.status ? values.status : nd_reduce(position, op, field->interior);
    if (!status) status = make_global(field, position);
    status = gather_rows(state->comm, status, s, position, &positions);
    if (status) return status;
    const nd_array best = take(s, values.type, total.extent);
    *own = nd_reduce(best, op == ND_ARGMIN ? ND_MIN : ND_MAX, values);
    if (!*own)
        *own = nd_reduce_eval(total, ND_MIN, "a == b || a != a ? c : INT64_MAX", values, best,
                              positions);
    return ND_OK;
}

/* Asks ndcuda whether a field of this extent could be reduced into `total`. */
static nd_status check_result(const nd_mpi_field *field, nd_op op, nd_view total) {
    const nd_view one = nd_view_as(nd_view_as(field->block, ND_SCALAR), ND_EXTENT(1, 1));
    const nd_view none = nd_view_as(total, ND_EXTENT(0, 1));
    return nd_reduce(
        none, op, nd_broadcast(nd_slice(one, 0, 0, 0, 1), ND_EXTENT(0, ndm_count(&field->extent))));
}

/* Leaves the result in `total`, or a failure of this rank alone in `*own`. */
static nd_status reduce_field(const ndm_state *state, nd_op op, nd_view total, nd_status *own) {
    const nd_view cells = state->field.interior;
    const nd_type *value = ndm_scalar_of(cells.type), *result = ndm_scalar_of(total.type);
    if (op == ND_PRODUCT && result == nd_bool && !is_floating(value)) op = ND_ALL;
    const bool finds = op == ND_ARGMIN || op == ND_ARGMAX;
    scratch s = {.queue = nd_queue_of(cells)};
    const nd_array partial =
        take(&s, made_of(cells.type, partial_scalar(op, value, result)), ND_SCALAR);
    const nd_view row = row_of(total);
    if (!*own) *own = nd_reduce(partial, finds ? (op == ND_ARGMIN ? ND_MIN : ND_MAX) : op, cells);
    nd_view partials;
    nd_status status = gather_rows(state->comm, *own, &s, partial, &partials);
    if (!status && finds) status = find_position(state, &s, op, partials, row, own);
    if (!status && !finds) *own = nd_reduce(row, op, partials);
    release(&s);
    return status;
}

/* Signed factors may have a product that only a u64 holds, while a negative one is stored as 0. No
 * one type keeps both facts, so the bits and the sign are found apart. */
static nd_status multiply_signed(const ndm_state *state, scratch *s, nd_view total,
                                 nd_status *own) {
    const nd_array bits = take(s, made_of(total.type, nd_i64), ND_SCALAR),
                   signs = take(s, made_of(total.type, nd_i8), ND_SCALAR);
    nd_status status = ndm_agree(state->comm, bits.status ? bits.status : signs.status);
    if (!status) status = reduce_field(state, ND_PRODUCT, bits, own);
    if (!status) status = reduce_field(state, ND_PRODUCT, signs, own);
    if (!status && !*own)
        *own = nd_eval(nd_reinterpret_as(total, nd_u64), "b < 0 ? uint64_t() : a",
                       nd_reinterpret_as(bits, nd_u64), nd_reinterpret_as(signs, nd_i8));
    return status;
}

/* The type in which the mean of such elements is found. */
static const nd_type *in_double(const nd_type *type) {
    return made_of(type, accumulator(ndm_scalar_of(type), nd_f64));
}

static nd_status find_mean(const ndm_state *state, scratch *s, nd_view total, nd_status *own) {
    const nd_array sum = take(s, in_double(state->field.interior.type), ND_SCALAR);
    nd_status status = ndm_agree(state->comm, sum.status);
    if (!status) status = reduce_field(state, ND_SUM, sum, own);
    if (!status && !*own)
        *own =
            nd_eval(row_of(total), "a / b", row_of(sum), (double)ndm_count(&state->field.extent));
    return status;
}

/* Each rank gives its count, its variance, and its mean as a step from its first cell, which keeps
 * the digits that a large mean would take. */
static nd_status find_variance(const ndm_state *state, scratch *s, nd_view total, nd_status *own) {
    enum { COUNT, VARIANCE, FIRST, STEP, FACTS };
    const nd_view cells = state->field.interior;
    const nd_array facts = take(s, in_double(cells.type), ND_EXTENT(FACTS));
    nd_view first = cells, all, of_ranks[FACTS];
    while (first.extent.rank > 0) first = nd_project(first, 0, 0);
    nd_status status = nd_fill(nd_project(facts, 0, COUNT), (double)nd_size(cells));
    if (!status) status = nd_reduce(nd_project(facts, 0, VARIANCE), ND_VARIANCE, cells);
    if (!status) status = nd_eval(nd_project(facts, 0, FIRST), "a", first);
    if (!status)
        status = nd_reduce_eval(nd_project(facts, 0, STEP), ND_MEAN, "a - b", cells,
                                nd_project(facts, 0, FIRST));
    status = gather_rows(state->comm, status, s, facts, &all);
    if (status) return status;

    all = nd_view_as(all, ND_EXTENT(all.extent.dim[0], FACTS, ND_REST));
    for (int k = 0; k < FACTS; k++) of_ranks[k] = nd_project(all, 1, k);
    const nd_view means = of_ranks[STEP], origin = nd_project(of_ranks[FIRST], 0, 0),
                  spare = row_of(nd_project(facts, 0, STEP));
    const double count = (double)ndm_count(&state->field.extent);
    *own = nd_eval(means, "a - b + c", of_ranks[FIRST], origin, means);
    if (!*own) *own = nd_reduce_eval(spare, ND_SUM, "a * b", of_ranks[COUNT], means);
    if (!*own)
        *own = nd_reduce_eval(spare, ND_SUM, "abs(a) * (abs(b) + abs((c - d / e) * (c - d / e)))",
                              of_ranks[COUNT], of_ranks[VARIANCE], means, spare, count);
    if (!*own) *own = nd_eval(row_of(total), "abs(a) / b", spare, count);
    return ND_OK;
}

static nd_status reduce(const ndm_state *state, scratch *s, nd_op op, nd_view total,
                        nd_status *own) {
    if (op == ND_MEAN) return find_mean(state, s, total, own);
    if (op == ND_VARIANCE) return find_variance(state, s, total, own);
    if (op == ND_PRODUCT && ndm_scalar_of(total.type) == nd_u64 &&
        initial_of(ndm_scalar_of(state->field.interior.type)) == 'i')
        return multiply_signed(state, s, total, own);
    return reduce_field(state, op, total, own);
}

nd_status nd_mpi_reduce(nd_mpi_field from, nd_op op, const nd_type *type, void *result) {
    NDM_ENTER();
    ndm_state *state = NULL;
    nd_status status = ndm_open(&from, &state), own = ND_OK;
    if (status) return status;
    const nd_view cells = state->field.interior;
    scratch s = {.queue = nd_queue_of(cells)};
    status = ndm_check_type(type);
    const nd_array total = take(&s, type, ND_SCALAR);
    if (!status) status = check_result(&state->field, op, total);
    if (!status && !result) status = ndm_fail(ND_ERR_ARGUMENT, "result is NULL");
    status = ndm_agree_on(state->comm, status, "operation %d into %s", (int)op,
                          ndm_show_type(type).text);
    if (!status) status = reduce(state, &s, op, total, &own);
    if (!status)
        status = ndm_agree(state->comm, own ? own : nd_read(total, result, nd_type_size(type)));
    release(&s);
    return status;
}

static nd_status combine_piece(MPI_Comm comm, nd_op op, nd_view piece) {
    scratch s = {.queue = nd_queue_of(piece)};
    nd_view all;
    const nd_array total = take(&s, piece.type, piece.extent);
    nd_status status = gather_rows(comm, total.status, &s, piece, &all);
    if (!status) {
        status = nd_reduce(row_of(total), op, all);
        if (!status) status = nd_copy(piece, total);
        status = ndm_agree(comm, status ? status : ndm_received(piece));
    }
    release(&s);
    return status;
}

nd_status nd_mpi_combine(MPI_Comm comm, nd_op op, nd_view values) {
    NDM_ENTER();
    nd_status status = ndm_check_comm(comm);
    if (status) return status;
    status = ndm_check_view(values);
    if (!status && (op == ND_ARGMIN || op == ND_ARGMAX))
        status = ndm_fail(ND_ERR_ARGUMENT, "positions cannot be combined (use nd_mpi_reduce)");
    if (!status && op >= ND_MEAN && op <= ND_L2_NORM)
        status = ndm_fail(ND_ERR_ARGUMENT,
                          "means, variances and norms cannot be combined (use nd_mpi_reduce)");
    status = ndm_agree_on(comm, status, "operation %d on %s of extent %s", (int)op,
                          ndm_show_type(status ? NULL : values.type).text, NDM_SHOW(values.extent));
    if (status) return status;
    int ranks = 0;
    MPI_Comm_size(comm, &ranks);
    const int64_t count = nd_size(values);
    const int64_t limit = ndm_piece_limit(count, (size_t)ranks * nd_type_size(values.type));
    for (int64_t first = 0; first < count && !status;) {
        const ndm_box piece = ndm_piece(&values.extent, first, limit);
        status = combine_piece(comm, op, ndm_section(values, piece));
        first += ndm_count(&piece.extent);
    }
    return status;
}
