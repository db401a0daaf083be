// nd_eval. Every view has the destination's extent.
#ifndef NDCUDA_EVAL_CUH
#define NDCUDA_EVAL_CUH

#include "ndk/eval.h"
#include "ndk/expression.cuh"

namespace nd::ops {

template <class F, class T, int N>
ND_FN void eval(F formula, index<N> i, view<T, N> to, auto... operands) {
    to[i] = convert<T>(formula(fetch(operands, i)...));
}

template <int N> ND_FN index<N> in_tile(index<N> corner, int y, int x) {
    corner[N - 2] += y;
    return stepped(corner, x);
}

#ifdef __CUDA_ARCH__

inline constexpr int tile_side = NDK_GPU_EVAL_TILE, tile_rows = NDK_THREADS / tile_side;

// An operand's part of a tile, read along its own dense axis into shared memory.
template <class T> struct staged { T (*tile)[tile_side + 1]; };

template <class T, int N>
ND_FN auto fetch_in_tile(const staged<T> &operand, const index<N> &, int y, int x) {
    return promote(operand.tile[x][y]);
}
template <class T, int N> ND_FN auto fetch_in_tile(const T &operand, const index<N> &i, int, int) {
    return fetch(operand, i);
}

template <int Place, class T, int N>
ND_FN staged<T> stage(const view<const T, N> &operand, const index<N> &corner, int height,
                      int width) {
    __shared__ T tile[tile_side][tile_side + 1];
    const int y = threadIdx.x % tile_side;
    ND_UNROLL
    for (int k = 0, x = threadIdx.x / tile_side; k < tile_side / tile_rows; k++, x += tile_rows)
        if (y < height && x < width) tile[x][y] = operand[in_tile(corner, y, x)];
    return {tile};
}

// Calls `then` on the operands, with those that have a bit in `Crossed` staged. Each step moves the
// first operand to the back.
template <int Crossed, int Place, int N, class F, class First, class... Rest>
ND_FN void with_staged(const index<N> &corner, int height, int width, F then, First first,
                       Rest... rest) {
    if constexpr (Place > sizeof...(Rest))
        then(first, rest...);
    else if constexpr (Crossed >> Place & 1)
        with_staged<Crossed, Place + 1>(corner, height, width, then, rest...,
                                        stage<Place>(first, corner, height, width));
    else
        with_staged<Crossed, Place + 1>(corner, height, width, then, rest..., first);
}

#else
inline constexpr int tile_side = NDK_CPU_EVAL_TILE;
#endif

// The destination is dense along the last axis, and the `Crossed` operands along the one before it.
// In `tiles`, those two axes count tiles.
template <class F, class T, int N, int Crossed>
ND_FN void eval_tiles(F formula, index<1> block, constant<Crossed>, const ndk_domain &tiles,
                      view<T, N> to, auto... operands) {
    index<N> corner = index_at<N, false>(block[0], tiles.axis);
    corner[N - 2] *= tile_side;
    corner[N - 1] *= tile_side;
    const int height = int(min(tile_side, to.extent(N - 2) - corner[N - 2])),
              width = int(min(tile_side, to.extent(N - 1) - corner[N - 1]));
#ifdef __CUDA_ARCH__
    auto compute = [&](auto... ready) {
        __syncthreads();
        const int x = threadIdx.x % tile_side;
        ND_UNROLL
        for (int k = 0, y = threadIdx.x / tile_side; k < tile_side / tile_rows;
             k++, y += tile_rows) {
            const index<N> i = in_tile(corner, y, x);
            if (y < height && x < width)
                to[i] = convert<T>(formula(fetch_in_tile(ready, i, y, x)...));
        }
    };
    with_staged<Crossed, 0>(corner, height, width, compute, operands...);
#else
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) eval(formula, in_tile(corner, y, x), to, operands...);
#endif
}

} // namespace nd::ops

#endif
