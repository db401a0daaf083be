/** @mainpage
 * ndcuda: n-dimensional arrays, free views and per-element kernels, on CUDA and on the CPU.
 *
 * ```cpp
 * // ramp.cu
 * void ramp(nd::index<2> i, nd::view<float, 2> a, float slope) { a[i] += slope * i[1]; }
 * ```
 * ```c
 * #include <ndcuda.h>
 *
 * int main(void) {
 *     float cells[2][3] = {{1, 2, 3}, {4, 5, 6}};
 *     nd_array a = nd_field(nd_f32, ND_EXTENT(2, 3));
 *     ND_CHECK(nd_write(a, cells, sizeof cells));
 *     ND_CHECK(nd_eval(a, "a * a", a));
 *     nd_kernel ramp = nd_kernel_from_file("ramp.cu", "ramp", NULL);
 *     ND_CHECK(nd_for_each(ramp, a.extent, a, 0.5f));
 *     ND_CHECK(nd_read(a, cells, sizeof cells)); // 1, 4.5, 10 and 16, 25.5, 37
 *     nd_kernel_free(ramp);
 *     nd_free(a);
 * }
 * ```
 *
 * ndcuda.h is the one include, but for ndcuda_grad.h and ndcuda_mpi.h. It declares the calls of a
 * first program, and then lists the rest by topic. It is C11 and C++17, and needs no CUDA header.
 * Every call may be made from any thread. Views, queues and kernels are plain values that carry a
 * status. A failed one makes each call that it is passed to fail with the same status and message,
 * so a nested expression needs one check. A call that is refused for its arguments changes no data.
 */
#ifndef NDCUDA_H
#define NDCUDA_H

#include "ndcuda/types.h" /* nd_status, nd_extent, nd_f32 and its kin, nd_view and nd_kernel */

ND_BEGIN_API_

/* ---- Make an array, and give it values ------------------------------------------------------- */

/** A zeroed row-major array in device memory on the default queue. */
nd_array nd_field(const nd_type *type, nd_extent extent);

/** Stores packed row-major host data in any view. `bytes` must match the view exactly. Returns once
 *  `from` can be reused. */
nd_status nd_write(nd_view to, const void *from, size_t bytes);

/** The box of `extent` that starts at `origin`: a view, so nothing is copied. A size of ND_REST
 *  runs to the end of its axis. ND_ERR_BOUNDS if the box leaves the view. */
nd_view nd_section(nd_view view, nd_index origin, nd_extent extent);

/** nd_fill(to, value) stores a number in every component of every element, or an ND_VALUE in every
 *  element. A float is truncated for an integer type; a number out of range is ND_ERR_ARGUMENT. */
nd_status nd_fill_arg(nd_view to, nd_arg value);

/* ---- Compute --------------------------------------------------------------------------------- */

/** nd_eval(to, "a * b + c", ...) stores a C++ expression in every element of `to`, in one pass. The
 *  operands are named a to z: views, which broadcast to the extent of `to`, numbers and ND_VALUEs.
 *  A number takes the precision of the views beside it. Integer arithmetic wraps, and a division by
 *  zero gives 0. An expression that does not compile is ND_ERR_COMPILE. The rules at the top of
 *  ndcuda/operations.h hold too. */
nd_status nd_eval_args(nd_view to, const char *expression, int count, const nd_arg *args);

/** The function named `function` in a file, which is read now. ND_ERR_IO if it cannot be. */
nd_kernel nd_kernel_from_file(const char *path, const char *function,
                              const nd_kernel_options *options);

/** nd_for_each(kernel, domain, ...) calls the kernel once for each index of `domain`, in no set
 *  order, on the queue of its first view (or the default queue). Every view not passed through
 *  nd_const counts as written. Arguments that do not suit the function are ND_ERR_COMPILE. A
 *  number too large for its signed or floating parameter is ND_ERR_ARGUMENT. */
nd_status nd_for_each_args(nd_kernel kernel, nd_extent domain, int count, const nd_arg *args);

/* ---- Look at the result ---------------------------------------------------------------------- */

/** Waits for any view's data and packs it, row-major, into exactly `bytes` of host memory. */
nd_status nd_read(nd_view from, void *to, size_t bytes);

/** Writes the view's type, extent and values as text, leaving out the middle of a large view. Text
 *  that does not fit `capacity` bytes is cut, and ends in "...". */
nd_status nd_format(nd_view view, char *text, size_t capacity);

/** Waits for any view's data and saves it, as the .npy, .npz, .safetensors, .png, .csv, .tsv, .raw,
 *  .bin or .vti that `path` ends in. In the first three, vectors and matrices become trailing axes.
 *  A PNG takes u8 or u16 pixels of 1 to 4 components as they are, and draws other 2-D scalars as
 *  nd_save_picture does. A table takes real numbers of up to rank 2, or structs of rank 1. A .vti,
 *  for ParaView, takes any elements of rank 2 or 3. */
nd_status nd_save(const char *path, nd_view view);

/* ---- Free what you made ---------------------------------------------------------------------- */

/** Frees a kernel; launches already queued still run. A failed or zeroed value is ignored. */
nd_status nd_kernel_free(nd_kernel kernel);

/** Frees an array; work already queued on it still completes. Its views then give ND_ERR_FREED. A
 *  view that is not the owner is ND_ERR_ARGUMENT. A failed or zeroed value is ignored. */
nd_status nd_free(nd_array array);

/* ---- When a call fails ----------------------------------------------------------------------- */

/** Unless `status` is ND_OK, prints the place and nd_last_error() to stderr and exits with 1. The
 *  library itself never prints or exits. */
#define ND_CHECK(status) nd_check_((status), __FILE__, __LINE__)

/** Describes this thread's latest failure, or is "" if there was none. Success leaves it alone. */
const char *nd_last_error(void);

ND_END_API_

/* ---- The rest, by topic ---------------------------------------------------------------------- */

#include "ndcuda/arrays.h"     /* other kinds of memory, clones, and arrays over your own data */
#include "ndcuda/bundles.h"    /* compiled kernels that ship with a program */
#include "ndcuda/copies.h"     /* copies between any two views, single elements and addresses */
#include "ndcuda/devices.h"    /* devices, queues, waiting, and the library's version */
#include "ndcuda/elements.h"   /* vectors, matrices and structs as elements */
#include "ndcuda/errors.h"     /* a failure's status and name, and reports of your own */
#include "ndcuda/events.h"     /* events, copies that do not wait, and timing */
#include "ndcuda/files.h"      /* loading, and more on .npy, .npz and PNG */
#include "ndcuda/interop.h"    /* CUDA streams and DLPack */
#include "ndcuda/kernels.h"    /* kernels from text, raw launches, compiled code and its cache */
#include "ndcuda/numerics.h"   /* matrix products, Fourier transforms and correlations */
#include "ndcuda/operations.h" /* reductions, scans, histograms, sorts, selections and gathers */
#include "ndcuda/random.h"     /* random fills */
#include "ndcuda/recordings.h" /* many operations for the cost of one launch */
#include "ndcuda/rows.h"       /* ragged output: rows of different lengths */
#include "ndcuda/simulation.h" /* halos, planar fields and the points near a place */
#include "ndcuda/views.h"      /* slices, transposes, broadcasts, members and other extents */

#include "ndcuda/macros.h" /* what lies behind ND_EXTENT, nd_for_each and the other macros */

#define ND_VERSION_MAJOR 0
#define ND_VERSION_MINOR 2
#define ND_VERSION_PATCH 0

#endif
