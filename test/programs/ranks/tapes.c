/* A tape follows a rank's own work, and refuses what comes from another. */
#include "ranks.h"

#include <ndcuda_grad.h>

static nd_array loss;

/* Ends the tape with the sum of `values`, which is refused in `name`, unless that is NULL. */
static void conclude(nd_tape tape, nd_view input, nd_view values, const char *name) {
    OK(nd_reduce(loss, ND_SUM, values));
    OK(nd_tape_end(tape));
    const nd_status status = nd_backward(tape, loss);
    double total = 0;
    if (name) {
        REQUIRE(status == ND_ERR_UNSUPPORTED && strstr(nd_last_error(), name));
    } else {
        OK(status);
        OK(nd_read_reduce(nd_gradient(tape, input), ND_SUM, nd_f64, &total));
        REQUIRE(total == (double)nd_size(input));
    }
    OK(nd_tape_free(tape));
}

void tapes(void) {
    const nd_mpi_options options = {.halo = 1, .grid = ND_EXTENT(2, 1)};
    const nd_mpi_field u = nd_mpi_allocate(WORLD, nd_f64, ND_EXTENT(6, 4), &options),
                       forcing = nd_mpi_allocate(WORLD, nd_f64, u.extent, &options);
    const nd_options beside = {.queue = nd_queue_of(u.block)};
    const nd_array whole = nd_allocate(nd_f64, u.extent, &beside);
    loss = nd_allocate(nd_f64, ND_SCALAR, &beside);

    nd_tape tape = nd_tape_begin(&u.interior, 1);
    OK(nd_mpi_exchange(u));
    conclude(tape, u.interior, u.block, "nd_mpi_exchange,");

    tape = nd_tape_begin(&u.interior, 1);
    OK(nd_mpi_exchange(u));
    conclude(tape, u.interior, u.interior, NULL);

    tape = nd_tape_begin(&u.interior, 1);
    OK(nd_mpi_fill_halo(u, ND_EDGE_WRAP));
    conclude(tape, u.interior, u.block, "nd_mpi_fill_halo,");

    tape = nd_tape_begin(&u.interior, 1);
    OK(nd_mpi_combine(WORLD, ND_SUM, u.interior));
    conclude(tape, u.interior, u.interior, "nd_mpi_combine,");

    tape = nd_tape_begin(&u.interior, 1);
    OK(nd_mpi_gather(whole, u, 0));
    OK(nd_mpi_scatter(forcing, whole, 0));
    conclude(tape, u.interior, forcing.interior, rank == 0 ? NULL : "nd_mpi_scatter,");

    OK(nd_free(whole)), OK(nd_free(loss));
    OK(nd_mpi_free(u)), OK(nd_mpi_free(forcing));
}
