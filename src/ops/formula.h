/* An expression and its operands: what nd_eval stores, and what reductions and scans combine. */
#ifndef NDI_FORMULA_H
#define NDI_FORMULA_H

#include "jit/built_in.h"
#include "ops/arguments.h"

enum { NDI_MAX_OPERANDS = 26 };
_Static_assert(NDI_MAX_FIELDS + NDI_MAX_OPERANDS <= NDI_MAX_SLOTS,
               "a call holds a job and operands");

typedef struct ndi_formula {
    const char *text;
    int count, view_count;
    int position_rank;                   /* So many of the last views are the axes of `position`. */
    nd_arg values[NDI_MAX_OPERANDS];     /* Only the kind is set where the operand is a view. */
    ndi_operand views[NDI_MAX_OPERANDS]; /* Borrowed, in order. */
} ndi_formula;

/* Opens a call's destination and operands, and gives each number the type that it computes in.
 * Close the arguments either way. */
nd_status ndi_open_formula(const nd_view *to, const char *text, int count, const nd_arg *args,
                           ndi_arguments *opened, ndi_formula *formula);

/* The formula that is just `from`. */
void ndi_formula_of(const ndi_operand *from, ndi_formula *formula);

/* Whether it is just its first operand. */
static inline bool ndi_is_plain(const ndi_formula *formula) {
    return strcmp(formula->text, "a") == 0;
}

/* Stretches every view to an extent, which is also that of `position`. */
nd_status ndi_stretch_formula(ndi_formula *formula, int rank, const int64_t *dim);

/* The program that ndi_run_formula would run. Release it by its handle. */
nd_status ndi_acquire_formula(const ndi_formula *formula, const char *header, const char *function,
                              uint64_t *handle, ndi_program **program);

/* Runs nd::ops::`function`(formula, index, job, operands...) from the embedded `header`. */
nd_status ndi_run_formula(const ndi_formula *formula, const char *header, const char *function,
                          ndi_job job, ndi_queue *queue, int rank, const int64_t *dim);

#endif
