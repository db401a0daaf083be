/* The machinery behind the literals and variadic calls that the other headers document. Names that
 * end in an underscore are private. */
#ifndef NDCUDA_MACROS_H
#define NDCUDA_MACROS_H

#ifndef NDCUDA_H
#error "Include ndcuda.h, not this file."
#endif

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void nd_check_(nd_status status, const char *file, int line) {
    if (status == ND_OK) return;
    fprintf(stderr, "%s:%d: %s: %s\n", file, line, nd_status_name(status), nd_last_error());
    exit(EXIT_FAILURE);
}

static inline nd_arg nd_arg_of_(nd_arg_kind kind, const nd_type *type, const void *bytes,
                                size_t size) {
    nd_arg arg;
    arg.kind = kind;
    arg.type = type;
    memcpy(&arg.as, bytes, size);
    return arg;
}

static inline nd_arg nd_value_(const nd_type *type, const void *element) {
    return nd_arg_of_(ND_ARG_VALUE, type, &element, sizeof element);
}

#define ND_VALUE(type, ...) nd_value_((type), (__VA_ARGS__))

/* C picks a tagging function by _Generic, and C++ by overloading. */
#ifdef __cplusplus
#define ND_TAGGER_(name) nd_tag_
#define ND_NO_TYPE_ nullptr
#else
#define ND_TAGGER_(name) nd_tag_##name##_
#define ND_NO_TYPE_ NULL
#endif
#define ND_TAG_(name, c_type, kind, type)                                                          \
    static inline nd_arg ND_TAGGER_(name)(c_type x) { return nd_arg_of_(kind, type, &x, sizeof x); }

ND_TAG_(view, nd_view, ND_ARG_VIEW, ND_NO_TYPE_)
ND_TAG_(index, nd_index, ND_ARG_INDEX, ND_NO_TYPE_)
ND_TAG_(extent, nd_extent, ND_ARG_EXTENT, ND_NO_TYPE_)
ND_TAG_(boolean, bool, ND_ARG_SCALAR, nd_bool)
ND_TAG_(char, char, ND_ARG_SCALAR, '\xff' < 0 ? nd_i8 : nd_u8)
ND_TAG_(schar, signed char, ND_ARG_SCALAR, nd_i8)
ND_TAG_(uchar, unsigned char, ND_ARG_SCALAR, nd_u8)
ND_TAG_(short, short, ND_ARG_SCALAR, nd_i16)
ND_TAG_(ushort, unsigned short, ND_ARG_SCALAR, nd_u16)
ND_TAG_(int, int, ND_ARG_SCALAR, nd_i32)
ND_TAG_(uint, unsigned, ND_ARG_SCALAR, nd_u32)
ND_TAG_(long, long, ND_ARG_SCALAR, nd_i64)
ND_TAG_(ulong, unsigned long, ND_ARG_SCALAR, nd_u64)
ND_TAG_(llong, long long, ND_ARG_SCALAR, nd_i64)
ND_TAG_(ullong, unsigned long long, ND_ARG_SCALAR, nd_u64)
ND_TAG_(float, float, ND_ARG_SCALAR, nd_f32)
ND_TAG_(double, double, ND_ARG_SCALAR, nd_f64)
static inline nd_arg ND_TAGGER_(arg)(nd_arg x) { return x; }
static inline nd_arg ND_TAGGER_(grid)(nd_point_grid x) { return ND_TAGGER_(view)(x.memory_); }

ND_TAG_(pointer, const void *, ND_ARG_POINTER, ND_NO_TYPE_)
ND_TAG_(floats, const float *, ND_ARG_POINTER, nd_f32)
ND_TAG_(doubles, const double *, ND_ARG_POINTER, nd_f64)
ND_TAG_(ints, const int *, ND_ARG_POINTER, nd_i32)
ND_TAG_(uints, const unsigned *, ND_ARG_POINTER, nd_u32)

/* ND_MAP_(f, c, skipped, x, y) is `f(c, x), f(c, y),`. The skipped argument keeps `...` from ever
 * being empty, which C11 forbids. */
#define ND_FIRST_(first, ...) first
#define ND_PASTE_(a, b, c) a##b##c
#define ND_JOIN_(a, b, c) ND_PASTE_(a, b, c)
#define ND_PICK_(_1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, _16, _17, _18,  \
                 _19, _20, _21, _22, _23, _24, _25, _26, _27, _28, _29, _30, _31, _32, _33, n,     \
                 ...)                                                                              \
    n
