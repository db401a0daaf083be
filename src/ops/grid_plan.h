/* The cells and buckets of a point grid, which include/ndcuda/point_grid.cuh explains. */
#ifndef NDI_GRID_PLAN_H
#define NDI_GRID_PLAN_H

#include "core/type.h"

#include <ndcuda/point_grid.cuh>

/* Checks and rounds the radius and period for vectors of `type`, and puts them in the grid. */
nd_status ndi_measure_grid(const nd_type *type, double radius, const double *period,
                           nd_point_grid *grid);

/* All of the head but its count. Returns the bytes of the grid's memory. */
int64_t ndi_plan_grid(const nd_point_grid *grid, const nd_type *type, bool is_planar,
                      nd_grid_head_ *head);

#endif
