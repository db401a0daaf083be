// Derivatives for a thread that reads few numbers. Each read takes a lane, and each number carries
// its derivative by every read that it depends on. Once all is inlined, the compiler knows which
// lanes those are, and no others are left. A thread that runs out of lanes leaves the gradients as
// it found them, and trail.cuh takes its item.
#ifndef NDCUDA_GRAD_DUALS_CUH
#define NDCUDA_GRAD_DUALS_CUH

#include "ndk/grad/sums.cuh"

// Structs here are copied a member at a time. GCC cannot follow a value through a copy of a whole.
namespace nd::detail::grad {

inline constexpr int most_reads = NDK_MOST_READS, most_stores = NDK_MOST_READS;
inline constexpr int most_skipped = most_reads - 8; // So 8 reads always have lanes.
#ifdef ND_COUNTING
inline constexpr bool is_counting = true;
#define ND_ACCESS_ ND_APART_
#else
inline constexpr bool is_counting = false;
#define ND_ACCESS_ ND_FN
#endif

// GCC leaves the lambdas in an ND_FN as calls until it meets a function that is not one. nd_call is
// the first, which gives it a round to take the views apart before the one for the thread.
#if defined(__CUDACC__) || defined(ND_COUNTING)
#define ND_CALL ND_FN
#else
#define ND_CALL inline __attribute__((flatten))
#endif

inline constexpr int lanes = is_counting ? 1 : most_reads;

// Until a loop is unrolled, its arrays stay in memory, and compiling takes many times as long.
#define ND_LANE_(k, n, ...)                                                                        \
    if (constexpr int k = n; true) {                                                               \
        __VA_ARGS__;                                                                               \
    }
#define ND_3_LANES_(k, n, ...)                                                                     \
    ND_LANE_(k, n, __VA_ARGS__) ND_LANE_(k, n + 1, __VA_ARGS__) ND_LANE_(k, n + 2, __VA_ARGS__)
#define ND_6_LANES_(k, n, ...) ND_3_LANES_(k, n, __VA_ARGS__) ND_3_LANES_(k, n + 3, __VA_ARGS__)
#ifdef ND_COUNTING
#define ND_FOR_LANES(k, ...)                                                                       \
    do {                                                                                           \
        ND_LANE_(k, 0, __VA_ARGS__)                                                                \
    } while (0)
#else
static_assert(lanes == 12);
#define ND_FOR_LANES(k, ...)                                                                       \
    do {                                                                                           \
        ND_6_LANES_(k, 0, __VA_ARGS__) ND_6_LANES_(k, 6, __VA_ARGS__)                              \
    } while (0)
#endif

using sum_type = ND_SUM_TYPE;

// The CPU names a target by its offset in all the pools' pages, plus 2 for a float or 3 for a
// double.
using code_type = ND_CODE_TYPE;

// A set of lanes or of stores. It leaves out the lowest bit, whose test GCC cannot put in vectors.
ND_FN constexpr unsigned bit_of(int k) { return 2U << k; }
ND_FN constexpr bool has(unsigned set, int k) { return (set & bit_of(k)) != 0; }

template <class T> struct slope {
    unsigned used = 0;
    T lane[lanes]; // Those that are not used hold zeros.

    ND_FN constexpr slope(unsigned used = 0) : used(used) { ND_FOR_LANES(k, lane[k] = T(-0.0)); }
    ND_FN constexpr slope(const slope &from) { *this = from; }
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment)
    ND_FN constexpr slope &operator=(const slope &from) {
        used = from.used;
        ND_FOR_LANES(k, lane[k] = from.lane[k]);
        return *this;
    }

    ND_FN constexpr bool exists() const { return used; }

    // Adding -0 changes nothing, so the compiler drops it.
    template <class U> ND_FN constexpr U times(U factor, int k) const {
        return has(used, k) ? factor * U(lane[k]) : U(-0.0);
    }
};

template <class T, class U> ND_FN constexpr slope<T> chain(T factor, const slope<U> &a) {
    slope<T> result{a.used};
    ND_FOR_LANES(k, result.lane[k] = a.times(factor, k));
    return result;
}

template <class T>
ND_FN constexpr slope<T> chain(T first, const slope<T> &a, T second, const slope<T> &b) {
    slope<T> result{a.used | b.used};
    ND_FOR_LANES(k, result.lane[k] = a.times(first, k) + b.times(second, k));
    return result;
}

// A sum needs no tests, which cost most of the time where branches make `used` vary.
template <int Sign, class T>
ND_FN constexpr slope<T> sum_chain(const slope<T> &a, const slope<T> &b) {
    slope<T> result{a.used | b.used};
    ND_FOR_LANES(k, result.lane[k] = a.lane[k] + (Sign > 0 ? b.lane[k] : b.times(T(-1), k)));
    return result;
}

