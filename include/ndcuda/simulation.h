/** @file
 * What simulations need: halos, planar fields and the points near a place. Include ndcuda.h. */
#ifndef NDCUDA_API_SIMULATION_H
#define NDCUDA_API_SIMULATION_H

#include "arrays.h"
#include "rows.h"

ND_BEGIN_API_

/** Fills the outer `width` layers on both sides of each axis, corners too, from what they enclose.
 *  A width of 0 skips its axis, so calls with different rules compose. */
nd_status nd_fill_halo(nd_view view, nd_index width, nd_edge edge);

/** An array of `extent` and then a last axis of `n`, which is stored as `n` row-major planes, one
 *  after another. nd_allocate gives its packed twin, and so does nd_clone. */
nd_array nd_allocate_planar(const nd_type *scalar, int n, nd_extent extent,
                            const nd_options *options);

/** Points sorted into cells. A launch takes it as an argument, and its kernel as an
 *  nd::point_grid<T, D>. Assignment aliases it. */
typedef struct nd_point_grid {
    nd_status status;
    nd_view memory_;
    double radius_, period_[3];
    int64_t capacity_;
    uint64_t reserved_[8];
} nd_point_grid;

/** A grid with a copy of `points`, on their queue. They have rank 1, and are fewer than 2^31
 * vectors of 2 or 3 f32 or f64. `period` is NULL, or has a length for each axis: at least twice the
 * radius, or 0 for an open one. Both are rounded to the points' type, where the radius must have a
 * normal square. A point that is not finite is near nothing. */
nd_point_grid nd_point_grid_create(nd_view points, double radius, const double *period);

/** Replaces the points by others of their type: as many as it was made with, or fewer. It does not
 *  wait, and can be recorded. A failure leaves the grid as it was. */
nd_status nd_point_grid_update(nd_point_grid grid, nd_view points);

/** Frees it, once the work that uses it is done. A failed or zeroed value is ignored. */
nd_status nd_point_grid_free(nd_point_grid grid);

/** A row of i64 for each query, in row-major order: the numbers of the points within the radius, in
 *  the order of a kernel's `near`. The queries have the points' type. This waits, as nd_emit does.
 */
nd_ragged nd_neighbors(nd_point_grid grid, nd_view queries);

ND_END_API_

#endif
