/* The headers of a recipe: taking them from disk, comparing them, and putting them back. */
#ifndef NDI_KEPT_HEADERS_H
#define NDI_KEPT_HEADERS_H

#include "jit/bundles/recipe.h"

/* Adds the files of `read` that lie in `folders` and that the recipe lacks. Those are its include
 * directories, or a tree's. The bytes go to `kept`, as for ndi_keep. */
nd_status ndi_keep_headers(ndi_recipe *recipe, const ndi_strings *folders, const ndi_depends *read,
                           ndi_text *kept);

/* Adds those of another's that it lacks. False if the host is out of memory. */
bool ndi_share_headers(ndi_recipe *recipe, const ndi_recipe *other);

bool ndi_same_headers(const ndi_recipe *a, const ndi_recipe *b);

/* Whether the two have a header of one name with different contents. */
bool ndi_headers_clash(const ndi_recipe *a, const ndi_recipe *b);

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
