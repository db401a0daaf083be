/* Grids and the exchange. */
#include "ranks.h"

#include "allocations.h"

/* The whole field with halos around it: noise past a fixed end, and the far cells past a periodic
 * one. */
static nd_array padded_whole(const nd_type *type, nd_extent extent, const nd_mpi_options *options) {
    const int halo = options->halo;
    for (int axis = 0; axis < extent.rank; axis++) extent.dim[axis] += 2 * halo;
    const nd_array whole = whole_noise(type, extent);
    for (int axis = 0; axis < extent.rank; axis++) {
        const int64_t size = extent.dim[axis] - 2 * halo;
        if (!options->periodic[axis] || halo == 0) continue;
        OK(nd_copy(nd_slice(whole, axis, 0, halo, 1), nd_slice(whole, axis, size, halo, 1)));
        OK(nd_copy(nd_slice(whole, axis, halo + size, halo, 1),
                   nd_slice(whole, axis, halo, halo, 1)));
    }
    return whole;
}

/* A rank writes its own cells, and the halos past the fixed ends that it touches, on `queue`. */
static void write_own(nd_mpi_field field, nd_view wanted, const bool *periodic, nd_queue queue) {
    nd_view to = field.block;
    for (int axis = 0; axis < field.extent.rank; axis++) {
        const int64_t before = periodic[axis] || field.place.at[axis] > 0 ? field.halo : 0;
        const int64_t after =
            periodic[axis] || field.place.at[axis] < field.grid.dim[axis] - 1 ? field.halo : 0;
        to = nd_slice(to, axis, before, to.extent.dim[axis] - before - after, 1);
        wanted = nd_slice(wanted, axis, before, to.extent.dim[axis], 1);
    }
    const nd_array copy = nd_allocate(to.type, to.extent, &(nd_options){.queue = queue});
    OK(nd_copy(copy, wanted));
    OK(nd_copy(nd_on(to, queue), copy));
    nd_free(copy);
}

static void check_exchange(const nd_type *type, nd_extent extent, nd_mpi_options options) {
    const nd_mpi_field field = nd_mpi_allocate(WORLD, type, extent, &options);
    const nd_queue other = nd_queue_create(nd_device_of(field.block));
    OK(field.status);
    for (int round = 0; round < 3; round++) {
        const nd_array whole = padded_whole(type, extent, &options);
        const nd_view wanted = nd_section(whole, field.origin, field.block.extent);
        write_own(field, wanted, options.periodic, other);
        bytes_sent = 0;
        OK(round == 1 ? nd_mpi_exchange_begin(field) : nd_mpi_exchange(field));
        if (round == 1) OK(nd_mpi_exchange_end(field));
        REQUIRE(hold_the_same(field.block, wanted) && bytes_sent == field.bytes_sent);
        nd_free(whole);
    }
    OK(nd_queue_free(other));
    OK(nd_mpi_free(field));
}

/* The whole field, filled on one rank, is the oracle. */
static void check_sides(nd_extent extent, nd_mpi_options options) {
    const nd_mpi_field field = nd_mpi_allocate(WORLD, nd_u16, extent, &options);
    nd_index open = {.rank = extent.rank}, inner = open;
    for (int axis = 0; axis < extent.rank; axis++) {
        open.at[axis] = options.periodic[axis] ? 0 : options.halo;
        inner.at[axis] = field.origin.at[axis] + options.halo;
    }
    for (int round = 0; round < 8; round++) {
        const nd_array whole = padded_whole(nd_u16, extent, &options);
        const nd_edge edge = (nd_edge)(round % 4);
        OK(nd_fill_halo(whole, open, edge));
        OK(nd_fill(field.block, 7));
        OK(nd_copy(field.interior, nd_section(whole, inner, field.interior.extent)));
        if (round < 4) OK(nd_mpi_exchange(field));
        OK(nd_mpi_fill_halo(field, edge));
        if (round >= 4) OK(nd_mpi_exchange(field));
        REQUIRE(hold_the_same(field.block, nd_section(whole, field.origin, field.block.extent)));
        nd_free(whole);
    }
    REQUIRE(all_fail(nd_mpi_fill_halo(field, (nd_edge)9), ND_ERR_ARGUMENT,
                     "nd_mpi_fill_halo: 9 is no edge"));
    OK(nd_mpi_exchange_begin(field));
    REQUIRE(all_fail(nd_mpi_fill_halo(field, ND_EDGE_ZERO), ND_ERR_ARGUMENT, "must end first"));
    OK(nd_mpi_free(field));
}

