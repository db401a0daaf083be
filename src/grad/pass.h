/* A backward pass, as a rule sees it. The first failure stays in `status`, and makes all of these
 * do nothing or give a failed view, so a rule needs no checks of its own. */
#ifndef NDI_GRAD_PASS_H
#define NDI_GRAD_PASS_H

#include "grad/parts.h"
#include "grad/reversal.h"
#include "grad/tape.h"

typedef struct ndi_pass {
    ndi_tape *tape;
    const ndi_step *step;
    nd_status status;
    bool can_go_on; /* The step has no derivative after all, and has changed no gradient. */
    nd_view result; /* For a rule that needs it. */
    ndi_reverser reverser;
    ndi_text scratch; /* Of nd_array. */
} ndi_pass;

/* Makes a call, unless the pass has failed. */
#define NDI_DO(pass, ...) ((pass)->status = (pass)->status ? (pass)->status : (__VA_ARGS__))

/* The step's argument `i`. The view is the user's, so only its type and layout may be used. */
static inline const nd_view *ndi_given(const ndi_pass *pass, int i) {
    return &pass->step->arguments[i].arg.as.view;
}
static inline const nd_index *ndi_index_at(const ndi_pass *pass, int i) {
    return &pass->step->arguments[i].arg.as.index;
}
static inline bool ndi_is_active(const ndi_pass *pass, int i) {
    return pass->step->arguments[i].is_active;
}
int ndi_int_at(const ndi_step *step, int i);

/* Its values before the step, which must not be written, and its gradient. Neither is const. */
nd_view ndi_values_at(ndi_pass *pass, int i);
nd_view ndi_gradient_at(ndi_pass *pass, int i);
nd_view ndi_gradient_in(ndi_pass *pass, ndi_place *place, const nd_view *view);

/* Puts back what a step has changed. */
void ndi_undo(ndi_pass *pass, const ndi_change *change);

/* Frees what the pass has for an array, but for an input's gradient. */
void ndi_leave_place(ndi_place *place);

/* These are packed, and last until ndi_free_scratch. The second has the view's extent, and `type`
 * for its components unless that is NULL. The third also has its values. */
nd_view ndi_scratch(ndi_pass *pass, const nd_type *type, nd_extent extent, bool is_zeroed);
nd_view ndi_scratch_like(ndi_pass *pass, nd_view view, const nd_type *type, bool is_zeroed);
nd_view ndi_converted(ndi_pass *pass, nd_view view, const nd_type *type);
void ndi_free_scratch(ndi_pass *pass);

/* Adds the floats of `from` to `to`, which broadcasts to it and may name an element many times. A
 * real number gets the real part of a complex one. The two do not overlap. */
void ndi_accumulate(ndi_pass *pass, nd_view to, nd_view from);

/* Adds to the gradient of argument `i`, if that is active. */
void ndi_pass_on(ndi_pass *pass, int i, nd_view from);

#endif
