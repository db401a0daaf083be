// Subscripts of short vectors and arrays of active numbers, by a number that may be known only at
// run time. A reference to one of several numbers would keep them all in memory, and the thread
// with them. These choose among values instead. src/grad/source/subscripts.c says where they may.
#ifndef NDCUDA_GRAD_SUBSCRIPTS_CUH
#define NDCUDA_GRAD_SUBSCRIPTS_CUH

#include "ndk/grad/active.cuh"

namespace nd::detail::grad {

template <class Row> inline constexpr int numbers_in = 0;
template <class T, int N> inline constexpr int numbers_in<vec<active<T>, N>> = N;
template <class T, size_t N> inline constexpr int numbers_in<active<T>[N]> = N;

template <class Row>
inline constexpr bool is_short = (numbers_in<Row> > 1) && (numbers_in<Row> <= most_reads);

template <class Row> struct choice {
    static constexpr int count = numbers_in<plain<Row>>;

    Row &row;
    int k;
    using T = decltype(row[0].held.value);

    // A vector takes every other subscript for its last.
    ND_FN constexpr choice(Row &row, int64_t at)
        : row(row), k(uint64_t(at) < count ? int(at) : count - 1) {}

    // The numbers of a row that is in an array lie side by side.
    ND_FN home find_home() const {
        const home &first = row[0].where;
        const int offset = k * int(sizeof(T));
        return {first.owner, first.value + offset, first.gradient + offset, first.code + offset,
                first.sink,  first.is_alone,       first.is_contested};
    }

    ND_FN static constexpr void take_if(bool takes, number<T> &to, const number<T> &from) {
        const auto take = [=](auto &old, auto value) { old = takes ? value : +old; };
        take(to.value, from.value), take(to.by.used, from.by.used);
        ND_UNROLL
        for (int j = 0; j < lanes; j++) take(to.by.lane[j], from.by.lane[j]);
    }

    template <int J = count - 1> ND_FN constexpr number<T> held() const {
        if constexpr (J == 0) {
            return row[0].held;
        } else {
            number<T> found = held<J - 1>();
            return take_if(k == J, found, row[J].held), found;
        }
    }

    template <int J = count - 1> ND_FN constexpr void hold(const number<T> &value) const {
        take_if(k == J, row[J].held, value);
        if constexpr (J > 0) hold<J - 1>(value);
    }

    // It is const, so a source that was wrongly taken for a read fails to compile.
    ND_FN constexpr const active<T> get() const {
        return row[0].where.exists() ? load(find_home(), number<T>{}) : held();
    }

    // NOLINTNEXTLINE(misc-unconventional-assign-operator)
    ND_FN constexpr const active<T> operator=(const active<T> &from) const {
        number<T> value = from.get();
        if (row[0].where.exists())
            store(find_home(), value, value, false);
        else
            hold(value);
        return value;
    }

#define ND_DEFINE_(op)                                                                             \
    template <class Other> ND_FN constexpr const active<T> operator op##=(const Other &b) const {  \
        return *this = active<T>(get() op b);                                                      \
    }
    // clang-format off
    ND_DEFINE_(+) ND_DEFINE_(-) ND_DEFINE_(*) ND_DEFINE_(/)
#undef ND_DEFINE_
};
// clang-format on

template <class Row, bool Writes> struct chooser {
    Row &row;

    ND_FN constexpr decltype(auto) operator[](int64_t k) const {
        if constexpr (Writes)
            return choice<Row>(row, k);
        else
            return choice<Row>(row, k).get();
    }
};

template <bool Writes, class Row> chooser<Row, Writes> chooser_of(Row &);

template <bool Writes, class Row> ND_FN constexpr decltype(auto) choosing(Row &&row) {
    if constexpr (is_short<plain<Row>>)
        return decltype(chooser_of<Writes>(row)){row};
    else
        return static_cast<Row &&>(row);
}

} // namespace nd::detail::grad

#define nd_reading(...) nd::detail::grad::choosing<false>(__VA_ARGS__)
#define nd_writing(...) nd::detail::grad::choosing<true>(__VA_ARGS__)

#endif
