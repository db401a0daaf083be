/* The halos past a field's open sides. Each axis in turn fills whole slabs of the block, so that a
 * later one completes the corners. */
#include "mpi/state.h"

static nd_view slab(const nd_mpi_field *field, int axis, int64_t start) {
    return nd_slice(field->block, axis, start, field->halo, 1);
}

/* The ranks at the two ends of an axis trade slabs, through the host. One that has failed sends an
 * empty message, and still takes the other's. */
static nd_status wrap_across(const ndm_state *state, int axis, bool is_first, nd_status status) {
    const nd_mpi_field *field = &state->field;
    const int64_t size = field->interior.extent.dim[axis];
    const nd_view sent = slab(field, axis, is_first ? field->halo : size),
                  filled = slab(field, axis, is_first ? 0 : field->halo + size);
    nd_index place = field->place;
    place.at[axis] = is_first ? field->grid.dim[axis] - 1 : 0;
    const int other = (int)ndm_position_of(&field->grid, &place);
    const int64_t count = nd_size(sent);
    if (count > INT32_MAX)
        return ndm_fail(ND_ERR_EXTENT, "a side of extent %s has 2^31 cells or more",
                        NDM_SHOW(sent.extent));
    const size_t bytes = (size_t)count * state->element_bytes;
    char *both = malloc(2 * bytes);
    if (!status) status = both ? ndm_adopt(nd_read(sent, both, bytes)) : ndm_out_of_memory();
    MPI_Status outcome;
    const int code = MPI_Sendrecv(both, status ? 0 : (int)count, state->element, other,
                                  NDM_SIDE_TAG, both ? both + bytes : NULL, both ? (int)count : 0,
                                  state->element, other, NDM_SIDE_TAG, state->comm, &outcome);
    int received = 0;
    status = ndm_note(status, code, ND_ERR_DEVICE);
    if (!status) MPI_Get_count(&outcome, state->element, &received);
    if (!status && received != count)
        status = ndm_fail(ND_ERR_DEVICE, "rank %d has failed, and sent no cells", other);
    if (!status) status = ndm_adopt(nd_write(filled, both + bytes, bytes));
    if (!status) status = ndm_adopt(ndm_received(filled));
    free(both);
    return status;
}

static nd_status fill_axis(const ndm_state *state, int axis, nd_edge edge, nd_status status) {
    const nd_mpi_field *field = &state->field;
    const bool is_first = field->place.at[axis] == 0,
               is_last = field->place.at[axis] == field->grid.dim[axis] - 1;
    if (state->periodic[axis] || field->halo == 0 || (!is_first && !is_last)) return status;
    if (edge == ND_EDGE_WRAP && is_first != is_last)
        return wrap_across(state, axis, is_first, status);
    if (status) return status;
    const int64_t size = field->interior.extent.dim[axis];
    nd_index before = {.rank = field->extent.rank};
    before.at[axis] = is_first ? field->halo : 0;
    return ndm_adopt(nd_pad(nd_slice(field->block, axis, is_first ? 0 : field->halo,
                                     size + (int64_t)(is_first + is_last) * field->halo, 1),
                            nd_slice(field->block, axis, field->halo, size, 1), before, edge));
}

nd_status nd_mpi_fill_halo(nd_mpi_field field, nd_edge edge) {
    NDM_ENTER();
    ndm_state *state = NULL;
    nd_status status = ndm_open(&field, &state);
    if (status) return status;
    if ((unsigned)edge > ND_EDGE_SYMMETRIC)
        return ndm_fail(ND_ERR_ARGUMENT, "%d is no edge (want ND_EDGE_ZERO to ND_EDGE_SYMMETRIC)",
                        (int)edge);
    if (state->halos.is_exchanging)
        return ndm_fail(ND_ERR_ARGUMENT, "an exchange has begun, and must end first");
    for (int axis = state->field.extent.rank - 1; axis >= 0; axis--)
        status = fill_axis(state, axis, edge, status);
    return status;
}
