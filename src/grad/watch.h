/* The list of tapes, and the observer that tells them of every public call.
 *
 * One lock guards all tapes. A thread that holds it is not observed, and its failures are set
 * aside. A call takes it only if it uses an array that some tape knows. */
#ifndef NDI_GRAD_WATCH_H
#define NDI_GRAD_WATCH_H

#include "grad/tape.h"

void ndi_lock_tapes(void);

/* Unless `status` is ND_OK, the latest failure under the lock becomes the thread's. Returns that.
 */
nd_status ndi_unlock_tapes(nd_status status);

/* The rest need the lock. The list starts here. */
ndi_tape *ndi_first_tape(void);

void ndi_start_watching(ndi_tape *tape);
void ndi_close_tape(ndi_tape *tape);
void ndi_stop_watching(ndi_tape *tape);

/* Comes before writes to an array that will not be observed. Tapes that need it then copy it. */
void ndi_expose_to_tapes(const nd_array *array);

#endif
