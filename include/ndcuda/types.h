/** @file
 * The types that the first calls take, and that the topics share. Include ndcuda.h. */
#ifndef NDCUDA_API_TYPES_H
#define NDCUDA_API_TYPES_H

#include "edges.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What lies between these has C's linkage, and is exported. */
// clang-format off
#ifdef __cplusplus
#define ND_BEGIN_API_ extern "C" { _Pragma("GCC visibility push(default)")
#define ND_END_API_ _Pragma("GCC visibility pop") }
#else
#define ND_BEGIN_API_ _Pragma("GCC visibility push(default)")
#define ND_END_API_ _Pragma("GCC visibility pop")
#endif
// clang-format on

ND_BEGIN_API_

/** What a call reports. nd_last_error() has the details. */
typedef enum nd_status {
    ND_OK = 0,
    ND_ERR_ARGUMENT,   /**< A value that the call cannot take. */
    ND_ERR_VIEW,       /**< The view cannot be made without a copy. */
    ND_ERR_TYPE,       /**< An element type is malformed, or does not suit the call. */
    ND_ERR_EXTENT,     /**< A rank, size or byte count is invalid, or two do not match. */
    ND_ERR_BOUNDS,     /**< An index lies outside its extent. */
    ND_ERR_ACCESS,     /**< A write through a const view, or host access to device memory. */
    ND_ERR_FREED,      /**< The array, queue or kernel has been freed. */
    ND_ERR_MEMORY,     /**< Host or device memory has run out. */
    ND_ERR_COMPILE,    /**< A kernel does not compile with the arguments that were passed. */
    ND_ERR_DEVICE,     /**< A device is absent or has failed, or one call names two devices. */
    ND_ERR_IO,         /**< A file cannot be read or written. */
    ND_ERR_UNSUPPORTED /**< This build or device cannot do it. */
} nd_status;

/* ---- Extents and indices --------------------------------------------------------------------- */

/** The most axes that a view can have. */
#define ND_MAX_RANK 8

/** As a size in nd_section, nd_slice or nd_view_as: all that is left. */
#define ND_REST INT64_MIN

/** A size along each axis, outermost first. Write ND_EXTENT(4, 4), or ND_SCALAR for rank 0. */
typedef struct nd_extent {
    int rank;
    int64_t dim[ND_MAX_RANK];
} nd_extent;

/** A position along each axis. Write ND_INDEX(1, 2), or ND_NO_INDEX for rank 0. */
typedef struct nd_index {
    int rank;
    int64_t at[ND_MAX_RANK];
} nd_index;

/* ---- Element types --------------------------------------------------------------------------- */

/** An element type. Types are never freed, and equal types are the same pointer. A call that makes
 *  one returns NULL on failure, which other calls treat as they do a failed view. */
typedef struct nd_type nd_type;

extern const nd_type nd_type_bool, nd_type_i8, nd_type_i16, nd_type_i32, nd_type_i64, nd_type_u8,
    nd_type_u16, nd_type_u32, nd_type_u64, nd_type_f16, nd_type_bf16, nd_type_f32, nd_type_f64,
    nd_type_c64, nd_type_c128;

#define nd_bool (&nd_type_bool) /**< bool: one byte, 0 or 1 */
#define nd_i8 (&nd_type_i8)     /**< int8_t */
#define nd_i16 (&nd_type_i16)   /**< int16_t */
#define nd_i32 (&nd_type_i32)   /**< int32_t */
#define nd_i64 (&nd_type_i64)   /**< int64_t */
#define nd_u8 (&nd_type_u8)     /**< uint8_t */
#define nd_u16 (&nd_type_u16)   /**< uint16_t */
#define nd_u32 (&nd_type_u32)   /**< uint32_t */
#define nd_u64 (&nd_type_u64)   /**< uint64_t */
#define nd_f16 (&nd_type_f16)   /**< IEEE half precision; nd::f16 in a kernel */
#define nd_bf16 (&nd_type_bf16) /**< bfloat16; nd::bf16 in a kernel */
#define nd_f32 (&nd_type_f32)   /**< float */
#define nd_f64 (&nd_type_f64)   /**< double */
#define nd_c64 (&nd_type_c64)   /**< float _Complex; nd::complex<float> in a kernel */
#define nd_c128 (&nd_type_c128) /**< double _Complex; nd::complex<double> in a kernel */

