/* A function in kernel source, and the variants that have been compiled from it. */
#ifndef NDI_PROGRAM_H
#define NDI_PROGRAM_H

#include "jit/signature.h"

#include <pthread.h>

typedef struct ndi_variant {
    struct ndi_variant *next;
    void *module;
    ndi_function entry, strips; /* `strips` has no code where there is no such entry point. */
    ndi_signature signature;
} ndi_variant;

typedef struct ndi_program {
    const char *source, *function;
    const char *path; /* For messages. */
    ndi_strings defines, include_dirs;
    const nd_type **types; /* Ends with NULL, or is NULL. */
    bool own_structs, fast_math;
    bool built_in; /* Its arguments need no checks. */

    pthread_mutex_t compiling;
    ndi_variant *_Atomic variants; /* Only ever added to, so it is read without a lock. */
} ndi_program;

/* A built-in program: `function` in an embedded header. */
#define NDI_BUILT_IN(header, name)                                                                 \
    {                                                                                              \
        .source = "#include \"ndk/" header "\"\n", .function = "nd::ops::" name,                   \
        .path = "<ndcuda>", .built_in = true, .compiling = PTHREAD_MUTEX_INITIALIZER               \
    }

/* A built-in program from generated text, which lives until its handle is retired. */
nd_status ndi_create_built_in(const char *source, const char *title, const char *function,
                              uint64_t *handle);

/* Finds the variant for a signature, loading or compiling it if need be. */
nd_status ndi_find_variant(ndi_program *program, const ndi_signature *signature,
                           ndi_variant **variant);

/* Unloads all variants, each once the work that may be running it is done. */
void ndi_forget_variants(ndi_program *program);

#endif
