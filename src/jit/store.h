/* The cache directory: files named by a hash and an extension, bounded in total size. Several
 * processes may use it at once. Every `path` holds PATH_MAX bytes. */
#ifndef NDI_STORE_H
#define NDI_STORE_H

#include "core/hash.h"
#include "core/text.h"

/* Finds or makes the directory. Gives "" if there is none, or if other users could write to it. */
void ndi_store_open(char *path);

/* Reads a file, and marks it as recently used. */
bool ndi_store_get(const char *directory, ndi_hash name, const char *extension, ndi_text *contents,
                   char *path);

/* Writes a file aside and renames it, so that no reader sees a part of it. Sets errno. */
bool ndi_store_put(const char *directory, ndi_hash name, const char *extension,
                   const ndi_text *contents, char *path);

/* Says that this thread is about to make `name`, so that the ranks of a node need not all compile
 * one kernel. If another has said so, this waits for it, for some seconds at most, and returns -1.
 * Any other result is a claim, to be ended. */
int ndi_store_claim(const char *directory, ndi_hash name);
void ndi_store_end_claim(int claim);

/* NDCUDA_CACHE_MB, in bytes. */
int64_t ndi_store_limit(void);

/* Removes the least recently used of ndcuda's own files until the rest fit `limit`. Returns their
 * bytes, and adds the kernels among them to `entries`. */
int64_t ndi_store_prune(const char *directory, int64_t limit, int64_t *entries);

#endif
