// How a kernel's arguments become active for a trail, and how a worker goes through its items.
#ifndef NDCUDA_GRAD_TRAIL_ENTRY_CUH
#define NDCUDA_GRAD_TRAIL_ENTRY_CUH

#include "ndk/grad/items.cuh"

namespace nd::detail::grad {

// `passed` is argument K as the kernel takes it.
template <int K, class T> struct argument {
    lifted<T> passed;

    ND_FN argument(const ndk_backward &, const T &value) : passed(as_constant(value)) {}
    ND_FN void widen(const ndk_backward &, const T &, int64_t, int64_t) const {}
};

template <int K, class T, int N> struct argument<K, view<T, N>> {
    using Own = lifted<plain<T>>;
    static constexpr bool has_floats = lifting<T>::floats > 0;
    view<lifted<T>, N> passed;

    ND_FN argument(const ndk_backward &job, const view<T, N> &from) : passed(laid_out(job, from)) {}

    // Fills one worker's part of the copy.
    ND_FN void widen(const ndk_backward &job, const view<T, N> &from, int64_t worker,
                     int64_t workers) const {
        if constexpr (has_floats) {
            const index<N> sizes = generate<N>(
                [&](int k) { return from.step[k] ? from.dim[k] : min(from.dim[k], 1); });
            const int64_t count = view<T, N>({nullptr, sizes, {}, {}}).size();
#ifdef __CUDA_ARCH__
            for (int64_t item = worker; item < count; item += workers)
#else
            const int64_t each = (count + workers - 1) / workers;
            for (int64_t item = worker * each; item < min((worker + 1) * each, count); item++)
#endif
                widen(job.sinks[K].gradient, from, unravel(item, sizes, N - 1));
        }
    }

  private:
    ND_FN void widen(char *gradient, const view<T, N> &from, const index<N> &i) const {
        lift(*reinterpret_cast<T *>(from.locate(i)), *reinterpret_cast<Own *>(passed.locate(i)),
             [&](const auto &value, auto &twin) {
                 const int64_t offset = reinterpret_cast<const char *>(&value) - from.address;
                 twin.held = {value};
                 twin.where.code =
                     gradient ? target{gradient + offset, K, sizeof(value) == 8}.packed() : 0;
             });
    }

    ND_FN static int64_t widened(int64_t bytes) {
        return lifting<T>::others ? bytes / int64_t(sizeof(T)) * int64_t(sizeof(Own))
                                  : bytes * NDK_WIDENING;
    }

    ND_FN static layout<N> laid_out(const ndk_backward &job, layout<N> own) {
        if constexpr (has_floats) {
            static_assert(sizeof(Own) <= NDK_WIDENING * sizeof(T), "a struct is not the host's");
            const ndk_sink &sink = job.sinks[K];
            own.address = sink.wide + (sink.shared ? widened(own.address - sink.shared) : 0);
            own.mode.narrow = false;
            int64_t packed = sizeof(Own);
            ND_UNROLL
            for (int k = N - 1; k >= 0; k--) {
                if (!own.step[k]) continue;
                own.step[k] = sink.shared ? widened(own.step[k]) : packed;
                packed *= own.dim[k];
            }
        }
        return own;
    }
};

// `run` takes an index.
template <int N, class F> ND_FN void work(const ndk_backward &job, int64_t worker, F run) {
    const index<N> sizes = sizes_of<N>(job.domain);
    trail &own = own_trail();
#ifdef __CUDA_ARCH__
    if (worker >= job.workers) return;
    const int64_t start = worker, first = worker, end = job.domain.items, step = job.workers;
#else
    const int64_t start = worker * job.room,
                  each = (job.domain.items + job.workers - 1) / job.workers, first = worker * each,
                  end = min(first + each, job.domain.items), step = 1;
#endif
    own = {static_cast<node *>(job.nodes) + start, 0, uint32_t(job.room), uint32_t(job.workers)};
    for (int64_t item = first; item < end; item += step) {
        if (!job.takes_all && !job.pending[item]) continue;
        own.length = 0;
        run(unravel(item, sizes, job.fast_axis));
        job.pending[item] = own.length >= own.room;
        if (own.length >= own.room)
            ask_for_room(job.report, own.length + 1);
        else
            follow_back(job, worker, own);
    }
    if (own.refusal) job.report->refusal = own.refusal;
}

} // namespace nd::detail::grad

#endif
