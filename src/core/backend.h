/* The table that each kind of device implements. Everything above it is the same on all devices. */
#ifndef NDI_BACKEND_H
#define NDI_BACKEND_H

#include "core/depends.h"
#include "core/plan.h"
#include "core/target.h"
#include "core/text.h"
#include "core/traits.h"
#include "core/tuning.h"
#include "core/type.h"

enum { NDI_MAX_GPUS = 64 };

/* Whether the CPU should write so many bytes past its cache, where they would not stay anyway. */
static inline bool ndi_outgrows_cache(int64_t bytes, int64_t cache_bytes) {
    return bytes >= ndi_min(ndi_max(cache_bytes / 2, 4 << 20), 64 << 20);
}

/* A back end's side of a queue. */
typedef struct ndi_stream {
    int ordinal;
    void *handle;
} ndi_stream;

typedef struct ndi_block {
    nd_memory memory; /* The first five are set by the caller of `allocate`. */
    bool pooled, zeroed;
    int64_t bytes;
    void (*await_frees)(int ordinal); /* If not NULL, called before a second try. */
    char *data;
    void *base; /* For the back end's own use. */
} ndi_block;

/* Where some memory is for a GPU and for the host. Either is NULL if that side cannot reach it. */
typedef struct ndi_addresses {
    char *device, *host;
} ndi_addresses;

typedef struct ndi_header {
    const char *name, *text;
} ndi_header;

/* A whole translation unit, and how to compile it. */
typedef struct ndi_source {
    const char *text;
    const char *path;          /* Of the user's part of it. */
    const ndi_header *headers; /* Found before any file. Ends with a NULL name. */
    const ndi_strings *include_dirs, *gpu_flags;
    bool fast_math, debug, checked, warns;
    bool is_raw;      /* It has nvcc's defaults, and `nd_raw_kernel` points to the user's kernel. */
    bool is_backward; /* It works out derivatives. */
    bool for_reading; /* Make PTX or assembly, and not code to load. */
    bool disassembles; /* With that, list a GPU's machine code instead. */
    int capability;    /* If not 0, it is for such a GPU, which need not be present. */
    /* If not NULL, it is for a bundle: for this and not for a device, and with no line numbers that
     * it can do without. */
    const ndi_target *target;
} ndi_source;

typedef struct ndi_compiled {
    ndi_text image, log; /* The log calls embedded headers by their bare names. */
    ndi_depends includes;
} ndi_compiled;

/* A loaded entry point. */
typedef struct ndi_function {
    void *code;
    int registers, local_bytes, shared_bytes; /* On a GPU. */
    int max_threads, max_dynamic_bytes; /* Of one that is launched on a grid, and otherwise 0. */
    size_t stack_bytes;                 /* On the CPU: what copies of its elements may take. */
    _Atomic int64_t picoseconds_each;   /* On the CPU: what an item last cost, or 0. */
} ndi_function;

/* A __constant__ or __device__ variable of a loaded raw source. */
typedef struct ndi_global {
    const char *name; /* As "table" or "physics::step", with no unnamed namespace. */
    char *address;
    int64_t bytes;
    bool is_read_only;
} ndi_global;

typedef struct ndi_grid {
    unsigned blocks[3], threads[3];
    int shared_bytes;
} ndi_grid;

/* The blocks are cut to what a grid can hold, so a kernel that may need more walks it in steps. */
static inline ndi_grid ndi_flat_grid(int64_t blocks, unsigned threads) {
    return (ndi_grid){{(unsigned)ndi_min(blocks, INT32_MAX), 1, 1}, {threads, 1, 1}, 0};
}

/* The memory that a raw kernel's arguments give it. In checked mode this follows its `args`. */
typedef struct ndi_reach {
    ndi_span spans[ND_MAX_ARGS + 1]; /* One for each argument, empty if it is no view, then the
                                        record of faults. */
    bool has_more;                   /* Some argument may hold pointers to other memory. */
} ndi_reach;

