/* A rank trades with all its neighbours at once, the diagonal ones too, so that one round fills the
 * corners and work can overlap it. A message's tag is its direction, as a number in base 3. */
#include "mpi/halo.h"

enum { BUFFER_ALIGNMENT = 256 };

/* The cells of the block that go towards `direction`, or with `arrives` those that a neighbour's
 * going that way fill. Returns the other rank, or -1 if the field ends there. */
static int find_face(const nd_mpi_field *field, const bool *periodic, int direction, bool arrives,
                     ndm_box *box) {
    const int64_t halo = field->halo;
    nd_index other = field->place;
    *box = (ndm_box){other, field->interior.extent};
    for (int axis = 0; axis < other.rank; axis++, direction /= 3) {
        const int side = (direction % 3 - 1) * (arrives ? -1 : 1);
        const int64_t size = box->extent.dim[axis], parts = field->grid.dim[axis],
                      place = other.at[axis];
        /* Along the face, the halos past a fixed end go with it, which fills the corners there. */
        const int64_t before = !periodic[axis] && place == 0 ? halo : 0,
                      after = !periodic[axis] && place == parts - 1 ? halo : 0;
        if ((side < 0 && before) || (side > 0 && after)) return -1;
        other.at[axis] = (place + side + parts) % parts;
        box->extent.dim[axis] = side ? halo : before + size + after;
        box->origin.at[axis] = side == 0  ? halo - before
                               : side < 0 ? (arrives ? 0 : halo)
                                          : size + (arrives ? halo : 0);
    }
    return (int)ndm_position_of(&field->grid, &other);
}

static int count_directions(const nd_mpi_field *field) {
    int count = field->halo > 0;
    for (int axis = 0; axis < field->extent.rank; axis++) count *= 3;
    return count;
}

/* Returns their number, and lists them unless `faces` is NULL. */
static int list_faces(const nd_mpi_field *field, const bool *periodic, bool arrives,
                      ndm_face *faces) {
    const int directions = count_directions(field);
    int count = 0;
    for (int direction = 0; direction < directions; direction++) {
        ndm_box box;
        const int neighbour =
            direction == directions / 2 ? -1 : find_face(field, periodic, direction, arrives, &box);
        if (neighbour < 0) continue;
        if (faces)
            faces[count] = (ndm_face){ndm_section(field->block, box), .neighbour = neighbour,
                                      .tag = direction};
        count++;
    }
    return count;
}

/* Gives each face its address, and returns the elements of the buffer that those take. With no
 * buffer yet, it only counts. */
static int64_t place_faces(ndm_state *state, bool direct) {
    ndm_halos *halos = &state->halos;
    int64_t used = 0;
    for (ndm_face *face = halos->sent; face < halos->sent + 2 * (int64_t)halos->count; face++) {
        if (face->neighbour == state->rank) continue;
        const int64_t count = nd_size(face->cells);
        if (!direct || !nd_is_contiguous(face->cells)) {
            if (halos->buffer.type)
                face->packed =
                    nd_view_as(nd_section(halos->buffer, ND_INDEX(used), ND_EXTENT(count)),
                               face->cells.extent);
            for (used += count; used * (int64_t)state->element_bytes % BUFFER_ALIGNMENT;) used++;
        }
        face->address = nd_data(face->packed.type ? face->packed : face->cells);
        face->count = (int)count;
    }
    return used;
}

nd_status ndm_plan_halos(ndm_state *state, const bool *periodic, bool direct) {
    ndm_halos *halos = &state->halos;
    nd_mpi_field *field = &state->field;
    halos->count = list_faces(field, periodic, false, NULL);
    const size_t both_ways = 2 * (size_t)halos->count;
    if (both_ways == 0) return ND_OK;
    halos->sent = calloc(both_ways, sizeof *halos->sent);
    halos->requests = calloc(both_ways, sizeof(MPI_Request));
    halos->outcomes = calloc(both_ways, sizeof *halos->outcomes);
    if (!halos->sent || !halos->requests || !halos->outcomes) return ndm_out_of_memory();
    halos->received = halos->sent + halos->count;
    list_faces(field, periodic, false, halos->sent);
    list_faces(field, periodic, true, halos->received);

    for (const ndm_face *face = halos->sent; face < halos->received; face++) {
        if (face->neighbour == state->rank) continue;
        if (nd_size(face->cells) > INT32_MAX)
            return ndm_fail(ND_ERR_EXTENT, "a face of extent %s has 2^31 cells or more",
                            NDM_SHOW(face->cells.extent));
        field->bytes_sent += nd_size(face->cells) * (int64_t)state->element_bytes;
        field->messages_sent++;
    }
    const nd_options placement = {.queue = nd_queue_of(field->block),
                                  .memory = direct ? ND_DEVICE : ND_STAGING,
                                  .uninitialized = true,
                                  .unpooled = true};
    halos->buffer =
        nd_allocate(field->block.type, ND_EXTENT(place_faces(state, direct)), &placement);
    if (!halos->buffer.status) place_faces(state, direct);
    return halos->buffer.status;
}

typedef struct step {
    nd_status (*run)(ndm_state *state, nd_status so_far);
    ndm_state *state;
    nd_status status;
    bool has_run;
} step;

static nd_status run_step(void *context) {
    step *own = context;
    own->has_run = true;
    return own->run(own->state, own->status);
}

