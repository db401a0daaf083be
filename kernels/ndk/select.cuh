// nd_select. CUB's selection takes neither strided views nor types known only at run time.
#ifndef NDCUDA_SELECT_CUH
#define NDCUDA_SELECT_CUH

#include "ndk/count.cuh"

namespace nd::ops {

// A piece is `all.rows` consecutive positions, which a warp or a CPU block takes. Without `Fills`,
// this leaves each piece's count in `starts`; with it, `starts` holds where each piece's elements
// go.
template <int Fills, class T, int N, class Mask>
ND_FN void select(index<1> block, constant<Fills>, const ndk_domain &all, view<T, 1> to,
                  view<int64_t, 1> starts, view<const T, N> from, view<const Mask, N> mask,
                  view<int64_t, 1> faults) {
#ifdef __CUDA_ARCH__
    const int64_t piece = block[0] * (NDK_THREADS / 32) + threadIdx.x / 32;
    const unsigned lane = threadIdx.x % 32;
#else
    const int64_t piece = block[0];
    const unsigned lane = 0;
#endif
    const int64_t begin = piece * all.rows, end = min(begin + all.rows, all.items),
                  room = to.extent(0);
    if (begin >= end) return;
    int64_t next = Fills ? starts(piece) : 0;
#ifdef __CUDA_ARCH__
    for (int64_t first = begin + lane; first < end + lane; first += 4 * 32) {
        const auto at = generate<4>(
            [&](int k) { return index_at<N, false>(min(first + 32 * k, end - 1), all.axis); });
        const auto taken =
            generate<4>([&](int k) { return first + 32 * k < end && mask[at[k]] != 0; });
        ND_UNROLL
        for (int k = 0; k < 4; k++) {
            const unsigned votes = __ballot_sync(~0U, taken[k]);
            const int64_t place = next + __popc(votes & ((1U << lane) - 1));
            if (Fills && taken[k] && place < room) to(place) = from[at[k]];
            next += __popc(votes);
        }
    }
#else
    // Every element is stored and the next overwrites it unless it is taken, which needs no branch.
    const int64_t stop = Fills ? min(starts(piece + 1), room) : 0;
    for_runs<N>(begin, end, all.axis, [&](const index<N> &first, int64_t length) {
        for (int64_t x = 0; x < length && (!Fills || next < stop); x++) {
            if (Fills) to(next) = from[stepped(first, x)];
            next += mask[stepped(first, x)] != 0;
        }
    });
#endif
    if (!Fills && lane == 0) starts(piece) = next;
    const int64_t total = Fills && piece == 0 && lane == 0 ? starts(starts.extent(0) - 1) : 0;
    if (total > room) ndk_report(faults, NDK_NO_ROOM, total, room);
}

} // namespace nd::ops

#endif
