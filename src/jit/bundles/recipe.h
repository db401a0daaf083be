/* A user's source as a bundle keeps it: its text, its options and the headers that it includes. */
#ifndef NDI_RECIPE_H
#define NDI_RECIPE_H

#include "core/wire.h"
#include "jit/program.h"

typedef struct ndi_kept_header {
    int folder;       /* Which of the include directories it is in. */
    const char *name; /* From there. It may go up. */
    ndi_wire contents;
} ndi_kept_header;

/* It points into the bytes that it was read from. */
typedef struct ndi_recipe {
    const char *path, *source;
    ndi_strings folders; /* The include directories. */
    ndi_wire essence;    /* What ndi_put_essence put. */
    ndi_text headers;    /* Of ndi_kept_header. */
} ndi_recipe;

/* All that a program's code depends on, but for its function and its headers. */
void ndi_put_essence(ndi_text *out, const ndi_program *program);

void ndi_put_recipe(ndi_text *out, const ndi_recipe *recipe);

/* False if the host is out of memory. Free the recipe either way. */
bool ndi_get_recipe(ndi_wire *in, ndi_recipe *recipe);
void ndi_recipe_free(ndi_recipe *recipe);

/* Gives a zeroed program the recipe's options. */
nd_status ndi_take_recipe(const ndi_recipe *recipe, ndi_program *program);

#endif
