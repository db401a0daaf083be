/* Prepares the text of an expression for kernels/ndk/expression.cuh. */
#ifndef NDI_REWRITE_H
#define NDI_REWRITE_H

#include "core/text.h"

/* Appends `expression` with each binary + - * / and % as, for example, "/ nd_ /". */
void ndi_rewrite_expression(const char *expression, ndi_text *out);

#endif
