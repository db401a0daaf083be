// A point grid whose offsets are active. The gradients of its points lie in the gradient of its
// memory, packed and by their numbers. A search reads an unknown number of them, so it needs a
// trail.
#ifndef NDCUDA_GRAD_POINT_GRID_CUH
#define NDCUDA_GRAD_POINT_GRID_CUH

#include "ndcuda/point_grid.cuh"
#include "ndk/grad/trail_entry.cuh"

namespace nd {

template <class T, int D> struct point_grid<detail::grad::active<T>, D> : point_grid<T, D> {
    using number = detail::grad::active<T>;
    detail::grad::target first; // Its address is null if the points are constants.

    struct search {
        detail::hashing::search<T, D> plain;
        vec<number, D> place;
        detail::grad::target first;

        struct iterator {
            const search &all;
            decltype(plain.begin()) at;

            ND_FN void operator++() { ++at; }
            ND_FN bool operator!=(detail::hashing::no_more end) { return at != end; }
            ND_FN neighbor<number, D> operator*() const {
                const neighbor<T, D> found = *at;
                return {found.index, detail::generate<D>([&](int axis) {
                            detail::grad::target own = all.first;
                            number point;
                            if (own.address) {
                                own.address += (found.index * D + axis) * sizeof(T);
                                point.where.code = own.packed();
                            }
                            return detail::grad::revalued(point - all.place[axis],
                                                          found.offset[axis]);
                        })};
            }
        };

        ND_FN iterator begin() { return {*this, plain.begin()}; }
        ND_FN detail::hashing::no_more end() const { return {}; }
    };

    ND_FN search near(vec<number, D> place) const {
        return {point_grid<T, D>::near(detail::grad::value_of(place)), place, first};
    }
};

namespace detail::grad {

template <int K, class T, int D> struct argument<K, view<const hashing::word<T, D>, 1>> {
    point_grid<active<T>, D> passed;

    ND_FN argument(const ndk_backward &job, const view<const hashing::word<T, D>, 1> &memory) {
        char *gradient = job.sinks[K].gradient;
        passed.address = memory.address;
        passed.first = {gradient ? gradient + ND_GRID_HEAD_BYTES_ : nullptr, K, sizeof(T) == 8};
    }

    ND_FN void widen(const ndk_backward &, const auto &, int64_t, int64_t) const {}
};

} // namespace detail::grad
} // namespace nd

#endif
