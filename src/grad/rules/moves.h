/* The derivatives of copies, gathers and scatters, and of what is made of copies. */
#ifndef NDI_GRAD_MOVES_H
#define NDI_GRAD_MOVES_H

#include "grad/rule.h"

/* The list ends with a zeroed one. */
extern const ndi_rule ndi_move_rules[];

/* Adds what `whole` has outside the box of `extent` at `before` to the elements inside that `edge`
 * took it from, and zeroes it. Returns the box. */
nd_view ndi_fold_edges(ndi_pass *pass, nd_view whole, const nd_index *before,
                       const nd_extent *extent, nd_edge edge);

#endif
