// How each device goes through the items with duals.
#ifndef NDCUDA_GRAD_DUALS_ENTRY_CUH
#define NDCUDA_GRAD_DUALS_ENTRY_CUH

#include "ndk/grad/duals_argument.cuh"
#include "ndk/grad/either.cuh"
#include "ndk/grad/subscripts.cuh"

#ifndef __CUDA_ARCH__
#include "ndk/grad/stage.cuh"
#endif

// For src/grad/source/loops.c.
#define nd_unrolled(...)
#ifdef __CUDA_ARCH__
#define ND_SHORT_LOOP ND_UNROLL
#else
#define ND_SHORT_LOOP
#endif

namespace nd::detail::grad {

#ifdef __CUDA_ARCH__

ND_FN void give_up(const ndk_backward &job, void *, int64_t item) {
    job.pending[item] = 1;
    job.report->longest = 1;
    asm volatile("exit;" ::: "memory");
    __builtin_unreachable();
}

// `run` takes the thread, an index and a clear axis.
template <int N, int Fast, bool Narrow, int64_t Mask, class F>
ND_FN void work(const ndk_backward &job, int64_t worker, F run) {
    if (worker >= job.domain.items) return;
    thread own{job, nullptr, worker};
    run(own, index_of<N, Fast>(choose<Narrow, uint32_t, uint64_t>(worker), job.domain), -1);
    own.finish();
    ND_UNROLL
    for (int k = 0; k < lanes; k++)
        if (own.has_read(k) && own.reads[k].store < 0)
            add_to(job, worker, own.reads[k].from, own.sums[k]);
}

#else

// The rest of the worker's items are likely to fail too.
__attribute__((noinline, cold, noreturn)) inline void leave(stage &all, int64_t position) {
    all.count = int(position);
    all.flush();
    memset(all.job.pending + all.first_item, 1, all.end - all.first_item);
    ask_for_room(all.job.report, 1);
    __builtin_longjmp(all.way_out, 1);
}

ND_FN void give_up(const ndk_backward &, void *way_out, int64_t position) {
    leave(*static_cast<stage *>(way_out), position);
}

// A store to only some of a vector's items is slow with AVX2. This one is to all, and is dropped
// if the compiler sees that it changes none.
template <class T> ND_FN void put_if(bool puts, T &to, T value) {
    const T old = to;
    to = puts ? value : old;
}

template <int Fast, bool InVectors, int64_t Mask, int N, class F>
ND_FN void list_row(stage &all, const index<N> &row, int64_t first, int64_t last, int clear_axis,
                    F run) {
    asm("" : "+r"(last)); // GCC would unroll a loop that it knows to be this short.
    const int64_t shift = all.count - (first & Mask);
    const ndk_backward &job = all.job;
    auto list_item = [&](index<N> i, int axis) __attribute__((flatten)) {
        const int64_t position = shift + i[Fast];
        // Nor may it see the lists' length.
        auto at = [=](auto *list) -> auto & { return *(list + position); };
        thread own{job, &all, position};
        run(own, i, axis);
        own.finish();
        at(all.read_bits) = own.read_count.bits;
        ND_UNROLL
        for (int k = 0; k < lanes; k++) {
            const bool adds = own.reads[k].store < 0;
            put_if(own.has_read(k), at(all.targets[k]), adds ? own.reads[k].code : 0);
            put_if(own.has_read(k), at(all.sums[k]), adds ? own.sums[k] : 0);
        }
    };
    // As with ND_CALL, GCC gets one more round, in which to settle `skip_doubtful_lanes`.
    for_row<Fast, InVectors, Mask>(
        row, first, last,
        clear_axis, [&](index<N> i, int axis) __attribute__((flatten)) { list_item(i, axis); });
    all.count += int(last - first);
}

template <int N, int Fast, int64_t Mask, class F>
__attribute__((flatten, noinline)) void list_items(stage &all, F run) {
    const ndk_domain &domain = all.job.domain;
    const index<N> sizes = generate<N>([&](int k) { return int64_t(domain.axis[k].value); });
    index<N> at{};
    int64_t item = all.first_item;
    for (int64_t k = N - 1, rest = item; k >= 0; rest /= sizes[k--]) at[k] = rest % sizes[k];
    while (item < all.end) {
        const int64_t first = at[N - 1], length = sizes[N - 1];
        int64_t last = min(length, first + min(all.end - item, stage::room));
#ifdef ND_VICINITY
        constexpr int reach = vicinity<N>::reach;
        bool is_clear = first >= reach && first < length - reach;
        last = is_clear ? min(last, length - reach) : first < reach ? min(last, reach) : last;
#endif
#ifdef ND_ALL_CLEAR
        ND_UNROLL
        for (int k = 0; k < N - 1; k++) is_clear &= at[k] >= reach && at[k] < sizes[k] - reach;
#endif
        const bool is_long = last - first >= stage::shortest_run;
        if (all.count && (is_long || all.count + last - first > stage::room)) all.flush();
#ifdef ND_VICINITY
        if (is_clear)
            list_row<Fast, true, Mask>(all, at, first, last, Fast, run);
        else
            list_row<Fast, false, Mask>(all, at, first, last, -1, run);
#else
        list_row<Fast, true, Mask>(all, at, first, last, -1, run);
#endif
        if (is_long) all.flush();
        item += last - first, at[N - 1] = last;
        ND_UNROLL
        for (int k = N - 1; k > 0; k--)
            if (at[k] == sizes[k]) at[k] = 0, at[k - 1]++;
    }
    all.flush();
}

// `run` takes the thread, an index and a clear axis. At rank 0, the host gives the domain one axis.
template <int N, int Fast, bool Narrow, int64_t Mask, class F>
void work(const ndk_backward &job, int64_t worker, F run) {
    const int64_t each = (job.domain.items + job.workers - 1) / job.workers;
    stage all(job, worker, worker * each, min((worker + 1) * each, job.domain.items));
    if (__builtin_setjmp(all.way_out)) return;
    if constexpr (N == 0)
        list_items<1, 0, Mask>(all, [=](thread &own, index<1>, int) { run(own, index<0>{}, -1); });
    else
        list_items<N, Fast, Mask>(all, run);
}

#endif

} // namespace nd::detail::grad

#endif