#define ND_COUNT_(...)                                                                             \
    ND_PICK_(__VA_ARGS__, 33, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16,  \
             15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, ~)
#define ND_MAP_(f, c, ...) ND_JOIN_(ND_MAP_, ND_COUNT_(__VA_ARGS__), _)(f, c, __VA_ARGS__)
// clang-format off
#define ND_MAP_1_(f, c, skipped)
#define ND_MAP_2_(f, c, skipped, ...) f(c, ND_FIRST_(__VA_ARGS__, ~)), ND_MAP_1_(f, c, __VA_ARGS__)
#define ND_MAP_3_(f, c, skipped, ...) f(c, ND_FIRST_(__VA_ARGS__, ~)), ND_MAP_2_(f, c, __VA_ARGS__)
#define ND_MAP_4_(f, c, skipped, ...) f(c, ND_FIRST_(__VA_ARGS__, ~)), ND_MAP_3_(f, c, __VA_ARGS__)
#define ND_MAP_5_(f, c, skipped, ...) f(c, ND_FIRST_(__VA_ARGS__, ~)), ND_MAP_4_(f, c, __VA_ARGS__)
#define ND_MAP_6_(f, c, skipped, ...) f(c, ND_FIRST_(__VA_ARGS__, ~)), ND_MAP_5_(f, c, __VA_ARGS__)
#define ND_MAP_7_(f, c, skipped, ...) f(c, ND_FIRST_(__VA_ARGS__, ~)), ND_MAP_6_(f, c, __VA_ARGS__)
#define ND_MAP_8_(f, c, skipped, ...) f(c, ND_FIRST_(__VA_ARGS__, ~)), ND_MAP_7_(f, c, __VA_ARGS__)
#define ND_MAP_9_(f, c, skipped, ...) f(c, ND_FIRST_(__VA_ARGS__, ~)), ND_MAP_8_(f, c, __VA_ARGS__)
#define ND_MAP_10_(f, c, skipped, ...) f(c, ND_FIRST_(__VA_ARGS__, ~)), ND_MAP_9_(f, c, __VA_ARGS__)
#define ND_MAP_11_(f, c, skipped, ...) f(c, ND_FIRST_(__VA_ARGS__, ~)), ND_MAP_10_(f, c, __VA_ARGS__)
#define ND_MAP_12_(f, c, skipped, ...) f(c, ND_FIRST_(__VA_ARGS__, ~)), ND_MAP_11_(f, c, __VA_ARGS__)
#define ND_MAP_13_(f, c, skipped, ...) f(c, ND_FIRST_(__VA_ARGS__, ~)), ND_MAP_12_(f, c, __VA_ARGS__)
#define ND_MAP_14_(f, c, skipped, ...) f(c, ND_FIRST_(__VA_ARGS__, ~)), ND_MAP_13_(f, c, __VA_ARGS__)
#define ND_MAP_15_(f, c, skipped, ...) f(c, ND_FIRST_(__VA_ARGS__, ~)), ND_MAP_14_(f, c, __VA_ARGS__)
#define ND_MAP_16_(f, c, skipped, ...) f(c, ND_FIRST_(__VA_ARGS__, ~)), ND_MAP_15_(f, c, __VA_ARGS__)
#define ND_MAP_17_(f, c, skipped, ...) f(c, ND_FIRST_(__VA_ARGS__, ~)), ND_MAP_16_(f, c, __VA_ARGS__)
#define ND_MAP_18_(f, c, skipped, ...) f(c, ND_FIRST_(__VA_ARGS__, ~)), ND_MAP_17_(f, c, __VA_ARGS__)
#define ND_MAP_19_(f, c, skipped, ...) f(c, ND_FIRST_(__VA_ARGS__, ~)), ND_MAP_18_(f, c, __VA_ARGS__)
#define ND_MAP_20_(f, c, skipped, ...) f(c, ND_FIRST_(__VA_ARGS__, ~)), ND_MAP_19_(f, c, __VA_ARGS__)
#define ND_MAP_21_(f, c, skipped, ...) f(c, ND_FIRST_(__VA_ARGS__, ~)), ND_MAP_20_(f, c, __VA_ARGS__)
#define ND_MAP_22_(f, c, skipped, ...) f(c, ND_FIRST_(__VA_ARGS__, ~)), ND_MAP_21_(f, c, __VA_ARGS__)
#define ND_MAP_23_(f, c, skipped, ...) f(c, ND_FIRST_(__VA_ARGS__, ~)), ND_MAP_22_(f, c, __VA_ARGS__)
#define ND_MAP_24_(f, c, skipped, ...) f(c, ND_FIRST_(__VA_ARGS__, ~)), ND_MAP_23_(f, c, __VA_ARGS__)
#define ND_MAP_25_(f, c, skipped, ...) f(c, ND_FIRST_(__VA_ARGS__, ~)), ND_MAP_24_(f, c, __VA_ARGS__)
#define ND_MAP_26_(f, c, skipped, ...) f(c, ND_FIRST_(__VA_ARGS__, ~)), ND_MAP_25_(f, c, __VA_ARGS__)
#define ND_MAP_27_(f, c, skipped, ...) f(c, ND_FIRST_(__VA_ARGS__, ~)), ND_MAP_26_(f, c, __VA_ARGS__)
#define ND_MAP_28_(f, c, skipped, ...) f(c, ND_FIRST_(__VA_ARGS__, ~)), ND_MAP_27_(f, c, __VA_ARGS__)
#define ND_MAP_29_(f, c, skipped, ...) f(c, ND_FIRST_(__VA_ARGS__, ~)), ND_MAP_28_(f, c, __VA_ARGS__)
#define ND_MAP_30_(f, c, skipped, ...) f(c, ND_FIRST_(__VA_ARGS__, ~)), ND_MAP_29_(f, c, __VA_ARGS__)
#define ND_MAP_31_(f, c, skipped, ...) f(c, ND_FIRST_(__VA_ARGS__, ~)), ND_MAP_30_(f, c, __VA_ARGS__)
#define ND_MAP_32_(f, c, skipped, ...) f(c, ND_FIRST_(__VA_ARGS__, ~)), ND_MAP_31_(f, c, __VA_ARGS__)
#define ND_MAP_33_(f, c, skipped, ...) f(c, ND_FIRST_(__VA_ARGS__, ~)), ND_MAP_32_(f, c, __VA_ARGS__)
// clang-format on

