/* A float that stays plain, such as sqrt(2), would prefer an overload for an integer to one for an
 * active number. */
#ifndef NDI_GRAD_OVERLOADS_H
#define NDI_GRAD_OVERLOADS_H

#include "core/text.h"

/* Makes such a call fail to compile. Lines stay as they are. */
void ndi_refuse_misled_overloads(const char *text, ndi_text *out);

#endif
