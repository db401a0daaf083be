/* The derivatives of users' kernels and of expressions. */
#ifndef NDI_GRAD_KERNELS_H
#define NDI_GRAD_KERNELS_H

#include "grad/rule.h"

/* The list ends with a zeroed one. */
extern const ndi_rule ndi_kernel_rules[];

/* The operands of an expression, from the step's argument `first` on, with their values. */
typedef struct ndi_operands {
    int count;
    nd_arg args[ND_MAX_ARGS];
} ndi_operands;
void ndi_take_operands(ndi_pass *pass, int first, ndi_operands *operands);

/* Passes `seeds` on through the step's expression, as ndi_reverse_formula does. */
void ndi_reverse_expression(ndi_pass *pass, int first, nd_view seeds, bool adds);

#endif
