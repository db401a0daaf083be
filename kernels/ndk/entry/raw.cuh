// Picks the __global__ function that the arguments of nd_launch call, and tells the host how that
// wants them. src/jit/styles/raw_entry.c writes the text that uses this.
#ifndef NDCUDA_RAW_CUH
#define NDCUDA_RAW_CUH

#include "ndk/entry/parameter.cuh"
#include "ndk/entry/suits.cuh"

#if defined(__CUDACC_RTC__) || defined(__NVCC__)
// With no host code to share it, a managed variable is a device's.
#undef __managed__
#define __managed__ __device__ // NOLINT(bugprone-reserved-identifier)
#endif

namespace nd::raw {

// ---- Overloads and templates

// The type that CUDA has for an element, if the source can see it.
template <class T> struct native_of { using type = T; };
template <class T> using native = typename native_of<T>::type;
template <class T> struct native_of<const T> { using type = const native<T>; };
template <int Bits> struct native_of<half_float<Bits>> {
    using own = choose<Bits == 10, __half, __nv_bfloat16>;
    using type = choose<sized<own>, own, half_float<Bits>>;
};

// An argument is tried in these forms, in turn. All but the first put its numbers in braces.
enum form { AS_NATIVE, NUMBERS_BY_KIND, ANY_NUMBERS, AS_VIEWS, ANY_WAY };

template <class Passed, bool KeepsKind> struct any_suited {
    template <class Parameter>
    requires(way<bare<Parameter>, Passed> != NDK_MISMATCH &&
             !(KeepsKind && real_number<Passed> && integer<Passed> != integer<Parameter>)) ND_FN
    operator Parameter() const;
};

template <class Passed, int Form> struct tried {
    using exact = Passed;
    using type = choose<Form == AS_NATIVE || (!real_number<Passed> && Form < ANY_WAY),
                        native<Passed>, any_suited<Passed, Form == NUMBERS_BY_KIND>>;
};
template <class T, int N, int Form> struct tried<passed_view<T, N>, Form> {
    using exact = view<T, N>;
    using type = choose<Form == ANY_WAY, any_suited<passed_view<T, N>, false>,
                        choose<Form == AS_VIEWS, exact, native<T> *>>;
};
template <class T, int D, int Form>
struct tried<passed_view<const detail::hashing::word<T, D>, 1>, Form> {
    using exact = point_grid<T, D>;
    using type = exact;
};
template <class T, int Form> struct tried<passed_pointer<T>, Form> {
    using exact = T *;
    using type =
        choose<Form == ANY_WAY || same<T, void>, any_suited<passed_pointer<T>, false>, T *>;
};

struct no_kernel {};

// `Trials` calls the kernels' twins, each of which returns its kernel's type.
template <class Trials, int Form = AS_NATIVE> constexpr auto resolve() {
    if constexpr (Form == AS_NATIVE && requires { Trials::template nd_bare<Form>(); })
        return decltype(Trials::template nd_bare<Form>())();
    else if constexpr (Form > AS_NATIVE && requires { Trials::template nd_braced<Form>(); })
        return decltype(Trials::template nd_braced<Form>())();
    else if constexpr (Form < ANY_WAY)
        return resolve<Trials, Form + 1>();
    else
        return no_kernel{};
}

template <class Kernel, bool IsUnique> struct choice { Kernel nd_kernel; };

// One function is taken as it is. Otherwise the arguments' own types choose, or failing that, what
// they can become.
template <class Trials, class... Passed> struct call {
    using exact = void (*)(typename tried<Passed, AS_NATIVE>::exact...);
    using resolved = decltype(resolve<Trials>());

    template <class... Parameters>
    static constexpr choice<void (*)(Parameters...), true> nd_pick(void (*kernel)(Parameters...),
                                                                   int, int) {
        return {kernel};
    }
    static constexpr choice<exact, false> nd_pick(exact kernel, int, long) { return {kernel}; }
    static constexpr choice<resolved, false> nd_pick(resolved kernel, long, long) {
        return {kernel};
    }
};

// ---- Default arguments

template <class Function> struct only_parameter;
template <class Parameter> struct only_parameter<void(Parameter)> { using type = Parameter; };

ND_FN constexpr unsigned padded(unsigned long bytes) {
    return unsigned(bytes + NDK_DEFAULT_STEP - 1) / NDK_DEFAULT_STEP * NDK_DEFAULT_STEP;
}

struct filler {
    unsigned char *at;
    int missing;

