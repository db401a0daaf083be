// Views of active elements, for duals. An access gives a reference to a cell, whose numbers have
// their homes in the array. A cell is a temporary of the access's expression, unless the source may
// keep a reference: then ND_KEEPS is true, and the cell lasts as long as the call.
#ifndef NDCUDA_GRAD_DUALS_VIEW_CUH
#define NDCUDA_GRAD_DUALS_VIEW_CUH

#include "ndk/grad/elements.cuh"

namespace nd {
namespace detail::grad {

template <class T, int N> struct spot : index<N> {
    mutable T cell;

    template <class... A> ND_FN spot(const A &...all) requires requires { index<N>(all...); }
    {
        const index<N> own{all...};
        repeat<N>([&](int k) { (*this)[k] = own[k]; });
    }
};

// As `lift`, and `settle` also gets each float's offset. GCC sees that as a constant only within a
// variable.
template <class T, class F> ND_FN void lift_from(const char *element, T &own, F settle) {
    lowered<T> shape;
    const auto *start = reinterpret_cast<const char *>(&shape);
    visit(shape, own, [=](const auto &place, auto &twin) {
        const auto offset = int(reinterpret_cast<const char *>(&place) - start);
        const auto &part = *reinterpret_cast<decltype(&place)>(element + offset);
        if constexpr (is_active<plain<decltype(twin)>>)
            settle(part, offset, twin);
        else
            twin = part;
    });
}

// The cells of one argument that last as long as the call. Their count is a variable of its own: in
// here, it would keep itself and the cells that it indexes on a GPU's stack.
template <class T> struct kept_cells {
    static constexpr int most = 4;
    using Plain = lowered<T>;

    const Plain *addresses[most] = {};
    T cells[most];

    ND_FN T &take(thread &own, int &count, const Plain &element) {
        check(own, count);
        own.expect(count < most);
        if constexpr (ND_KEEPS && lifting<Plain>::others)
            repeat<most>([&](int k) { own.expect(k >= count || addresses[k] != &element); });
        addresses[count] = &element;
        return cells[count++];
    }

    // A member that is no float is stored only in its cell, where no other access would see it.
    ND_FN void check(thread &own, int count) {
        if constexpr (lifting<Plain>::others)
            repeat<most>([&](int k) {
                if (k >= count) return;
                visit(*addresses[k], cells[k], [&](const auto &part, const auto &twin) {
                    if constexpr (!is_active<plain<decltype(twin)>>)
                        own.expect(is_same(part, twin));
                });
            });
    }

    template <class U> ND_FN static bool is_same(const U &a, const U &b) {
        using Word = unsigned_of<alignof(U) < 8 ? alignof(U) : 8>;
        using Words = vec<Word, sizeof(U) / sizeof(Word)>;
        return bits_as<Words>(a) == bits_as<Words>(b);
    }
};

namespace numbers {

// No struct here points into itself, which would keep a compiler from taking it apart.
template <class T, int N> struct dual_layout {
    view<const lowered<T>, N> values;
    thread *own;
    kept_cells<T> *kept; // Null if cells are temporaries.
    int *kept_count;
    const char *first; // The argument's own address, and its gradient's.
    char *gradient;
    code_type code;
    int sink, is_active, is_alone, is_contested;

    // The stock code has loops, which would keep all of this struct in memory, and so the thread.
    ND_FN auto plain_view() const { return values; }

    // An element's offset again, in arithmetic that the CPU's vectors have more lanes of.
    ND_FN code_type code_of(index<N> i) const {
        const auto own = plain_view();
        code_type offset = code + code_type(own.address - first);
        ND_UNROLL
        for (int axis = 0; axis < N; axis++)
            offset += code_type(i[axis]) * code_type(own.step[axis]);
        return offset;
    }

    template <class Real>
    ND_FN void find_home(const char *element, code_type start, int offset, home &place) const {
        place.owner = own, place.value = element + offset;
        place.gradient = gradient + (element - first) + offset, place.sink = sink;
        place.code = start + code_type(offset + (sizeof(Real) == 8 ? 3 : 2));
        place.is_alone = is_alone, place.is_contested = is_contested;
    }

    ND_FN T &open(index<N> i, T &temporary) const {
        const lowered<T> &element = plain_view()[i];
        T *own_cell = &temporary;
        if constexpr (ND_KEEPS || lifting<lowered<T>>::others)
            if (kept) own_cell = &kept->take(*own, *kept_count, element);
        T &cell = *own_cell;
        const code_type start = code_of(i);
        const auto *bytes = reinterpret_cast<const char *>(&element);
        lift_from(bytes, cell, [&](const auto &value, int offset, auto &twin) {
            if (is_active)
                find_home<plain<decltype(value)>>(bytes, start, offset, twin.where);
            else
                twin.held.value = value;
        });
        return cell;
    }
};

} // namespace numbers

} // namespace detail::grad

template <detail::grad::has_active T, int N>
struct view<T, N>
    : detail::choose<detail::same<T, const T>, detail::grad::dual_layout<detail::plain<T>, N>,
                     view<const T, N>> {
    using value_type = detail::plain<T>;
    using base = detail::choose<detail::same<T, const T>, detail::grad::dual_layout<value_type, N>,
                                view<const T, N>>;
    static constexpr int rank = N;

    view() = default;
    ND_FN explicit view(const detail::grad::dual_layout<value_type, N> &own) : base(own) {}

    ND_FN T &operator[](const detail::grad::spot<value_type, N> &i) const {
        return this->open(i, i.cell);
    }
    template <integer B, integer... A>
    ND_FN T &operator()(const detail::grad::spot<value_type, 1> &first, B second, A... rest) const {
        return this->open(index<N>(first.x, second, rest...), first.cell);
    }
    ND_FN T &operator()(const detail::grad::spot<value_type, N> &i = {}) const {
        return (*this)[i];
    }

    ND_FN auto extent(auto... axis) const { return this->plain_view().extent(axis...); }
    ND_FN int64_t size() const { return this->plain_view().size(); }
    ND_FN bool contains(const index<N> &i) const {
        bool is_near = false;
#ifdef ND_ALL_CLEAR // Where one axis is clear, all are.
        const auto around = this->plain_view().around;
        is_near = around.clear_axis >= 0;
        ND_UNROLL
        for (int axis = 0; axis < N; axis++) is_near &= around.is_near(axis, i[axis]);
#endif
        return is_near | this->plain_view().contains(i);
    }

    // A zero from outside takes its lanes too, so that the compiler can count them.
    template <class... Edges> ND_FN value_type at(const index<N> &i, Edges... edges) const {
        bool exists = true, can_read = false;
        const index<N> inside =
            this->plain_view().find(i, detail::rules_of<N>(edges...), exists, can_read);
        const char *element = this->plain_view().locate(inside);
        static_assert(!detail::grad::lifting<detail::grad::lowered<T>>::others, "it needs a trail");
        value_type result;
        detail::grad::lift_from(element, result, [&](const auto &part, int offset, auto &twin) {
            const auto value = exists || can_read ? part : 0;
            twin.held.value = exists ? value : 0;
            detail::grad::home place;
            this->template find_home<detail::plain<decltype(part)>>(element, this->code_of(inside),
                                                                    offset, place);
            if (this->is_active) twin.held = load(place, twin.held.value, exists);
        });
        return result;
    }

    template <floating P, class... Edges>
    ND_FN auto sample(const vec<P, N> &place, Edges... edges) const {
        return detail::grad::sample(*this, place, edges...);
    }
    template <floating P, class Edge> ND_FN auto sample(P place, Edge edge) const requires(N == 1) {
        return sample(vec<P, 1>(place), edge);
    }

    ND_FN view section(const index<N> &origin, const index<N> &sizes) const {
        return over(this->plain_view().section(origin, sizes));
    }
    ND_FN view section(const index<N> &origin) const {
        return over(this->plain_view().section(origin));
    }
    ND_FN auto project(int axis, int64_t at) const {
        return over(this->plain_view().project(axis, at));
    }
    ND_FN auto view_as(auto... sizes) const { return over(this->plain_view().view_as(sizes...)); }

  private:
    template <class U, int M> ND_FN view<T, M> over(const view<U, M> &values) const {
        return view<T, M>({values, this->own, this->kept, this->kept_count, this->first,
                           this->gradient, this->code, this->sink, this->is_active, this->is_alone,
                           this->is_contested});
    }
};

} // namespace nd

#endif
