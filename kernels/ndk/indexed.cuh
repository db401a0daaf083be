// nd_gather, nd_scatter and nd_scatter_add.
#ifndef NDCUDA_INDEXED_CUH
#define NDCUDA_INDEXED_CUH

#include "ndk/convert.cuh"

namespace nd::ops {

// The domain is the extent of `dense`. Its partner in `indexed` lies `steps` bytes along each axis
// from `offset`, and `stride` bytes further for each unit of the index. The const one is the
// source.
template <int N, int Adds, class Dense, class Indexed, int M, class Index>
ND_FN void move_indexed(index<N> i, constant<Adds>, view<Dense, N> dense,
                        view<const Index, N> indices, view<Indexed, M> indexed, index<N> steps,
                        int64_t offset, int64_t stride, int64_t size, view<int64_t, 1> faults) {
    const auto at = convert<int64_t>(indices[i]);
    if (uint64_t(at) >= uint64_t(size)) return ndk_report(faults, NDK_BAD_INDEX, at, size);
    if constexpr (N > 0) offset += dot(i, steps);
    auto *partner = reinterpret_cast<Indexed *>(indexed.address + offset + at * stride);
    if constexpr (Adds)
        atomic_add(partner, dense[i]);
    else if constexpr (same<Dense, const Dense>)
        *partner = dense[i];
    else
        dense[i] = *partner;
}

} // namespace nd::ops

#endif