    // `Function` has the one parameter, which is so many `from_end`.
    template <class Function>
    ND_FN void nd_put(int from_end, typename only_parameter<Function>::type value) {
        if (from_end > missing) return;
        memcpy(at, (const void *)&value, sizeof value);
        at += padded(sizeof value);
    }
};

template <class Defaults, class Kernel> constexpr int count_defaults() {
    if constexpr (requires { Defaults::nd_fill(Kernel(), filler{}); })
        return decltype(Defaults::nd_fill(Kernel(), filler{}))::value;
    else
        return 0;
}

// ---- The table

template <class Parameter> struct target_of { using type = Parameter; };
template <class T> struct target_of<T *> { using type = T; };
template <class T, int N> struct target_of<view<T, N>> { using type = T; };

template <class Parameter> constexpr ndk_raw_parameter describe() {
    using Target = typename target_of<Parameter>::type;
    if constexpr (sized<Target>)
        return {sizeof(Parameter), sizeof(Target), alignof(Target), same<Target, const Target>};
    else
        return {sizeof(Parameter), 1, 1, false};
}

template <class... Types> struct list {};

template <class... Parameters, class... Passed>
constexpr void find_ways(unsigned char *, list<Parameters...>, list<Passed...>) {}
template <class Parameter, class... Parameters, class First, class... Passed>
constexpr void find_ways(unsigned char *ways, list<Parameter, Parameters...>,
                         list<First, Passed...>) {
    *ways = way<Parameter, First>;
    find_ways(ways + 1, list<Parameters...>{}, list<Passed...>{});
}

template <class Call, class Choice, class Defaults> struct plan;
template <class Trials, class... Passed, class... Parameters, bool IsUnique, class Defaults>
struct plan<call<Trials, Passed...>, choice<void (*)(Parameters...), IsUnique>, Defaults> {
    using kernel = void (*)(Parameters...);
    static constexpr int count = sizeof...(Parameters), missing = count - int(sizeof...(Passed));
    static constexpr bool nd_is_complete = count <= NDK_MAX_PARAMETERS && missing >= 0 &&
                                           missing <= count_defaults<Defaults, kernel>();

    static constexpr ndk_raw_table nd_table() {
        ndk_raw_table table{{}, count, IsUnique, {}};
        const ndk_raw_parameter all[] = {describe<bare<Parameters>>()..., {}};
        const bool pointers[] = {is_pointer<bare<Parameters>>..., false};
        find_ways(table.ways, list<bare<Parameters>...>{}, list<Passed...>{});
        for (int i = 0; i < count && nd_is_complete; i++) {
            table.parameters[i] = all[i];
            // A default may be the address of a variable of this very module.
            if (i >= count - missing && pointers[i]) table.is_unique = false;
        }
        return table;
    }

    static constexpr bool nd_suits(int i) {
        return !nd_is_complete || nd_table().ways[i] != NDK_MISMATCH;
    }

    struct nd_values {
        unsigned char bytes[(padded(sizeof(Parameters)) + ... + 1)];
    };
    static ND_FN nd_values nd_defaults() {
        nd_values values{};
        if constexpr (nd_is_complete && missing > 0)
            Defaults::nd_fill(kernel(), filler{values.bytes, missing});
        return values;
    }
};

// ---- Variables

template <class Variable, class Struct> constexpr ndk_variable describe_variable() {
    if constexpr (sized<Variable>) {
        using Item = item<Variable>;
        using Scalar = choose<is_pointer<Item>, uint64_t, scalar_in<Item>>;
        return {sizeof(Variable),
                sizeof(Item),
                way_of_scalar<Scalar>(),
                same<Scalar, char>,
                same<Variable, const Variable>,
                stands_for<Struct, Item>()};
    } else {
        return {};
    }
}

} // namespace nd::raw

// The names that generated text uses, after the user's macros.
template <class T, int N> using nd_raw_view = nd::raw::passed_view<T, N>;
template <class T> using nd_raw_pointer = nd::raw::passed_pointer<T>;
template <class Passed, int Form> typename nd::raw::tried<Passed, Form>::type nd_raw_as();
template <class Trials, class... Passed> using nd_raw_call_of = nd::raw::call<Trials, Passed...>;
template <class Call, class Choice, class Defaults>
using nd_raw_plan_of = nd::raw::plan<Call, Choice, Defaults>;
template <int Count> using nd_raw_count = nd::constant<Count>;
using nd_raw_filler = nd::raw::filler;
using nd_raw_never = nd::raw::no_kernel;
template <class Variable, class Struct> constexpr ndk_variable nd_raw_variable() {
    return nd::raw::describe_variable<Variable, Struct>();
}

// These are declared even where a kernel's #if is false.
#define ND_RAW_NAMES_                                                                              \
    template <class> void nd_raw_twin(nd_raw_never);                                               \
    template <class> void nd_raw_fill(nd_raw_never);

// A default need not be a constant, so it is worked out when the code is loaded.
#if defined(__CUDACC_RTC__) || defined(__NVCC__)
#define ND_RAW_DEFAULTS_(plan)                                                                     \
    extern "C" {                                                                                   \
    __device__ plan::nd_values nd_raw_defaults;                                                    \
    __global__ void nd_raw_setup() { nd_raw_defaults = plan::nd_defaults(); }                      \
    }
#else
#define ND_RAW_DEFAULTS_(plan)                                                                     \
    extern "C" {                                                                                   \
    ND_FOR_HOST_ plan::nd_values nd_raw_defaults = plan::nd_defaults();                            \
    }
#endif

#endif
