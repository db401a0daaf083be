// What lies behind a view's `at` and `sample`: positions and coordinates outside an axis.
#ifndef NDCUDA_EDGES_CUH
#define NDCUDA_EDGES_CUH

#include "ndcuda/access.cuh"
#include "ndcuda/edges.h"

namespace nd::detail {

template <int N, class... Edges> ND_FN vec<int, N> rules_of(Edges... edges) {
    static_assert(((integer<Edges> || same<Edges, nd_edge>)&&...), "an edge rule is an nd_edge");
    static_assert(sizeof...(Edges) == 1 || sizeof...(Edges) == N,
                  "give one edge rule, or one for each axis");
    const int list[] = {int(edges)..., 0};
    return generate<N>([&](int axis) { return list[sizeof...(Edges) == 1 ? 0 : axis]; });
}

// Whether it stands in for what is outside. A number that is no rule counts as ND_EDGE_ZERO.
ND_FN bool repeats(int edge) { return unsigned(edge) - ND_EDGE_CLAMP <= 2; }

// The position that stands in for one that is less than `size` outside its axis. It has no
// branches, which a compiler would not move out of a loop.
template <class I> ND_FN I fold_once(I at, I size, int edge) {
    constexpr int sign = 8 * sizeof(I) - 1;
    const I wraps = -I(edge == ND_EDGE_WRAP), mirrors = -I(edge == ND_EDGE_SYMMETRIC),
            below = at >> sign, beyond = (size - 1 - at) >> sign;
    const I from_below = (wraps & (at + size)) | (mirrors & ~at),
            from_beyond = (wraps & (at - size)) | (~wraps & (size - 1 - (mirrors & (at - size))));
    return (below & from_below) | (beyond & from_beyond) | (~(below | beyond) & at);
}

// The same for any position, or -1 if there is only a zero.
ND_FN int64_t within(int64_t at, int64_t size, int edge) {
    if (uint64_t(at) < uint64_t(size)) return at;
    if (!repeats(edge) || size == 0) return -1;
    if (edge == ND_EDGE_CLAMP) return at < 0 ? 0 : size - 1;
    // The pattern of either rule is the same on both sides of -1/2, but for its direction.
    uint64_t away = at < 0 ? ~at : at;
    const uint64_t period = uint64_t(size) << (edge == ND_EDGE_SYMMETRIC);
    if (away >= period) away = away - period < period ? away - period : away % period;
    return int64_t(away >= uint64_t(size) || (at < 0 && edge == ND_EDGE_WRAP) ? period - 1 - away
                                                                              : away);
}

// What a launch knows of a view, where ND_VICINITY is defined: src/jit/styles/hints.h. For a
// constant distance from the launch's index, the tests on it are settled when the kernel is
// compiled, which leaves the CPU a loop that it can vectorise.
template <int N> struct vicinity {
    index<N> here;
    int axes; // On so many first axes, `here` is under 2^30, and inside a size of at least `reach`.
    int clear_axis; // On this one, if it is among those, `here` is that far from both ends.

    static constexpr int reach = 4;

    // These two say one thing in several ways. Which of them a compiler can settle depends on the
    // types in which the kernel works out its positions.
    ND_FN bool is_near(int axis, int64_t at) const {
        const bool is_int = (at >= INT32_MIN) & (at <= INT32_MAX);
        const int64_t distance = (is_int ? at : 0) - here[axis];
        const bool exact = (distance >= -reach) & (distance <= reach),
                   wide = uint64_t(at) - uint64_t(here[axis]) + reach <= 2UL * reach,
                   narrow = uint32_t(at) - uint32_t(here[axis]) + reach <= 2 * reach;
        return (axis < axes) & (wide | (is_int & (exact | narrow)));
    }

    ND_FN bool is_here(int axis, int64_t at) const {
        return (at - here[axis] == 0) & (uint32_t(at) - uint32_t(here[axis]) == 0);
    }
};

// A coordinate as the position below it, and the way from there to the next.
template <class P> struct between {
    int64_t low;
    P part;

    ND_FN between(P at, int64_t size, int edge) {
        if (!(abs(at) < P(0x1p62))) { // It is a whole number, an infinity or NaN.
            const bool cycles = edge == ND_EDGE_WRAP || edge == ND_EDGE_SYMMETRIC;
            const double near = cycles     ? fmod(double(at), 2.0 * double(max(size, 1)))
                                : at != at ? double(at)
                                           : copysign(0x1p62, double(at));
            low = near == near ? int64_t(near) : 0, part = P(near - near);
            return;
        }
        const P whole = floor(at);
        low = int64_t(whole), part = at - whole;
    }
};

// A weight of 0 takes nothing from an infinity or NaN, and equal values stay as they are.
template <class T, class P> ND_FN T blend(const T &a, const T &b, P part) {
    const T mixed = a * (1 - part) + b * part;
    return (part == 0) | ((a == b) & (part <= 1)) ? a : mixed;
}

template <int Axis, int N, class P, class Read>
ND_FN auto blend_from(index<N> corner, const vec<P, N> &parts, Read read) {
    if constexpr (Axis == N) {
        return read(corner);
    } else {
        const auto first = blend_from<Axis + 1>(corner, parts, read);
        corner[Axis]++;
        return blend(first, blend_from<Axis + 1>(corner, parts, read), parts[Axis]);
    }
}

} // namespace nd::detail

#endif
