// Subscripts of small vectors, matrices and arrays of active numbers, by a number that may be known
// only at run time. A reference to one of several parts would keep them all in memory, and the
// thread with them. These copy the part by choosing among values, and copy it back if it may have
// changed. src/grad/source/subscripts.c says where they may.
#ifndef NDCUDA_GRAD_SUBSCRIPTS_CUH
#define NDCUDA_GRAD_SUBSCRIPTS_CUH

#include "ndk/grad/elements.cuh"

namespace nd::detail::grad {

// `Part` is what a subscript gives, and there are `count` of them.
template <class T> struct parts {
    using Part = void;
    static constexpr int count = 0;
};
template <class T, int N> struct parts<vec<T, N>> {
    using Part = T;
    static constexpr int count = N;
};
template <class T, size_t N> struct parts<T[N]> : parts<vec<T, N>> {};
template <class T, int R, int C> struct parts<mat<T, R, C>> : parts<vec<vec<T, C>, R>> {};

template <class T> using part_of = typename parts<plain<T>>::Part;

// Calls `f` with each number of `to` and its twin.
template <int J = 0, class T, class F> ND_FN constexpr void pair_up(T &to, const T &from, F f) {
    if constexpr (is_active<T>) {
        f(to, from);
    } else if constexpr (complex_number<T>) {
        f(to.re, from.re), f(to.im, from.im);
    } else {
        pair_up(to[J], from[J], f);
        if constexpr (J + 1 < parts<T>::count) pair_up<J + 1>(to, from, f);
    }
}

struct taking {
    bool takes;

    template <class T> ND_FN constexpr void operator()(active<T> &to, const active<T> &from) const {
        take(to.held.value, from.held.value), take(to.held.by.used, from.held.by.used);
        ND_FOR_LANES(j, take(to.held.by.lane[j], from.held.by.lane[j]));
    }
    template <class T> ND_FN constexpr void take(T &old, T value) const {
        old = takes ? value : +old;
    }
};

// The parts of an array's element lie side by side, so a copy can have its original's home.
struct housing {
    int skipped; // In numbers.

