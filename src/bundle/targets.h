/* The list of targets that a user names, such as "cpu,sm_80,sm_90". */
#ifndef NDI_TARGETS_H
#define NDI_TARGETS_H

#include "core/target.h"
#include "core/text.h"

enum { NDI_MAX_TARGETS = 64 };

/* In order: CPUs from the narrowest, then each GPU's machine code and its PTX, if it has that. */
typedef struct ndi_targets {
    int count;
    ndi_target at[NDI_MAX_TARGETS];
} ndi_targets;

/* Adds those that `list` names. */
nd_status ndi_add_targets(ndi_targets *targets, const char *list);

/* Prints a list that names just these. */
void ndi_print_targets(const ndi_targets *targets, ndi_text *out);

typedef struct ndi_target_name {
    char text[16];
} ndi_target_name;
ndi_target_name ndi_name_target(ndi_target target);

static inline bool ndi_is_for_gpu(ndi_target target) { return target.family >= NDI_CUBIN; }

static inline bool ndi_same_target(ndi_target a, ndi_target b) {
    return a.family == b.family && a.level == b.level;
}

#endif
