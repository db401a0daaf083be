// nd::rng: random numbers inside a kernel, the same on every device.
#ifndef NDCUDA_RNG_CUH
#define NDCUDA_RNG_CUH

#include "ndcuda/view.cuh"

namespace nd {
namespace detail {

// Philox4x32-10 (Salmon and others, 2011), with the counter and key laid out as cuRAND does.
ND_FN vec<uint32_t, 4> philox(uint64_t seed, uint64_t stream, uint64_t block) {
    vec<uint32_t, 4> c{block, block >> 32, stream, stream >> 32};
    vec<uint32_t, 2> key{seed, seed >> 32};
    ND_UNROLL
    for (int round = 0; round < 10; round++) {
        uint64_t p = uint64_t(0xd2511f53) * c.x, q = uint64_t(0xcd9e8d57) * c.z;
        c = {uint32_t(q >> 32) ^ c.y ^ key.x, q, uint32_t(p >> 32) ^ c.w ^ key.y, p};
        key = {key.x + 0x9e3779b9, key.y + 0xbb67ae85};
    }
    return c;
}

// The high half of a product of two words.
template <class Word> ND_FN Word scale_word(Word word, uint64_t range) {
    if constexpr (sizeof(Word) == 4) return Word(word * range >> 32);
#ifdef __CUDA_ARCH__
    return Word(__umul64hi(word, range));
#else
    return Word(static_cast<__uint128_t>(word) * range >> 64);
#endif
}

// A word as a float or double in [0, 1).
template <class T, class Word> ND_FN T unit_interval(Word word) {
    if constexpr (sizeof(T) == 4)
        return float(int32_t(word >> (8 * sizeof(Word) - 24))) * 0x1p-24f;
    else
        return sizeof(Word) == 4 ? double(word) * 0x1p-32 : double(int64_t(word >> 11)) * 0x1p-53;
}

// The next two are series in plain arithmetic, which the CPU makes vectors of, and which give the
// same bits on every device.

// For a normal float. With x = 2^e m and m near 1, log m is 2 atanh((m - 1) / (m + 1)).
ND_FN float plain_log(float x) {
    const int e = (bits_as<int32_t>(x) - bits_as<int32_t>(float(M_SQRT1_2))) >> 23;
    const auto m = bits_as<float>(bits_as<int32_t>(x) - e * (1 << 23));
    const float s = (m - 1) / (m + 1), q = s * s;
    return float(e) * float(M_LN2) +
           s * (2 + q * (2.f / 3 + q * (2.f / 5 + q * (2.f / 7 + q * (2.f / 9)))));
}

// The cosine and sine of `turn` / 2^32 of a circle, from those within an eighth of it.
ND_FN vec<float, 2> plain_circle(uint32_t turn) {
    const uint32_t quarter = (turn + (1U << 29)) >> 30;
    const float x = float(int32_t(turn - (quarter << 30))) * float(M_PI * 0x1p-31), q = x * x;
    const float c = 1 + q * (-1.f / 2 + q * (1.f / 24 + q * (-1.f / 720 + q * (1.f / 40320))));
    const float s =
        x + x * q * (-1.f / 6 + q * (1.f / 120 + q * (-1.f / 5040 + q * (1.f / 362880))));
    const float sign = quarter & 2 ? -1 : 1;
    return {sign * (quarter & 1 ? -s : c), sign * (quarter & 1 ? c : s)};
}

// A word as a float or double in (0, 1].
template <class T, class Word> ND_FN T above_zero(Word word) {
    return (T(word) + T(0.5)) * T(sizeof(Word) == 4 ? 0x1p-32 : 0x1p-64);
}

ND_FN vec<float, 2> plain_pair(float logarithm, uint32_t turn) {
    return sqrt(-2 * logarithm) * plain_circle(turn);
}

// Two standard normal values from two words, by the Box-Muller transform.
template <class T, class Word> ND_FN vec<T, 2> normal_pair(Word a, Word b) {
    const T unit = above_zero<T>(a);
    if constexpr (sizeof(T) == 4) {
        return plain_pair(plain_log(unit), b);
    } else {
        const T half_turns = 2 * unit_interval<T>(b) - 1;
#ifdef __CUDA_ARCH__
        vec<T, 2> circle; // cos and sin need local memory, and cospi and sinpi load from a table.
        sincospi(half_turns, &circle.y, &circle.x);
#else
        const vec<T, 2> circle{cos(M_PI * half_turns), sin(M_PI * half_turns)};
#endif
        return sqrt(-2 * log(unit)) * circle;
    }
}

template <class T> inline constexpr bool has_parts = vector<T>;
template <class T, int R, int C> inline constexpr bool has_parts<mat<T, R, C>> = true;

template <class T, class Draw> ND_FN T draw_parts(Draw draw) {
    if constexpr (vector<T>)
        return generate<length<T>>([&](int) { return draw(typename T::value_type{}); });
    else
        return T(draw(decltype(T::rows){}));
}

} // namespace detail

/// A stream of random numbers. `nd::rng rng(seed, i)` gives each index its own; pass another seed,
/// or a later offset, for each launch that should differ.
struct rng {
    /// The words of cuRAND's Philox after curand_init(seed, stream, offset).
    ND_FN rng(uint64_t seed, uint64_t stream, uint64_t offset = 0)
        : seed(seed), stream(stream), offset(offset) {
        if (offset % 4) words = detail::philox(seed, stream, offset / 4);
    }

