/* The two ways to run a kernel backwards: kernels/ndk/grad/duals.cuh and trail.cuh; and the count
 * that chooses between them. Their first slots are constants: three with a bit for each active
 * argument, and whether the gradients span more than 32 bits can count. They are launched by
 * reverse.c. */
#ifndef NDI_GRAD_STYLES_H
#define NDI_GRAD_STYLES_H

#include "jit/style.h"

enum { NDI_HUGE_SLOT = 3, NDI_OWN_SLOTS };
enum { NDI_MERGE_ENTRY = NDI_MAIN_ENTRY + 1, NDI_WIDEN_ENTRY };

extern const ndi_style ndi_duals_style, ndi_count_style, ndi_trail_style;

/* Whether the program's text and options allow duals. */
nd_status ndi_suits_duals(ndi_program *program, bool *suits);

/* Whether a compiler has refused a backward kernel's text since this thread last asked. */
bool ndi_was_rejected(void);

#endif
