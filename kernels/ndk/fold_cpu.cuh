// The CPU's loops for fold.cuh. The order of operations follows from the plan alone, so results do
// not depend on the number of threads.
#ifndef NDCUDA_FOLD_CPU_CUH
#define NDCUDA_FOLD_CPU_CUH

#include "ndk/count.cuh"
#include "ndk/fold.h"
#include "ndk/reducer.cuh"

namespace nd::ops {

// Combines load(0) to load(length - 1) in independent chains, which the compiler makes vectors.
template <class R, class F> ND_FN auto combine_run(int64_t length, F load) {
    using State = typename R::state;
    constexpr int chains = sizeof(State) <= 8 ? 32 : sizeof(State) <= 16 ? 4 : 1;
    State total = R::identity();
    int64_t at = 0;
    if (length >= 2L * chains) {
        State chain[chains];
        for (int k = 0; k < chains; k++) chain[k] = total;
        for (; at + chains <= length; at += chains) {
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

// Takes in one value, and stores the running result.
template <class Job>
ND_FN void scan_step(const Job &job, const typename Job::kept_index &o,
                     const typename Job::folded_index &r, typename Job::state &running) {
    const auto before = running;
    running = Job::R::combine(before, job.load(o, r));
    job.store(o, r, Job::kind == NDK_EXCLUSIVE ? before : running);
}

template <class Job> ND_FN auto combine_saved(const Job &job, int64_t parts, int64_t output) {
    auto total = Job::R::identity();
    for (int64_t part = 0; part < parts; part++)
        total = Job::R::combine(total, job.saved(part, output));
    return total;
}

// One output after another, each along its own values.
template <class Job>
ND_FN void fold_along(const Job &job, int64_t part, int64_t output, int64_t begin, int64_t end,
                      bool scanning) {
    const auto o = job.output_at(output);
    auto total = combine_saved(job, scanning ? part : 0, output);
    for_runs<Job::folded_rank>(begin, end, job.plan.folded, [&](const auto &r, int64_t length) {
        if (scanning)
            for (int64_t x = 0; x < length; x++) scan_step(job, o, stepped(r, x), total);
        else
            total = Job::R::combine(total, combine_run<typename Job::R>(length, [&](int64_t x) {
                                        return job.load(o, stepped(r, x));
                                    }));
    });
    if (!scanning) job.deliver(part, output, o, total);
}

// A run of neighbouring outputs together, one value of each at a time.
template <class Job>
ND_FN void fold_across(const Job &job, int64_t part, int64_t output,
                       const typename Job::kept_index &o, int64_t width, int64_t begin, int64_t end,
                       bool scanning, typename Job::state *__restrict__ totals) {
    using R = typename Job::R;
    for (int64_t x = 0; x < width; x++) totals[x] = R::identity();
    for (int64_t earlier = 0; scanning && earlier < part; earlier++)
        for (int64_t x = 0; x < width; x++)
            totals[x] = R::combine(totals[x], job.saved(earlier, output + x));
    for (; !scanning && begin + 4 <= end; begin += 4) {
        const auto r = generate<4>([&](int k) { return job.value_at(begin + k); });
        for (int64_t x = 0; x < width; x++) {
            const auto v = generate<4>([&](int k) { return job.load(stepped(o, x), r[k]); });
            totals[x] =
                R::combine(totals[x], R::combine(R::combine(v.x, v.y), R::combine(v.z, v.w)));
        }
    }
    for (; begin < end; begin++) {
        const auto r = job.value_at(begin);
        if (scanning)
            for (int64_t x = 0; x < width; x++) scan_step(job, stepped(o, x), r, totals[x]);
        else
            for (int64_t x = 0; x < width; x++)
                totals[x] = R::combine(totals[x], job.load(stepped(o, x), r));
    }
    for (int64_t x = 0; !scanning && x < width; x++)
        job.deliver(part, output + x, stepped(o, x), totals[x]);
}

template <class Job> ND_FN void fold_block(const Job &job, int64_t block) {
    const ndk_fold &plan = job.plan;
    auto unit = uint64_t(block);
    int64_t output = int64_t(ndk_divide(unit, plan.units)) * plan.group;
    const int64_t last = min(output + plan.group, plan.outputs), part = int64_t(unit);
    const int64_t begin = part * plan.chunk, end = min(begin + plan.chunk, plan.length);
    const bool scanning = Job::kind != NDK_REDUCE && plan.pass != NDK_TO_STATES;

    if (Job::kind == NDK_REDUCE && plan.pass == NDK_FROM_STATES) {
        for (; output < last; output++)
            job.store(job.output_at(output), {}, combine_saved(job, plan.parts, output));
    } else if (plan.across) {
        constexpr int64_t most = sizeof(typename Job::state) <= NDK_STATE_BYTES ? NDK_COLUMNS : 16;
        typename Job::state totals[most];
        while (output < last)
            for_runs<Job::kept_rank>(
                output, min(output + most, last), plan.kept, [&](const auto &o, int64_t width) {
                    fold_across(job, part, output, o, width, begin, end, scanning, totals);
                    output += width;
                });
    } else {
        for (; output < last; output++) fold_along(job, part, output, begin, end, scanning);
    }
}

} // namespace nd::ops

#endif