#define ND_MEMBER(name, ...) (name, (__VA_ARGS__))
#define ND_UNPACK_(...) __VA_ARGS__
#define ND_APPLY_(f, ...) f(__VA_ARGS__)
#define ND_MEMBER_OF_(c_type, member) ND_APPLY_(ND_MEMBER_INFO_, c_type, ND_UNPACK_ member)
#define ND_MEMBER_INFO_(c_type, name, type)                                                        \
    { #name, type, offsetof(c_type, name), ND_MEMBER_SIZE_(c_type, name) }

#ifndef __cplusplus

#define ND_RANK_(...) ((int)(sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)))
#define ND_EXTENT(...) ((nd_extent){ND_RANK_(__VA_ARGS__), {__VA_ARGS__}})
#define ND_INDEX(...) ((nd_index){ND_RANK_(__VA_ARGS__), {__VA_ARGS__}})
#define ND_SCALAR ((nd_extent){0, {0}})
#define ND_NO_INDEX ((nd_index){0, {0}})
#define ND_DEFAULT_QUEUE ((nd_queue){ND_OK, 0, {0}})

#define ND_MEMBER_SIZE_(c_type, name) sizeof(((c_type *)0)->name)
#define ND_STRUCT(c_type, ...)                                                                     \
    nd_struct(#c_type, sizeof(c_type),                                                             \
              (const nd_member_info[]){ND_MAP_(ND_MEMBER_OF_, c_type, ~, __VA_ARGS__)},            \
              ND_COUNT_(__VA_ARGS__))

ND_TAG_(cfloat, float _Complex, ND_ARG_SCALAR, nd_c64)
ND_TAG_(cdouble, double _Complex, ND_ARG_SCALAR, nd_c128)

// clang-format off
#define ND_ARG(x) _Generic((x),                                                                    \
    nd_view: nd_tag_view_, nd_index: nd_tag_index_, nd_extent: nd_tag_extent_,                     \
    nd_arg: nd_tag_arg_, nd_point_grid: nd_tag_grid_, bool: nd_tag_boolean_, char: nd_tag_char_,   \
    signed char: nd_tag_schar_, unsigned char: nd_tag_uchar_,                                      \
    short: nd_tag_short_, unsigned short: nd_tag_ushort_, int: nd_tag_int_, unsigned: nd_tag_uint_,\
    long: nd_tag_long_, unsigned long: nd_tag_ulong_,                                              \
    long long: nd_tag_llong_, unsigned long long: nd_tag_ullong_,                                  \
    float: nd_tag_float_, double: nd_tag_double_,                                                  \
    float _Complex: nd_tag_cfloat_, double _Complex: nd_tag_cdouble_,                  \
    float *: nd_tag_floats_, const float *: nd_tag_floats_,                                        \
    double *: nd_tag_doubles_, const double *: nd_tag_doubles_,                                    \
    int *: nd_tag_ints_, const int *: nd_tag_ints_,                                                \
    unsigned *: nd_tag_uints_, const unsigned *: nd_tag_uints_, default: nd_tag_pointer_)(x)
