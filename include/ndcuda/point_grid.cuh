// nd::point_grid<T, D>: how a kernel finds the points near a place. The first part is also C.
//
// Space is cut into cells a little wider than the radius. A cell's bucket is a weighted sum of its
// coordinates, modulo a power of two that is about the number of points, and the points are sorted
// by bucket. The last weight is 1, so a row of cells is one run of points. The others are chosen so
// that no two cells around any place share a bucket; the distance tells other sharers apart.
#ifndef NDCUDA_POINT_GRID_CUH
#define NDCUDA_POINT_GRID_CUH

#ifdef __cplusplus
#include "ndcuda/view.cuh"
#endif

/// @cond
// The start of a grid's memory. Each point has four words of its type: its coordinates, and in the
// last its number. They are packed on a GPU, and in planes on the CPU.
typedef struct nd_grid_head_ {
    double density[3], period[3]; // Cells for each unit of length; 0 or the length.
    double limit;                 // The square of the radius.
    int64_t count, plane, starts; // Words between planes, or 1; bytes up to the buckets' starts.
    uint32_t cells[3], weight[3]; // An open axis has 0 cells.
    uint32_t mask, is_periodic;
} nd_grid_head_;

enum { ND_GRID_HEAD_BYTES_ = 128, ND_GRID_PADDING_ = 16 };
/// @endcond

