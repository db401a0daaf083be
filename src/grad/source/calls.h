/* Expressions whose operands could change places once floats are classes. */
#ifndef NDI_GRAD_SOURCE_CALLS_H
#define NDI_GRAD_SOURCE_CALLS_H

#include "core/text.h"

/* C++ leaves open which operand of `+` or `<` comes first, and GCC answers differently for floats
 * and for classes. So two operands may not both have an effect: a draw from an nd::rng, or a
 * callee's change to what is not its own. Nor may an operand or an argument name a variable that
 * another changes, or an assignment's left side change what its right side uses. The first that
 * does is made to fail to compile. Lines stay as they are. */
void ndi_refuse_unordered_calls(const char *text, ndi_text *out);

#endif
