// nd::view<T, N>: how a kernel sees an array.
#ifndef NDCUDA_VIEW_CUH
#define NDCUDA_VIEW_CUH

#include "ndcuda/edges.cuh"

/// As a size in `section` or `view_as`: all that is left.
#define ND_REST INT64_MIN

namespace nd {

template <class T, int N> struct view;

namespace detail {

// A view without its element type. Where a launch's signature fixes a field, the entry point sets
// it from a literal, and inlining folds it away.
template <int N> struct layout {
    char *address;
    index<N> dim, step; // Steps are in bytes.
    access_mode mode;
#ifdef ND_VICINITY
    vicinity<N> around; // Zero in a view that is made from another.
#endif

    ND_FN char *locate(const index<N> &i) const {
#ifdef __CUDA_ARCH__
        using Wide = int64_t;
#else
        using Wide = uint64_t; // GCC loses track of a position whose vector arithmetic may wrap.
#endif
        Wide wide = 0;
        int32_t small = 0;
        ND_UNROLL
        for (int axis = 0; axis < N; axis++) {
            if (mode.narrow)
                small += int32_t(i[axis]) * int32_t(step[axis]);
            else
                wide += Wide(i[axis]) * Wide(step[axis]);
        }
        return address + int64_t(wide) + small;
    }

    // Where `at` finds its value, if that `exists`. If not, it may be a place that it `can_read`.
    ND_FN index<N> find(const index<N> &i, const vec<int, N> &rules, bool &exists,
                        [[maybe_unused]] bool &can_read) const {
        index<N> inside{};
        ND_UNROLL
        for (int axis = 0; axis < N; axis++) {
#ifdef ND_VICINITY
            can_read = around.axes > 0;
            if (around.is_near(axis, i[axis])) {
                inside[axis] = fold_near(axis, i[axis], rules[axis], exists);
                continue;
            }
#endif
            inside[axis] = within(i[axis], dim[axis], rules[axis]);
            if (inside[axis] < 0) exists = false, inside[axis] = 0;
        }
        return inside;
    }

#ifdef ND_VICINITY
    ND_FN int64_t fold_near(int axis, int64_t at, int edge, bool &exists) const {
        if (axis == around.clear_axis || around.is_here(axis, at)) return at;
        const int64_t size = dim[axis];
        exists &= repeats(edge) | (uint64_t(at) < uint64_t(size));
        return mode.narrow ? fold_once(int(at), int(size), edge) : fold_once(at, size, edge);
    }
#endif

    // Checked mode reports a box that leaves the view. Otherwise this costs nothing.
    ND_FN bool allows([[maybe_unused]] const sited_index<N> &origin,
                      [[maybe_unused]] const index<N> &sizes,
                      [[maybe_unused]] bool is_element = false) const {
        bool inside = true;
#ifdef ND_CHECKED
        ND_UNROLL
        for (int axis = 0; axis < N; axis++)
            inside &= uint64_t(origin[axis]) <= uint64_t(dim[axis]) &&
                      uint64_t(sizes[axis]) <= uint64_t(dim[axis]) - uint64_t(origin[axis]);
        if (!inside)
            mode.report<N, N>(is_element ? NDK_BAD_ACCESS : NDK_BAD_SECTION, origin.from, origin,
                              sizes, dim);
        if constexpr (N == 0) inside = address; // A refused projection.
#endif
        return inside;
    }
};

#ifdef ND_GRADIENT
namespace grad {
template <class View, class P, int N, class... Edges>
ND_FN auto sample(const View &from, const vec<P, N> &place, Edges... edges);
template <class T, class U> constexpr bool is_seen_alike();
} // namespace grad
#endif

// A writable view derives from the const one, so that templates deduce `view<const T, N>` from it.
template <class T, int N> using view_base = choose<same<T, const T>, layout<N>, view<const T, N>>;

} // namespace detail

/// Elements of type T on N axes. Like a pointer, it is cheap to copy and owns nothing.
template <class T, int N> struct view : detail::view_base<T, N> {
    using value_type = detail::plain<T>;
    static constexpr int rank = N;

    view() = default;
    ND_FN explicit view(const detail::layout<N> &layout) : detail::view_base<T, N>(layout) {}

    /// One element: v[i], v[{y, x}], v[integer vector], v(y, x), or v() at rank 0.
    ND_FN T &operator[](const detail::sited_index<N> &i) const {
#ifdef ND_CHECKED
        if (!this->allows(i, detail::generate<N>([](int) { return 1; }), true)) {
            if constexpr (!detail::same<T, const T>) memset(detail::stand_in<T>, 0, sizeof(T));
            return *reinterpret_cast<T *>(detail::stand_in<T>);
        }
#endif
        return *reinterpret_cast<T *>(this->locate(i));
    }
    template <integer B, integer... A>
    ND_FN T &operator()(detail::sited_integer first, B second, A... rest) const {
        static_assert(2 + sizeof...(A) == N, "a view takes one position for each of its axes");
        return (*this)[detail::sited_index<N>(first, second, rest...)];
    }
    ND_FN T &operator()(const detail::sited_index<N> &i) const { return (*this)[i]; }
    ND_FN T &operator()() const requires(N == 0) { return (*this)[index<0>{}]; }

    ND_FN index<N> extent() const { return this->dim; }
    ND_FN int64_t extent(int axis) const { return this->dim[axis]; }

    /// The bytes between neighbours along an axis.
    ND_FN int64_t stride(int axis) const { return this->step[axis]; }

    /// The element at index zero.
    ND_FN T *data() const { return reinterpret_cast<T *>(this->address); }

    ND_FN int64_t size() const {
        int64_t count = 1;
        ND_UNROLL
        for (int axis = 0; axis < N; axis++) count *= this->dim[axis];
        return count;
    }

    ND_FN bool contains(const index<N> &i) const {
        bool inside = true;
        ND_UNROLL
        for (int axis = 0; axis < N; axis++)
            inside &= uint64_t(i[axis]) < uint64_t(this->dim[axis]);
        return inside;
    }

    /// The value at any index, by one nd_edge or one for each axis. An empty view gives zero.
    template <class... Edges> ND_FN value_type at(const index<N> &i, Edges... edges) const {
        bool exists = true, can_read = false;
        const index<N> inside = this->find(i, detail::rules_of<N>(edges...), exists, can_read);
        if (!exists && !can_read) return {};
        const value_type value = *reinterpret_cast<T *>(this->locate(inside));
        return exists ? value : value_type{};
    }

    /// The multilinear blend of the values of `at` around a place, where element k lies at k.
    /// Integers and halves are blended as floats. A coordinate that is NaN gives NaN.
    template <floating P, class... Edges>
    ND_FN auto sample(const vec<P, N> &place, Edges... edges) const {
        using Real = detail::choose<detail::same<P, double>, double, float>;
        using Result = detail::plain<decltype(value_type{} * Real{})>;
        const vec<int, N> rules = detail::rules_of<N>(edges...);
        index<N> low{};
        vec<Real, N> parts;
        ND_UNROLL
        for (int axis = 0; axis < N; axis++) {
            const detail::between<Real> own(Real(place[axis]), this->dim[axis], rules[axis]);
            low[axis] = own.low, parts[axis] = own.part;
        }
        // Most places are inside, which one test settles for all corners.
        if (contains(low) & contains(low + 1))
            return detail::blend_from<0>(low, parts, [&](const index<N> &corner) {
                return Result(*reinterpret_cast<T *>(this->locate(corner)));
            });
        index<N> first{}, second{};
        ND_UNROLL
        for (int axis = 0; axis < N; axis++) {
            first[axis] = detail::within(low[axis], this->dim[axis], rules[axis]);
            second[axis] = detail::within(low[axis] + 1, this->dim[axis], rules[axis]);
        }
        return detail::blend_from<0>(index<N>{}, parts, [&](const index<N> &side) {
            const index<N> corner =
                detail::generate<N>([&](int k) { return side[k] ? second[k] : first[k]; });
            return Result(all(corner >= 0) ? *reinterpret_cast<T *>(this->locate(corner))
                                           : value_type{});
        });
    }

#ifdef ND_GRADIENT
    template <floating P, class... Edges>
    ND_FN auto sample(const vec<P, N> &place, Edges... edges) const requires true {
        return detail::grad::sample(*this, place, edges...);
    }
#endif

    template <floating P, class Edge> ND_FN auto sample(P place, Edge edge) const requires(N == 1) {
        return sample(vec<P, 1>(place), edge);
    }

    /// The box of `sizes` that starts at `origin`. A size of ND_REST runs to the end of its axis,
    /// as all do if there are none.
    ND_FN view section(const detail::sited_index<N> &origin, const index<N> &sizes) const {
        const index<N> box = detail::generate<N>([&](int axis) {
            return sizes[axis] == ND_REST
                       ? int64_t(uint64_t(this->dim[axis]) - uint64_t(origin[axis]))
                       : sizes[axis];
        });
        if (!this->allows(origin, box)) return view({nullptr, {}, {}, this->mode});
        return view({this->locate(origin), box, this->step, this->mode});
    }

    ND_FN view section(const detail::sited_index<N> &origin) const {
        return section(origin, detail::generate<N>([](int) { return int64_t(ND_REST); }));
    }

    /// The elements at position `at` of `axis`, without that axis.
    ND_FN auto project(int axis, detail::sited_integer at) const requires(N > 0) {
        auto others = [&](const index<N> &all) {
            return detail::generate<N - 1>([&](int k) { return k < axis ? all[k] : all[k + 1]; });
        };
        detail::sited_index<N> origin =
            detail::generate<N>([&](int k) { return k == axis ? int64_t(at) : 0; });
#ifdef ND_CHECKED
        origin.from = at.from;
        const auto sizes = detail::generate<N>([&](int k) {
            return k == axis ? 1 : unsigned(axis) < N ? this->dim[k] : -1;
        });
        if (!this->allows(origin, sizes)) return view<T, N - 1>({nullptr, {}, {}, this->mode});
#endif
        return view<T, N - 1>(
            {this->locate(origin), others(this->dim), others(this->step), this->mode});
    }

    /// The same elements, in row-major order, under other sizes, by the rules of nd_view_as. Where
    /// those refuse it, the result is empty, and checked mode reports that.
    template <int M> ND_FN view<T, M> view_as(const index<M> &sizes, ND_SITE_) const {
        view<T, M> result({this->address, sizes, {}, this->mode});
        bool fits = resolve_rest(result.dim);
        int64_t inner = 1;
        ND_UNROLL
        for (int axis = M - 1; axis >= 0; axis--) {
            result.step[axis] = offset_of(inner);
            inner *= result.dim[axis];
        }
        if (!fits || !can_be_seen_as(result)) refuse(result, false, sizes, {file, line});
        return result;
    }

    template <integer... A> ND_FN auto view_as(detail::sited_integer first, A... rest) const {
        const detail::site from = detail::site_of(first);
        return view_as(index<1 + sizeof...(A)>(int64_t(first), rest...), from.file, from.line);
    }

    ND_FN view<T, 0> view_as(ND_SITE_) const { return view_as(index<0>{}, file, line); }

    /// The bytes of a contiguous view as a row of U, which is const if T is. Unless they divide
    /// into such elements and are aligned for them, the result is empty, and checked mode reports
    /// that.
    template <class U> ND_FN auto reinterpret_as(ND_SITE_) const {
#ifdef ND_GRADIENT
        static_assert(detail::grad::is_seen_alike<T, U>(),
                      "the bits of a float have no derivative");
#endif
        constexpr int64_t each = sizeof(U);
        const int64_t bytes = size() * int64_t(sizeof(T));
        view<detail::choose<detail::same<T, const T>, const U, U>, 1> result(
            {this->address, bytes / each, each, this->mode});
        if (!is_packed() || bytes % each ||
            (bytes > 0 && reinterpret_cast<uint64_t>(this->address) % alignof(U)))
            refuse(result, true, index<2>(each, alignof(U)), {file, line});
        return result;
    }

  private:
    template <class Result, int M>
    ND_FN void refuse(Result &result, [[maybe_unused]] bool retypes,
                      [[maybe_unused]] const index<M> &wanted,
                      [[maybe_unused]] detail::site from) const {
        result.dim = {};
#ifdef ND_CHECKED
        result.address = nullptr;
        this->mode.report(retypes ? NDK_BAD_RETYPING : NDK_BAD_SHAPE, from, this->step, wanted,
                          this->dim);
#endif
    }

    ND_FN bool is_packed() const {
        int64_t expected = sizeof(T);
        bool packed = true;
        ND_UNROLL
        for (int axis = N - 1; axis >= 0; axis--) {
            packed &= this->dim[axis] == 1 || this->step[axis] == expected;
            expected *= this->dim[axis];
        }
        return packed || expected == 0;
    }

    // False unless the sizes are 0 or more, but for one ND_REST, and have a product that fits.
    template <int M> ND_FN bool resolve_rest(index<M> &sizes) const {
        uint64_t known = 1;
        float roughly = sizeof(T);
        int rests = 0;
        bool fits = true;
        ND_UNROLL
        for (int axis = 0; axis < M; axis++) {
            rests += sizes[axis] == ND_REST;
            if (sizes[axis] == ND_REST) continue;
            fits &= sizes[axis] >= 0;
            known *= sizes[axis], roughly *= float(max(sizes[axis], 1));
        }
        fits &= roughly < 0x1p63f && (rests == 0 || (rests == 1 && known && size() % known == 0));
        ND_UNROLL
        for (int axis = 0; axis < M; axis++)
            sizes[axis] = !fits                    ? 0
                          : sizes[axis] == ND_REST ? int64_t(size() / known)
                                                   : sizes[axis];
        return fits;
    }

    // The byte offset of the element at a row-major position that starts an axis.
    ND_FN int64_t offset_of(int64_t position) const {
        int64_t inner = 1, offset = 0;
        ND_UNROLL
        for (int axis = N - 1; axis >= 0; axis--) {
            if (position >= inner && inner > 0) offset = this->step[axis] * (position / inner);
            inner *= this->dim[axis];
        }
        return offset;
    }

    // Wherever this view's addresses jump, `other` must start a new axis.
    template <int M> ND_FN bool can_be_seen_as(const view<T, M> &other) const {
        int64_t inner = 1, expected = 0;
        if (other.size() != size() && (other.size() > size() || (N != 1 && !is_packed())))
            return false;
        bool fits = true;
        ND_UNROLL
        for (int axis = N - 1; axis >= 0; axis--) {
            if (this->dim[axis] == 1) continue;
            if (inner > 1 && this->step[axis] != expected) {
                bool starts_axis = false;
                int64_t covered = 1;
                ND_UNROLL
                for (int k = M - 1; k >= 0; k--) starts_axis |= (covered *= other.dim[k]) == inner;
                fits &= starts_axis && covered == size();
            }
            inner *= this->dim[axis];
            expected = this->step[axis] * this->dim[axis];
        }
        return fits || size() == 0;
    }
};

} // namespace nd

#endif
