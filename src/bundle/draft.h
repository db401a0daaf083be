/* The sources and calls that a bundle is to hold: those of the earlier one, and those of a run. */
#ifndef NDI_DRAFT_H
#define NDI_DRAFT_H

#include "bundle/targets.h"
#include "jit/bundles/format.h"
#include "jit/bundles/kept_headers.h"

typedef struct ndi_draft_source {
    ndi_recipe recipe;
    bool is_live; /* The run used it, so any header that it lacks is sought on disk. */
    int earlier;  /* Its number in the earlier bundle, if it has not changed; or NDI_NO_RECIPE. */
    ndi_header_tree tree;
} ndi_draft_source;

typedef struct ndi_draft_call {
    int source; /* Or NDI_NO_RECIPE. */
    ndi_wire bytes;
    bool is_optional; /* It was made of an older text of the source, and may not suit this one. */
    bool is_dropped;
} ndi_draft_call;

typedef struct ndi_draft {
    const nd_bundle_options *options;
    ndi_targets targets;
    ndi_bundle earlier;      /* Zeroed if there is none. */
    ndi_text sources, calls; /* Of the two structs. */
    ndi_text kept;           /* What those point into: see ndi_keep. */
    ndi_strings warnings;    /* Those that have been given. */
} ndi_draft;

/* Adds the notes in a folder, and then what the earlier bundle has. */
nd_status ndi_gather_notes(ndi_draft *draft, const char *folder);
nd_status ndi_gather_earlier(ndi_draft *draft);

/* Tells the user of a thing, once. */
nd_status ndi_warn(ndi_draft *draft, const char *format, ...) __attribute__((format(printf, 2, 3)));

void ndi_draft_free(ndi_draft *draft);

static inline ndi_draft_source *ndi_source_at(const ndi_draft *draft, int number) {
    return number == NDI_NO_RECIPE ? NULL
                                   : (ndi_draft_source *)(void *)draft->sources.data + number;
}

#endif
