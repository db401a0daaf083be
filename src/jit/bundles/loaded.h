/* The bundles that this process has loaded, and what they offer. None is ever unloaded. */
#ifndef NDI_LOADED_H
#define NDI_LOADED_H

#include "jit/bundles/kept_headers.h"

/* No bundle has the code. This status has no message, and never reaches the user. */
#define NDI_LACKING ((nd_status)127)

/* Loads NDCUDA_BUNDLE if that has not been done, and counts the bundles. */
nd_status ndi_count_bundles(int *count);

/* The text of a kernel's file that is absent, or NULL. */
const char *ndi_bundled_source(const char *path);

/* Loads a variant's code, for the best target that its device can run, or is NDI_LACKING. */
nd_status ndi_load_bundled(const ndi_program *program, const ndi_signature *signature,
                           void **module);

/* The include directories with which to compile a program, whose headers a bundle may have to
 * supply. Remove the tree either way. */
nd_status ndi_supply_headers(const ndi_program *program, ndi_header_tree *tree);

/* Says why no bundle has some code for a device, in words that follow "no bundle has it". */
void ndi_explain_lack(const ndi_program *program, const ndi_device *device, ndi_text *out);

#endif
