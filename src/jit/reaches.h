/* A quick guess at whether a kernel calls a view's `at` or `contains`. Only speed depends on it. */
#ifndef NDI_REACHES_H
#define NDI_REACHES_H

#include "jit/program.h"

/* The first reads no header, and so is true for most that have any. */
bool ndi_may_call_at(const ndi_program *program);
bool ndi_calls_at(const ndi_program *program);

/* This reads no header either. */
bool ndi_calls_contains(const ndi_program *program);

#endif