// For a factor that may be infinite where the value is not.
template <class T> ND_FN slope<T> steep_chain(T factor, const slope<T> &a) {
    slope<T> result{a.used};
    ND_FOR_LANES(k, result.lane[k] = a.lane[k] == 0 ? T(-0.0) : a.times(factor, k));
    return result;
}

// `share` of the first and the rest of the second. One that has no share gives nothing, not even
// NaN.
template <class T> ND_FN slope<T> shared_chain(T share, const slope<T> &a, const slope<T> &b) {
    slope<T> result{a.used | b.used};
    ND_FOR_LANES(k, if (has(result.used, k)) result.lane[k] =
                        (share == 0 ? 0 : a.times(share, k)) +
                        (share == 1 ? 0 : b.times(1 - share, k)));
    return result;
}

template <class T> struct number {
    T value = 0;
    slope<T> by;
};

// Does not return.
ND_FN void give_up(const ndk_backward &job, void *way_out, int64_t position);

struct thread;

// The memory that an active number stands for, if any.
struct home {
    thread *owner = nullptr;
    const char *value = nullptr;
    char *gradient = nullptr;
    code_type code = 0;
    int sink = 0, is_alone = 0, is_contested = 0;

    ND_FN constexpr bool exists() const { return owner; }
};

// The filled entries of a list. A number would not show a compiler which of them a branch can never
// fill. GCC tells that from bits, and Clang only from bools, which GCC does not put in vectors.
struct tally {
    unsigned bits = 0, latest = 0;

#if defined(__clang__) && !defined(ND_COUNTING)
    bool filled[lanes] = {}, newest[lanes] = {};

    ND_FN bool has_filled(int k) const { return filled[k]; }
    ND_FN bool is_latest(int k) const { return newest[k]; }
    ND_FN void count() {
        bool before = true;
        latest = 0;
        ND_FOR_LANES(k, const bool was = filled[k];
                     newest[k] = before & !was, filled[k] = before, before = was;
                     latest |= newest[k] ? bit_of(k) : 0);
        bits = bits << 1 | bit_of(0);
    }
#else
    ND_FN bool has_filled(int k) const { return has(bits, k); }
    ND_FN bool is_latest(int k) const { return has(latest, k); }
    ND_FN void count() { latest = (bits << 1 | bit_of(0)) ^ bits, bits = bits << 1 | bit_of(0); }
#endif
};

// Stores are only noted, so the arrays keep the values that they had before the launch.
struct thread {
    const ndk_backward &job;
    void *way_out;
    int64_t position;
    tally read_count, store_count;
    struct read {
        target from;
        code_type code;
        int store; // The one whose value it got, or -1.
    } reads[most_reads];
    struct store {
        target to;
        code_type code;
        sum_type seed, value,
            lane[lanes]; // The seed is the gradient of the value after the launch.
        unsigned used;
        bool adds;
    } stores[most_stores];
    sum_type sums[lanes];
    int is_spent[most_skipped + 1] = {}; // For `skip_doubtful_lanes`.

    // To zero the lists as a whole would keep them in memory.
    ND_FN thread(const ndk_backward &job, void *way_out, int64_t position)
        : job(job), way_out(way_out), position(position) {
        ND_UNROLL
        for (int k = 0; k < lanes; k++) {
            read &own = reads[k];
            own.from.clear(), own.code = 0, own.store = -1, sums[k] = -0.0;
        }
        ND_UNROLL
        for (int s = 0; s < most_stores; s++) {
            store &own = stores[s];
            own.to.clear(), own.code = 0, own.seed = own.value = 0, own.used = 0, own.adds = false;
            ND_FOR_LANES(k, own.lane[k] = 0);
        }
    }

    // With `repeat` and a lambda, GCC keeps the whole thread in memory.
    template <int S = 0> ND_FN void put_seeds_back() const {
        if (has_stored(S) && !stores[S].adds) stores[S].to.put_back(stores[S].seed);
        if constexpr (S + 1 < most_stores) put_seeds_back<S + 1>();
    }

    ND_FN void expect(bool holds) const {
        if (__builtin_expect(holds, 1)) return;
        if constexpr (!is_counting) put_seeds_back();
        give_up(job, way_out, position);
    }

    // An index that is known only at run time would put the list on the stack.
    template <class T, int N, class F> ND_FN unsigned append(T (&list)[N], tally &entries, F fill) {
        entries.count();
        ND_UNROLL
        for (int k = 0; k < N; k++) {
#if defined(__CUDA_ARCH__) && !defined(ND_COUNTING)
            // NVRTC would merge the branches' stores into one, to an address that it selects.
            fill(list[k], [&](auto &to, auto value) {
                const auto old = to;
                to = entries.is_latest(k) ? decltype(old)(value) : old;
            });
#else
            if (entries.is_latest(k)) fill(list[k], [](auto &to, auto value) { to = value; });
#endif
        }
        return entries.latest;
    }