    template <class T> ND_FN constexpr void operator()(active<T> &to, const active<T> &from) const {
        const home &first = from.where;
        if (!first.exists()) return;
        const int offset = skipped * int(sizeof(T));
        to.where = {first.owner, first.value + offset, first.gradient + offset, first.code + offset,
                    first.sink,  first.is_alone,       first.is_contested};
    }
};

// A vector takes every other subscript for its last.
template <int Count> ND_FN constexpr int bounded(int64_t k) {
    return uint64_t(k) < Count ? int(k) : Count - 1;
}

// The parts of a row, or with `Columns` the entries of a matrix.
template <class Row, int Columns = 0> struct choices {
    using Part = choose<(Columns > 0), part_of<part_of<Row>>, part_of<Row>>;
    static constexpr int count = parts<plain<Row>>::count * (Columns > 0 ? Columns : 1);

    template <int J> ND_FN static constexpr auto &part(Row &row) {
        if constexpr (Columns > 0)
            return row[J / Columns][J % Columns];
        else
            return row[J];
    }

    template <int J = 0> ND_FN static constexpr void fetch(Row &row, int k, Part &copy) {
        if constexpr (J == 0) pair_up(copy, part<0>(row), housing{k * numbers_in<Part>});
        pair_up(copy, part<J>(row), taking{J == 0 || k == J});
        if constexpr (J + 1 < count) fetch<J + 1>(row, k, copy);
    }

    template <int J = 0> ND_FN static constexpr void put_back(Row &row, int k, const Part &copy) {
        pair_up(part<J>(row), copy, taking{k == J});
        if constexpr (J + 1 < count) put_back<J + 1>(row, k, copy);
    }
};

// A number that is about to be assigned to.
template <class Row, int Columns> struct assignee {
    using Choices = choices<Row, Columns>;
    using Number = typename Choices::Part;

    Row &row;
    int k;

    // NOLINTBEGIN(misc-unconventional-assign-operator,bugprone-macro-parentheses)
#define ND_DEFINE_(op, Other, result)                                                              \
    ND_FN constexpr const Number operator op(const Other &other) const {                           \
        Number copy;                                                                               \
        Choices::fetch(row, k, copy);                                                              \
        const Number value = result;                                                               \
        copy = value;                                                                              \
        return Choices::put_back(row, k, copy), value;                                             \
    }
    // clang-format off
    ND_DEFINE_(=, Number, other)
    ND_DEFINE_(+=, auto, copy + other) ND_DEFINE_(-=, auto, copy - other)
    ND_DEFINE_(*=, auto, copy * other) ND_DEFINE_(/=, auto, copy / other)
#undef ND_DEFINE_
    // NOLINTEND(misc-unconventional-assign-operator,bugprone-macro-parentheses)
};
// clang-format on

enum use { reading, writing, lending };

// It is a temporary, so its copies last until the end of the statement. Those that are read are
// const, so that a source which was wrongly taken for a read fails to compile.
template <class Row, use Use> struct chooser {
    using Part = part_of<Row>;
    static constexpr int count = parts<plain<Row>>::count, columns = parts<Part>::count;

    Row &row;
    int k = 0;
    bool is_entry = false;
    Part copy;

    ND_FN constexpr explicit chooser(Row &row) : row(row) {}

    ND_FN constexpr decltype(auto) operator[](int64_t at) {
        k = bounded<count>(at);
        if constexpr (Use != writing)
            return choices<Row>::fetch(row, k, copy), lent(copy);
        else if constexpr (is_active<Part>)
            return assignee<Row, 0>{row, k};
        else
            return row[at];
    }

    ND_FN constexpr decltype(auto) operator()(int64_t r, int64_t c) {
        k = bounded<count>(r) * columns + bounded<columns>(c), is_entry = true;
        if constexpr (Use != writing)
            return choices<Row, columns>::fetch(row, k, copy[0]), lent(copy[0]);
        else if constexpr (is_active<part_of<Part>>)
            return assignee<Row, columns>{row, k};
        else
            return row(r, c);
    }

    ND_FN auto column(int64_t c) const requires(Use == reading) {
        return generate<count>([&](int r) { return chooser<const Part, reading>(row[r])[c]; });
    }

    template <class T> ND_FN static constexpr choose<Use == reading, const T, T> &lent(T &own) {
        return own;
    }
};

template <class Row> struct lender : chooser<Row, lending> {
    ND_FN constexpr explicit lender(Row &row) : chooser<Row, lending>(row) {}
    lender(const lender &) = delete;

    ND_FN constexpr ~lender() {
        constexpr int columns = chooser<Row, lending>::columns;
        if (!this->is_entry) choices<Row>::put_back(this->row, this->k, this->copy);
        if constexpr (columns > 0)
            if (this->is_entry) choices<Row, columns>::put_back(this->row, this->k, this->copy[0]);
    }
};

template <class T> inline constexpr bool is_array = false;
template <class T, size_t N> inline constexpr bool is_array<T[N]> = true;

inline constexpr int longest_table = 256;

// A const array that is too long to choose from. It stays in memory, but only the lanes that some
// entry uses are read, and a table of constants has none.
template <class Row> struct table {
    const Row &row;
    part_of<Row> copy;

    ND_FN constexpr explicit table(const Row &row) : row(row) {}

    ND_FN constexpr const part_of<Row> &operator[](int64_t k) {
        unsigned used = 0;
        repeat<parts<Row>::count>([&](int j) {
            pair_up(copy, row[j], [&](auto &, const auto &from) { used |= from.held.by.used; });
        });
        pair_up(copy, row[k], [=](auto &to, const auto &from) {
            to.held.value = from.held.value, to.held.by.used = from.held.by.used & used;
            ND_FOR_LANES(j, if (has(used, j)) to.held.by.lane[j] = from.held.by.lane[j]);
        });
        return copy;
    }
};

// A copy of an array could become a pointer that outlasts it, unless another subscript follows.
template <use Use, bool IsInner, class Row> ND_FN constexpr decltype(auto) choosing(Row &&row) {
    using Own = plain<Row>;
    constexpr bool is_const = same<Row &, const Own &>,
                   can_copy = parts<Own>::count > 1 && (IsInner || !is_array<part_of<Row>>);
    if constexpr (can_copy && is_const && is_array<Own> && numbers_in < Own >> most_chosen &&
                  numbers_in<Own> <= longest_table)
        return table<Own>(row);
    else if constexpr (!can_copy || !is_few<Own>)
        return static_cast<Row &&>(row);
    else if constexpr (Use == reading || is_const)
        return chooser<const Own, reading>(row);
    else if constexpr (Use == writing)
        return chooser<Own, writing>(row);
    else
        return lender<Own>(row);
}

} // namespace nd::detail::grad

#define ND_CHOOSING_(use, is_inner, ...)                                                           \
    nd::detail::grad::choosing<nd::detail::grad::use, is_inner>(__VA_ARGS__)
#define nd_reading(...) ND_CHOOSING_(reading, false, __VA_ARGS__)
#define nd_writing(...) ND_CHOOSING_(writing, false, __VA_ARGS__)
#define nd_lending(...) ND_CHOOSING_(lending, false, __VA_ARGS__)
#define nd_reading_rows(...) ND_CHOOSING_(reading, true, __VA_ARGS__)
#define nd_lending_rows(...) ND_CHOOSING_(lending, true, __VA_ARGS__)

#endif
