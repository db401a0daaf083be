// What src/grad/source/either.c makes of the left side of `(c ? a : b) += x`. The branches run
// inside the assignment, so C++ still evaluates its right side first.
#ifndef NDCUDA_GRAD_EITHER_CUH
#define NDCUDA_GRAD_EITHER_CUH

#include "ndk/grad/elements.cuh"

namespace nd::detail::grad {

// Arms that are not all variables of type T do not compile, and the kernel then leaves a trail.
template <class T, class Branches> struct either {
    Branches branches;

    // NOLINTBEGIN(misc-unconventional-assign-operator,bugprone-macro-parentheses)
#define ND_DEFINE_(op)                                                                             \
    template <class Other> ND_FN constexpr void operator op(Other &&other) const {                 \
        branches([&](T &place) { place op static_cast<Other &&>(other); });                        \
    }
    // clang-format off
    ND_DEFINE_(=) ND_DEFINE_(+=) ND_DEFINE_(-=) ND_DEFINE_(*=) ND_DEFINE_(/=)
#undef ND_DEFINE_
    // NOLINTEND(misc-unconventional-assign-operator,bugprone-macro-parentheses)
};
// clang-format on

template <class T, class Branches>
ND_FN constexpr either<T, Branches> either_of(Branches branches) {
    return {branches};
}

} // namespace nd::detail::grad

#define nd_either(first, ...)                                                                      \
    nd::detail::grad::either_of<nd::detail::plain<decltype(first)>>(                               \
        [&](auto nd_change) { __VA_ARGS__ })

#endif
