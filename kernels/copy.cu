// Copies and fills between any two layouts. src/cuda/copy.c chooses among these.
#include "copy.h"

#include <type_traits>

namespace {

template <bool Narrow> using number = std::conditional_t<Narrow, uint32_t, uint64_t>;

template <class Number> struct offsets { std::make_signed_t<Number> to, from; };

// Adds the offsets of K positions at once, which shares the loop over the axes among them.
template <int K, class Number>
__device__ __forceinline__ void locate(const ndk_axes &axes, Number (&position)[K],
                                       offsets<Number> (&at)[K]) {
    using Offset = std::make_signed_t<Number>;
#pragma unroll
    for (int a = 0; a < 9; a++) {
        if (a >= axes.rank) break;
        const auto &axis = axes.axis[a];
        const bool outermost = a == axes.rank - 1;
#pragma unroll
        for (int k = 0; k < K; k++) {
            auto step = Offset(outermost ? position[k] : ndk_divide(position[k], axis.size));
            at[k].to += step * Offset(axis.to);
            at[k].from += step * Offset(axis.from);
        }
    }
}

template <class Number>
__device__ __forceinline__ offsets<Number> locate(const ndk_axes &axes, Number position) {
    Number positions[1] = {position};
    offsets<Number> at[1] = {};
    locate(axes, positions, at);
    return at[0];
}

template <class Word> __device__ __forceinline__ Word load(const char *address) {
    return __ldg(reinterpret_cast<const Word *>(address));
}

template <class Word> __device__ __forceinline__ void store(char *address, Word word) {
    *reinterpret_cast<Word *>(address) = word;
}

// Neighbouring threads take neighbouring words of the destination.
template <class Word, bool Narrow, bool Fills>
__global__ void __launch_bounds__(NDK_COPY_THREADS) nd_copy_direct(const ndk_direct job) {
    using Number = number<Narrow>;
    constexpr int K = NDK_WORDS_IN_FLIGHT, per_block = K * NDK_COPY_THREADS;
    const auto words = Number(job.words);
    for (Number first = Number(blockIdx.x) * per_block + threadIdx.x; first < words;
         first += Number(gridDim.x) * per_block) {
        Number position[K];
        offsets<Number> at[K] = {};
        Word word[K];
#pragma unroll
        for (int k = 0; k < K; k++) position[k] = min(first + k * NDK_COPY_THREADS, words - 1);
        locate(job.axes, position, at);
#pragma unroll
        for (int k = 0; k < K; k++) {
            if (Fills)
                memcpy(&word[k], job.pattern, sizeof(Word));
            else if (first + k * NDK_COPY_THREADS < words)
                word[k] = load<Word>(job.from + at[k].from);
        }
#pragma unroll
        for (int k = 0; k < K; k++)
            if (first + k * NDK_COPY_THREADS < words) store(job.to + at[k].to, word[k]);
    }
}

// Any run size, and x and y made of several axes each. The offsets of a tile's columns and rows are
// worked out once, so that a word costs two look-ups whatever the rank.
template <class Word, bool Narrow>
__global__ void __launch_bounds__(NDK_COPY_THREADS) nd_copy_tiles(const ndk_tiled job) {
    using Number = number<Narrow>;
    constexpr int K = NDK_WORDS_IN_FLIGHT;
    __shared__ Word tile[NDK_TILE_BYTES / sizeof(Word)];
    __shared__ offsets<Number> edge[NDK_TILE_EDGES];
    const offsets<Number> *x_edge = edge, *y_edge = edge + job.width;
    const uint32_t run = uint32_t(job.run.value), words = job.width * job.height * run;

    for (Number t = blockIdx.x; t < job.tiles; t += gridDim.x) {
        Number plane = t;
        const Number x0 = ndk_divide(plane, job.across) * job.width,
                     y0 = ndk_divide(plane, job.down) * job.height;
        const auto width = uint32_t(min(Number(job.width), Number(job.x_count) - x0));
        const auto height = uint32_t(min(Number(job.height), Number(job.y_count) - y0));
        const offsets<Number> base = locate(job.planes, plane);
        for (uint32_t x = threadIdx.x; x < width; x += NDK_COPY_THREADS)
            edge[x] = locate(job.x, x0 + x);
        for (uint32_t y = threadIdx.x; y < height; y += NDK_COPY_THREADS)
            edge[job.width + y] = locate(job.y, y0 + y);
        __syncthreads();

        for (uint32_t first = threadIdx.x; first < words; first += K * NDK_COPY_THREADS) {
            Word word[K];
            int slot[K];
#pragma unroll
            for (int k = 0; k < K; k++) {
                uint32_t x = first + k * NDK_COPY_THREADS, along = ndk_divide(x, job.y_words),
                         y = along;
                const uint32_t part = ndk_divide(y, job.run);
                slot[k] = x < width && y < height ? int(x * job.pitch + along) : -1;
                if (slot[k] >= 0)
                    word[k] = load<Word>(job.from + (base.from + x_edge[x].from + y_edge[y].from) +
                                         part * sizeof(Word));
            }
#pragma unroll
            for (int k = 0; k < K; k++)
                if (slot[k] >= 0) tile[slot[k]] = word[k];
        }
        __syncthreads();

        for (uint32_t n = threadIdx.x; n < words; n += NDK_COPY_THREADS) {
            uint32_t y = n, x = ndk_divide(y, job.x_words);
            const uint32_t part = ndk_divide(x, job.run);
            if (x < width && y < height)
                store(job.to + (base.to + x_edge[x].to + y_edge[y].to) + part * sizeof(Word),
                      tile[x * job.pitch + y * run + part]);
        }
        __syncthreads();
    }
}

// A plain transpose, with V elements to an access. Each row's vectors are kept in an order of its
// own, so that reading down a column meets every bank.
template <class Word, int V>
__global__ void __launch_bounds__(NDK_COPY_THREADS) nd_copy_squares(const ndk_tiled job) {
    constexpr uint32_t side = NDK_SQUARE_SIDE(sizeof(Word)), per_row = side / V;
    constexpr uint32_t K = side * per_row / NDK_COPY_THREADS, batch = K < 16 ? K : 16;
    constexpr uint32_t lanes =
        V * sizeof(Word) == 16 ? 8 : 32; // That write along one row together.
    using Vector = std::conditional_t<V == 1, Word, uint4>;
    __shared__ Vector tile[side][per_row];
    const int64_t from_x = job.x.axis[0].from, to_y = job.y.axis[0].to;

    for (uint64_t t = blockIdx.x; t < job.tiles; t += gridDim.x) {
        uint64_t plane = t;
        const uint64_t x0 = ndk_divide(plane, job.across) * side,
                       y0 = ndk_divide(plane, job.down) * side;
        const auto width = uint32_t(min(uint64_t(side), job.x_count - x0)),
                   height = uint32_t(min(uint64_t(side), job.y_count - y0));
        const offsets<uint64_t> base = locate(job.planes, plane);
        const char *from = job.from + base.from + int64_t(x0) * from_x + y0 * sizeof(Word);
        char *to = job.to + base.to + int64_t(y0) * to_y + x0 * sizeof(Word);

        const uint32_t column = threadIdx.x % per_row;
#pragma unroll 1
        for (uint32_t first = threadIdx.x / per_row; first < side;
             first += batch * NDK_COPY_THREADS / per_row) {
            Vector vector[batch] = {};
#pragma unroll
            for (uint32_t k = 0, x = first; k < batch; k++, x += NDK_COPY_THREADS / per_row)
                if (x < width && column * V < height)
                    vector[k] = load<Vector>(from + x * from_x + column * sizeof(Vector));
#pragma unroll
            for (uint32_t k = 0, x = first; k < batch; k++, x += NDK_COPY_THREADS / per_row)
                tile[x][column ^ x / V % per_row] = vector[k];
        }
        __syncthreads();

#pragma unroll batch
        for (uint32_t k = 0; k < K; k++) {
            const uint32_t n = k * NDK_COPY_THREADS + threadIdx.x;
            const uint32_t y = n / lanes % side, group = n % lanes + n / (lanes * side) * lanes;
            Word words[V];
#pragma unroll
            for (int v = 0; v < V; v++)
                words[v] =
                    reinterpret_cast<const Word *>(&tile[group * V + v][y / V ^ group])[y % V];
            Vector vector;
            memcpy(&vector, words, sizeof vector);
            if (y < height && group * V < width)
                store(to + y * to_y + group * sizeof(Vector), vector);
        }
        __syncthreads();
    }
}

template <class Pick> const void *by_word(int word, Pick pick) {
    switch (word) {
    case 1: return pick(uint8_t{});
    case 2: return pick(uint16_t{});
    case 4: return pick(uint32_t{});
    case 8: return pick(uint2{});
    default: return pick(uint4{});
    }
}

template <class Job> const void *either(bool first, void (*a)(Job), void (*b)(Job)) {
    return reinterpret_cast<const void *>(first ? a : b);
}

} // namespace

const void *ndk_direct_kernel(int word, bool narrow, bool fills) {
    return by_word(word, [=](auto sample) {
        using Word = decltype(sample);
        return fills ? either(narrow, nd_copy_direct<Word, true, true>,
                              nd_copy_direct<Word, false, true>)
                     : either(narrow, nd_copy_direct<Word, true, false>,
                              nd_copy_direct<Word, false, false>);
    });
}

const void *ndk_tile_kernel(int word, bool narrow) {
    return by_word(word, [=](auto sample) {
        using Word = decltype(sample);
        return either(narrow, nd_copy_tiles<Word, true>, nd_copy_tiles<Word, false>);
    });
}

const void *ndk_square_kernel(int word, bool vectors) {
    return by_word(word, [=](auto sample) {
        using Word = decltype(sample);
        return either(vectors, nd_copy_squares<Word, 16 / sizeof(Word)>, nd_copy_squares<Word, 1>);
    });
}
