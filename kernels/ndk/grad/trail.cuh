// Derivatives for any thread. Each operation on active numbers leaves a node in the thread's trail,
// which is then followed backwards. The kernel runs on copies of its arrays whose elements are
// active numbers, so references and pointers into them work as they are.
#ifndef NDCUDA_GRAD_TRAIL_CUH
#define NDCUDA_GRAD_TRAIL_CUH

#include "ndk/grad/sums.cuh"

namespace nd::detail::grad {

// A sum of two earlier nodes, each times a factor; or with one of `events` as the second, something
// that happens to the target in the first factor. Node 0 stands for constants.
struct alignas(16) node {
    double gradient, factors[2];
    uint32_t terms[2];
};
static_assert(sizeof(node) == NDK_NODE_BYTES);

// In memory, a number's node is 0 until this thread stores in it. `no_node` then stands for 0.
enum events : uint32_t { loaded = 0xfffffff0, stored, added, in_no_order, no_node };

struct trail {
    node *nodes;
    uint64_t length;
    uint32_t room, workers;
    int refusal;

    // Neighbouring threads of a GPU have neighbouring nodes.
    ND_FN node &operator[](uint32_t k) const {
#ifdef __CUDA_ARCH__
        return nodes[uint64_t(k) * workers];
#else
        return nodes[k];
#endif
    }

    // A trail that is full only counts.
    ND_FN uint32_t append(double first, uint32_t a, double second, uint32_t b) {
        const uint32_t k = ++length < room ? uint32_t(length) : room - 1;
        (*this)[k] = {0, {first, second}, {a, b}};
        return k;
    }

    ND_FN uint32_t note(events event, uint64_t code, uint32_t term) {
        return append(bits_as<double>(code), term, 0, event);
    }
};

ND_FN trail &own_trail() {
#ifdef __CUDA_ARCH__
    __shared__ trail all[NDK_THREADS];
    return all[threadIdx.x];
#else
    static thread_local trail own;
    return own;
#endif
}

// Out of line, or a large kernel would take many times as long to compile.
ND_APART_ inline uint32_t link(double first, uint32_t a, double second, uint32_t b) {
    return a | b ? own_trail().append(first, a, second, b) : 0;
}

template <class T> struct slope {
    uint32_t node = 0;

    ND_FN constexpr bool exists() const { return node; }
};

template <class T, class U> ND_FN constexpr slope<T> chain(T factor, const slope<U> &a) {
    return {factor == 1 || __builtin_is_constant_evaluated() ? a.node : link(factor, a.node, 0, 0)};
}

template <class T>
ND_FN constexpr slope<T> chain(T first, const slope<T> &a, T second, const slope<T> &b) {
    return {__builtin_is_constant_evaluated() ? 0 : link(first, a.node, second, b.node)};
}

template <int Sign, class T>
ND_FN constexpr slope<T> sum_chain(const slope<T> &a, const slope<T> &b) {
    return chain(T(1), a, T(Sign), b);
}

template <class T> ND_FN slope<T> steep_chain(T factor, const slope<T> &a) {
    return chain(factor, a);
}

template <class T> ND_FN slope<T> shared_chain(T share, const slope<T> &a, const slope<T> &b) {
    return share == 1 ? a : share == 0 ? b : chain(share, a, 1 - share, b);
}

template <class T> struct number {
    T value = 0;
    slope<T> by;
};

// The packed target of a number in an array, or 0.
struct home {
    uint64_t code = 0;

    ND_FN constexpr bool exists() const { return code; }
};

ND_APART_ inline uint32_t node_in_memory(uint64_t code, uint32_t held) {
    trail &own = own_trail();
    if (held == added) own.refusal = NDK_READ_A_SUM;
    // Threads that race may see each other's nodes.
    if (held) return held <= own.length && held < own.room ? held : 0;
    return own.note(loaded, code, 0);
}

template <class T> ND_FN number<T> load(const home &from, const number<T> &held) {
    return {held.value, {node_in_memory(from.code, held.by.node)}};
}

template <class T>
ND_FN void store(const home &to, number<T> &held, const number<T> &what, bool adds) {
    own_trail().note(adds ? added : stored, to.code, what.by.node);
    if (!adds) held.value = what.value;
    held.by.node = adds ? added : what.by.node ? what.by.node : no_node;
}

template <class T> ND_FN void store_in_no_order(const home &to, number<T> &held) {
    own_trail().note(in_no_order, to.code, 0);
    held.by.node = added;
}

template <class T> ND_FN void use_order() { own_trail().refusal = NDK_USED_ORDER; }

// A zero takes nothing from an infinity or NaN.
ND_FN void follow_back(const ndk_backward &job, int64_t worker, trail &kept) {
    const trail own = kept;
    for (auto k = uint32_t(own.length); k > 0; k--) {
        const node &step = own[k];
        const double through = step.gradient;
        if (step.terms[1] < loaded) {
            if (through == 0) continue;
            ND_UNROLL
            for (int side = 0; side < 2; side++)
                if (step.terms[side] && step.factors[side] != 0)
                    own[step.terms[side]].gradient += through * step.factors[side];
            continue;
        }
        const target place = target::unpacked(bits_as<uint64_t>(step.factors[0]));
        if (step.terms[1] == loaded) {
            add_to(job, worker, place, through);
            continue;
        }
        const auto gradient =
            step.terms[1] == stored ? place.take<double>(true) : place.peek<double>();
        if (step.terms[1] == in_no_order && gradient != 0) kept.refusal = NDK_OTHER_ATOMIC;
        own[step.terms[0]].gradient += gradient;
    }
}

} // namespace nd::detail::grad

#endif
