/* What lies behind an nd_mpi_field. */
#ifndef NDM_STATE_H
#define NDM_STATE_H

#include "mpi/grid.h"

enum { NDM_PIECE_TAG = 10000, NDM_SIDE_TAG }; /* Above that of any halo. */

/* A face, edge or corner of the block, on its way to or from a neighbour. */
typedef struct ndm_face {
    nd_view cells;
    nd_view packed; /* Its place in the buffer; zeroed if MPI takes the cells where they are. */
    void *address;
    int count, neighbour, tag;
} ndm_face;

typedef struct ndm_halos {
    int count; /* Of each of the next two, which are one allocation. */
    ndm_face *sent, *received;
    int posted; /* The requests under way: first those that receive. */
    MPI_Request *requests;
    MPI_Status *outcomes;
    nd_array buffer;
    bool is_exchanging;
} ndm_halos;

typedef struct ndm_state {
    nd_mpi_field field; /* The user's copy can be edited, so this is the one that counts. */
    MPI_Comm comm;      /* A duplicate, so that no message meets the user's. */
    MPI_Datatype element;
    int rank, ranks;
    size_t element_bytes;
    bool on_gpu, periodic[ND_MAX_RANK];
    nd_array array;
    ndm_halos halos;
} ndm_state;

/* Fails, on this rank alone, for a field that is failed, zeroed or freed. */
nd_status ndm_open(const nd_mpi_field *field, ndm_state **state);

/* A host buffer for one piece of any rank's block, of `*limit` elements. Pass it to free(). */
nd_status ndm_make_buffer(const ndm_state *state, int64_t *limit, void **buffer);

#endif
