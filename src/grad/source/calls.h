/* Calls that would go differently once floats are classes. Each pass makes such a call fail to
 * compile. Lines stay as they are. */
#ifndef NDI_GRAD_SOURCE_CALLS_H
#define NDI_GRAD_SOURCE_CALLS_H

#include "core/text.h"

/* C++ leaves open which operand of `+` or `<` comes first, and GCC answers differently for floats
 * and for classes. So two operands may not both have an effect: a draw from an nd::rng, or a
 * callee's change to what is not its own. */
void ndi_refuse_unordered_calls(const char *text, ndi_text *out);

/* A float that stays plain, such as sqrt(2), would prefer an overload for an integer. */
void ndi_refuse_misled_overloads(const char *text, ndi_text *out);

#endif
