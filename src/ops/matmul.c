/* nd_matmul: its checks, the type that it computes in, and its choice of a way. */
#include "core/error.h"
#include "core/number.h"
#include "core/overlap.h"
#include "jit/bundles/attempt.h"
#include "jit/bundles/notes.h"
#include "ops/components.h"
#include "ops/fill.h"
#include "ops/matmul_kernels.h"
#include "ops/matmul_library.h"
#include "ops/views.h"

/* Fewer small products, or short rows, do not pay for a kernel of their own. */
enum { MANY_PRODUCTS = 64, MANY_ROWS = 4096 };

enum { THIN = 8 }; /* A side of no more would leave most of a tile empty. */

/* ---- Types */

static nd_status check_factor(const nd_type *to, const nd_type *factor) {
    const nd_type *result = ndi_innermost(to), *part = ndi_innermost(factor);
    if (result->kind == NDI_STRUCT || part->kind == NDI_STRUCT)
        return ndi_fail(ND_ERR_TYPE, "%s is not made of numbers alone (use nd_member)",
                        (part->kind == NDI_STRUCT ? part : result)->name);
    if (part->kind == NDI_COMPLEX && result->kind != NDI_COMPLEX)
        return ndi_fail(ND_ERR_TYPE, "the destination holds %s and a factor %s (want both complex)",
                        to->name, factor->name);
    return factor->component ? ndi_check_same_shape(to, factor) : ND_OK;
}

static bool is_whole(const nd_type *type) { return type->kind < NDI_FLOAT; }

static long double magnitude_of(const nd_type *type) {
    return type->kind == NDI_SIGNED ? -ndi_least_of(type) : ndi_greatest_of(type);
}

/* As for a reduction: see docs/arithmetic.md. */
static const nd_type *whole_sum(const nd_type *to, const nd_type *a, const nd_type *b, int64_t k) {
    const bool is_signed = a->kind == NDI_SIGNED || b->kind == NDI_SIGNED,
               has_u32 = to == nd_u32 || a == nd_u32 || b == nd_u32;
    if (k * magnitude_of(a) * magnitude_of(b) <= INT32_MAX) return nd_i32;
    if (to->size == 4 && a->size <= 4 && b->size <= 4 && !(has_u32 && is_signed))
        return has_u32 ? nd_u32 : nd_i32;
    return a == nd_u64 || b == nd_u64 || (!is_signed && to != nd_i64) ? nd_u64 : nd_i64;
}

static const nd_type *sum_type(const nd_type *to, const nd_type *a, const nd_type *b, int64_t k) {
    if (is_whole(to) && is_whole(a) && is_whole(b)) return whole_sum(to, a, b, k);
    const bool is_double = (!is_whole(to) && to->alignment == 8) || (is_whole(a) && is_whole(b)) ||
                           a->alignment >= (is_whole(a) ? 4 : 8) ||
                           b->alignment >= (is_whole(b) ? 4 : 8);
    if (a->kind == NDI_COMPLEX || b->kind == NDI_COMPLEX) return is_double ? nd_c128 : nd_c64;
    return is_double ? nd_f64 : nd_f32;
}

/* ---- Extents */

/* Gives both factors the batch that they broadcast to. False if there is none. */
static bool broadcast(ndi_layout *a, ndi_layout *b) {
    ndi_layout both = a->rank > b->rank ? *a : *b;
    const ndi_layout *shorter = a->rank > b->rank ? b : a;
    int64_t *last = both.dim + both.rank - shorter->rank;
    for (int axis = 0; axis < shorter->rank; axis++)
        if (last[axis] == 1) last[axis] = shorter->dim[axis];
    return ndi_stretch(a, both.rank, both.dim) && ndi_stretch(b, both.rank, both.dim);
}

static nd_status find_matrices(const ndi_operand *to, const ndi_operand *a, const ndi_operand *b,
                               ndi_factors *factors) {
    const bool has_rows = a->layout.rank > 1, has_columns = b->layout.rank > 1;
    const char *want = "rank 1 or more; nd_eval multiplies by a number";
    if (a->layout.rank > 0 && b->layout.rank > 0) {
        factors->a = ndi_matrices_in(a, has_rows, true);
        factors->b = ndi_matrices_in(b, true, has_columns);
        want = factors->a.columns != factors->b.rows
                   ? "as many columns in the first as rows in the second"
               : !broadcast(&factors->a.starts.layout, &factors->b.starts.layout)
                   ? "leading axes that broadcast together"
                   : NULL;
    }
    if (want)
        return ndi_fail(ND_ERR_EXTENT, "the factors have extents %s and %s (want %s)",
                        NDI_SHOW(a->layout), NDI_SHOW(b->layout), want);

    ndi_layout product = factors->a.starts.layout;
    if (has_rows) ndi_append_axis(&product, factors->a.rows, 0);
    if (has_columns) ndi_append_axis(&product, factors->b.columns, 0);
    if (!ndi_same_extent(&to->layout, &product))
        return ndi_fail(ND_ERR_EXTENT, "the destination has extent %s (want %s, for %s times %s)",
                        NDI_SHOW(to->layout), NDI_SHOW(product), NDI_SHOW(a->layout),
                        NDI_SHOW(b->layout));
    factors->to = ndi_matrices_in(to, has_rows, has_columns);
    return ND_OK;
}

