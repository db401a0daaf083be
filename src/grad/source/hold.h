#ifndef NDI_GRAD_HOLD_H
#define NDI_GRAD_HOLD_H

/* How a text may hold on to the elements of views. It errs towards the later of these. */
typedef enum ndi_hold { NDI_HOLDS_NOTHING, NDI_HOLDS_REFERENCES, NDI_HOLDS_POINTERS } ndi_hold;
ndi_hold ndi_hold_of(const char *text);

#endif
