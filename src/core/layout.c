#include "core/layout.h"

#include "core/error.h"

#include <inttypes.h>

nd_status ndi_check_rank(int rank) {
    if (rank == -1)
        return ndi_inherit_failure(ND_ERR_EXTENT, "the rank is -1, as in a failed view");
    if (rank < 0 || rank > ND_MAX_RANK)
        return ndi_fail(ND_ERR_EXTENT, "rank %d is not supported (want 0 to %d)", rank,
                        ND_MAX_RANK);
    return ND_OK;
}

nd_status ndi_check_extent(const nd_extent *extent, int64_t element_size) {
    if (extent->rank < 0 || extent->rank > ND_MAX_RANK) return ndi_check_rank(extent->rank);
    int64_t bytes = element_size;
    for (int axis = 0; axis < extent->rank; axis++) {
        if (extent->dim[axis] < 0)
            return ndi_fail(ND_ERR_EXTENT, "axis %d of extent %s is not a size (want 0 or more)",
                            axis, NDI_SHOW(*extent));
        /* Empty axes count as 1, so that the strides of an empty array fit too. */
        if (__builtin_mul_overflow(bytes, ndi_max(extent->dim[axis], 1), &bytes))
            return ndi_fail(ND_ERR_EXTENT,
                            "extent %s of %" PRId64 "-byte elements overflows a 64-bit size",
                            NDI_SHOW(*extent), element_size);
    }
    return ND_OK;
}

ndi_layout ndi_packed(const void *data, int64_t element_size, int rank, const int64_t *dim) {
    ndi_layout layout = {.data = (char *)data, .size = element_size, .rank = rank};
    int64_t stride = element_size;
    for (int axis = rank - 1; axis >= 0; axis--) {
        layout.dim[axis] = dim[axis];
        layout.stride[axis] = stride;
        stride *= ndi_max(dim[axis], 1);
    }
    return layout;
}

bool ndi_is_packed(const ndi_layout *layout) {
    int64_t stride = layout->size;
    for (int axis = layout->rank - 1; axis >= 0; axis--) {
        if (layout->dim[axis] != 1 && layout->stride[axis] != stride) return ndi_count(layout) == 0;
        stride *= layout->dim[axis];
    }
    return true;
}

bool ndi_same_extent(const ndi_layout *a, const ndi_layout *b) {
    return a->rank == b->rank && memcmp(a->dim, b->dim, (size_t)a->rank * sizeof *a->dim) == 0;
}

bool ndi_same_layout(const ndi_layout *a, const ndi_layout *b) {
    if (a->data != b->data || a->size != b->size || !ndi_same_extent(a, b)) return false;
    for (int axis = 0; axis < a->rank; axis++)
        if (a->dim[axis] > 1 && a->stride[axis] != b->stride[axis]) return false;
    return true;
}

bool ndi_span_of(const ndi_layout *layout, ndi_span *span) {
    int64_t low = (int64_t)(uintptr_t)layout->data, high = 0;
    bool overflow = __builtin_add_overflow(low, layout->size, &high);
    for (int axis = 0; axis < layout->rank; axis++) {
        if (layout->dim[axis] == 0) {
            span->low = span->high = (uintptr_t)layout->data;
            return true;
        }
        int64_t reach = 0;
        overflow |= __builtin_mul_overflow(layout->dim[axis] - 1, layout->stride[axis], &reach);
        int64_t *end = reach < 0 ? &low : &high;
        overflow |= __builtin_add_overflow(*end, reach, end);
    }
    *span = (ndi_span){(uintptr_t)low, (uintptr_t)high};
    return !overflow && low >= 0;
}

int ndi_alignment_of(const ndi_layout *layout) {
    uint64_t bits = (uintptr_t)layout->data | (uint64_t)layout->size;
    for (int axis = 0; axis < layout->rank; axis++)
        if (layout->dim[axis] > 1) bits |= (uint64_t)layout->stride[axis];
    return ndi_widest_word(bits);
}

