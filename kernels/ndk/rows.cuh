// nd_reduce_rows. A block takes NDK_THREADS >> lane_bits rows; on a GPU, 2^lane_bits threads share
// each.
#ifndef NDCUDA_ROWS_CUH
#define NDCUDA_ROWS_CUH

#include "ndk/fold.cuh"

namespace nd::ops {

template <int Op, class To, int N, class Value, class Offset>
ND_FN void reduce_rows(index<1> block, constant<Op>, int lane_bits, const ndk_domain &rows,
                       view<To, N> to, view<const Value, 1> values, view<const Offset, 1> offsets,
                       view<int64_t, 1> faults) {
    using R = reducer<Op, Value, To>;
    const int64_t first = block[0] * (NDK_THREADS >> lane_bits);
    auto reduce = [&](int64_t r, bool leads, auto combine) {
        const int64_t begin = r < rows.items ? convert<int64_t>(offsets(r)) : 0,
                      end = r < rows.items ? convert<int64_t>(offsets(r + 1)) : 0;
        const bool valid = begin >= 0 && begin <= end && end <= values.extent(0);
        const auto total = combine(valid ? end - begin : 0, [&](int64_t at) {
            return R::lift(promote(values(begin + at)), at);
        });
        if (!leads || r >= rows.items) return;
        if (valid)
            to[index_at<N, false>(r, rows.axis)] = R::finish(total);
        else
            ndk_report(faults, NDK_BAD_OFFSET, r, values.extent(0));
    };
#ifdef __CUDA_ARCH__
    const int lanes = 1 << lane_bits, lane = threadIdx.x & (lanes - 1);
    reduce(first + (threadIdx.x >> lane_bits), lane == 0, [&](int64_t length, auto load) {
        return combine_threads<R>(combine_range<R>(lane, length, lanes, load), 1, lanes);
    });
#else
    for (int64_t r = first; r < first + (NDK_THREADS >> lane_bits); r++)
        reduce(r, true, [](int64_t length, auto load) { return combine_run<R>(length, load); });
#endif
}

} // namespace nd::ops

#endif
