/* Large libraries, which are loaded at first use, so that other programs pay nothing for them. */
#ifndef NDI_LIBRARY_H
#define NDI_LIBRARY_H

#include "core/lock.h"
#include "ndcuda.h"

#include <limits.h>

/* `pointer` is the address of a pointer to a function, which is NULL if an optional one is absent.
 */
typedef struct ndi_symbol {
    const char *name;
    void *pointer;
    bool is_optional;
} ndi_symbol;

/* Each list ends with a NULL. A library is never unloaded. */
typedef struct ndi_library {
    const char *name, *remedy;
    const char *const *files; /* Sonames, the best first. */
    const char *setting;      /* If not NULL, a variable that may name a file in their place. */
    struct ndi_library *neighbour; /* If not NULL, they are also sought beside that one. */
    bool tries_each_folder; /* Whether they are also sought by path, in the loader's folders. */
    const ndi_symbol *symbols;
    void (*prepare)(void); /* If not NULL, called once, when the symbols have been found. */

    ndi_mutex mutex;
    _Atomic bool is_settled;
    bool is_found;
    char found[PATH_MAX]; /* Its real path, or why there is none. */
} ndi_library;

/* Loads it if that has not been tried, and records no failure. */
bool ndi_has_library(ndi_library *library);

/* The same, but its absence is ND_ERR_UNSUPPORTED, with the remedy. */
nd_status ndi_need_library(ndi_library *library);

/* dlopen of a file in the folder of the file `neighbour`. */
void *ndi_load_beside(const char *neighbour, const char *file);

#define NDI_TEXT_OF_(value) #value
#define NDI_SONAME(stem, version) "lib" stem ".so." NDI_TEXT_OF_(version)

#endif
