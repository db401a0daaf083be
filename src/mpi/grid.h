/* How an extent is cut among ranks, and a box into pieces. Nothing here communicates. */
#ifndef NDM_GRID_H
#define NDM_GRID_H

#include "mpi/agree.h"

typedef struct ndm_box {
    nd_index origin;
    nd_extent extent;
} ndm_box;

int64_t ndm_count(const nd_extent *extent);

/* Completes and checks the grid that `options` ask for. */
nd_status ndm_choose_grid(const nd_extent *extent, const nd_mpi_options *options, int ranks,
                          nd_extent *grid);

/* Between a row-major position in `extent` and its index. */
nd_index ndm_index_at(const nd_extent *extent, int64_t position);
int64_t ndm_position_of(const nd_extent *extent, const nd_index *index);

/* The cells that a rank owns. */
ndm_box ndm_box_of(const nd_mpi_field *field, int rank);

/* How many elements of `bytes` go through a buffer at once. */
int64_t ndm_piece_limit(int64_t count, size_t bytes);

/* The longest box of at most `limit` consecutive elements from position `first`, which is 0 or the
 * end of the previous such piece.  */
ndm_box ndm_piece(const nd_extent *extent, int64_t first, int64_t limit);

static inline nd_view ndm_section(nd_view view, ndm_box box) {
    return nd_section(view, box.origin, box.extent);
}

/* No elements of a view, unless it has rank 0. */
static inline nd_view ndm_none_of(nd_view view) {
    const int rank = view.extent.rank;
    return ndm_section(view, (ndm_box){.origin.rank = rank, .extent.rank = rank});
}

#endif
