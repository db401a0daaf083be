// The arms of `?:`. C++ refuses two that each convert to the other, as an active number and an int
// do. So src/grad/source/rewrite.c passes each through `to_arm`, and the whole through `from_arm`.
// Only where the whole may be used as a place do two variables give one, since a choice of
// addresses keeps duals in memory.
#ifndef NDCUDA_GRAD_ARMS_CUH
#define NDCUDA_GRAD_ARMS_CUH

#include "ndk/grad/elements.cuh"

namespace nd::detail::grad {

// How the whole is used. Of a struct, a member that is taken may be an array, and so a place.
enum arm_use { as_value, as_place, for_member };

template <class T> inline constexpr bool is_arm = false;
template <class T> inline constexpr bool is_arm<arm<T>> = true;

// A plain struct has active numbers if it cannot be copied as its bytes.
template <class T, int Use> constexpr bool is_copied_arm() {
#ifdef ND_DUALS
    if constexpr (Use != as_place && __is_class(T) && !is_active<T> && !is_arm<T>)
        return is_few<T> || (Use == as_value && __is_aggregate(T) && !__is_trivially_copyable(T) &&
                             sizeof(T) <= most_chosen * sizeof(active<double>));
#endif
    return false;
}

template <class Reference, class T>
using reference_like = choose<same<Reference, plain<Reference> &>, T &, const T &>;

// NOLINTBEGIN(misc-unconventional-assign-operator): only an assignment binds loosely enough.
template <int Use> struct to_arm {
    template <class T> ND_FN constexpr decltype(auto) operator=(T &&value) const {
        if constexpr (is_active<plain<T>>) {
            using Arm = arm<decltype(value.held.value)>;
            if constexpr (Use == as_place && same<T, T &>)
                return static_cast<reference_like<T, Arm>>(value);
            else
                return Arm(value.get());
        } else if constexpr (is_copied_arm<plain<T>, Use>()) {
            return plain<T>(value);
        } else {
            return static_cast<T>(value);
        }
    }
};

// What may be a copy of a variable is const, so that nothing is stored in it.
template <int Use> struct from_arm {
    template <class T> ND_FN constexpr decltype(auto) operator=(T &&value) const {
        if constexpr (is_arm<plain<T>>) {
            using Active = active<decltype(value.held.value)>;
            if constexpr (same<T, T &>)
                return static_cast<reference_like<T, Active>>(value);
            else
                return static_cast<choose<Use == as_place, Active, const Active>>(value.held);
        } else if constexpr (is_copied_arm<plain<T>, Use>()) {
            return static_cast<const plain<T>>(value);
        } else {
            return static_cast<T>(value);
        }
    }
};
// NOLINTEND(misc-unconventional-assign-operator)

} // namespace nd::detail::grad

template <int Use> using nd_to_arm = nd::detail::grad::to_arm<Use>;
template <int Use> using nd_from_arm = nd::detail::grad::from_arm<Use>;

#endif
