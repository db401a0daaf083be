// The CPU's loops for fold.cuh. The order of operations follows from the plan alone, so results do
// not depend on the number of threads.
#ifndef NDCUDA_FOLD_CPU_CUH
#define NDCUDA_FOLD_CPU_CUH

#include "ndk/ops/folds/batches_cpu.cuh"
#include "ndk/parts/count.cuh"
#include "ndk/parts/simd.cuh"
#include "ndk/shared/fold.h"

namespace nd::ops {

// Many fit the stack, which those of large vectors do not.
template <class R>
inline constexpr bool has_small_states = takes_batches<R> ||
                                         sizeof(typename R::state) <= NDK_STATE_BYTES;

// A core reads memory faster in several places at once.
inline constexpr int64_t places = 4;

// Combines load(0) to load(length - 1) in independent chains, which the compiler makes vectors.
template <class R, class F> ND_FN auto combine_run(int64_t length, F load) {
    using State = typename R::state;
    constexpr int chains = sizeof(State) <= 8 ? 32 : sizeof(State) <= 16 ? 4 : 1;
    State total = R::identity();
    int64_t at = 0;
    if (length >= 2L * chains) {
        State chain[chains];
        for (int k = 0; k < chains; k++) chain[k] = total;
        const int64_t gap = length < 4096 ? 0 : length / (places * chains) * chains;
        for (; at < gap; at += chains) {
#pragma omp simd
            for (int k = 0; k < chains; k++) {
                ND_UNROLL
                for (int place = 0; place < places; place++)
                    chain[k] = R::combine(chain[k], load(place * gap + at + k));
            }
        }
        for (at = places * gap; at + chains <= length; at += chains) {
#pragma omp simd
            for (int k = 0; k < chains; k++) chain[k] = R::combine(chain[k], load(at + k));
        }
        ND_UNROLL
        for (int half = chains / 2; half > 0; half /= 2)
            for (int k = 0; k < half; k++) chain[k] = R::combine(chain[k], chain[k + half]);
        total = chain[0];
    }
    for (; at < length; at++) total = R::combine(total, load(at));
    return total;
}

template <class R, class F>
requires takes_batches<R> ND_FN auto combine_run(int64_t length, F load) {
    if constexpr (requires { R::bound; }) { // A norm, whose plain sum will nearly always do.
        const double squares = combine_run<reducer<sum_op, double, double>>(length, [&](int64_t k) {
            const auto point = point_of(load(k).value);
            return inner(point, point);
        });
        if (squares >= 1 / (R::bound * R::bound) && squares <= R::bound * R::bound)
            return typename R::state(0, squares, 0);
    }
    return combine_batches<R>(length, load);
}

// An extreme that may be either zero.
template <bool Greatest, class Value> struct any_extreme {
    using state = Value;
    static ND_FN state identity() { return worst<Value, Greatest>(); }
    static ND_FN state combine(state a, state b) {
        return (Greatest ? b > a : b < a) | is_nan(b) ? b : a;
    }
};

// Takes in a run of values for argmin or argmax. Comparing values alone is much faster, so each
// block finds its best value, and looks for that only if it may beat `total`.
template <class Work>
ND_FN void take_best(const Work &work, const typename Work::kept_index &o,
                     const typename Work::folded_index &r, int64_t length,
                     typename Work::state &total) {
    using Value = decltype(total.value);
    using Best = any_extreme<Work::op == argmax_op, Value>;
    constexpr int block = 8192;
    const int order = work.plan.weight[Work::folded_rank - 1] < 0 ? -1 : 1;
    for (int64_t at = 0; at < length; at += block) {
        auto read = [&](int64_t x) { return Value(work.read(o, stepped(r, at + x))); };
        const int64_t count = min(block, length - at);
        const Value best = combine_run<Best>(count, read);
        if (Work::R::combine(total, {best, -1}).position >= 0) continue;
        const int first = combine_run<reducer<min_op, int, int>>(count, [&](int64_t x) {
            return (read(x) == best) | is_nan(read(x)) ? order * int(x) : block;
        });
        total = Work::R::combine(total, work.load(o, stepped(r, at + int64_t(order * first))));
    }
}

// Sums a vector of values at a time, which shortens the chain of additions. Returns how many.
template <class Work>
ND_FN int64_t scan_vectors(const Work &work, const typename Work::kept_index &o,
                           const typename Work::folded_index &r, int64_t length,
                           typename Work::state &total) {
    using State = decltype(wrapping(total));
    constexpr int n = vector_bytes / sizeof(State) < 8 ? 4 : 8, batch = 64;
    const simd<State, n> none = {};
    simd<State, n> carry = none + State(total), sums[batch / n];
    auto *each = reinterpret_cast<State *>(sums);
    int64_t at = 0;
    for (; at + batch <= length; at += batch) {
#pragma GCC unroll 1
        for (int k = 0; k < batch; k++) each[k] = work.load(o, stepped(r, at + k));
        for (auto &sum : sums) {
            auto own = sum + shuffle(none, sum, [](int k) { return n + k - 1; });
            own += shuffle(none, own, [](int k) { return n + k - 2; });
            if constexpr (n > 4) own += shuffle(none, own, [](int k) { return n + k - 4; });
            sum = carry + (Work::kind == NDK_EXCLUSIVE
                               ? shuffle(none, own, [](int k) { return n + k - 1; })
                               : own);
            carry += shuffle(own, own, [](int) { return n - 1; });
        }
#pragma GCC unroll 1
        for (int k = 0; k < batch; k++) work.store(o, stepped(r, at + k), each[k]);
    }
    total = carry[0];
    return at;
}

// Takes in one value, and stores the running result.
template <class Work>
ND_FN void scan_step(const Work &work, const typename Work::kept_index &o,
                     const typename Work::folded_index &r, typename Work::state &running) {
    const auto before = running;
    running = Work::R::combine(before, work.load(o, r));
    work.store(o, r, Work::kind == NDK_EXCLUSIVE ? before : running);
}

template <class Work> ND_FN auto combine_saved(const Work &work, int64_t parts, int64_t output) {
    auto total = Work::R::identity();
    for (int64_t part = 0; part < parts; part++)
        total = Work::R::combine(total, work.saved(part, output));
    return total;
}

// One output after another, each along its own values.
template <class Work>
ND_FN void fold_along(const Work &work, int64_t part, int64_t output, int64_t begin, int64_t end,
                      bool scanning) {
    const auto o = work.output_at(output);
    auto total = combine_saved(work, scanning ? part : 0, output);
    constexpr bool finds_best =
        (Work::op == argmin_op || Work::op == argmax_op) && scalar<typename Work::value>;
    constexpr bool adds_vectors = Work::kind != NDK_REDUCE && Work::op == sum_op &&
                                  real_number<typename Work::state> && vector_bytes >= 32;
    for_runs<Work::folded_rank>(begin, end, work.plan.folded, [&](const auto &r, int64_t length) {
        int64_t x = 0;
        if constexpr (adds_vectors)
            if (scanning) x = scan_vectors(work, o, r, length, total);
        if (scanning)
            for (; x < length; x++) scan_step(work, o, stepped(r, x), total);
        else if constexpr (finds_best)
            take_best(work, o, r, length, total);
        else
            total = Work::R::combine(total, combine_run<typename Work::R>(length, [&](int64_t k) {
                                         return work.load(o, stepped(r, k));
                                     }));
    });
    if (!scanning) work.deliver(part, output, o, total);
}

// A run of neighbouring outputs together, one value of each at a time.
template <class Work>
ND_FN void fold_across(const Work &work, int64_t part, int64_t output,
                       const typename Work::kept_index &o, int64_t width, int64_t begin,
                       int64_t end, bool scanning, typename Work::state *__restrict__ totals) {
    using R = typename Work::R;
    for (int64_t x = 0; x < width; x++) totals[x] = R::identity();
    for (int64_t earlier = 0; scanning && earlier < part; earlier++)
        for (int64_t x = 0; x < width; x++)
            totals[x] = R::combine(totals[x], work.saved(earlier, output + x));
    if constexpr (takes_batches<R>) {
        auto row = [&](int64_t at) {
            return [&, r = work.value_at(at)](int64_t x) { return work.load(stepped(o, x), r); };
        };
        combine_columns<R>(width, begin, end, row, totals);
        for (int64_t x = 0; x < width; x++)
            work.deliver(part, output + x, stepped(o, x), totals[x]);
        return;
    }
    for (; !scanning && begin + 4 <= end; begin += 4) {
        const auto r = generate<4>([&](int k) { return work.value_at(begin + k); });
        for (int64_t x = 0; x < width; x++) {
            const auto v = generate<4>([&](int k) { return work.load(stepped(o, x), r[k]); });
            totals[x] =
                R::combine(totals[x], R::combine(R::combine(v.x, v.y), R::combine(v.z, v.w)));
        }
    }
    for (; begin < end; begin++) {
        const auto r = work.value_at(begin);
        if (scanning)
            for (int64_t x = 0; x < width; x++) scan_step(work, stepped(o, x), r, totals[x]);
        else
            for (int64_t x = 0; x < width; x++)
                totals[x] = R::combine(totals[x], work.load(stepped(o, x), r));
    }
    for (int64_t x = 0; !scanning && x < width; x++)
        work.deliver(part, output + x, stepped(o, x), totals[x]);
}

// The next two index packed rows as one long row, whose stride the compiler knows.

template <class Work> ND_FN void fold_short_rows(const Work &work, int64_t output, int64_t last) {
    using R = typename Work::R;
    using Value = typename Work::value;
    auto finish = [&](int64_t at, auto value) {
        if constexpr (takes_batches<R>) {
            const auto anchor = R::anchor_of(value(0));
            auto sums = R::terms(value(0), anchor);
            ND_UNROLL
            for (int k = 1; k < Work::row; k++) sums += R::terms(value(k), anchor);
            work.store(at, 0, R::of_sums(anchor, Work::row, sums));
        } else {
            auto total = R::lift(value(0), 0);
            ND_UNROLL
            for (int k = 1; k < Work::row; k++) total = R::combine(total, R::lift(value(k), 0));
            if constexpr (Work::op == sum_op || Work::op == mean_op)
                total = R::combine(total, R::identity()); // Never -0.
            work.store(at, 0, total);
        }
    };
    if constexpr (real_number<Value> && (sizeof(Value) == 4 || sizeof(Value) == 8) &&
                  vector_bytes >= 32) {
        constexpr int n = vector_bytes / sizeof(Value);
        const int64_t turns = (last - output) / (places * n);
        for (int64_t turn = 0; turn < places * turns; turn++) {
            const int64_t at = output + (turn % places * turns + turn / places) * n;
            simd<Value> rows[Work::row], columns[Work::row];
#pragma omp simd
            for (int k = 0; k < n * Work::row; k++)
                reinterpret_cast<Value *>(rows)[k] = work.read(0, at * Work::row + k);
            split_columns<Work::row>(columns, rows);
#pragma omp simd
            for (int y = 0; y < n; y++)
                finish(at + y, [&](int k) { return reinterpret_cast<Value *>(columns + k)[y]; });
        }
        output += places * turns * n;
    }
    for (; output < last; output++)
        finish(output, [&](int k) { return work.read(0, output * Work::row + k); });
}

// Several rows of a few columns are taken as one wide row.
template <class Work>
ND_FN void fold_few_columns(const Work &work, int64_t part, int64_t begin, int64_t end) {
    using R = typename Work::R;
    constexpr int64_t rows = has_small_states<R> ? 32 : 1;
    const int64_t columns = work.plan.outputs, width = rows * columns;
    typename Work::state totals[rows * NDK_SHORT_RUN];
    for (int64_t x = 0; x < width; x++) totals[x] = R::identity();
    if constexpr (takes_batches<R>) {
        const int64_t wide_rows = (end - begin) / rows;
        auto row = [&, first = begin * columns](int64_t r) {
            return [&work, at = first + r * width](int64_t x) { return work.load(at + x, 0); };
        };
        combine_columns<R>(width, 0, wide_rows, row, totals);
        begin += wide_rows * rows;
    }
    for (int64_t at = begin * columns; at < end * columns; at += width)
        for (int64_t x = 0, count = min(width, end * columns - at); x < count; x++)
            totals[x] = R::combine(totals[x], work.load(at + x, 0));
    for (int64_t x = width - 1; x >= columns; x--)
        totals[x - columns] = R::combine(totals[x - columns], totals[x]);
    for (int64_t x = 0; x < columns; x++) work.deliver(part, x, x, totals[x]);
}

template <class Work> ND_FN void fold_block(const Work &work, int64_t block) {
    const ndk_fold &plan = work.plan;
    auto unit = uint64_t(plan.first_block + block);
    int64_t output = int64_t(ndk_divide(unit, plan.units)) * plan.group;
    const int64_t last = min(output + plan.group, plan.outputs), part = int64_t(unit);
    const int64_t begin = part * plan.chunk, end = min(begin + plan.chunk, plan.length);
    const bool scanning = Work::kind != NDK_REDUCE && plan.pass != NDK_TO_STATES;

    if constexpr (Work::row > 0) {
        fold_short_rows(work, output, last);
    } else if (Work::kind == NDK_REDUCE && plan.pass == NDK_FROM_STATES) {
        for (; output < last; output++)
            work.store(work.output_at(output), {}, combine_saved(work, plan.parts, output));
    } else if constexpr (Work::row < 0) {
        fold_few_columns(work, part, begin, end);
    } else if (plan.across) {
        constexpr int64_t most = has_small_states<typename Work::R> ? NDK_COLUMNS : 16;
        typename Work::state totals[most];
        while (output < last)
            for_runs<Work::kept_rank>(
                output, min(output + most, last), plan.kept, [&](const auto &o, int64_t width) {
                    fold_across(work, part, output, o, width, begin, end, scanning, totals);
                    output += width;
                });
    } else {
        for (; output < last; output++) fold_along(work, part, output, begin, end, scanning);
    }
}

} // namespace nd::ops

#endif
