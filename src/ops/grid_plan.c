#include "ops/grid_plan.h"

#include "core/error.h"
#include "core/layout.h"

#include <float.h>
#include <math.h>

_Static_assert(sizeof(nd_grid_head_) <= ND_GRID_HEAD_BYTES_, "the head has room");

enum { FEWEST_BUCKETS = 1 << 10, MOST_BUCKETS = 1 << 30, MOST_CELLS = 1 << 30 };

static double rounded(const nd_type *type, double value) {
    if (type->component == nd_f64) return value;
    return fabs(value) > FLT_MAX ? copysign(INFINITY, value) : (double)(float)value;
}

nd_status ndi_measure_grid(const nd_type *type, double radius, const double *period,
                           nd_point_grid *grid) {
    const bool is_single = type->component == nd_f32;
    const double least = is_single ? FLT_MIN : DBL_MIN, most = is_single ? FLT_MAX : DBL_MAX,
                 own = grid->radius_ = rounded(type, radius);
    if (!(own > 0 && own * own >= least && own * own <= most))
        return ndi_fail(ND_ERR_ARGUMENT, "the radius is %g (want %.2g to %.2g, for %s)", radius,
                        sqrt(least), sqrt(most), type->name);
    for (int axis = 0; period && axis < type->rows; axis++) {
        const double length = grid->period_[axis] = rounded(type, period[axis]);
        if (period[axis] != 0 && !(length >= 2 * own && length <= most / 2))
            return ndi_fail(ND_ERR_ARGUMENT,
                            "the period of axis %d is %g (want at least twice the radius of %g, "
                            "and finite; or 0 for an open axis)",
                            axis, period[axis], radius);
    }
    return ND_OK;
}

/* Whether two cells around one place could share a bucket. Along an axis they are up to two steps
 * apart, which may be across the end of a period. */
static bool can_share(const nd_grid_head_ *head, int axis, uint32_t total, bool are_apart) {
    if (axis < 0) return are_apart && (total & head->mask) == 0;
    const int64_t cells = head->cells[axis];
    bool shares = can_share(head, axis - 1, total, are_apart);
    for (int64_t steps = 1; steps <= 2 && (cells == 0 || steps < cells); steps++)
        for (int way = 0; way < (cells ? 4 : 2) && !shares; way++) {
            const int64_t apart = (way % 2 ? -1 : 1) * (way < 2 ? steps : cells - steps);
            shares = can_share(head, axis - 1, total + head->weight[axis] * (uint32_t)apart, true);
        }
    return shares;
}

/* The multiples of the golden ratio stay far from whole numbers, and so do the sums of multiples of
 * the plastic ratio and its square. So the rows of a box of cells seldom fall on one another. */
static void choose_weights(nd_grid_head_ *head, int axes) {
    const double first = axes == 2 ? 0.6180339887498949 : 0.7548776662466927;
    uint32_t *last = &head->cells[axes - 1];
    while (*last > head->mask && (*last & head->mask) <= 4) --*last;
    head->weight[axes - 1] = 1;
    for (uint32_t tries = 0; tries == 0 || can_share(head, axes - 1, 0, false); tries++)
        for (int axis = 0; axis < axes - 1; axis++) {
            /* A period that is a multiple of the buckets would defeat any weights. */
            uint32_t *cells = &head->cells[axis];
            if (tries % 8 == 7 && *cells > FEWEST_BUCKETS / 4) --*cells;
            head->weight[axis] = ((uint32_t)((axis ? first * first : first) * head->mask) | 1) +
                                 2 * (axis ? tries * tries % 509 : tries);
        }
}

int64_t ndi_plan_grid(const nd_point_grid *grid, const nd_type *type, bool is_planar,
                      nd_grid_head_ *head) {
    const int64_t
        word = type->component->size,
        /* An odd number of lines, so that the planes fall in different sets of a cache. */
        room = ((ndi_ceil_div(grid->capacity_, ND_GRID_PADDING_) + 1) | 1) * ND_GRID_PADDING_;
    int64_t buckets = FEWEST_BUCKETS;
    while (buckets < grid->capacity_ && buckets < MOST_BUCKETS) buckets *= 2;
    *head = (nd_grid_head_){.limit = rounded(type, grid->radius_ * grid->radius_),
                            .plane = is_planar ? room : 1,
                            .starts = ND_GRID_HEAD_BYTES_ + 4 * word * room,
                            .mask = (uint32_t)buckets - 1};
    /* A cell allows for the rounding of a distance, and of a difference of two periods. */
    const double width = grid->radius_ * (1 + 0x1p-10),
                 epsilon = word == 4 ? FLT_EPSILON : DBL_EPSILON;
    for (int axis = 0; axis < type->rows; axis++) {
        const double period = head->period[axis] = grid->period_[axis];
        if (period == 0) continue;
        head->cells[axis] =
            (uint32_t)fmax(1, fmin(period / (width + 2 * epsilon * period), MOST_CELLS));
        head->is_periodic = true;
    }
    choose_weights(head, type->rows);
    for (int axis = 0; axis < type->rows; axis++)
        head->density[axis] =
            head->cells[axis] ? head->cells[axis] / head->period[axis] : 1 / width;
    return head->starts + (buckets + 4) * (int64_t)sizeof(uint32_t);
}