// clang-format on

/* Expands `first, x, y` to `first, 2, {ND_ARG(x), ND_ARG(y)}`. */
#define ND_ARG_OF_(unused, x) ND_ARG(x)
#define ND_ARGS_(...)                                                                              \
    ND_FIRST_(__VA_ARGS__, ~), ND_COUNT_(__VA_ARGS__) - 1, (const nd_arg[]) {                      \
        ND_MAP_(ND_ARG_OF_, ~, __VA_ARGS__) nd_tag_int_(0)                                         \
    }

#define nd_fill(to, value) nd_fill_arg((to), ND_ARG(value))
#define nd_for_each(kernel, ...) nd_for_each_args((kernel), ND_ARGS_(__VA_ARGS__))
#define nd_launch(...) ND_LAUNCH_(__VA_ARGS__)
#define ND_LAUNCH_(kernel, blocks, threads, ...)                                                   \
    nd_launch_args((kernel), (blocks), (threads), ND_ARGS_(__VA_ARGS__))
#define nd_eval(to, ...) nd_eval_args((to), ND_ARGS_(__VA_ARGS__))
#define nd_reduce_eval(to, op, ...) nd_reduce_eval_args((to), (op), ND_ARGS_(__VA_ARGS__))
#define nd_emit(kernel, type, ...) nd_emit_args((kernel), (type), ND_ARGS_(__VA_ARGS__))

#else

template <class List, class... Values> constexpr List nd_list_(Values... values) {
    return List{static_cast<int>(sizeof...(values)), {static_cast<int64_t>(values)...}};
}

#define ND_EXTENT(...) (nd_list_<nd_extent>(__VA_ARGS__))
#define ND_INDEX(...) (nd_list_<nd_index>(__VA_ARGS__))
#define ND_SCALAR (nd_extent{})
#define ND_NO_INDEX (nd_index{})
#define ND_DEFAULT_QUEUE (nd_queue{})

template <int N>
const nd_type *nd_struct_(const char *name, size_t size, const nd_member_info (&members)[N]) {
    return nd_struct(name, size, members, N);
}

#define ND_MEMBER_SIZE_(c_type, name) sizeof(c_type::name)
#define ND_STRUCT(c_type, ...)                                                                     \
    nd_struct_(#c_type, sizeof(c_type), {ND_MAP_(ND_MEMBER_OF_, c_type, ~, __VA_ARGS__)})

#define ND_ARG(x) nd_tag_(x)

template <class Value> nd_status nd_fill(const nd_view &to, const Value &value) {
    return nd_fill_arg(to, nd_tag_(value));
}

template <class... Args>
nd_status nd_for_each(nd_kernel kernel, const nd_extent &domain, const Args &...args) {
    const nd_arg list[] = {nd_tag_(args)..., nd_tag_(0)};
    return nd_for_each_args(kernel, domain, sizeof...(args), list);
}

template <class... Args>
nd_status nd_launch(nd_kernel kernel, const nd_extent &blocks, const nd_extent &threads,
                    size_t shared_bytes, const Args &...args) {
    const nd_arg list[] = {nd_tag_(args)..., nd_tag_(0)};
    return nd_launch_args(kernel, blocks, threads, shared_bytes, sizeof...(args), list);
}

template <class... Args>
nd_status nd_eval(const nd_view &to, const char *expression, const Args &...args) {
    const nd_arg list[] = {nd_tag_(args)..., nd_tag_(0)};
    return nd_eval_args(to, expression, sizeof...(args), list);
}

template <class... Args>
nd_status nd_reduce_eval(const nd_view &to, nd_op op, const char *expression, const Args &...args) {
    const nd_arg list[] = {nd_tag_(args)..., nd_tag_(0)};
    return nd_reduce_eval_args(to, op, expression, sizeof...(args), list);
}

template <class... Args>
nd_ragged nd_emit(nd_kernel kernel, const nd_type *type, const nd_extent &domain,
                  const Args &...args) {
    const nd_arg list[] = {nd_tag_(args)..., nd_tag_(0)};
    return nd_emit_args(kernel, type, domain, sizeof...(args), list);
}

#endif
#endif
