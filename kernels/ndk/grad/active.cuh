// What float and double stand for in a backward kernel: a number that keeps track of its
// derivatives, and has the value that it had in the forward launch, to the bit.
#ifndef NDCUDA_GRAD_ACTIVE_CUH
#define NDCUDA_GRAD_ACTIVE_CUH

#ifdef ND_DUALS
#include "ndk/grad/duals.cuh"
#else
#include "ndk/grad/trail.cuh"
#endif

namespace nd::detail::grad {

template <class T>
concept enumerator = __is_enum(T) && requires(T value, void (*take)(float)) {
    take(value);
};

template <class T>
concept passive_number = enumerator<plain<T>> ||(real_number<T> && !is_active<plain<T>>);

template <class To, class From> ND_FN constexpr number<To> converted(const number<From> &from) {
    if constexpr (same<To, From>)
        return from;
    else
        return {To(from.value), chain(To(1), from.by)};
}

namespace numbers {

// With a home, it is a number of an array: a read loads, and an assignment stores. A copy has none.
template <class T> struct held_number {
    number<T> held;
    home where;

    ND_FN constexpr number<T> get() const { return where.exists() ? load(where, held) : held; }
    ND_FN constexpr void set(const number<T> &to) {
        if (where.exists())
            store(where, held, to, false);
        else
            held = to;
    }
};

// An active number as an arm of `?:`, where it must not convert to an int.
template <class T> struct arm : held_number<T> {
    constexpr arm() = default;
    ND_FN constexpr explicit arm(const number<T> &from) : held_number<T>{from} {}
    ND_FN constexpr arm(const arm &from) : arm(from.get()) {}
    template <passive_number U> ND_FN constexpr arm(U value) : arm(number<T>{T(value)}) {}
    template <class U>
    ND_FN constexpr arm(const arm<U> &from) requires(sizeof(U) < sizeof(T))
        : arm(converted<T>(from.get())) {}
};

// With a trail, the alignment gives both sizes NDK_WIDENING.
template <class T> struct alignas(2 * sizeof(T)) active : arm<T> {
    constexpr active() = default;
    ND_FN constexpr active(const number<T> &from) : arm<T>(from) {}
    ND_FN constexpr active(const active &from) : active(from.get()) {}
    template <class U>
    ND_FN constexpr active(const held_number<U> &from) : active(converted<T>(from.get())) {}
    template <passive_number U> ND_FN constexpr active(U value) : active(number<T>{T(value)}) {}

    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it reads first.
    ND_FN constexpr active &operator=(const active &from) { return this->set(from.get()), *this; }

    template <integer I> ND_FN constexpr operator I() const { return I(this->get().value); }

#define ND_DEFINE_(op)                                                                             \
    template <class Other> ND_FN constexpr active &operator op##=(const Other &other) {            \
        return *this = *this op other;                                                             \
    }
    // clang-format off
    ND_DEFINE_(+) ND_DEFINE_(-) ND_DEFINE_(*) ND_DEFINE_(/)
#undef ND_DEFINE_
    ND_FN constexpr active &operator++() { return *this += 1; }
    // clang-format on
    ND_FN constexpr active &operator--() { return *this -= 1; }
    ND_FN constexpr active operator++(int) {
        const active old = *this;
        return *this = old + 1, old;
    }
    ND_FN constexpr active operator--(int) {
        const active old = *this;
        return *this = old - 1, old;
    }
};

} // namespace numbers

// ---- Operators

template <class A, class B>
concept active_pair = (is_active<A> && (is_active<B> || passive_number<B>)) ||
                      (passive_number<A> && is_active<B>);

template <class T> inline constexpr bool is_wide = one_of<T, double, active<double>, double_double>;
template <class... All> using common = choose<(is_wide<All> || ...), double, float>;

template <class T, class A> ND_FN constexpr number<T> number_of(const A &a) {
    if constexpr (is_active<A>)
        return converted<T>(a.get());
    else
        return {T(a)};
}

namespace numbers {

#define ND_DEFINE_(op, ...)                                                                        \
    template <class A, class B>                                                                    \
    ND_FN constexpr active<common<A, B>> operator op(const A &first,                               \
                                                     const B &second) requires active_pair<A, B> { \
        using T = common<A, B>;                                                                    \
        const number<T> a = number_of<T>(first), b = number_of<T>(second);                         \
        const T value = a.value op b.value;                                                        \
        return number<T>{value, __VA_ARGS__};                                                      \
    }                                                                                              \
    template <integer I, class T> ND_FN constexpr I &operator op##=(I &a, const active<T> &b) {    \
        return a = I(a op b);                                                                      \
    }                                                                                              \
    /* A plain float cannot hold a derivative. */                                                  \
    template <class T> void operator op##=(float &, const active<T> &) = delete;                   \
    template <class T> void operator op##=(double &, const active<T> &) = delete;
#define ND_COMPARING_(op)                                                                          \
    template <class A, class B>                                                                    \
    ND_FN constexpr bool operator op(const A &a, const B &b) requires active_pair<A, B> {          \
        return number_of<common<A, B>>(a).value op number_of<common<A, B>>(b).value;               \
    }
// clang-format off
ND_DEFINE_(+, sum_chain<1>(a.by, b.by))
ND_DEFINE_(-, sum_chain<-1>(a.by, b.by))
ND_DEFINE_(*, chain(b.value, a.by, a.value, b.by))
ND_DEFINE_(/, chain(1 / b.value, a.by, -value / b.value, b.by))
ND_COMPARING_(<) ND_COMPARING_(>) ND_COMPARING_(<=) ND_COMPARING_(>=)
ND_COMPARING_(==) ND_COMPARING_(!=)
#undef ND_DEFINE_
#undef ND_COMPARING_

template <class T> ND_FN constexpr active<T> operator+(const active<T> &a) { return a; }
// clang-format on
template <class T> ND_FN constexpr active<T> operator-(const active<T> &a) {
    const number<T> own = a.get();
    return number<T>{-own.value, chain(T(-1), own.by)};
}

} // namespace numbers

// For the standard library's traits.
template <class T> struct stood_for { using type = T; };
template <class T> struct stood_for<active<T>> { using type = T; };
template <class T> struct stood_for<const active<T>> { using type = const T; };

} // namespace nd::detail::grad

using nd_float = nd::detail::grad::active<float>;
using nd_double = nd::detail::grad::active<double>;
template <class... A>
concept nd_any_plain = (nd::detail::one_of<A, float, double> || ...);
template <class T> using nd_stood_for = typename nd::detail::grad::stood_for<T>::type;

#endif
