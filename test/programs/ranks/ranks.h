/* What the scenarios share. test/mpi/mpi.c starts them under mpirun, since a test of Criterion's is
 * one process. */
#ifndef TEST_RANKS_H
#define TEST_RANKS_H

#include "calls.h"

#include <math.h>
#include <ndcuda_mpi.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
extern int rank, ranks;

#define REQUIRE(condition) require(condition, #condition, __FILE__, __LINE__)
#define OK(call) REQUIRE((call) == ND_OK)
/* Every rank gets `status`, and one message, which contains `words`. */
#define ALL_FAIL(call, status, words) REQUIRE(all_fail(call, status, words))
/* The same, for a call that is passed the failure of another, which its message may name. */
#define ALL_QUOTE(call, status, other, words)                                                      \
    (quoted_call = (other), ALL_FAIL(call, status, words), quoted_call = NULL)
void require(bool holds, const char *condition, const char *file, int line);
bool all_fail(nd_status got, nd_status wanted, const char *words);

/* An array that every rank holds whole, on the host, filled with seeded bits. */
nd_array whole_noise(const nd_type *type, nd_extent extent);
bool hold_the_same(nd_view a, nd_view b);

/* What mock.c has seen MPI send, and whether it plays an MPI that reads a GPU's memory. */
extern int64_t bytes_sent, device_messages;
extern bool is_cuda_aware;
extern const char *mpi_version; /* Which MPI it claims to be. */

void halos(void), direct_halos(void), awareness(void), grids(void), operations(void),
    overflows(void), statistics(void), files(void), bad_fields(void), bad_files(void), names(void),
    bounded_memory(void), tapes(void);

#endif