bool ndi_stretch(ndi_layout *layout, int rank, const int64_t *dim) {
    int added = rank - layout->rank;
    if (added < 0) return false;
    ndi_layout result = {.data = layout->data, .size = layout->size, .rank = rank};
    for (int axis = 0; axis < rank; axis++) {
        result.dim[axis] = dim[axis];
        if (axis < added) continue;
        if (layout->dim[axis - added] == dim[axis])
            result.stride[axis] = layout->stride[axis - added];
        else if (layout->dim[axis - added] != 1)
            return false;
    }
    *layout = result;
    return true;
}

void ndi_pad_axes(ndi_layout *layout, int at, int rank) {
    const int added = rank - layout->rank;
    for (int axis = rank - 1; axis >= at && added > 0; axis--) {
        layout->dim[axis] = axis < at + added ? 1 : layout->dim[axis - added];
        layout->stride[axis] = axis < at + added ? 0 : layout->stride[axis - added];
    }
    if (added > 0) layout->rank = rank;
}

void ndi_drop_axis(ndi_layout *layout, int axis) {
    layout->rank--;
    for (; axis < layout->rank; axis++) {
        layout->dim[axis] = layout->dim[axis + 1];
        layout->stride[axis] = layout->stride[axis + 1];
    }
    layout->dim[layout->rank] = layout->stride[layout->rank] = 0;
}

ndi_layout ndi_piece(const ndi_layout *layout, int64_t first, int64_t limit) {
    ndi_layout piece = *layout;
    for (int axis = layout->rank - 1; axis >= 0; axis--) {
        int64_t size = layout->dim[axis], at = first % size;
        piece.data += at * layout->stride[axis];
        piece.dim[axis] = ndi_min(size - at, ndi_max(limit, 1));
        first /= size;
        limit /= size;
    }
    return piece;
}

static bool joins_next(int count, const ndi_layout *layouts, int axis) {
    for (int i = 0; i < count; i++) {
        int64_t whole = 0;
        if (__builtin_mul_overflow(layouts[i].stride[axis + 1], layouts[i].dim[axis + 1], &whole) ||
            whole != layouts[i].stride[axis])
            return false;
    }
    return true;
}

void ndi_merge_axes(int count, ndi_layout *layouts) {
    for (int axis = layouts->rank - 1; axis >= 0; axis--) {
        bool single = layouts->dim[axis] == 1;
        bool joins = !single && axis + 1 < layouts->rank && joins_next(count, layouts, axis);
        for (int i = 0; i < count && (single || joins); i++) {
            if (joins) layouts[i].dim[axis + 1] *= layouts[i].dim[axis];
            ndi_drop_axis(&layouts[i], axis);
        }
    }
}

static void swap(int64_t *pair) {
    int64_t first = pair[0];
    pair[0] = pair[1];
    pair[1] = first;
}

void ndi_sort_axes(int count, ndi_layout *layouts) {
    for (int axis = 0; axis < layouts->rank; axis++) {
        bool reversed = layouts->stride[axis] < 0 && layouts->dim[axis] > 1;
        for (int i = 0; i < count && reversed; i++) ndi_reverse_axis(&layouts[i], axis);
        for (int at = axis; at > 0 && layouts->stride[at - 1] < layouts->stride[at]; at--)
            for (int i = 0; i < count; i++) {
                swap(&layouts[i].dim[at - 1]);
                swap(&layouts[i].stride[at - 1]);
            }
    }
}

void ndi_widen_extent(nd_extent *extent, int rank, const int64_t *dim) {
    nd_extent both = {.rank = (int)ndi_max(extent->rank, rank)};
    for (int back = 1; back <= both.rank; back++) {
        const int64_t own = back <= extent->rank ? extent->dim[extent->rank - back] : 1;
        both.dim[both.rank - back] = own == 1 && back <= rank ? dim[rank - back] : own;
    }
    *extent = both;
}