#ifdef __cplusplus
namespace nd {

/// What `near` gives: a point's number, and that point minus the query, the short way.
template <class T, int D> struct neighbor {
    int64_t index;
    vec<T, D> offset;
};

namespace detail::hashing {

// What the host's view of a grid holds.
template <class T, int D> struct alignas(16) word { unsigned char bytes[16]; };

// This is exact, and leaves a place within one period of zero as it is.
template <class T, int D> ND_FN vec<T, D> wrapped(const nd_grid_head_ &head, vec<T, D> place) {
    ND_UNROLL
    for (int axis = 0; axis < D; axis++)
        if (head.cells[axis] && !(abs(place[axis]) < T(head.period[axis])))
            place[axis] = fmod(place[axis], T(head.period[axis]));
    return place;
}

template <class T, int D> ND_FN bool is_somewhere(const vec<T, D> &place) {
    return sum(place * T(0)) == 0;
}

// Cells end where a double could no longer tell them apart.
ND_FN uint32_t cell_of(const nd_grid_head_ &head, int axis, double at) {
    const double scaled = at * head.density[axis], bounded = scaled > 0x1p40    ? 0x1p40
                                                             : scaled > -0x1p40 ? scaled
                                                                                : -0x1p40;
    const int64_t whole = int64_t(bounded), cell = whole - (double(whole) > bounded),
                  cells = head.cells[axis];
    return uint32_t(cells ? min(max(cell < 0 ? cell + cells : cell, 0), cells - 1) : cell);
}

// Of a wrapped place. One that is near nothing goes after the last.
template <class T, int D>
ND_FN uint32_t bucket_of(const nd_grid_head_ &head, const vec<T, D> &place) {
    uint32_t total = 0;
    ND_UNROLL
    for (int axis = 0; axis < D; axis++)
        total += head.weight[axis] * cell_of(head, axis, place[axis]);
    return is_somewhere(place) ? total & head.mask : head.mask + 1;
}

// For a difference of wrapped places, or a CPU's vector of them. Each step is exact.
template <class V, class T> ND_FN V short_way(V offset, T period) {
    ND_UNROLL
    for (int step = 0; step < 2; step++) {
        offset = offset > period / 2 ? offset - period : offset;
        offset = offset < -period / 2 ? offset + period : offset;
    }
    return offset;
}

// The runs of sorted points that lie in the cells around a place.
template <int D> struct runs {
    vec<uint32_t, D> first, span, step;

    template <class T> ND_FN runs(const nd_grid_head_ &head, const vec<T, D> &place) : step{} {
        ND_UNROLL
        for (int axis = 0; axis < D; axis++) {
            const uint32_t cells = head.cells[axis], own = cell_of(head, axis, place[axis]);
            first[axis] = (own ? own : cells) - 1;
            span[axis] = cells == 1 || cells == 2 ? cells : 3;
        }
        if (!is_somewhere(place)) span[0] = 0;
    }

    ND_FN bool take(const nd_grid_head_ &head, uint32_t &begin, uint32_t &end) {
        if (step[0] >= span[0]) return false;
        uint32_t bucket = 0, cell = 0;
        ND_UNROLL
        for (int axis = 0; axis < D; axis++) {
            cell = first[axis] + step[axis];
            if (cell >= head.cells[axis]) cell -= head.cells[axis];
            bucket += head.weight[axis] * cell;
        }
        bucket &= head.mask;
        const uint32_t length = 1 + min(min(span[D - 1] - 1 - step[D - 1], head.mask - bucket),
                                        head.cells[D - 1] - 1 - cell);
        const auto *starts =
            reinterpret_cast<const uint32_t *>(reinterpret_cast<const char *>(&head) + head.starts);
        begin = starts[bucket], end = starts[bucket + length];
        step[D - 1] += length;
        ND_UNROLL
        for (int axis = D - 1; axis > 0; axis--)
            if (step[axis] == span[axis]) step[axis] = 0, step[axis - 1]++;
        return true;
    }
};

template <class T> ND_FN const T *words_of(const nd_grid_head_ &head) {
    return reinterpret_cast<const T *>(reinterpret_cast<const char *>(&head) + ND_GRID_HEAD_BYTES_);
}

template <class T> ND_FN int64_t number_in(T word) {
    return int64_t(bits_as<unsigned_of<sizeof(T)>>(word));
}

// What both devices' searches start from.
template <class T, int D> struct query {
    const nd_grid_head_ *head;
    vec<T, D> place, period;
    T limit;
    bool is_periodic;

    ND_FN query(const nd_grid_head_ *grid, const vec<T, D> &at)
        : head(grid), place(wrapped(*grid, at)),
          period(generate<D>([&](int axis) { return T(grid->period[axis]); })),
          limit(T(grid->limit)), is_periodic(grid->is_periodic) {}

    template <class Word> ND_FN neighbor<T, D> relate(Word word) const {
        vec<T, D> offset = generate<D>([&](int axis) { return word(axis) - place[axis]; });
        if (is_periodic)
            offset = generate<D>([&](int axis) { return short_way(offset[axis], period[axis]); });
        return {number_in(word(3)), offset};
    }
};

struct no_more {};

#if defined(__CUDACC__) && !defined(ND_GRID)

// A GPU's thread tests one point at a time. It is its own iterator.
template <class T, int D> struct search : query<T, D> {
    runs<D> rest;
    uint32_t at = 0, stop = 0;
    neighbor<T, D> found{};

    ND_FN search(const nd_grid_head_ *grid, const vec<T, D> &from)
        : query<T, D>(grid, from), rest(*grid, this->place) {}

    ND_FN search begin() const { return *this; }
    ND_FN no_more end() const { return {}; }
    ND_FN neighbor<T, D> operator*() const { return found; }
    ND_FN void operator++() { at++; }

    ND_FN bool operator!=(no_more) {
        struct alignas(16) point {
            T words[4];
        };
        for (;; at++) {
            while (at == stop)
                if (!rest.take(*this->head, at, stop)) return false;
            const point own = reinterpret_cast<const point *>(words_of<T>(*this->head))[at];
            found = this->relate([&](int k) { return own.words[k]; });
            if (dot(found.offset, found.offset) <= this->limit) return true;
        }
    }
};

#else

#ifdef __AVX2__
inline constexpr int vector_bytes = 32;
#else
inline constexpr int vector_bytes = 16;
#endif

template <class T, int N> struct lanes_of {
    typedef T type __attribute__((vector_size(N * sizeof(T)), aligned(sizeof(T)), may_alias));
};

// The positions of the set bits of each mask.
template <int Lanes> struct bit_lists {
    uint32_t of[1 << Lanes][Lanes];
    unsigned char count[1 << Lanes];

    constexpr bit_lists() : of{}, count{} {
        for (int mask = 0; mask < 1 << Lanes; mask++)
            for (int lane = 0; lane < Lanes; lane++)
                if (mask >> lane & 1) of[mask][count[mask]++] = lane;
    }
};
template <int Lanes> inline constexpr bit_lists<Lanes> set_bits;

template <class T, class Truths> ND_FN unsigned mask_of(Truths truths) {
    constexpr int lanes = vector_bytes / sizeof(T);
    typedef T Floats __attribute__((vector_size(vector_bytes)));
#if defined(__AVX2__)
    if constexpr (lanes == 8) return __builtin_ia32_movmskps256(Floats(truths));
    if constexpr (lanes == 4) return __builtin_ia32_movmskpd256(Floats(truths));
#elif defined(__SSE2__)
    if constexpr (lanes == 4) return __builtin_ia32_movmskps(Floats(truths));
    if constexpr (lanes == 2) return __builtin_ia32_movmskpd(Floats(truths));
#endif
    unsigned mask = 0;
    for (int lane = 0; lane < lanes; lane++) mask |= unsigned(truths[lane] & 1) << lane;
    return mask;
}

// Most points of those cells are too far, and a branch on each would often be guessed wrongly. So
// the CPU tests them in vectors, and lists those that pass.
template <class T, int D> struct search : query<T, D> {
    static constexpr int lanes = vector_bytes / sizeof(T), room = 128, most_runs = D == 3 ? 27 : 9;
    const T *words;
    int64_t plane;
    int run = 0, run_count = 0;
    uint32_t begins[most_runs + 1], ends[most_runs + 1], listed[room + lanes];

    ND_FN search(const nd_grid_head_ *grid, const vec<T, D> &from)
        : query<T, D>(grid, from), words(words_of<T>(*grid)), plane(grid->plane) {
        runs<D> all(*grid, this->place);
        while (all.take(*grid, begins[run_count], ends[run_count])) run_count++;
        for (int k = 0; k < run_count; k++) {
            ND_UNROLL
            for (int word = 0; word < 4; word++)
                if (word < D || word == 3) __builtin_prefetch(words + word * plane + begins[k]);
        }
    }

    template <bool IsPeriodic> ND_FN unsigned test(uint32_t at) const {
        using Vector = typename lanes_of<T, lanes>::type;
        Vector squares;
        ND_UNROLL
        for (int axis = 0; axis < D; axis++) {
            auto offset =
                *reinterpret_cast<const Vector *>(words + axis * plane + at) - this->place[axis];
            if constexpr (IsPeriodic) offset = short_way(offset, this->period[axis]);
            squares = axis ? squares + offset * offset : offset * offset;
        }
        return mask_of<T>(squares <= this->limit);
    }

    template <bool IsPeriodic> ND_FN int list() {
        using Numbers = typename lanes_of<uint32_t, lanes>::type;
        int count = 0;
        for (; run < run_count; run++)
            for (uint32_t at = begins[run], stop = ends[run]; at < stop; at += lanes) {
                if (count >= room) return begins[run] = at, count;
                const unsigned mask = test<IsPeriodic>(at) & ((1U << min(stop - at, lanes)) - 1);
                *reinterpret_cast<Numbers *>(listed + count) =
                    *reinterpret_cast<const Numbers *>(set_bits<lanes>.of[mask]) + at;
                count += set_bits<lanes>.count[mask];
            }
        return count;
    }

    struct iterator {
        search *all;
        int at, count;

        ND_FN void operator++() { at++; }
        ND_FN bool operator!=(no_more) {
            if (at < count) return true;
            at = 0, count = all->is_periodic ? all->list<true>() : all->list<false>();
            return count > 0;
        }
        ND_FN neighbor<T, D> operator*() const {
            return all->relate([&](int k) { return all->words[k * all->plane + all->listed[at]]; });
        }
    };

    ND_FN iterator begin() { return {this, 0, 0}; }
    ND_FN no_more end() const { return {}; }
};

#endif

// The calls of nd::point_grid, which an `auto` parameter has too.
template <class T, int D, class Own> struct calls {
    /// For `for (auto [j, d] : grid.near(x))`: each point whose dot(d, d) is at most the square of
    /// the radius, once, in an order that is the same on every device.
    ND_FN search<T, D> near(const vec<T, D> &place) const { return {&head(), place}; }

    /// The number of points.
    ND_FN int64_t size() const { return head().count; }

    /// The number of the point that is `k`th in the grid's memory. Queries in this order are
    /// faster.
    ND_FN int64_t order(int64_t k) const {
        const int64_t plane = head().plane;
        return number_in(words_of<T>(head())[(plane == 1 ? 4 * k : k) + 3 * plane]);
    }

  private:
    ND_FN const nd_grid_head_ &head() const {
        return *reinterpret_cast<const nd_grid_head_ *>(static_cast<const Own *>(this)->address);
    }
};

} // namespace detail::hashing

/// An nd_point_grid of vec<T, D>, with `near`, `size` and `order`. It is cheap to copy.
template <class T, int D> struct point_grid : detail::hashing::calls<T, D, point_grid<T, D>> {
    const char *address;
};

/// @cond
// A launch passes a grid as a view of its memory.
template <class T, int D>
struct view<const detail::hashing::word<T, D>, 1>
    : detail::layout<1>, detail::hashing::calls<T, D, view<const detail::hashing::word<T, D>, 1>> {
    ND_FN explicit view(const detail::layout<1> &memory) : detail::layout<1>(memory) {}
    ND_FN operator point_grid<T, D>() const { return {{}, address}; }
};
/// @endcond

} // namespace nd
#endif

#endif
