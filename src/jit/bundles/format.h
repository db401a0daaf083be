/* The contents of a bundle's file, which docs/bundle-format.md describes. */
#ifndef NDI_BUNDLE_FORMAT_H
#define NDI_BUNDLE_FORMAT_H

#include "jit/bundles/recipe.h"

enum { NDI_NO_RECIPE = -1 }; /* For a built-in operation. */

/* A public call that a program made, from which the code is built. */
typedef struct ndi_kept_call {
    int recipe;
    ndi_wire call; /* As notes.c encodes it. */
} ndi_kept_call;

/* One variant, for one target. */
typedef struct ndi_image {
    int recipe;
    ndi_hash key;
    ndi_target target;
    bool is_general;
    const char *title;
    ndi_wire code;
} ndi_image;

typedef struct ndi_bundle {
    ndi_text bytes; /* The file, into which the rest points. */
    const char *release, *targets;
    ndi_hash build;                  /* Only a library with this ndi_build_id can run the code. */
    ndi_text recipes, calls, images; /* Of the three structs. */
} ndi_bundle;

ndi_hash ndi_build_id(void);

/* Names a variant within its recipe. Nothing in it depends on a path or a device. */
nd_status ndi_key_of(const ndi_program *program, const ndi_signature *signature, ndi_hash *key);

/* Checks the bytes of a bundle that is otherwise zeroed, and fills in the rest. Messages speak of
 * "it". Free the bundle either way. */
nd_status ndi_parse_bundle(ndi_bundle *bundle);

/* The same for a zeroed bundle and a file, which messages name. */
nd_status ndi_read_bundle(const char *path, ndi_bundle *bundle);

void ndi_encode_bundle(const ndi_bundle *bundle, ndi_text *out);
void ndi_bundle_free(ndi_bundle *bundle);

static inline ndi_recipe *ndi_recipe_at(const ndi_bundle *bundle, int number) {
    return (ndi_recipe *)(void *)bundle->recipes.data + number;
}

#endif
