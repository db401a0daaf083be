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

/* The first puts a recipe with no headers. */
void ndi_put_recipe_of(ndi_text *out, const ndi_program *program);
void ndi_put_recipe(ndi_text *out, const ndi_recipe *recipe);

/* False if the host is out of memory. Free the recipe either way. */
bool ndi_get_recipe(ndi_wire *in, ndi_recipe *recipe);
void ndi_recipe_free(ndi_recipe *recipe);

/* Gives a zeroed program the recipe's options. */
nd_status ndi_take_recipe(const ndi_recipe *recipe, ndi_program *program);

/* Whether one of its headers is in these include directories, with other contents. */
bool ndi_is_outdated(const ndi_recipe *recipe, const ndi_strings *folders);

/* Include directories under a temporary one, which hold a recipe's headers. */
typedef struct ndi_header_tree {
    char *root;          /* NULL if none was needed. */
    ndi_strings folders; /* Those under the root, and then the real ones. */
} ndi_header_tree;

/* If `real` is not NULL, a header that is in those directories wins. Remove the tree either way. */
nd_status ndi_lay_out_headers(const ndi_recipe *recipe, const ndi_strings *real,
                              ndi_header_tree *tree);
void ndi_remove_headers(ndi_header_tree *tree);

#endif
