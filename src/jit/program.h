/* A function in kernel source, and the variants that have been compiled from it. */
#ifndef NDI_PROGRAM_H
#define NDI_PROGRAM_H

#include "core/lock.h"
#include "jit/signature.h"

#include <ndk/shared/raw.h>

/* A variant's entry points. Its style says what those after the first are. */
enum { NDI_MAIN_ENTRY, NDI_MAX_ENTRIES = 3 };

/* How a raw kernel wants its arguments. */
typedef struct ndi_raw_form {
    ndk_raw_table table;
    _Alignas(NDK_DEFAULT_STEP) char defaults[];
} ndi_raw_form;

typedef struct ndi_variant {
    struct ndi_variant *next;
    void *module;
    ndi_function entries[NDI_MAX_ENTRIES];   /* One that it lacks has no code. */
    unsigned char parameters[NDI_MAX_SLOTS]; /* Of a user's kernel: an ndk_parameter for each. */
    bool narrows; /* A per-element function has parameters that some numbers do not fit. */
    bool is_bundled;
    signed char has_room;  /* Of a count for duals: 1 or -1, once it has run. */
    _Atomic int lacked_by; /* Among a program's `lacks`: how many bundles have been searched. */

    /* These three are for a raw kernel. globals.h explains the last two. */
    ndi_raw_form *raw;
    struct ndi_variant *runner; /* The variant whose code runs for this one, or NULL. */
    ndi_text loans;

    char *refusal; /* Among a program's `refusals`: the cause, or NULL. */

    ndi_signature signature;
} ndi_variant;

/* What is known of a __constant__ or __device__ variable. */
typedef struct ndi_variable {
    struct ndi_variable *next;
    ndi_strings names;     /* As the user gave it, and as modules list it. */
    const nd_type *record; /* The struct that was asked about, or NULL. */
    ndk_variable facts;
} ndi_variable;

typedef struct ndi_program {
    const char *source, *function;
    const char *path; /* For messages. */
    const char *name; /* For profiles, or NULL. */
    uint64_t handle;  /* 0 for one that is never freed. */
    ndi_strings defines, include_dirs, gpu_flags;
    const nd_type **types; /* Ends with NULL, or is NULL. */
    bool own_structs, fast_math, checked, debug;
    bool built_in; /* Its arguments need no checks, and it reads bools as stored_bool. */
    bool moves;    /* A built-in one that takes bools as plain bytes. */
    bool may_call_at, calls_contains; /* See reaches.h. */

    ndi_mutex compiling;
    ndi_text warnings;               /* Of all variants, under that lock. */
    ndi_variant *_Atomic variants;   /* Only ever added to, so it is read without a lock. */
    ndi_variable *_Atomic variables; /* So are these two. */
    ndi_variant *_Atomic lacks;      /* Signatures that no bundle has. */
    ndi_text homes;                  /* These two belong to globals.c, under the lock. */
    struct ndi_set_value *_Atomic settings;

    /* The latest launch, for nd_kernel_describe. If a later one has no code for its device, or no
     * blocks, that one's signature is in `unlaunched`. */
    const ndi_variant *_Atomic latest, *_Atomic unlaunched;
    ndi_variant *_Atomic refusals; /* These have only signatures. */
    _Atomic int entry, threads, dynamic_bytes;

    /* These belong to src/grad/. The first is a kernel that this one holds, or NULL. */
    struct ndi_program *_Atomic rule;
    _Atomic int64_t longest_trail;
    _Atomic int suits_duals;     /* 1 or -1, or 0 until that is known. */
    _Atomic int straight_length; /* It is known once that is. */
} ndi_program;

/* A program with no variants that borrows all of another's source and options. */
static inline ndi_program ndi_twin_of(const ndi_program *program) {
    return (ndi_program){.source = program->source,
                         .function = program->function,
                         .path = program->path,
                         .handle = program->handle,
                         .defines = program->defines,
                         .include_dirs = program->include_dirs,
                         .gpu_flags = program->gpu_flags,
                         .types = program->types,
                         .own_structs = program->own_structs,
                         .fast_math = program->fast_math,
                         .checked = program->checked,
                         .debug = program->debug,
                         .built_in = program->built_in,
                         .moves = program->moves};
}

#endif
