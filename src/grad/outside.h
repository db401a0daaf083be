/* Writes that no call of the library's makes: those through a pointer, and those of other
 * libraries. Each is a step with no derivative if its array is active, or if the host may know
 * active values. It may once some have been read, or while their array can be reached by pointer.
 */
#ifndef NDI_GRAD_OUTSIDE_H
#define NDI_GRAD_OUTSIDE_H

#include "grad/tape.h"

/* Comes before a call uses the place. It takes in the writes since the last such time. */
nd_status ndi_catch_up(ndi_tape *tape, ndi_place *place);

/* The user has been given the address of a view, by the call named `lender`. */
nd_status ndi_note_loan(ndi_tape *tape, ndi_place *place, const nd_view *view, const char *lender);

/* `name` has written to the view. */
nd_status ndi_note_foreign_write(ndi_tape *tape, ndi_place *place, const nd_view *view,
                                 const char *name, bool surely_depends);

/* Whether an active array other than `place`, which may be NULL, can be reached by a pointer. */
bool ndi_has_exposed_another(const ndi_tape *tape, const ndi_place *place);

/* Whether the view's bytes are active in another array, which is over the same memory. */
bool ndi_is_active_elsewhere(const ndi_tape *tape, const ndi_place *place, const nd_view *view);

#endif
