// A view's last axis as a vector, so that one kernel serves packed and planar fields.
#ifndef NDCUDA_COMPONENTS_CUH
#define NDCUDA_COMPONENTS_CUH

#include "ndcuda/view.cuh"

namespace nd {
namespace detail {

template <int N> ND_FN sited_index<N + 1> followed_by(const sited_index<N> &i, int last) {
    sited_index<N + 1> longer =
        generate<N + 1>([&](int axis) { return axis < N ? i[axis] : int64_t(last); });
#ifdef ND_CHECKED
    longer.from = i.from;
#endif
    return longer;
}

template <int Count> struct component_loader {
    template <class T, int N>
    ND_FN vec<plain<T>, Count> operator()(const view<T, N> &from,
                                          const sited_index<N - 1> &i) const {
        return generate<Count>([&](int k) { return from[followed_by(i, k)]; });
    }
};

struct component_storer {
    template <class T, int N, class U, int Count>
    ND_FN void operator()(const view<T, N> &to, const sited_index<N - 1> &i,
                          const vec<U, Count> &values) const {
        const vec<T, Count> own(values);
        ND_UNROLL_FEW_(Count)
        for (int k = 0; k < Count; k++) to[followed_by(i, k)] = own[k];
    }
};

} // namespace detail

#if defined(__CUDA_ARCH__) && !defined(ND_GRID)
#define ND_OBJECT_ static constexpr __device__
#else
#define ND_OBJECT_ static constexpr
#endif

/// `load_components<9>(f, i)` is the vector of f(i..., 0) to f(i..., 8), whatever their stride.
template <int Count> ND_OBJECT_ detail::component_loader<Count> load_components{};

/// `store_components(f, i, v)` is the reverse.
[[maybe_unused]] ND_OBJECT_ detail::component_storer store_components{};

} // namespace nd

#endif
