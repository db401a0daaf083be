// nd::view<T, N>: how a kernel sees an array.
#ifndef NDCUDA_VIEW_CUH
#define NDCUDA_VIEW_CUH

#include "ndcuda/access.cuh"

namespace nd {

template <class T, int N> struct view;

namespace detail {

// A view without its element type. Where a launch's signature fixes a field, the entry point sets
// it from a literal, and inlining folds it away.
template <int N> struct layout {
    char *address;
    index<N> dim, step; // Steps are in bytes.
    access_mode mode;

    ND_FN char *locate(const index<N> &i) const {
        int64_t wide = 0;
        int32_t small = 0;
        ND_UNROLL
        for (int axis = 0; axis < N; axis++) {
            if (mode.narrow)
                small += int32_t(i[axis]) * int32_t(step[axis]);
            else
                wide += i[axis] * step[axis];
        }
        return address + wide + small;
    }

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
            mode.report<N>(is_element ? NDK_BAD_ACCESS : NDK_BAD_SECTION, origin.from, origin,
                           sizes, dim);
        if constexpr (N == 0) inside = address; // A refused projection.
#endif
        return inside;
    }
};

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

    /// The box of `sizes` that starts at `origin`.
    ND_FN view section(const detail::sited_index<N> &origin, const index<N> &sizes) const {
        if (!this->allows(origin, sizes)) return view({nullptr, {}, {}, this->mode});
        return view({this->locate(origin), sizes, this->step, this->mode});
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
    /// those refuse it, the result is empty.
    template <int M> ND_FN view<T, M> view_as(const index<M> &sizes) const {
        view<T, M> result({this->address, sizes, {}, this->mode});
        int64_t inner = 1;
        ND_UNROLL
        for (int axis = M - 1; axis >= 0; axis--) {
            result.step[axis] = offset_of(inner);
            inner *= sizes[axis];
        }
        if (!can_be_seen_as(result)) result.dim = {};
        return result;
    }

    template <integer... A> ND_FN auto view_as(A... sizes) const {
        return view_as(index<sizeof...(A)>(sizes...));
    }

  private:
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
        bool fits = other.size() <= size();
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
        return fits;
    }
};

} // namespace nd

#endif
