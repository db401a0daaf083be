/* Between a field and one rank's view of all of it, a piece at a time. After a failure the pieces
 * still travel, so that no rank is left waiting. */
#include "mpi/state.h"

typedef struct transfer {
    const ndm_state *state;
    int root;
    bool gathers;
    int64_t limit;
    void *buffer;
} transfer;

/* `view` is this rank's end of a block of `extent`. */
static nd_status move_block(const transfer *t, nd_status status, nd_view view,
                            const nd_extent *extent, int other, bool sends) {
    const ndm_state *state = t->state;
    for (int64_t first = 0, count = 0; first < ndm_count(extent); first += count) {
        const ndm_box piece = ndm_piece(extent, first, t->limit);
        count = ndm_count(&piece.extent);
        const size_t bytes = (size_t)count * state->element_bytes;
        MPI_Status outcome;
        int got = 0;
        if (sends) {
            if (!status) status = nd_read(ndm_section(view, piece), t->buffer, bytes);
            status = ndm_note(status,
                              MPI_Send(t->buffer, status ? 0 : (int)count, state->element, other,
                                       NDM_PIECE_TAG, state->comm),
                              ND_ERR_DEVICE);
        } else {
            status = ndm_note(status,
                              MPI_Recv(t->buffer, (int)count, state->element, other, NDM_PIECE_TAG,
                                       state->comm, &outcome),
                              ND_ERR_DEVICE);
            if (!status) MPI_Get_count(&outcome, state->element, &got);
            if (got == count) status = nd_write(ndm_section(view, piece), t->buffer, bytes);
        }
    }
    return status || sends ? status : ndm_received(view);
}

static nd_status move_all(const transfer *t, nd_view whole) {
    const nd_mpi_field *field = &t->state->field;
    if (t->state->rank != t->root)
        return move_block(t, ND_OK, field->interior, &field->interior.extent, t->root, t->gathers);
    nd_status status = ND_OK;
    for (int rank = 0; rank < t->state->ranks; rank++) {
        const ndm_box box = ndm_box_of(field, rank);
        const nd_view part = status ? whole : ndm_section(whole, box);
        if (rank != t->root)
            status = move_block(t, status, part, &box.extent, rank, !t->gathers);
        else if (!status)
            status = t->gathers ? nd_copy(part, field->interior) : nd_copy(field->interior, part);
    }
    return status;
}

/* A copy of no elements makes the checks of a real one. */
static nd_status check_whole(const transfer *t, nd_view whole) {
    const nd_mpi_field *field = &t->state->field;
    const nd_status status = ndm_check_view(whole);
    if (status) return status;
    if (strcmp(NDM_SHOW(whole.extent), NDM_SHOW(field->extent)) != 0)
        return ndm_fail(ND_ERR_EXTENT, "the view has extent %s and the field %s",
                        NDM_SHOW(whole.extent), NDM_SHOW(field->extent));
    return t->gathers ? nd_copy(ndm_none_of(whole), ndm_none_of(field->interior))
                      : nd_copy(ndm_none_of(field->interior), ndm_none_of(whole));
}

static nd_status run(const nd_mpi_field *field, nd_view whole, int root, bool gathers) {
    ndm_state *state = NULL;
    nd_status status = ndm_open(field, &state);
    if (status) return status;
    transfer t = {state, root, gathers, 0, NULL};
    if (root < 0 || root >= state->ranks)
        status = ndm_fail(ND_ERR_ARGUMENT, "there is no rank %d to be the root (want 0 to %d)",
                          root, state->ranks - 1);
    if (state->rank == root) status = check_whole(&t, whole);
    if (!status) status = ndm_make_buffer(state, &t.limit, &t.buffer);
    status = ndm_agree_on(state->comm, status, "root %d", root);
    if (!status) status = ndm_agree(state->comm, move_all(&t, whole));
    free(t.buffer);
    return status;
}

nd_status nd_mpi_scatter(nd_mpi_field to, nd_view from, int root) {
    NDM_ENTER();
    return run(&to, from, root, false);
}

nd_status nd_mpi_gather(nd_view to, nd_mpi_field from, int root) {
    NDM_ENTER();
    return run(&from, to, root, true);
}