/* ---- Queues and arrays ----------------------------------------------------------------------- */

/** A device and an order of work: a CUDA stream on a GPU. CPU queues finish work before returning.
 *  ND_DEFAULT_QUEUE, the zeroed value, is the default queue of the default device. */
typedef struct nd_queue {
    nd_status status;
    uint64_t handle_, reserved_[2];
} nd_queue;

/** A way to look at the elements of an array. It owns nothing, and is never released. */
typedef struct nd_view {
    nd_status status;
    const nd_type *type;
    nd_extent extent;            /**< The rank is -1 in a failed view. */
    int64_t stride[ND_MAX_RANK]; /**< Bytes between neighbours; may be zero or negative. */
    char *data_;
    uint64_t storage_, queue_, flags_, reserved_[3];
} nd_view;

/** The one view that owns its storage, and must be passed to nd_free. Assignment aliases it. */
typedef nd_view nd_array;

/* ---- Arguments ------------------------------------------------------------------------------- */

/** Which member of an nd_arg is in use. */
typedef enum nd_arg_kind {
    ND_ARG_VIEW = 1,
    ND_ARG_SCALAR, /**< A C number of `type`, held in `as.bytes`. */
    ND_ARG_VALUE,  /**< An element of `type` at `as.element`, read during the call. */
    ND_ARG_INDEX,
    ND_ARG_EXTENT,
    ND_ARG_POINTER /**< For nd_launch: the address `as.element`, of `type` unless that is NULL. */
} nd_arg_kind;

/** One tagged argument. ND_ARG(x) makes one from a view, a number, an nd_index, an nd_extent or a
 * grid, and ND_VALUE(type, &element) from an element of any type. The variadic calls apply ND_ARG
 * for you. */
typedef struct nd_arg {
    nd_arg_kind kind;
    const nd_type *type;
    union {
        nd_view view;
        unsigned char bytes[16];
        const void *element;
        nd_index index;
        nd_extent extent;
    } as;
} nd_arg;

/** The most arguments that one call takes. */
#define ND_MAX_ARGS 31

/* ---- Kernels --------------------------------------------------------------------------------- */

/** A C++ function of an index and arguments. It is compiled at its first launch with each new
 *  combination of device and argument types, and cached in memory and on disk. */
typedef struct nd_kernel {
    nd_status status;
    uint64_t handle_, reserved_[2];
} nd_kernel;

/** How to compile. NULL means all zero. Each list ends with NULL, and is copied. */
typedef struct nd_kernel_options {
    const char *const *defines;      /**< "NAME" or "NAME=value". */
    const char *const *include_dirs; /**< Searched after the kernel file's own directory. */
    const nd_type *const *types;     /**< Structs to declare, beyond those among the arguments. */
    bool own_structs; /**< The source defines its structs; only their layout is checked. */
    bool checked;     /**< Skip and report each index outside a view, as NDCUDA_CHECK=1 does. */
    bool fast_math;   /**< Allow fused and approximate arithmetic, which differs between devices. */
    bool debug; /**< On the CPU, compile unoptimised for a debugger, as NDCUDA_DEBUG=1 does. */
    const char *const *gpu_flags; /**< For a GPU's compiler, such as "--maxrregcount=64". */
    uint64_t reserved_[3];
} nd_kernel_options;

/* ---- Reductions ------------------------------------------------------------------------------ */

/** How values are combined; vectors and matrices by component. NaN passes through ND_MIN and
 *  ND_MAX. ND_ARGMIN and ND_ARGMAX give the first such position, counted row-major over the reduced
 *  axes. */
typedef enum nd_op {
    ND_SUM,
    ND_PRODUCT,
    ND_MIN,
    ND_MAX,
    ND_ARGMIN,
    ND_ARGMAX,
    ND_ANY,
    ND_ALL,
    ND_MEAN,     /**< NaN for no values. These three compute in double. */
    ND_VARIANCE, /**< The mean squared distance from the mean; NaN for no values. */
    ND_L2_NORM   /**< The root of the sum of squared magnitudes. */
} nd_op;

ND_END_API_

#endif
