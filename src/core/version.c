#include "ndcuda.h"

#define QUOTE(x) #x
#define DOTTED(major, minor, patch) QUOTE(major) "." QUOTE(minor) "." QUOTE(patch)

const char *nd_version(void) {
    return DOTTED(ND_VERSION_MAJOR, ND_VERSION_MINOR, ND_VERSION_PATCH);
}

const char *nd_build_parts(void) { return NDI_PARTS; }
