// How a kernel's arguments become active for duals.
#ifndef NDCUDA_GRAD_DUALS_ARGUMENT_CUH
#define NDCUDA_GRAD_DUALS_ARGUMENT_CUH

#include "ndk/grad/duals_view.cuh"

namespace nd::detail::grad {

// What the signature says of an argument.
struct facts {
    int sink;
    bool is_active, is_alone, is_contested;
    char *gradient;
    const char *origin;
};

// What an argument needs for as long as the call lasts. `pass` gives it as the kernel takes it.
template <class T> struct argument {
    ND_FN lifted<T> pass(thread &, int &, facts, const T &value) const {
        return as_constant(value);
    }
    ND_FN void finish(thread &, int) const {}
};

template <class T, int N>
requires(lifting<T>::floats == 0) struct argument<view<T, N>> {
    ND_FN auto pass(thread &, int &, facts, const layout<N> &from) const {
        return view<lifted<T>, N>(from);
    }
    ND_FN void finish(thread &, int) const {}
};

template <class T, int N>
requires(lifting<T>::floats > 0) struct argument<view<T, N>> {
    static constexpr bool keeps = ND_KEEPS || (lifting<T>::others && !same<T, const T>);
    choose<keeps, kept_cells<lifted<plain<T>>>, int> kept;

    ND_FN auto pass(thread &own, int &kept_count, facts known, const view<T, N> &values) {
        kept_cells<lifted<plain<T>>> *cells = nullptr;
        if constexpr (keeps) cells = &kept;
        return view<lifted<T>, N>({values, &own, cells, &kept_count, values.address, known.gradient,
                                   code_type(known.gradient - known.origin), known.sink,
                                   known.is_active, known.is_alone, known.is_contested});
    }

    ND_FN void finish(thread &own, int kept_count) {
        if constexpr (keeps)
            if (kept_count > 1) kept.check(own, kept_count);
    }
};

} // namespace nd::detail::grad

#endif
