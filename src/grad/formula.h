/* Runs an expression backwards. */
#ifndef NDI_GRAD_FORMULA_H
#define NDI_GRAD_FORMULA_H

#include "grad/reversal.h"

/* `seeds` are the gradients of the expression's values, in f32 or f64. They are taken, unless it
 * `adds`: then they may be broadcast. */
nd_status ndi_reverse_formula(ndi_reverser *shared, nd_view seeds, bool adds, const char *text,
                              const ndi_reversed *operands);

#endif
