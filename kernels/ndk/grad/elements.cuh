// Elements whose floats are active: their types, and a walk over their numbers.
#ifndef NDCUDA_GRAD_ELEMENTS_CUH
#define NDCUDA_GRAD_ELEMENTS_CUH

#include "ndk/grad/intrinsics.cuh"

// After the math.
#include "ndk/entry/entry.cuh"

namespace nd::detail::grad {

// `type` is T with active numbers. It has so many `floats`, and `others` says whether it has
// anything else. Generated code gives each struct one of these, and an nd_visit.
template <class T> struct lifting {
    using type = T;
    using real = void; // The type of all its floats, if it has one type and nothing else.
    static constexpr int floats = 0;
    static constexpr bool others = true;
};
template <class T> using lifted = typename lifting<T>::type;

template <class T> struct lifting<const T> : lifting<T> { using type = const lifted<T>; };

template <class T>
requires one_of<T, float, double>
struct lifting<T> {
    using type = active<T>;
    using real = T;
    static constexpr int floats = 1;
    static constexpr bool others = false;
};

template <class Type, class Part, int Count> struct lifting_parts : lifting<Part> {
    using type = Type;
    static constexpr int floats = Count * lifting<Part>::floats;
};
template <class T> struct lifting<complex<T>> : lifting_parts<complex<lifted<T>>, T, 2> {};
template <class T, int N> struct lifting<vec<T, N>> : lifting_parts<vec<lifted<T>, N>, T, N> {};
template <class T, int R, int C>
struct lifting<mat<T, R, C>> : lifting_parts<mat<lifted<T>, R, C>, T, R * C> {};

template <class Type, class Real, int Floats> struct lifting_struct {
    using type = Type;
    using real = Real;
    static constexpr int floats = Floats;
    static constexpr bool others = same<Real, void>;
};

// The reverse.
template <class T> struct lowering { using type = T; };
template <class T> using lowered = typename lowering<plain<T>>::type;
template <class T> struct lowering<active<T>> { using type = T; };
template <class T> struct lowering<complex<T>> { using type = complex<lowered<T>>; };
template <class T, int N> struct lowering<vec<T, N>> { using type = vec<lowered<T>, N>; };
template <class T, int R, int C> struct lowering<mat<T, R, C>> {
    using type = mat<lowered<T>, R, C>;
};

template <class T>
concept has_active = !same<lowered<T>, plain<T>>;

// 0 for what has anything but active numbers, or is a user's struct.
template <class T> inline constexpr int numbers_in = is_active<T>;
template <class T> inline constexpr int numbers_in<complex<T>> = 2 * numbers_in<T>;
template <class T, int N> inline constexpr int numbers_in<vec<T, N>> = N *numbers_in<T>;
template <class T, size_t N> inline constexpr int numbers_in<T[N]> = N *numbers_in<T>;
template <class T, int R, int C>
inline constexpr int numbers_in<mat<T, R, C>> = R *C *numbers_in<T>;

// Up to so many numbers, duals choose among values in place of addresses.
inline constexpr int most_chosen = 16;
template <class T> inline constexpr bool is_few = numbers_in<T> > 0 && numbers_in<T> <= most_chosen;

// Whether reinterpret_as sees the same numbers as it did in the forward launch.
template <class T, class U> constexpr bool is_seen_alike() {
    using From = lifting<lowered<T>>;
    using To = lifting<lowered<U>>;
    if constexpr (!From::others || !To::others) return same<typename From::real, typename To::real>;
    return real_number<T> && real_number<U>;
}

// Calls `f` with each float of `from` and its twin in `own`, and with each run of other members
// and theirs. A source that defines its structs may spell a vector as an array or a struct.
template <class T, class Own, class F> ND_FN void visit(const T &from, Own &own, F f) {
    using Real = typename lifting<T>::real;
    constexpr int floats = lifting<T>::floats;
    if constexpr (floats == 0) {
        static_assert(sizeof(T) == sizeof(Own), "a member has floats where the host has none");
        f(from, reinterpret_cast<T &>(own));
    } else if constexpr (same<Own, active<T>>) {
        f(from, own);
    } else if constexpr (complex_number<T> && same<Own, lifted<T>>) {
        f(from.re, own.re), f(from.im, own.im);
    } else if constexpr (vector<T> && same<Own, lifted<T>>) {
        if constexpr (length<T> <= 16)
            repeat<length<T>>([&](int k) { visit(from[k], own[k], f); });
        else
            for (int k = 0; k < length<T>; k++) visit(from[k], own[k], f);
    } else if constexpr (requires { nd_visit(from, own, f); }) {
        nd_visit(from, own, f);
    } else if constexpr (same<Own, lifted<T>>) {
        visit(from.rows, own.rows, f);
    } else {
        static_assert(sizeof(Own) == floats * sizeof(active<Real>), "a member is not the host's");
        for (int k = 0; k < floats; k++)
            f(reinterpret_cast<const Real *>(&from)[k], reinterpret_cast<active<Real> *>(&own)[k]);
    }
}

// Makes `own` the twin of `from`. `settle` is given each float and its active number.
template <class T, class Own, class F> ND_FN void lift(const T &from, Own &own, F settle) {
    visit(from, own, [=](const auto &part, auto &twin) {
        if constexpr (is_active<plain<decltype(twin)>>)
            settle(part, twin);
        else
            twin = part;
    });
}

template <class T> ND_FN lifted<T> as_constant(const T &from) {
    lifted<T> own;
    lift(from, own, [](auto value, auto &twin) { twin = value; });
    return own;
}

// These two are for the library's own types, and for values that have no home.
template <class T> ND_FN lowered<T> value_of(T own) {
    lowered<T> result;
    visit(result, own, [](const auto &part, const auto &twin) {
        if constexpr (is_active<plain<decltype(twin)>>)
            const_cast<plain<decltype(part)> &>(part) = twin.held.value;
        else
            const_cast<plain<decltype(part)> &>(part) = twin;
    });
    return result;
}

template <class T> ND_FN auto with_value(const T &value, const auto &formula) {
    lifted<T> own(formula);
    lift(value, own, [](auto part, auto &twin) { twin.held.value = part; });
    return own;
}

} // namespace nd::detail::grad

#endif
