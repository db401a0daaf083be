#include "mpi/grid.h"

#include <math.h>

enum { PIECE_BYTES = 8 << 20 };

int64_t ndm_count(const nd_extent *extent) {
    int64_t count = 1;
    for (int axis = 0; axis < extent->rank; axis++) count *= extent->dim[axis];
    return count;
}

typedef struct search {
    const nd_extent *extent;
    const nd_mpi_options *options;
    int halo;
    nd_extent grid, best;
    double least; /* The cells on all cuts of `best`. */
} search;

/* Tries each way to spread `ranks` over the axes from `axis`. Among equals, outer axes are cut,
 * whose faces are contiguous. */
static void try_grids(search *s, int axis, int ranks, double cells) {
    if (axis == s->extent->rank) {
        if (ranks > 1 || cells >= s->least) return;
        s->best = s->grid;
        s->least = cells;
        return;
    }
    const int64_t size = s->extent->dim[axis],
                  wanted = s->options->grid.rank ? s->options->grid.dim[axis] : 0;
    const bool wraps = s->options->periodic[axis];
    for (int parts = size < ranks ? (int)size : ranks; parts > 0; parts--) {
        const int64_t narrowest = size / parts;
        const int others = ranks / parts;
        if (ranks % parts || (wanted && parts != wanted) ||
            ((parts > 1 || wraps) && narrowest < s->halo))
            continue;
        const int cuts = parts > 1 ? parts - !wraps : 0;
        s->grid.dim[axis] = parts;
        try_grids(s, axis + 1, others, cells + cuts * (double)ndm_count(s->extent) / (double)size);
    }
}

static nd_status check_request(const nd_extent *extent, const nd_mpi_options *options, int ranks) {
    double cells = 1, asked = 1;
    bool is_valid = extent->rank >= 0 && extent->rank <= ND_MAX_RANK,
         has_room = options->grid.rank == 0;
    for (int axis = 0; is_valid && axis < extent->rank; axis++) {
        is_valid = extent->dim[axis] >= 0;
        cells *= (double)extent->dim[axis];
    }
    if (!is_valid || cells > 0x1p56)
        return ndm_fail(ND_ERR_EXTENT,
                        "extent %s has a negative size, a wrong rank or more than 2^56 cells",
                        NDM_SHOW(*extent));
    if (cells < ranks)
        return ndm_fail(ND_ERR_EXTENT, "there are more ranks, %d, than cells in extent %s", ranks,
                        NDM_SHOW(*extent));
    if (options->halo < 0)
        return ndm_fail(ND_ERR_ARGUMENT, "a halo of %d is negative", options->halo);
    is_valid = has_room || options->grid.rank == extent->rank;
    for (int axis = 0; is_valid && axis < options->grid.rank; axis++) {
        const int64_t parts = options->grid.dim[axis];
        is_valid = parts >= 0;
        has_room |= parts == 0;
        asked *= parts ? (double)parts : 1;
    }
    if (is_valid && (has_room ? fmod(ranks, asked) == 0 : asked == ranks)) return ND_OK;
    return ndm_fail(ND_ERR_EXTENT, "grid %s does not arrange %d ranks on %d axes",
                    NDM_SHOW(options->grid), ranks, extent->rank);
}

nd_status ndm_choose_grid(const nd_extent *extent, const nd_mpi_options *options, int ranks,
                          nd_extent *grid) {
    const nd_status status = check_request(extent, options, ranks);
    if (status) return status;
    search s = {extent, options, options->halo, .grid.rank = extent->rank, .least = INFINITY};
    try_grids(&s, 0, ranks, 0);
    *grid = s.best;
    if (s.least < INFINITY) return ND_OK;
    s.halo = 0;
    try_grids(&s, 0, ranks, 0);
    if (s.least < INFINITY)
        return ndm_fail(ND_ERR_EXTENT,
                        "a halo of %d is wider than a block, when extent %s is cut by grid %s",
                        options->halo, NDM_SHOW(*extent), NDM_SHOW(s.best));
    return ndm_fail(ND_ERR_EXTENT,
                    "a grid of %d ranks has more ranks than cells along an axis of extent %s",
                    ranks, NDM_SHOW(*extent));
}

nd_index ndm_index_at(const nd_extent *extent, int64_t position) {
    nd_index index = {.rank = extent->rank};
    for (int axis = extent->rank - 1; axis >= 0; position /= extent->dim[axis--])
        index.at[axis] = position % extent->dim[axis];
    return index;
}

int64_t ndm_position_of(const nd_extent *extent, const nd_index *index) {
    int64_t position = 0;
    for (int axis = 0; axis < extent->rank; axis++)
        position = position * extent->dim[axis] + index->at[axis];
    return position;
}

ndm_box ndm_box_of(const nd_mpi_field *field, int rank) {
    ndm_box box = {ndm_index_at(&field->grid, rank), field->extent};
    for (int axis = 0; axis < field->extent.rank; axis++) {
        const int64_t place = box.origin.at[axis], parts = field->grid.dim[axis];
        const int64_t share = field->extent.dim[axis] / parts,
                      longer = field->extent.dim[axis] % parts;
        box.origin.at[axis] = place * share + (place < longer ? place : longer);
        box.extent.dim[axis] = share + (place < longer);
    }
    return box;
}

int64_t ndm_piece_limit(int64_t count, size_t bytes) {
    const int64_t limit = bytes < PIECE_BYTES ? PIECE_BYTES / (int64_t)bytes : 1;
    return count < limit ? count : limit;
}

ndm_box ndm_piece(const nd_extent *extent, int64_t first, int64_t limit) {

    ndm_box piece = {ndm_index_at(extent, first), *extent};
    for (int axis = extent->rank - 1; axis >= 0; limit /= extent->dim[axis--]) {
        const int64_t rest = extent->dim[axis] - piece.origin.at[axis];
        piece.extent.dim[axis] = limit < 1 ? 1 : limit < rest ? limit : rest;
    }
    return piece;
}