    /// The stream is a hash of the index, so it does not depend on the domain's extent.
    template <int N>
    ND_FN rng(uint64_t seed, const index<N> &i, uint64_t offset = 0)
        : rng(seed, stream_of(i), offset) {}

    /// The next word; `bits<uint64_t>()` takes two.
    template <class Word = uint32_t> ND_FN Word bits() {
        if constexpr (sizeof(Word) == 8) {
            uint64_t low = bits();
            return low | uint64_t(bits()) << 32;
        } else {
            if (offset++ % 4 == 0) words = detail::philox(seed, stream, (offset - 1) / 4);
            const unsigned k = (offset - 1) % 4;
            const uint32_t x = words.x, y = words.y, z = words.z, w = words.w;
            return k == 0 ? x : k == 1 ? y : k == 2 ? z : w;
        }
    }

    /// In [0, 1), in any floating type. A half is the nearest below 1 to the float. A vector or
    /// matrix gets what so many calls would give, in order.
    template <class T = float> ND_FN T uniform() {
        if constexpr (detail::has_parts<T>)
            return detail::draw_parts<T>([&](auto part) { return uniform<decltype(part)>(); });
        else if constexpr (detail::is_active<T>)
            return uniform<decltype(T().held.value)>();
        else if constexpr (floating<T> && sizeof(T) == 2)
            return T(nd::min(uniform(), detail::same<T, f16> ? 1 - 0x1p-11f : 1 - 0x1p-8f));
        else
            return detail::unit_interval<T>(bits<detail::unsigned_of<sizeof(T)>>());
    }

    /// With mean 0 and deviation 1, in the same types.
    template <class T = float> ND_FN T normal() {
        if constexpr (detail::has_parts<T>) {
            return detail::draw_parts<T>([&](auto part) { return normal<decltype(part)>(); });
        } else if constexpr (detail::is_active<T>) {
            return normal<decltype(T().held.value)>();
        } else {
            using Real = detail::choose<floating<T> && sizeof(T) == 2, float, T>;
            auto first = bits<detail::unsigned_of<sizeof(Real)>>();
            return T(detail::normal_pair<Real>(first, bits<decltype(first)>()).x);
        }
    }

    /// In [low, high).
    ND_FN int64_t integer(int64_t low, int64_t high) {
        return int64_t(uint64_t(low) +
                       detail::scale_word(bits<uint64_t>(), uint64_t(high) - uint64_t(low)));
    }

  private:
    uint64_t seed, stream, offset;
    vec<uint32_t, 4> words{};

    template <int N> ND_FN static uint64_t stream_of(const index<N> &i) {
        uint64_t hash = 1;
        ND_UNROLL
        for (int axis = 0; axis < N; axis++) {
            hash = (hash + uint64_t(i[axis])) * 0x9e3779b97f4a7c15;
            hash ^= hash >> 29;
        }
        return hash;
    }
};

} // namespace nd

#endif
