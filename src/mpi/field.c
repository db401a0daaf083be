#include "mpi/field.h"

#include "mpi/aware.h"
#include "mpi/halo.h"

static nd_queue choose_queue(MPI_Comm comm) {
    MPI_Comm node = MPI_COMM_NULL;
    int place = 0;
    nd_status status =
        ndm_note(ND_OK, MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node),
                 ND_ERR_DEVICE);
    if (status) return (nd_queue){.status = status};
    MPI_Comm_rank(node, &place);
    MPI_Comm_free(&node);

    /* Describing the default device, unlike using it, leaves no context on the first GPU. */
    nd_device_info device;
    status = nd_device_describe(NULL, &device);
    if (status) return (nd_queue){.status = status};
    const char *setting = getenv("NDCUDA_DEVICE");
    if (device.is_gpu && !(setting && strchr(setting, ':')))
        snprintf(device.id, sizeof device.id, "cuda:%d", place % (nd_device_count() - 1));
    return nd_default_queue(device.id);
}

nd_queue nd_mpi_queue(MPI_Comm comm) {
    NDM_ENTER();
    nd_status status = ndm_check_comm(comm);
    if (status) return (nd_queue){.status = status};
    const nd_queue queue = choose_queue(comm);
    status = ndm_agree(comm, queue.status);
    return status ? (nd_queue){.status = status} : queue;
}

static nd_status make_block(ndm_state *state, const nd_type *type, const nd_mpi_options *options,
                            nd_queue queue) {
    nd_mpi_field *field = &state->field;
    const char *device = nd_queue_device(queue);
    if (!device) return queue.status ? queue.status : nd_last_status();
    state->on_gpu = strcmp(device, "cpu") != 0;
    const bool direct = !state->on_gpu || (!options->staged && ndm_is_cuda_aware());

    memcpy(state->periodic, options->periodic, sizeof state->periodic);
    ndm_box own = ndm_box_of(field, state->rank);
    nd_extent padded = own.extent;
    field->origin = own.origin;
    field->place = ndm_index_at(&field->grid, state->rank);
    for (int axis = 0; axis < padded.rank; axis++) {
        padded.dim[axis] += 2 * (int64_t)field->halo;
        own.origin.at[axis] = field->halo;
    }
    state->array = nd_allocate(type, padded, &(nd_options){.queue = queue, .unpooled = direct});
    field->block = nd_view_as(state->array, padded);
    field->interior = ndm_section(field->block, own);
    if (field->interior.status) return field->interior.status;

    state->element_bytes = nd_type_size(type);
    if (state->element_bytes > INT32_MAX)
        return ndm_fail(ND_ERR_TYPE, "MPI cannot send an element of %zu bytes",
                        state->element_bytes);
    nd_status status =
        ndm_note(ND_OK, MPI_Type_contiguous((int)state->element_bytes, MPI_BYTE, &state->element),
                 ND_ERR_MEMORY);
    if (!status) status = ndm_note(ND_OK, MPI_Type_commit(&state->element), ND_ERR_MEMORY);
    return status ? status : ndm_plan_halos(state, options->periodic, direct);
}

void ndm_free(ndm_state *state) {
    ndm_free_halos(state);
    if (state->element != MPI_DATATYPE_NULL) MPI_Type_free(&state->element);
    if (state->comm != MPI_COMM_NULL) MPI_Comm_free(&state->comm);
    nd_free(state->array);
    nd_free(state->field.state_);
}

static nd_status agree_on_request(MPI_Comm comm, nd_status status, const nd_type *type,
                                  const nd_extent *extent, const nd_mpi_options *options) {
    int64_t periodic[ND_MAX_RANK];
    for (int axis = 0; axis < ND_MAX_RANK; axis++) periodic[axis] = options->periodic[axis];
    if (!status) status = ndm_check_type(type);
    return ndm_agree_on(comm, status, "%s of extent %s with halo %d, grid %s and periodic %s",
                        ndm_show_type(type).text, NDM_SHOW(*extent), options->halo,
                        NDM_SHOW(options->grid), ndm_show(extent->rank, periodic).text);
}

nd_mpi_field ndm_allocate(MPI_Comm comm, nd_status so_far, const nd_type *type, nd_extent extent,
                          const nd_mpi_options *options) {
    static const nd_mpi_options defaults;
    if (!options) options = &defaults;
    ndm_state state = {.field = {.extent = extent, .halo = options->halo},
                       .comm = MPI_COMM_NULL,
                       .element = MPI_DATATYPE_NULL};
    nd_status status = ndm_check_comm(comm);
    if (!status)
        status = agree_on_request(comm, so_far ? so_far : ndm_inherit(options->queue.status), type,
                                  &extent, options);
    if (!status) {
        const nd_queue own = choose_queue(comm);
        MPI_Comm_rank(comm, &state.rank);
        MPI_Comm_size(comm, &state.ranks);
        status = ndm_note(ND_OK, MPI_Comm_dup(comm, &state.comm), ND_ERR_DEVICE);
        if (!status) MPI_Comm_set_errhandler(state.comm, MPI_ERRORS_RETURN);
        if (!status) status = ndm_choose_grid(&extent, options, state.ranks, &state.field.grid);
        if (!status)
            status =
                make_block(&state, type, options, options->queue.handle_ ? options->queue : own);
        if (!status)
            state.field.state_ =
                nd_allocate(nd_u8, ND_EXTENT(sizeof state), &(nd_options){.memory = ND_HOST});
        status = ndm_agree(comm, status ? status : state.field.state_.status);
    }
    if (!status) {
        memcpy(nd_data(state.field.state_), &state, sizeof state);
        return state.field;
    }
    ndm_free(&state);
    return ndm_failed_field(status);
}

nd_mpi_field nd_mpi_allocate(MPI_Comm comm, const nd_type *type, nd_extent extent,
                             const nd_mpi_options *options) {
    NDM_ENTER();
    return ndm_allocate(comm, ND_OK, type, extent, options);
}

nd_status nd_mpi_free(nd_mpi_field field) {
    NDM_ENTER();
    if (field.status || !field.state_.type) return ND_OK;
    ndm_state *state = NULL;
    const nd_status status = ndm_open(&field, &state);
    if (!status) ndm_free(state);
    return status;
}
