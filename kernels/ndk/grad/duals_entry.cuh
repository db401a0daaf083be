// How each device goes through the items with duals.
#ifndef NDCUDA_GRAD_DUALS_ENTRY_CUH
#define NDCUDA_GRAD_DUALS_ENTRY_CUH

#include "ndk/grad/duals_argument.cuh"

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

// Neighbouring items add to the same gradients, which would keep their loop from being vectors. So
// it only lists what they add, and each lane of that list is then added in a loop of its own.
struct stage {
    static constexpr int room = 256, shortest_run = 16;

    void *way_out[5];
    const ndk_backward &job;
    int64_t worker, first_item, end;
    int count = 0;
    mutable struct {
        code_type first, bytes;
        char *origin;
        int sink;
    } pool{}; // The latest that a code was in.
    alignas(64) unsigned read_bits[room];
    alignas(64) code_type targets[lanes][room]; // 0 for a read that adds nothing.
    alignas(64) sum_type sums[lanes][room];

    stage(const ndk_backward &job, int64_t worker, int64_t first_item, int64_t end)
        : job(job), worker(worker), first_item(first_item), end(end) {}

    target decode(code_type code) const {
        if (code_type(code - pool.first) >= pool.bytes) {
            const int found = sink_of_page(job, int64_t(code / page_bytes));
            const ndk_sink &sink = job.sinks[found];
            pool = {code_type(sink.first * page_bytes), code_type(4 * sink.words), origin_of(sink),
                    found};
        }
        return {pool.origin + (code & ~code_type(3)), pool.sink, bool(code & 1)};
    }

    // Adds those of a lane, if their targets are evenly spaced but for some that they lack.
    bool add_as_run(const code_type *codes, const sum_type *values, int first, int last) const {
        while (first < last && !codes[first]) first++;
        while (first < last && !codes[last]) last--;
        if (first == last) return !codes[first];
        const target to = decode(codes[first]);
        const auto step =
            int64_t(double(int64_t(codes[last]) - int64_t(codes[first])) / (last - first));
        if (step % 4 || decode(codes[last]).sink != to.sink) return false;
        code_type uneven = 0, misfit = 0, expected = codes[first];
#pragma GCC unroll 2
        for (int k = first; k <= last; k++, expected += code_type(step))
            uneven |= codes[k] ^ expected;
        expected = codes[first];
        for (int k = first; k <= last && uneven; k++, expected += code_type(step))
            misfit |= codes[k] ? codes[k] ^ expected : 0;
        return !misfit &&
               (to.is_double ? add_run<double, sum_type>
                             : add_run<float, sum_type>)(job, worker, to, step, values + first,
                                                         last - first + 1, uneven);
    }

    // The items at the ends of a row often differ from the rest.
    void add_lane(const code_type *codes, const sum_type *values) const {
        int first = 0, last = -1;
        for (int rim = 0; rim <= 4 && last < 0 && count >= shortest_run; rim += 4)
            if (add_as_run(codes, values, rim, count - 1 - rim))
                first = rim, last = count - 1 - rim;
        for (int k = 0; k < count; k++) {
            if (k == first && last >= 0)
                k = last;
            else if (codes[k])
                add_to(job, worker, decode(codes[k]), values[k]);
        }
    }

    __attribute__((noinline)) void flush() {
        const int length = count;
        unsigned everywhere = ~0U, anywhere = 0;
        for (int k = 0; k < length; k++) everywhere &= read_bits[k], anywhere |= read_bits[k];
        for (int lane = 0; anywhere >> lane; lane++) {
            for (int k = 0; k < length && !(everywhere >> lane & 1); k++) {
                const code_type code = targets[lane][k];
                const sum_type sum = sums[lane][k];
                targets[lane][k] = code & -code_type(read_bits[k] >> lane & 1);
                sums[lane][k] =
                    bits_as<sum_type>(bits_as<unsigned_of<sizeof sum>>(sum) &
                                      -unsigned_of<sizeof sum>(read_bits[k] >> lane & 1));
            }
            add_lane(targets[lane], sums[lane]);
        }
        first_item += length, count = 0;
    }
};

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

template <int Fast, bool InVectors, int64_t Mask, int N, class F>
ND_FN void list_row(stage &all, const index<N> &row, int64_t first, int64_t last, int clear_axis,
                    F run) {
    asm("" : "+r"(last)); // GCC would unroll a loop that it knows to be this short.
    const int64_t shift = all.count - (first & Mask);
    const ndk_backward &job = all.job;
    for_row<Fast, InVectors, Mask>(
        row, first, last, clear_axis, [&](index<N> i, int axis) __attribute__((flatten)) {
            const int64_t position = shift + i[Fast];
            thread own{job, &all, position};
            run(own, i, axis);
            own.finish();
            all.read_bits[position] = own.read_bits;
            ND_UNROLL
            for (int k = 0; k < lanes; k++) {
                // A store for only some of a vector's items costs more than one for all.
                if (!own.has_read(k)) continue;
                const bool adds = own.reads[k].store < 0;
                all.targets[k][position] = adds ? own.reads[k].code : 0;
                all.sums[k][position] = adds ? own.sums[k] : 0;
            }
        });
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