/* A raw kernel, and any on a device that takes grids, runs on `grid`. Any other is called as
 * `code(args, begin, end)` on ranges that together cover `items`. Either way `args` points at each
 * argument in turn. */
typedef struct ndi_launch {
    ndi_function *function;
    const char *name; /* The user's name for the function, or NULL. */
    void **args;
    const int *arg_bytes;
    int arg_count;
    int64_t items;
    int weight; /* The work of an item, where launches of one function differ in that; or 0. */
    ndi_grid grid;
} ndi_launch;

/* Packed bytes for the copy engine, where one side may be any host memory, or memory of the GPU
 * `from_ordinal`. */
typedef struct ndi_transfer {
    void *to;
    const void *from;
    int from_ordinal;
    int64_t bytes;
} ndi_transfer;

/* A job's scratch. Given such a job with NULL `data`, a back end only sets `bytes`. */
typedef struct ndi_workspace {
    char *data;
    int64_t bytes;
} ndi_workspace;

/* A stable sort of each row of `codes`, as unsigned numbers of 4 or 8 bytes, that carries `order`
 * along. `order` starts as 0, 1, 2 and so on, and is the result: `codes` is left as garbage.
 *
 * If they `are_keys`, which the traits must allow, the codes end up sorted as numbers of `kind`,
 * and `order` is NULL or holds any words. */
typedef struct ndi_sort {
    void *codes;
    uint32_t *order;
    int64_t rows, length;
    int code_bytes, bits; /* How many low bits are in use. */
    bool are_keys;
    ndi_kind kind;
    int fraction_bits; /* Of floats, for a GPU. */
    ndi_workspace workspace;
} ndi_sort;

/* The next two jobs take up to so many packed, aligned words, whose `size` is 4 or 8. */
enum { NDI_MOST_IN_ONE_PASS = INT32_MAX - (1 << 20) };

/* Running sums of integers, which wrap. `to` may be `from`. */
typedef struct ndi_sums {
    void *to;
    const void *from;
    int count, size;
    bool is_exclusive;
    ndi_workspace workspace;
} ndi_sums;

/* Moves the words whose byte of `mask` is not 0, and counts them. `to` has room for them all. */
typedef struct ndi_selection {
    void *to;
    int64_t *total;
    const void *from;
    const uint8_t *mask;
    int count, size;
    ndi_workspace workspace;
} ndi_selection;

struct ndk_random;

