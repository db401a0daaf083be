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
ND_FN view<T, 1> row(const view<T, 1> &values, const view<Offset, 1> &offsets,
                     detail::sited_index<1> r) {
    auto next = r, start = r; // Copies, so that checked mode reports the caller's line.
    next[0]++;
    start[0] = offsets(r);
    return values.section(start, offsets(next) - start[0]);
}

} // namespace nd

#endif
