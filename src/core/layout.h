/* Where a view's elements lie in memory, and what can be told from that alone. */
#ifndef NDI_LAYOUT_H
#define NDI_LAYOUT_H

#include "ndcuda.h"

typedef struct ndi_layout {
    char *data;   /* The element at index zero. */
    int64_t size; /* Bytes of one element. */
    int rank;
    int64_t dim[ND_MAX_RANK], stride[ND_MAX_RANK];
} ndi_layout;

/* The addresses from a layout's lowest byte to just past its highest. */
typedef struct ndi_span {
    uintptr_t low, high;
} ndi_span;

static inline int64_t ndi_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t ndi_max(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t ndi_abs(int64_t a) { return a < 0 ? -a : a; }
static inline int64_t ndi_ceil_div(int64_t a, int64_t b) { return a / b + (a % b != 0); }
static inline int ndi_floor_log2(int64_t n) { return 63 - __builtin_clzll((uint64_t)n | 1); }

/* The largest power of two, up to 16, that divides `bits`. */
static inline int ndi_widest_word(uint64_t bits) { return 1 << __builtin_ctzll(bits | 16); }

/* Checks the rank, that no size is negative, and that the packed bytes fit 63 bits. */
nd_status ndi_check_extent(const nd_extent *extent, int64_t element_size);
nd_status ndi_check_rank(int rank);

/* The product of the sizes of a checked extent. */
static inline int64_t ndi_product(int rank, const int64_t *dim) {
    int64_t count = 1;
    for (int axis = 0; axis < rank; axis++) count *= dim[axis];
    return count;
}

static inline int64_t ndi_count(const ndi_layout *layout) {
    return ndi_product(layout->rank, layout->dim);
}
static inline int64_t ndi_bytes(const ndi_layout *layout) {
    return ndi_count(layout) * layout->size;
}

/* A row-major layout of the given sizes at `data`. */
ndi_layout ndi_packed(const void *data, int64_t element_size, int rank, const int64_t *dim);

bool ndi_is_packed(const ndi_layout *layout);
bool ndi_same_extent(const ndi_layout *a, const ndi_layout *b);

/* Whether both name the same bytes at every index. */
bool ndi_same_layout(const ndi_layout *a, const ndi_layout *b);

/* Gives an empty span for an empty layout. False if the span does not fit the address space. */
bool ndi_span_of(const ndi_layout *layout, ndi_span *span);

/* The largest power of two, up to 16, that divides the size and every element's address. */
int ndi_alignment_of(const ndi_layout *layout);

/* Whether it is packed, and each element can be moved as one aligned word. */
static inline bool ndi_is_packed_in_words(const ndi_layout *layout) {
    return ndi_is_packed(layout) && ndi_alignment_of(layout) == layout->size;
}

/* Stretches a layout to the given sizes by NumPy's rule. False if they do not allow it. */
bool ndi_stretch(ndi_layout *layout, int rank, const int64_t *dim);

/* Grows an extent into the one that both it and these sizes broadcast to, if there is one. */
void ndi_widen_extent(nd_extent *extent, int rank, const int64_t *dim);

static inline void ndi_append_axis(ndi_layout *layout, int64_t size, int64_t stride) {
    layout->dim[layout->rank] = size;
    layout->stride[layout->rank++] = stride;
}

/* Keeps `count` positions of an axis from `start`. An empty layout's address stays in its array. */
static inline void ndi_narrow_axis(ndi_layout *layout, int axis, int64_t start, int64_t count) {
    layout->dim[axis] = count;
    if (ndi_count(layout) > 0) layout->data += start * layout->stride[axis];
}

/* The layout is not empty. */
static inline void ndi_reverse_axis(ndi_layout *layout, int axis) {
    layout->data += (layout->dim[axis] - 1) * layout->stride[axis];
    layout->stride[axis] *= -1;
}

/* Puts axes of size 1 before axis `at`, until there are `rank`. */
void ndi_pad_axes(ndi_layout *layout, int at, int rank);

/* Removes one axis, leaving the elements at its position 0. */
void ndi_drop_axis(ndi_layout *layout, int axis);

/* The longest box of at most `limit` elements (and at least one) that holds consecutive elements
 * from row-major position `first`, where `first` is 0 or the end of the previous such piece. */
ndi_layout ndi_piece(const ndi_layout *layout, int64_t first, int64_t limit);

/* These rewrite `count` non-empty layouts of one extent together, so that elements which shared an
 * index still do. ndi_merge_axes drops axes of size 1 and joins neighbours that are contiguous in
 * all of them, which keeps row-major order. ndi_sort_axes gives up that order to make the first
 * layout's strides positive and descending. */
void ndi_merge_axes(int count, ndi_layout *layouts);
void ndi_sort_axes(int count, ndi_layout *layouts);

#endif
