/* An expression and its operands: what nd_eval stores, and what reductions and scans combine. */
#ifndef NDI_FORMULA_H
#define NDI_FORMULA_H

#include "ops/arguments.h"

enum { NDI_MAX_OPERANDS = 26 };

typedef struct ndi_formula {
    const char *text;
    int count, view_count;
    nd_arg values[NDI_MAX_OPERANDS];     /* Only the kind is set where the operand is a view. */
    ndi_operand views[NDI_MAX_OPERANDS]; /* Borrowed, in order. */
} ndi_formula;

/* Gives each number the type that it computes in. */
nd_status ndi_make_formula(const char *text, const ndi_arguments *opened, ndi_formula *formula);

/* The formula that is just `from`. */
void ndi_formula_of(const ndi_operand *from, ndi_formula *formula);

/* Stretches every view to an extent. */
nd_status ndi_stretch_formula(ndi_formula *formula, int rank, const int64_t *dim);

/* Passes the operands, after the call's other arguments, and runs nd::ops::`function` from the
 * embedded `header`, with the formula as its first argument. */
nd_status ndi_run_formula(const ndi_formula *formula, const char *header, const char *function,
                          ndi_call *call, ndi_queue *queue, int rank, const int64_t *dim);

/* nd_eval, on open operands. It uses up the formula. */
nd_status ndi_eval(const ndi_operand *to, ndi_formula *formula);

/* Stores `from`, of any numeric type, in `to`. */
nd_status ndi_convert(const ndi_operand *to, const ndi_operand *from);

#endif
