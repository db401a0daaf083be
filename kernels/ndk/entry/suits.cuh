// Which of a raw kernel's parameters an argument suits.
#ifndef NDCUDA_SUITS_CUH
#define NDCUDA_SUITS_CUH

#include "ndk/entry/element.cuh"
#include "ndk/shared/raw.h"

// NOLINTBEGIN(bugprone-reserved-identifier): these are CUDA's names.
struct __half;
struct __nv_bfloat16;
// NOLINTEND(bugprone-reserved-identifier)
struct dim3;

namespace nd::raw {
using namespace ops;

template <class T, int N> struct passed_view {};
template <class T> struct passed_pointer {};

template <class T> struct stripped { using type = T; };
template <class T> struct stripped<volatile T> : stripped<T> {};
template <class T> struct stripped<T *__restrict__> { using type = T *; };
template <class T> using bare = typename stripped<plain<T>>::type;

// What an array of any rank is made of.
template <class T> struct item_of { using type = bare<T>; };
template <class T, size_t N> struct item_of<T[N]> : item_of<T> {};
template <class T> using item = typename item_of<T>::type;

template <class T> inline constexpr bool is_pointer = false;
template <class T> inline constexpr bool is_pointer<T *> = true;

// Neither void, a function nor an incomplete type.
template <class T>
concept sized = !same<bare<T>, void> && !same<const bare<T>, bare<T>> && requires {
    sizeof(T);
};

// The scalar that a type is all made of: that of float4, half2, nd::vec and their kin. Any other
// type is its own.
template <class T> constexpr auto *find_scalar() {
    if constexpr (__is_enum(T)) {
        return static_cast<__underlying_type(T) *>(nullptr);
    } else if constexpr (!same<part_type<T>, T>) {
        return static_cast<part_type<T> *>(nullptr);
    } else if constexpr (complex_number<T>) {
        return static_cast<decltype(T::re) *>(nullptr);
    } else if constexpr (requires { sizeof(T::x); }) {
        using X = bare<decltype(T::x)>;
        constexpr int count = 1 + requires { requires same<decltype(T::y), X>; }
        +requires {
            requires same<decltype(T::z), X>;
        }
        +requires {
            requires same<decltype(T::w), X>;
        };
        return static_cast<choose<sizeof(T) == count * sizeof(X), X, T> *>(nullptr);
    } else {
        return static_cast<T *>(nullptr);
    }
}
template <class T> using scalar_in = plain<decltype(*find_scalar<T>())>;

// Whether memory that holds `T` may be seen as `Seen`, which may be CUDA's name for the same thing,
// or the source's own struct. Generated code has nd_has_layout for each of the host's structs.
template <class T, class Seen> constexpr bool stands_for() {
    if constexpr (same<T, Seen> || same<T, void> || same<Seen, void>)
        return true;
    else if constexpr (!sized<Seen>)
        return false;
    else if constexpr (__is_enum(Seen))
        return stands_for<T, __underlying_type(Seen)>();
    else if constexpr (integer<T> && integer<Seen>)
        return sizeof(T) == sizeof(Seen) && (is_signed<T> == is_signed<Seen> || same<Seen, char>);
    else if constexpr (complex_number<T> && requires(Seen seen) { seen.imag(); })
        return sizeof(T) == sizeof(Seen) && same<decltype(T::re), bare<decltype(Seen().imag())>>;
    else if constexpr (complex_number<T>)
        return stands_for<vec<decltype(T::re), 2>, Seen>();
    else if constexpr (!same<part_type<T>, T> && requires(Seen seen) { seen.x; })
        return sizeof(T) == sizeof(Seen) && stands_for<part_type<T>, bare<decltype(Seen::x)>>();
    else if constexpr (requires(T * host, Seen * own) { nd_has_layout(host, own); })
        return nd_has_layout(static_cast<T *>(nullptr), static_cast<Seen *>(nullptr));
    else
        return (same<T, f16> && same<Seen, __half>) || (same<T, bf16> && same<Seen, __nv_bfloat16>);
}

// The same for packed memory, where vectors may be seen as their scalars, and scalars as vectors.
template <class T, class Seen> constexpr bool packs_as() {
    if constexpr (stands_for<T, Seen>())
        return true;
    else if constexpr (!sized<Seen>)
        return false;
    else if constexpr (same<part_type<T>, T>)
        return stands_for<T, scalar_in<Seen>>();
    else
        return stands_for<part_type<T>, Seen>();
}

template <class T, class Seen>
inline constexpr bool keeps_const = same<Seen, const Seen> || !same<T, const T>;

template <class T> constexpr int way_of_scalar() {
    if constexpr (integer<T> && !same<T, bool>)
        return NDK_AS_INTEGER + (sizeof(T) == 8 ? 6 : sizeof(T) & 6) + !is_signed<T>;
    else
        return same<T, bool>                    ? NDK_AS_BOOL
               : one_of<T, f16, __half>         ? NDK_AS_F16
               : one_of<T, bf16, __nv_bfloat16> ? NDK_AS_BF16
               : same<T, float>                 ? NDK_AS_FLOAT
               : same<T, double>                ? NDK_AS_DOUBLE
                                                : NDK_MISMATCH;
}

// Whether a struct's member does not have integers on one side and floats of that size on the
// other.
template <class T, class Seen> constexpr bool is_same_kind() {
    using Ours = scalar_in<item<T>>;
    using Theirs = choose<is_pointer<item<Seen>>, uint64_t, scalar_in<item<Seen>>>;
    return sizeof(Ours) != sizeof(Theirs) || !real_number<Ours> || !real_number<Theirs> ||
           integer<Ours> == integer<Theirs>;
}

template <class Parameter, class Passed> constexpr int way_of_value() {
    if constexpr (__is_enum(Parameter))
        return way_of_value<__underlying_type(Parameter), Passed>();
    else if constexpr (real_number<Passed> && way_of_scalar<Parameter>() != NDK_MISMATCH)
        return integer<Parameter> && !integer<Passed> ? NDK_MISMATCH : way_of_scalar<Parameter>();
    else if constexpr (same<Parameter, dim3> && same<Passed, vec<int, 3>>)
        return NDK_AS_PASSED;
    else
        return stands_for<Passed, Parameter>() ? NDK_AS_PASSED : NDK_MISMATCH;
}

template <class Parameter, class Passed>
inline constexpr int way = way_of_value<Parameter, Passed>();
template <class Seen, class T, int N>
inline constexpr int way<view<Seen, N>, passed_view<T, N>> =
    keeps_const<T, Seen> &&stands_for<plain<T>, bare<Seen>>() ? NDK_AS_VIEW : NDK_MISMATCH;
template <class Seen, class T, int N>
inline constexpr int way<Seen *, passed_view<T, N>> =
    keeps_const<T, Seen> &&packs_as<plain<T>, item<Seen>>() ? NDK_AS_POINTER : NDK_MISMATCH;
template <class T, int D>
inline constexpr int way<point_grid<T, D>, passed_view<const detail::hashing::word<T, D>, 1>> =
    NDK_AS_POINTER;
template <class Seen, class T>
inline constexpr int way<Seen *, passed_pointer<T>> = packs_as<T, item<Seen>>() ? NDK_AS_PASSED
                                                                                : NDK_MISMATCH;

} // namespace nd::raw

#endif