void halos(void) {
    check_sides(ND_EXTENT(9, 11), (nd_mpi_options){.halo = 2});
    check_sides(ND_EXTENT(9, 11), (nd_mpi_options){.halo = 1, .periodic = {true, false}});
    check_sides(ND_EXTENT(13, 1, 2), (nd_mpi_options){.halo = 3, .grid = {3, {0, 1, 1}}});
    check_sides(ND_EXTENT(9), (nd_mpi_options){.halo = 0});
    const nd_type *record = nd_struct(
        "Record", 6, (nd_member_info[]){{"a", nd_u16, 0, 0}, {"b", nd_vector(nd_u8, 4), 2, 0}}, 2);
    for (int wraps = 0; wraps < 4; wraps++) {
        check_exchange(nd_u8, ND_EXTENT(17),
                       (nd_mpi_options){.halo = wraps, .periodic = {wraps & 1}});
        check_exchange(nd_f32, ND_EXTENT(13, 11),
                       (nd_mpi_options){.halo = 1 + wraps / 2, .periodic = {wraps & 1, wraps & 2}});
        check_exchange(record, ND_EXTENT(5, 9, 8),
                       (nd_mpi_options){.halo = 2, .periodic = {wraps & 2, wraps & 1, wraps == 3}});
        check_exchange(nd_vector(nd_f64, 3), ND_EXTENT(4, 9),
                       (nd_mpi_options){
                           .grid = ND_EXTENT(1, 0), .halo = 1, .periodic = {wraps & 1, wraps & 2}});
    }

    const nd_mpi_field field = nd_mpi_allocate(
        WORLD, nd_f32, ND_EXTENT(40, 40), &(nd_mpi_options){.halo = 1, .periodic = {true, true}});
    if (strcmp(nd_device_of(field.block), "cpu") == 0) {
        watch_allocations();
        for (int step = 0; step < 3; step++) OK(nd_mpi_exchange(field));
        const size_t before = own_allocations;
        for (int step = 0; step < 20; step++) OK(nd_mpi_exchange(field));
        REQUIRE(own_allocations == before);
    } else {
        const int gpus = nd_device_count() - 1;
        REQUIRE(strchr(getenv("NDCUDA_DEVICE"), ':') ||
                strcmp(nd_device_of(field.block), nd_device_id(1 + rank % gpus)) == 0);
    }
    OK(nd_mpi_exchange_begin(field));
    OK(nd_mpi_free(field));
}

void direct_halos(void) {
    is_cuda_aware = true;
    check_exchange(nd_f32, ND_EXTENT(9, 9), (nd_mpi_options){.halo = 1, .staged = true});
    REQUIRE(device_messages == 0);
    halos();
    REQUIRE(device_messages > 0);
}

static bool goes_direct(const char *version, bool is_aware) {
    mpi_version = version, is_cuda_aware = is_aware, device_messages = 0;
    check_exchange(nd_f32, ND_EXTENT(9, 9), (nd_mpi_options){.halo = 1});
    return device_messages > 0;
}

/* Device memory would crash an MPI that is not aware, so those exchanges prove themselves. */
void awareness(void) {
    REQUIRE(goes_direct("MPICH Version: 3.4.3", true));
    REQUIRE(!goes_direct("MPICH Version: 3.4.3", false));
    REQUIRE(goes_direct("Open MPI v5.0.7", true));
    REQUIRE(!goes_direct("Open MPI v5.0.7", false));
    REQUIRE(!goes_direct("Open MPI v4.1.4", true));
    REQUIRE(!goes_direct("Open MPI v4.1.4", false));
    REQUIRE(!goes_direct("Another MPI v9.0", true));
    setenv("NDCUDA_MPI_DIRECT", "1", 1);
    REQUIRE(goes_direct("Open MPI v4.1.4", true));
    setenv("NDCUDA_MPI_DIRECT", "0", 1);
    REQUIRE(!goes_direct("Open MPI v5.0.7", true));
}

static void check_grid(nd_extent extent, nd_mpi_options options, nd_extent wanted) {
    const nd_mpi_field field = nd_mpi_allocate(WORLD, nd_u8, extent, &options);
    REQUIRE(!field.status &&
            memcmp(field.grid.dim, wanted.dim, extent.rank * sizeof *wanted.dim) == 0);
    OK(nd_mpi_free(field));
}

/* On 4 ranks. */
void grids(void) {
    check_grid(ND_EXTENT(100, 100), (nd_mpi_options){0}, ND_EXTENT(2, 2));
    check_grid(ND_EXTENT(10, 1000), (nd_mpi_options){0}, ND_EXTENT(1, 4));
    check_grid(ND_EXTENT(50, 50, 50), (nd_mpi_options){0}, ND_EXTENT(2, 2, 1));
    check_grid(ND_EXTENT(100, 100), (nd_mpi_options){.grid = ND_EXTENT(0, 1)}, ND_EXTENT(4, 1));
    check_grid(ND_EXTENT(9, 20), (nd_mpi_options){.halo = 5}, ND_EXTENT(1, 4));
    check_grid(ND_EXTENT(1, 2, 2), (nd_mpi_options){.halo = 1}, ND_EXTENT(1, 2, 2));
}