/* Components become one more axis of the batch, along which a scalar is repeated. */
static void unpack(ndi_operand *starts, int64_t parts) {
    const nd_type *part = ndi_innermost(starts->type);
    ndi_append_axis(&starts->layout, parts, part == starts->type ? 0 : part->size);
    starts->layout.size = part->size;
    starts->type = part;
}

static nd_status simplify(ndi_factors *factors) {
    const nd_type *type = factors->to.starts.type;
    unpack(&factors->to.starts, ndi_part_count(type));
    unpack(&factors->a.starts, ndi_part_count(type));
    unpack(&factors->b.starts, ndi_part_count(type));
    ndi_merge_batches(factors);
    factors->sum = sum_type(factors->to.starts.type, factors->a.starts.type, factors->b.starts.type,
                            factors->b.rows);
    if (factors->to.starts.layout.rank <= NDI_MOST_BATCH_AXES) return ND_OK;
    return ndi_fail(ND_ERR_EXTENT,
                    "the components of %s would give these views more than %d axes (use nd_project "
                    "on a leading one)",
                    type->name, ND_MAX_RANK);
}

/* ---- The work */

static nd_status multiply(ndi_factors *factors) {
    const ndi_matrices *to = &factors->to;
    const int64_t k = factors->b.rows;
    if (ndi_max(ndi_max(to->rows, to->columns), k) <= NDI_SMALL_SIDE &&
        ndi_count(&to->starts.layout) >= MANY_PRODUCTS)
        return ndi_multiply_small(factors);

    ndi_join_products(factors);
    const bool has_room = to->starts.layout.rank < NDI_MOST_BATCH_AXES;
    if (has_room && to->rows >= MANY_ROWS && ndi_max(to->columns, k) <= THIN) {
        ndi_split_rows(factors);
        return ndi_multiply_small(factors);
    }
    /* A BLAS would add up a dot product on one thread, and less exactly. */
    const bool is_dot = to->rows == 1 && has_room;
    nd_status status = ND_OK;
    if (!is_dot && ndi_multiply_by_library(factors, &status)) return status;
    const bool is_thin = to->columns == 1 || ndi_max(to->rows, to->columns) <= THIN;
    return has_room && (is_dot || (is_thin && k > THIN)) ? ndi_multiply_thin(factors)
                                                         : ndi_multiply_in_tiles(factors, false);
}

/* It adds up in a type that holds the longest of sums. */
static nd_status multiply_generally(ndi_factors *factors) {
    factors->sum = sum_type(factors->to.starts.type, factors->a.starts.type, factors->b.starts.type,
                            INT64_MAX);
    ndi_join_products(factors);
    return ndi_multiply_in_tiles(factors, true);
}

static nd_status clear(const ndi_operand *to) {
    void *zero = calloc(1, (size_t)to->type->size);
    const nd_status status = zero ? ndi_fill(to, zero) : ndi_out_of_memory();
    free(zero);
    return status;
}

static nd_status run(ndi_views *opened) {
    const ndi_operand *to = &opened->at[0], *a = &opened->at[1], *b = &opened->at[2];
    ndi_factors factors;
    nd_status status = check_factor(to->type, a->type);
    if (!status) status = check_factor(to->type, b->type);
    if (!status) status = find_matrices(to, a, b, &factors);
    if (status || ndi_count(&to->layout) == 0) return status;
    if (factors.b.rows == 0) return clear(to);
    if (ndi_may_overlap(&to->layout, &a->layout) || ndi_may_overlap(&to->layout, &b->layout)) {
        status = ndi_set_inputs_apart(opened);
        if (!status) status = find_matrices(to, a, b, &factors);
    }
    if (!status) status = simplify(&factors);
    NDI_ATTEMPTS(attempt, to->queue, status) {
        ndi_factors own = factors;
        status = attempt.is_general ? multiply_generally(&own) : multiply(&own);
    }
    return status;
}

nd_status nd_matmul(nd_view to, nd_view a, nd_view b) {
    NDI_ENTER(__func__);
    NDI_TELL(NDI_NOTED(to, a, b));
    ndi_views opened;
    nd_status status = NDI_OPEN_VIEWS(&opened, 1, to, a, b);
    if (!status) status = run(&opened);
    return NDI_NOTE(ndi_close_views(&opened, status), "matmul", NDI_NOTED(to, a, b));
}