typedef struct ndi_backend {
    ndi_traits traits;
    const ndi_tuning *tuning;
    const struct ndi_products *products;     /* core/products.h */
    const struct ndi_transforms *transforms; /* core/transforms.h */

    /* The number of devices. If there are none, `why` says why. */
    int (*count)(const char **why);
    nd_status (*describe)(int ordinal, nd_device_info *info);

    /* Whether `pointer` is this back end's memory, and if so where. It may come before `count`.
     * NULL on the CPU. */
    bool (*identify)(const void *pointer, int *ordinal, nd_memory *memory);

    /* For a pointer that `identify` knows. NULL on the CPU. */
    nd_status (*reach)(int ordinal, const void *pointer, ndi_addresses *addresses);

    /* Whether the host may touch managed memory while a kernel runs. NULL on the CPU. */
    bool (*shares_managed)(int ordinal);

    /* Runs `body` with the device current in the vendor's API. NULL on the CPU. */
    nd_status (*with_device)(int ordinal, nd_status (*body)(void *context), void *context);

    /* Streams and events. All NULL on a device that finishes its work before returning. */
    nd_status (*create_stream)(ndi_stream *stream, bool is_default);
    void (*destroy_stream)(ndi_stream stream);
    nd_status (*adopt_stream)(ndi_stream *stream); /* Finds the device of the user's `handle`. */
    nd_status (*finish)(ndi_stream stream);
    nd_status (*record)(ndi_stream stream, bool timed, void **event); /* Makes it if it is NULL. */
    nd_status (*follow)(ndi_stream stream, void *event);
    bool (*has_happened)(int ordinal, void *event);
    nd_status (*await)(int ordinal, void *event);
    nd_status (*elapsed)(int ordinal, void *start, void *end, double *seconds);
    void (*destroy_event)(int ordinal, void *event);

    /* Graphs of the work that `issue` puts on a stream, and named ranges for profilers. All NULL on
     * the CPU. */
    nd_status (*capture)(int ordinal, nd_status (*issue)(ndi_stream stream, void *context),
                         void *context, void **graph);
    nd_status (*replay)(ndi_stream stream, void *graph);
    void (*destroy_graph)(int ordinal, void *graph);
    void (*push_range)(const char *name);
    void (*pop_range)(void);

    /* Both are ordered on `stream`. Releasing ND_DEVICE memory that is not pooled waits for the
     * whole device; any other block that is not pooled must be idle when released. */
    nd_status (*allocate)(ndi_stream stream, ndi_block *block);
    void (*release)(ndi_stream stream, const ndi_block *block);
    nd_status (*trim)(int ordinal);

    /* Source and destination never overlap. */
    nd_status (*copy)(ndi_stream stream, const ndi_copy_plan *plan);
    nd_status (*fill)(ndi_stream stream, const ndi_fill_plan *plan);

    /* Host memory, pageable or not, is in use until the work is done. */
    nd_status (*transfer)(ndi_stream stream, const ndi_transfer *job);
    /* Moves managed memory to a GPU, or for an ordinal of -1 to the host. NULL on the CPU. */
    nd_status (*prefetch)(ndi_stream stream, const void *data, int64_t bytes, int ordinal);

    /* The last two are NULL on the CPU. */
    nd_status (*sort)(ndi_stream stream, ndi_sort *job);
    nd_status (*running_sums)(ndi_stream stream, ndi_sums *job);
    nd_status (*select)(ndi_stream stream, ndi_selection *job);

    /* Fills packed memory with the vendor's generator. NULL if there is none. */
    nd_status (*random)(ndi_stream stream, void *to, const struct ndk_random *job);

    /* Names the compiler and its target, so that the text changes whenever the output might. */
    nd_status (*name_compiler)(int ordinal, const ndi_source *source, ndi_text *name,
                               ndi_text *fingerprint);

    /* `scratch` is an empty private directory. If the log tells why it failed, no message is set.
     */
    nd_status (*compile)(int ordinal, const ndi_source *source, const char *scratch,
                         ndi_compiled *result);

    /* How well a device runs a bundle's code for `target`: more is better, and 0 is not at all. */
    int (*rate)(const nd_device_info *device, ndi_target target);

    /* The file at `path` holds `image`, and no other contents ever have that path. With a NULL
     * `path` there is no file, and there may be nowhere to write one. */
    nd_status (*load)(int ordinal, const char *path, const ndi_text *image, void **module);
    /* A NULL name is the kernel of a raw source. */
    nd_status (*find)(int ordinal, void *module, const char *name, ndi_function *function);
    void (*unload)(int ordinal, void *module);
    nd_status (*launch)(ndi_stream stream, const ndi_launch *launch);
    nd_status (*read_constant)(int ordinal, void *module, const char *name, void *to, size_t bytes);
    /* The list lives as long as the module, and no other module has these addresses. It may lack
     * variables that the kernel does not use. */
    nd_status (*list_globals)(int ordinal, void *module, const ndi_global **globals, int *count);

    /* NULL on the CPU. */
    nd_status (*occupancy)(int ordinal, const ndi_function *function, int threads,
                           int dynamic_bytes, double *share);
} ndi_backend;

extern const ndi_backend ndi_cpu_backend, ndi_cuda_backend;

#endif
