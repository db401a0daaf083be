// nd_correlate. The weights have the rank of the data, and a block takes a tile of the last two
// axes. For each patch of the weights it stages the values under that tile, edges and all, so the
// inner loops test nothing but whether a weight is 0.
#ifndef NDCUDA_CORRELATE_CUH
#define NDCUDA_CORRELATE_CUH

#include "ndk/shared/domain.h"
#include "ndk/shared/job.h"

// clang-format off
NDK_JOB(ndk_correlate_job, blocks,
        NDK_CONSTANT(is_wide),          // Floats add up in double.
        NDK_CONSTANT(height),           // Of a tile: 1, or on a GPU NDK_TALL_TILE.
        NDK_CONSTANT(patch_height),
        NDK_CONSTANT(patch_width),
        NDK_VALUE(int, edge),           // An nd_edge.
        NDK_VALUE(ndk_domain, tiles),   // The last two axes of these count tiles,
        NDK_VALUE(ndk_domain, patches), // and patches.
        NDK_VIEW(to),
        NDK_VIEW(from),
        NDK_VIEW(weights));
// clang-format on

enum { NDK_CORRELATED_TILE = 2048, NDK_TALL_TILE = 32 }; // In elements, and in rows.

#ifdef __cplusplus
#include "ndk/parts/count.cuh"

