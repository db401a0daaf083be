// Writing and reading rows of different lengths.
#ifndef NDCUDA_RAGGED_CUH
#define NDCUDA_RAGGED_CUH

#include "ndcuda/view.cuh"

namespace nd {

/// The second parameter of a kernel for nd_emit: `emit(value)` adds an element to this index's row.
template <class T> struct emitter {
    T *row;
    int64_t room, *count;

    ND_FN void operator()(const T &value) const {
        if (*count < room) row[*count] = value;
        ++*count;
    }
};

/// Row `r` of a ragged result.
template <class T, class Offset>
ND_FN view<T, 1> row(const view<T, 1> &values, const view<Offset, 1> &offsets, int64_t r) {
    return values.section(offsets(r), offsets(r + 1) - offsets(r));
}

} // namespace nd

#endif