/* UCX works on a GPU's memory in the calling thread's context, so that GPU is made current. The
 * step runs even if that fails, since the neighbours are waiting. */
static nd_status on_device(nd_status (*run)(ndm_state *, nd_status), ndm_state *state,
                           nd_status so_far) {
    if (!state->on_gpu) return run(state, so_far);
    step own = {run, state, so_far, false};
    const nd_status status = nd_with_device(nd_queue_of(state->array), run_step, &own);
    return own.has_run ? status : run(state, so_far ? so_far : status);
}

static nd_status await_messages(ndm_state *state, nd_status status) {
    ndm_halos *halos = &state->halos;
    const int code = MPI_Waitall(halos->posted, halos->requests, halos->outcomes);
    halos->posted = 0;
    return ndm_note(status, code, ND_ERR_DEVICE);
}

void ndm_free_halos(ndm_state *state) {
    ndm_halos *halos = &state->halos;
    if (halos->posted) (void)ndm_adopt(on_device(await_messages, state, ND_OK));
    nd_free(halos->buffer);
    free(halos->sent);
    free(halos->requests);
    free(halos->outcomes);
}

/* MPI knows nothing of queues, so all work on what it is given must be done first. */
static nd_status pack(const ndm_state *state) {
    const ndm_halos *halos = &state->halos;
    nd_status status = ND_OK;
    for (int i = 0; i < halos->count && !status; i++) {
        const ndm_face *sent = &halos->sent[i], *received = &halos->received[i];
        if (sent->packed.type) status = nd_copy(sent->packed, sent->cells);
        if (!state->on_gpu || status) continue;
        if (sent->address && !sent->packed.type && !nd_data(sent->cells)) status = nd_last_status();
        if (received->address && !received->packed.type && !nd_data(received->cells))
            status = nd_last_status();
    }
    return status ? status : nd_wait(nd_queue_of(state->array));
}

/* A rank that has failed sends empty messages, so that its neighbours neither wait nor use garbage.
 */
static nd_status post(ndm_state *state, nd_status status) {
    ndm_halos *halos = &state->halos;
    const bool has_failed = status;
    for (int i = 0; i < 2 * halos->count; i++) {
        const ndm_face *face =
            i < halos->count ? &halos->received[i] : &halos->sent[i - halos->count];
        if (face->neighbour == state->rank) continue;
        MPI_Request *request = &halos->requests[halos->posted++];
        *request = MPI_REQUEST_NULL;
        const int code =
            i < halos->count
                ? MPI_Irecv(face->address, face->count, state->element, face->neighbour, face->tag,
                            state->comm, request)
                : MPI_Isend(face->address, has_failed ? 0 : face->count, state->element,
                            face->neighbour, face->tag, state->comm, request);
        status = ndm_note(status, code, ND_ERR_DEVICE);
    }
    return status;
}

/* Along a periodic axis that is not cut, a rank is its own neighbour. */
static nd_status wrap_round(const ndm_state *state) {
    const ndm_halos *halos = &state->halos;
    nd_status status = ND_OK;
    for (int i = 0, from = 0; i < halos->count && !status; i++) {
        if (halos->received[i].neighbour != state->rank) continue;
        while (halos->sent[from].tag != halos->received[i].tag) from++;
        status = nd_copy(halos->received[i].cells, halos->sent[from].cells);
    }
    return status;
}

static nd_status finish(ndm_state *state, nd_status status) {
    ndm_halos *halos = &state->halos;
    status = on_device(await_messages, state, status);
    halos->is_exchanging = false;
    for (int i = 0, message = 0; i < halos->count && !status; i++) {
        const ndm_face *face = &halos->received[i];
        int count = 0;
        if (face->neighbour == state->rank) continue;
        MPI_Get_count(&halos->outcomes[message++], state->element, &count);
        if (count != face->count)
            return ndm_fail(ND_ERR_DEVICE, "rank %d has failed, and sent no cells",
                            face->neighbour);
        if (face->packed.type) status = nd_copy(face->cells, face->packed);
        if (!status) status = ndm_received(face->cells);
    }
    return ndm_adopt(status);
}

static nd_status begin(const nd_mpi_field *field, ndm_state **state) {
    nd_status status = ndm_open(field, state);
    if (status) return status;
    if ((*state)->halos.is_exchanging)
        return ndm_fail(ND_ERR_ARGUMENT, "an exchange has begun, and must end first");
    (*state)->halos.is_exchanging = true;
    status = on_device(post, *state, pack(*state));
    if (!status) status = wrap_round(*state);
    return status ? finish(*state, status) : ND_OK;
}

nd_status nd_mpi_exchange(nd_mpi_field field) {
    NDM_ENTER();
    ndm_state *state = NULL;
    const nd_status status = begin(&field, &state);
    return status ? status : finish(state, ND_OK);
}

nd_status nd_mpi_exchange_begin(nd_mpi_field field) {
    NDM_ENTER();
    return begin(&field, &(ndm_state *){NULL});
}

nd_status nd_mpi_exchange_end(nd_mpi_field field) {
    NDM_ENTER();
    ndm_state *state = NULL;
    const nd_status status = ndm_open(&field, &state);
    if (status) return status;
    if (!state->halos.is_exchanging) return ndm_fail(ND_ERR_ARGUMENT, "no exchange has begun");
    return finish(state, ND_OK);
}