namespace nd::ops {

template <class View>
concept has_sign = integer<typename View::value_type> && is_signed<typename View::value_type>;

template <class Job> struct correlation {
    template <class View> using element = decltype(+promote(some<typename View::value_type>()));
    using Value = element<decltype(Job::from)>;
    using Weight = element<decltype(Job::weights)>;
    using To = typename decltype(Job::to)::value_type;
    using Real = choose<Job::is_wide, double, float>;
    using Whole = choose<has_sign<decltype(Job::from)> || has_sign<decltype(Job::weights)>, int64_t,
                         uint64_t>;
    // A real weight stays real, so that an infinite part does not meet a 0.
    using Factor = choose<complex_number<Weight>, complex<Real>,
                          choose<integer<Value> && integer<Weight> && integer<To>, Whole, Real>>;
    using Sum = choose<complex_number<Value>, complex<Real>, Factor>;
    static constexpr int N = decltype(Job::to)::rank, width = NDK_CORRELATED_TILE / Job::height;

    const Job &job;
    index<N> corner;

    ND_FN correlation(const Job &own, int64_t block)
        : job(own), corner(index_at<N, false>(block, own.tiles.axis)) {
        corner[N - 2] *= Job::height, corner[N - 1] *= width;
    }

    ND_FN index<N> first_weight(int64_t patch) const {
        index<N> at = index_at<N, false>(patch, job.patches.axis);
        at[N - 2] *= Job::patch_height, at[N - 1] *= Job::patch_width;
        return at;
    }
    ND_FN Factor weight(index<N> at, int y, int x) const {
        at[N - 2] += y, at[N - 1] += x;
        if (!job.weights.contains(at)) return Factor(0);
        if constexpr (complex_number<Weight>)
            return conj(Factor(job.weights[at]));
        else
            return Factor(promote(job.weights[at]));
    }

    // Where the values for a patch start. False if the first `Axes` axes put them among zeros.
    template <int Axes> ND_FN bool find_values(const index<N> &first, index<N> &at) const {
        bool exists = true;
        ND_UNROLL
        for (int k = 0; k < N; k++) {
            at[k] = corner[k] + first[k] - (job.weights.extent(k) >> 1);
            if (k < Axes) at[k] = within(at[k], job.from.extent(k), job.edge);
            if (k < Axes) exists &= at[k] >= 0;
        }
        return exists;
    }
    ND_FN Sum value(const index<N> &at) const { return Sum(promote(job.from[at])); }

    static ND_FN void add(Sum &total, Factor by, Sum value) {
        if constexpr (integer<Sum>) total = rule::add(total, rule::multiply(by, value));
#if defined(__CUDA_ARCH__) || defined(__FP_FAST_FMA)
        else if constexpr (floating<Sum>)
            total = ::fma(by, value, total);
#endif
        else
            total += by * value;
    }
};

#ifdef __CUDA_ARCH__
// A thread has eight sums: one above another in a tall tile, where they share the values that it
// reads, and otherwise a block apart.
template <class Job> ND_FN void correlate(index<1> block, const Job &job) {
    using C = correlation<Job>;
    using Sum = typename C::Sum;
    constexpr bool is_tall = Job::height > 1;
    constexpr int N = C::N, each = NDK_CORRELATED_TILE / NDK_THREADS,
                  rows = Job::height + Job::patch_height - 1,
                  pitch = C::width + Job::patch_width - 1,
                  rounds = (rows * pitch + NDK_THREADS - 1) / NDK_THREADS;
    __shared__ Sum values[rows * pitch];
    __shared__ typename C::Factor weights[Job::patch_height * Job::patch_width];
    const C own(job, block[0]);
    const int thread = threadIdx.x, x = is_tall ? thread % C::width : thread,
              y = is_tall ? thread / C::width * each : 0;
    Sum sums[each] = {};

#pragma unroll 1
    for (int64_t patch = 0; patch < job.patches.items; patch++) {
        const index<N> first = own.first_weight(patch);
        index<N> start;
        const bool exists = own.template find_values<N - 2>(first, start);
        auto place = [&](int k) {
            index<N> at = stepped(start, unsigned(k) % pitch);
            at[N - 2] += unsigned(k) / pitch;
            return at;
        };
        __syncthreads();
        if (thread < Job::patch_height * Job::patch_width)
            weights[thread] =
                own.weight(first, thread / Job::patch_width, thread % Job::patch_width);
        if (job.from.contains(start) && job.from.contains(place(rows * pitch - 1))) {
            Sum loaded[rounds];
            ND_UNROLL
            for (int r = 0, k = thread; r < rounds; r++, k += NDK_THREADS)
                if (r < rounds - 1 || k < rows * pitch) loaded[r] = own.value(place(k));
            ND_UNROLL
            for (int r = 0, k = thread; r < rounds; r++, k += NDK_THREADS)
                if (r < rounds - 1 || k < rows * pitch) values[k] = loaded[r];
        } else {
#pragma unroll 1
            for (int k = thread; k < rows * pitch; k += NDK_THREADS) {
                index<N> at = place(k);
                ND_UNROLL
                for (int axis = N - 2; axis < N; axis++)
                    at[axis] = within(at[axis], job.from.extent(axis), job.edge);
                values[k] = exists && at[N - 2] >= 0 && at[N - 1] >= 0 ? own.value(at) : Sum(0);
            }
        }
        __syncthreads();

        ND_UNROLL
        for (int across = 0; across < Job::patch_width; across++) {
            Sum column[each + Job::patch_height - 1];
            ND_UNROLL
            for (int k = 0; k < each + Job::patch_height - 1; k++)
                column[k] = values[y * pitch + x + across + k * (is_tall ? pitch : NDK_THREADS)];
            ND_UNROLL
            for (int down = 0; down < Job::patch_height; down++) {
                const auto weight = weights[down * Job::patch_width + across];
                if (weight == 0) continue;
                ND_UNROLL
                for (int k = 0; k < each; k++) C::add(sums[k], weight, column[k + down]);
            }
        }
    }

    constexpr int axis = is_tall ? N - 2 : N - 1, step = is_tall ? 1 : NDK_THREADS;
    index<N> at = stepped(own.corner, x);
    at[N - 2] += y;
    if (!job.to.contains(at)) return;
    const int left = int(min(job.to.extent(axis) - at[axis], int64_t(NDK_CORRELATED_TILE)));
    ND_UNROLL
    for (int k = 0; k < each; k++, at[axis] += step)
        if (k * step < left) job.to[at] = convert<typename C::To>(sums[k]);
}

#else
// The sums of a stretch stay in registers while it meets a patch's weights.
template <class Job> ND_FN void correlate(index<1> block, const Job &job) {
    using C = correlation<Job>;
    using Sum = typename C::Sum;
    constexpr int N = C::N, stretch = 256 / sizeof(Sum), reach = Job::patch_width - 1;
    const C own(job, block[0]);
    const int64_t size = job.to.extent(N - 1);
    const int count = int(min(int64_t(C::width), size - own.corner[N - 1])),
              padded = (count + stretch - 1) / stretch * stretch;
    alignas(64) Sum sums[C::width], values[C::width + reach];
    for (int x = 0; x < padded; x++) sums[x] = Sum(0);
    for (int x = count + reach; x < padded + reach; x++) values[x] = Sum(0);

    for (int64_t patch = 0; patch < job.patches.items; patch++) {
        const index<N> first = own.first_weight(patch);
        index<N> start;
        const bool exists = own.template find_values<N - 1>(first, start);
        const int64_t from = start[N - 1];
        const int low = exists ? int(clamp(-from, int64_t(0), int64_t(count + reach))) : 0,
                  high = exists ? int(clamp(size - from, int64_t(low), int64_t(count + reach))) : 0;
        for (int64_t x = low; x < high; x++) values[x] = own.value(stepped(start, x));
        for (int x = low ? 0 : high; x < count + reach; x = x + 1 == low ? high : x + 1) {
            start[N - 1] = exists ? within(from + x, size, job.edge) : -1;
            values[x] = start[N - 1] < 0 ? Sum(0) : own.value(start);
        }

        typename C::Factor weights[Job::patch_width];
        for (int k = 0; k <= reach; k++) weights[k] = own.weight(first, 0, k);
        for (int x = 0; x < padded; x += stretch) {
            Sum held[stretch];
            memcpy(held, sums + x, sizeof held);
            for (int across = 0; across <= reach; across++) {
                const auto weight = weights[across];
                if (weight == 0) continue;
                const Sum *under = values + x + across;
#pragma omp simd
                for (int k = 0; k < stretch; k++) C::add(held[k], weight, under[k]);
            }
            memcpy(sums + x, held, sizeof held);
        }
    }
    for (int64_t x = 0; x < count; x++)
        job.to[stepped(own.corner, x)] = convert<typename C::To>(sums[x]);
}
#endif

} // namespace nd::ops

#endif
#endif
