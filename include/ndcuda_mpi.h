/* Fields that are split over MPI ranks. Link with `pkg-config ndcuda-mpi` or CMake's ndcuda::mpi.
 *
 * Every call is collective, unless it says otherwise: all ranks make it, in the same order, between
 * MPI_Init and MPI_Finalize. If one rank fails, all return its status and message. */
#ifndef NDCUDA_MPI_H
#define NDCUDA_MPI_H

#include "ndcuda.h"

/* MPI's C++ bindings were withdrawn, and would need a library of their own. */
#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX 1
#endif
#ifndef MPICH_SKIP_MPICXX
#define MPICH_SKIP_MPICXX 1
#endif
#include <mpi.h>

ND_BEGIN_API_

/* ---- Distributed fields ---------------------------------------------------------------------- */

/** How to split a field. NULL means all zero. All but `queue` must be the same on every rank. */
typedef struct nd_mpi_options {
    /** The number of ranks along each axis. Sizes of 0, or all if the rank is 0, are chosen so that
     *  the least data is exchanged. */
    nd_extent grid;
    int halo; /**< The cells kept on each side of a block, along every axis. */
    /** Whether an axis wraps round. If not, the halos past its ends hold what you put there. */
    bool periodic[ND_MAX_RANK];
    bool staged;    /**< Go through pinned memory even if MPI can read a GPU's. */
    nd_queue queue; /**< Where this rank's block lives. ND_DEFAULT_QUEUE means nd_mpi_queue's. */
    uint64_t reserved_[8];
} nd_mpi_options;

/** One rank's share of a field. Blocks differ in size by at most one cell along an axis, and are
 *  dealt to ranks in row-major order. Assignment aliases it. */
typedef struct nd_mpi_field {
    nd_status status;
    int halo;              /**< The width of the halos. */
    nd_extent extent;      /**< Of the whole field. */
    nd_extent grid;        /**< The number of ranks along each axis. */
    nd_index place;        /**< This rank's position in that grid. */
    nd_index origin;       /**< Where `interior` starts in the whole field. */
    nd_view interior;      /**< The cells that this rank owns. */
    nd_view block;         /**< Those with the halos around them. */
    int64_t bytes_sent;    /**< By this rank to others, in each exchange. */
    int64_t messages_sent; /**< Likewise. */

    nd_view state_;
    uint64_t reserved_[8];
} nd_mpi_field;

/** The default queue of this rank's device. The ranks of a node take its GPUs in turn, unless
 *  NDCUDA_DEVICE is "cpu" or names one GPU. */
nd_queue nd_mpi_queue(MPI_Comm comm);

/** A zeroed field of any element type. ND_ERR_EXTENT if a rank would have no cells, or fewer along
 *  an axis than its neighbour's halo needs, and ND_ERR_ARGUMENT if the ranks' arguments differ. */
nd_mpi_field nd_mpi_allocate(MPI_Comm comm, const nd_type *type, nd_extent extent,
                             const nd_mpi_options *options);

/** Finishes any exchange and frees the field. A failed or zeroed value is ignored. */
nd_status nd_mpi_free(nd_mpi_field field);

/** Gives every rank the status and message of the lowest rank whose `status` is a failure. Pass a
 *  local call's result through this, and all ranks take the same branch. */
nd_status nd_mpi_agree(MPI_Comm comm, nd_status status);

/* ---- Halos -----------------------------------------------------------------------------------
 *
 * An exchange involves only neighbours, so a failure reaches only them; none is left waiting. */

/** Fills the halos, corners included, with the neighbours' cells. It allocates nothing. */
nd_status nd_mpi_exchange(nd_mpi_field field);

/** Starts that. Until nd_mpi_exchange_end, the interior may be read but not written, and the halos
 *  may not be touched. If this fails, the exchange is over. */
nd_status nd_mpi_exchange_begin(nd_mpi_field field);

/** Waits for the neighbours, and queues the filling of the halos. */
nd_status nd_mpi_exchange_end(nd_mpi_field field);

/** Fills the halos past the ends of the axes that are not periodic, as nd_fill_halo would those of
 *  the whole field. An exchange never does that. The two may come in either order, and after both
 *  the corners are right. Only ND_EDGE_WRAP sends messages. */
nd_status nd_mpi_fill_halo(nd_mpi_field field, nd_edge edge);

/* ---- Operations on a whole field: none looks at, or fills, the halos ------------------------- */

/** As nd_read_reduce, with the same result on every rank. A position counts through the whole
 * field. */
nd_status nd_mpi_reduce(nd_mpi_field from, nd_op op, const nd_type *type, void *result);

/** Replaces each element of a local view by its reduction over all ranks: the second half of a dot
 *  product or a histogram. For any `op` that nd_scan takes. */
nd_status nd_mpi_combine(MPI_Comm comm, nd_op op, nd_view values);

/** Fills the field as nd_random_part does, so that no value depends on how the field is split. */
nd_status nd_mpi_random(nd_mpi_field to, nd_rng *rng, const nd_draw *draw);

/** Copies a view of the field's extent, on any device of rank `root`, into the field. The other
 *  ranks' `from` is ignored. */
nd_status nd_mpi_scatter(nd_mpi_field to, nd_view from, int root);

/** The reverse. */
nd_status nd_mpi_gather(nd_view to, nd_mpi_field from, int root);

/* ---- Distributed files ----------------------------------------------------------------------- */

/** Writes one .npy file through MPI-IO, with the bytes that nd_save would give the whole field.
 *  All ranks must see its directory. A failure leaves an earlier file whole. */
nd_status nd_mpi_save(const char *path, nd_mpi_field from);

/** A new field with the contents of an .npy file, and the type and extent that nd_load gives. */
nd_mpi_field nd_mpi_load(MPI_Comm comm, const char *path, const nd_mpi_options *options);

/** Fills a field from an .npy file of its extent. Vectors and matrices take the file's last axes.
 */
nd_status nd_mpi_load_into(nd_mpi_field to, const char *path);

ND_END_API_

#endif
