/* Programs that are made and freed at run time: users' kernels, and those of expressions. */
#ifndef NDI_KERNEL_H
#define NDI_KERNEL_H

#include "jit/bundles/recipe.h"

/* A built-in program from generated text, which lives until its handle is retired. */
nd_status ndi_create_built_in(const char *source, const char *title, const char *function,
                              uint64_t *handle);

/* A user's kernel as a bundle keeps it. It borrows the recipe's texts, and `function`. */
nd_kernel ndi_kernel_from_recipe(const ndi_recipe *recipe, const ndi_strings *folders,
                                 const char *function);

/* Acquires the program of a user's kernel. Release it by the kernel's handle. */
nd_status ndi_acquire_kernel(nd_kernel kernel, ndi_program **program);

#endif
