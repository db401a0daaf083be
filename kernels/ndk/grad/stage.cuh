// Neighbouring items add to the same gradients, which would keep the CPU's loop over them from
// being vectors. So it only lists what they add, and each lane of that list is then added in loops
// of its own.
#ifndef NDCUDA_GRAD_STAGE_CUH
#define NDCUDA_GRAD_STAGE_CUH

#include "ndk/grad/duals.cuh"

namespace nd::detail::grad {

ND_FN sum_type kept_if(bool keeps, sum_type value) {
    using Bits = unsigned_of<sizeof value>;
    return bits_as<sum_type>(bits_as<Bits>(value) & -Bits(keeps));
}

struct stage {
    static constexpr int room = 256, shortest_run = 16, fewest = 3, most_misses = 3;

    void *way_out[5];
    const ndk_backward &job;
    int64_t worker, first_item, end;
    int count = 0;
    struct {
        code_type first, bytes;
        char *origin;
        int sink;
    } pool{};                  // The latest that a code was in.
    int64_t steps[lanes] = {}; // What each lane's runs have had.
    alignas(64) unsigned read_bits[room];
    alignas(64) code_type targets[lanes][room]; // 0 for a read that adds nothing.
    alignas(64) sum_type sums[lanes][room];
    alignas(64) sum_type picked[room];

    stage(const ndk_backward &job, int64_t worker, int64_t first_item, int64_t end)
        : job(job), worker(worker), first_item(first_item), end(end) {}

    target decode(code_type code) {
        if (code_type(code - pool.first) >= pool.bytes) {
            const int found = sink_of_page(job, int64_t(code / page_bytes));
            const ndk_sink &sink = job.sinks[found];
            pool = {code_type(sink.first * page_bytes), code_type(4 * sink.words), origin_of(sink),
                    found};
        }
        return {pool.origin + (code & ~code_type(3)), pool.sink, bool(code & 1)};
    }

    // A run is of items whose targets are `step` apart. This many of one are in its first's pool.
    int reach_of(code_type start, int64_t step, int length) {
        decode(start);
        const auto offset = int64_t(start - pool.first), bytes = int64_t(pool.bytes);
        if (uint64_t(offset + step * (length - 1)) < uint64_t(bytes)) return length;
        return int(1 + (step > 0 ? bytes - 1 - offset : -offset) / step);
    }

    void add(code_type start, int64_t step, const sum_type *values, int length, bool has_gaps) {
        const target to = decode(start);
        (to.is_double ? add_run<double, sum_type>
                      : add_run<float, sum_type>)(job, worker, to, step, values, length, has_gaps);
    }

    static int64_t step_at(const code_type *codes) { return int64_t(codes[1]) - int64_t(codes[0]); }

    bool add_as_one_run(const code_type *codes, const sum_type *values) {
        const int length = count;
        const int64_t step = step_at(codes);
        code_type uneven = 0, expected = codes[0];
        if (!expected || step % 4 || codes[length - 1] != code_type(expected + step * (length - 1)))
            return false;
#pragma GCC unroll 2
        for (int k = 0; k < length; k++, expected += code_type(step)) uneven |= codes[k] ^ expected;
        if (uneven || reach_of(codes[0], step, length) < length) return false;
        return add(codes[0], step, values, length, false), true;
    }

    // The step of the first three neighbours that have one, or else that of packed numbers.
    int64_t guess_step(const code_type *codes, int first) const {
        for (int k = first; k < min(first + shortest_run, count - 2); k++) {
            const int64_t step = step_at(codes + k);
            if (codes[k] && step % 4 == 0 && step == step_at(codes + k + 1)) return step;
        }
        return codes[first] & 1 ? 8 : 4;
    }

    // Adds and strikes out the items that are in a run with `first`, and returns how many. It
    // starts on a vector's boundary if it can.
    int add_run_from(code_type *codes, const sum_type *values, int first, int64_t step) {
        const int back = reach_of(codes[first], -step, first % shortest_run + 1) - 1;
        const code_type start = codes[first] - code_type(step * back);
        codes += first - back, values += first - back;
        const int length = reach_of(start, step, count - first + back);
        int found = 0;
        code_type expected = start;
#pragma omp simd reduction(+ : found) linear(expected : code_type(step))
        for (int k = 0; k < length; k++) {
            const bool fits = codes[k] == expected;
            picked[k] = kept_if(fits, values[k]), codes[k] &= code_type(fits) - 1;
            found += fits, expected += code_type(step);
        }
        return add(start, step, picked, length, true), found;
    }

    // Items that took different branches have read different things into one lane, so it may be
    // several runs through each other.
    void add_as_runs(int lane) {
        code_type *codes = targets[lane];
        const sum_type *values = sums[lane];
        int64_t &step = steps[lane];
        const int length = count;
        int left = 0, first = 0;
#pragma omp simd reduction(+ : left)
        for (int k = 0; k < length; k++) {
            codes[k] &= -code_type(has(read_bits[k], lane));
            left += codes[k] != 0;
        }
        for (int misses = 0; misses < most_misses && left >= fewest && length >= shortest_run;) {
            while (!codes[first]) first++;
            if (misses) step = guess_step(codes, first);
            const int found = add_run_from(codes, values, first, step);
            left -= found, misses += found < max(fewest, left / 8);
        }
        for (int k = first; left > 0; k++)
            if (codes[k]) add_to(job, worker, decode(codes[k]), values[k]), left--;
    }

    __attribute__((noinline)) void flush() {
        const int length = count;
        unsigned everywhere = ~0U, anywhere = 0;
        for (int k = 0; k < length; k++) everywhere &= read_bits[k], anywhere |= read_bits[k];
        for (int lane = 0; has(anywhere, lane); lane++)
            if (length < fewest || !has(everywhere, lane) ||
                !add_as_one_run(targets[lane], sums[lane]))
                add_as_runs(lane);
        first_item += length, count = 0;
    }
};

} // namespace nd::detail::grad

#endif