    // After a branch with a read, the next one has a choice of lanes, which GCC's vectors make by
    // many blends. So a read starts at the first lane that GCC knows no path has reached, and those
    // before it count as reads of nothing. The gradient is the same whatever GCC knows.
    template <int K = 0> ND_FN void skip_doubtful_lanes() {
#if !defined(__clang__) && !defined(__CUDA_ARCH__) && !defined(ND_COUNTING)
        const int was_spent = is_spent[K];
        is_spent[K] = 1;
        if (__builtin_constant_p(was_spent) && !was_spent)
            read_count.bits = bit_of(K) - bit_of(0);
        else if constexpr (K < most_skipped)
            skip_doubtful_lanes<K + 1>();
#endif
    }

    ND_FN bool has_read(int k) const { return read_count.has_filled(k); }
    ND_FN bool has_stored(int s) const { return store_count.has_filled(s); }

    ND_FN bool has_stored_to(int s, const home &at) const {
        if (!has_stored(s) || (at.is_alone && stores[s].to.sink != at.sink)) return false;
#if defined(__CUDA_ARCH__) || defined(ND_COUNTING)
        return stores[s].to.address == at.gradient;
#else
        return stores[s].code == at.code; // GCC can tell more of these apart.
#endif
    }

    // Reverses the stores, which leaves the gradient of each read in `sums`.
    ND_FN void finish() {
        ND_UNROLL
        for (int s = most_stores - 1; s >= 0; s--) {
            if (!has_stored(s)) continue;
            const store &own = stores[s];
            sum_type total = own.seed;
            ND_FOR_LANES(k, if (has_read(k) && reads[k].store == s) total += sums[k]);
            ND_FOR_LANES(k, if (has(own.used, k)) sums[k] += total == 0 ? 0 : total * own.lane[k]);
        }
    }
};

template <class T> ND_FN void aim(target &to, const home &at, auto set) {
    set(to.address, at.gradient), set(to.sink, at.sink), set(to.is_double, sizeof(T) == 8);
}

template <class T> ND_ACCESS_ number<T> load(const home &from, T value, bool exists = true) {
    thread &own = *from.owner;
    int store = exists ? -1 : most_stores;
    bool is_a_sum = false;
    ND_UNROLL
    for (int s = 0; s < most_stores; s++)
        if (exists && own.has_stored_to(s, from))
            store = s, value = T(own.stores[s].value), is_a_sum = own.stores[s].adds;
    own.expect(!is_a_sum && !own.has_read(most_reads - 1));
    own.skip_doubtful_lanes();
    const unsigned lane = own.append(own.reads, own.read_count, [&](thread::read &read, auto set) {
        aim<T>(read.from, from, set), set(read.store, store), set(read.code, from.code);
    });
    number<T> result{value, {lane}};
    ND_FOR_LANES(k, result.by.lane[k] = has(lane, k) ? 1 : T(-0.0));
    return result;
}

template <class T> ND_FN number<T> load(const home &from, const number<T> &) {
    return load(from, *reinterpret_cast<const T *>(from.value));
}

// The last store to a number gets its gradient. That is taken at once: a branch later, its address
// would be one of two, which a loop of vectors cannot follow.
template <class T> ND_FN sum_type take_seed(const home &to, bool adds) {
    thread &own = *to.owner;
    const target at{to.gradient, to.sink, sizeof(T) == 8};
    sum_type taken = -0.0;
    int is_taken = 0;
    ND_UNROLL
    for (int s = 0; s < most_stores; s++) {
        thread::store &earlier = own.stores[s];
        const bool is_same = own.has_stored_to(s, to);
        if (is_same && !earlier.adds) taken += earlier.seed, is_taken = 1;
        earlier.seed = is_same && !adds ? 0 : earlier.seed;
    }
    if (is_taken) return taken;
    return adds ? at.peek<sum_type>() : at.take<sum_type>(to.is_contested);
}

template <class T>
ND_ACCESS_ void store(const home &to, number<T> &, const number<T> &what, bool adds) {
    thread &own = *to.owner;
    own.expect(!own.has_stored(most_stores - 1));
    const sum_type seed = is_counting ? 0 : take_seed<T>(to, adds);
    own.append(own.stores, own.store_count, [&](thread::store &store, auto set) {
        aim<T>(store.to, to, set), set(store.value, what.value), set(store.used, what.by.used);
        ND_FOR_LANES(k, set(store.lane[k], what.by.lane[k]));
        set(store.adds, adds), set(store.seed, seed), set(store.code, to.code);
    });
}

// These two need a trail, which can report to the host.
template <class T> ND_FN void store_in_no_order(const home &to, number<T> &) {
    to.owner->expect(false);
}
template <class T> ND_FN void use_order() { static_assert(!sizeof(T), "this needs a trail"); }

} // namespace nd::detail::grad

#endif
