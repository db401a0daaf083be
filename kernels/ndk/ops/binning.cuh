// Which bin of a histogram a value belongs in.
#ifndef NDCUDA_BINNING_CUH
#define NDCUDA_BINNING_CUH

#include "ndk/parts/convert.cuh"
#include "ndk/shared/histogram.h"

namespace nd::ops {

// As in NumPy, the edges are rounded to the type of floating data, and they decide; a product only
// finds where to look. Edges that would round together stay doubles, and if even those would, the
// product decides.
template <class T, int Edges> struct binning {
    using Edge = choose<floating<T> && Edges == NDK_OWN_EDGES, T, double>;
    using Number = decltype(+Edge());
    ndk_bins bins;

    ND_FN Number edge(int k) const { return +Edge(bins.low + k * bins.step); }
    ND_FN bool covers(Number x) const {
        return (x >= +Edge(bins.low)) & (x <= +Edge(bins.high)) & (fabs(x) < INFINITY);
    }
    ND_FN int guess(Number x) const {
        const double place = Edges == NDK_NO_EDGES
                                 ? (x - bins.low) / (bins.high - bins.low) * bins.count
                                 : (x - bins.low) * bins.scale,
                     last = bins.count - 1;
        return int(place > 0 ? (place < last ? place : last) : 0);
    }
    // -1 or 1 if the value belongs below or above bin k.
    ND_FN int miss(Number x, int k) const {
        if constexpr (Edges == NDK_NO_EDGES) return 0;
        return ((k < bins.count - 1) & (x >= edge(k + 1))) - ((k > 0) & (x < edge(k)));
    }

    // The bin, or -1.
    ND_FN int operator()(T value) const {
        const Number x = +Edge(value);
        if (!covers(x)) return -1;
        int k = guess(x);
        while (const int step = miss(x, k)) k += step;
        return k;
    }

    // The same with no branch, for vectors. Sets `unsure` if the answer may be wrong.
    ND_FN int quickly(T value, int &unsure) const {
        const Number x = +Edge(value);
        const int k = guess(x), inside = covers(x);
        unsure |= miss(x, k) & inside;
        return k | (inside - 1);
    }
};

#ifndef __CUDA_ARCH__
// The bins of floats by arithmetic in float, for values that are clearly off every edge.
struct rough_binning {
    float low, scale, end, clear;
    bool is_usable;

    // The margin, in bins, covers the rounding of the edges, of `low` and of each step below.
    ND_FN explicit rough_binning(const ndk_bins &bins)
        : low(float(bins.low)), scale(float(bins.scale)), end(float(bins.count) + 1.5f) {
        const double margin =
            0x1p-21 * (max(fabs(bins.low), fabs(bins.high)) * bins.scale + bins.count + 2);
        is_usable = margin < 0x1p-9 && bins.scale > 0x1p-100 && bins.scale < 0x1p100;
        clear = float(0.5 - margin);
    }

    // From -1, for what is below the bins or NaN, to their count.
    ND_FN int operator()(float x, int &unsure) const {
        float place = (x - low) * scale + 1;
        place = place > 0.5f ? place : 0.5f, place = place < end ? place : end;
        const int slot = int(place);
        unsure |= -(fabs(place - float(slot) - 0.5f) > clear);
        return slot - 1;
    }
};
#else
// The same from a table in shared memory, with no FP64 unless the values have 64 bits. Entry k is
// the least number in bin k, and the last is the least above all bins. A value's slot is the number
// of entries that it reaches: its bin plus 1, with slots at both ends for what is not counted.
template <class T, int Edges> struct bin_table {
    static constexpr bool whole = integer<T> && sizeof(T) == 4;
    using Number = choose<whole, int64_t, choose<sizeof(T) == 8, double, float>>;
    using Entry = choose<whole, T, Number>;
    using Real = choose<sizeof(T) == 8, double, float>;
    const Entry *entries;
    Number origin;
    Real scale;
    int reachable = 0; // The entries after these are too great for a T.
    bool guesses_well;

    // All threads of the block take part.
    ND_FN bin_table(const ndk_bins &bins, Entry *memory)
        : entries(memory), origin(at_least(bins.low)), scale(Real(bins.scale)) {
        const binning<T, Edges> exact{bins};
        const Number top = above(+typename binning<T, Edges>::Edge(bins.high));
        bool well = true;
#pragma unroll 1
        for (int k = threadIdx.x; k - int(threadIdx.x) <= bins.count; k += NDK_THREADS) {
            const Number entry = k < bins.count ? min(at_least(exact.edge(k)), top) : top;
            bool fits = k <= bins.count;
            if constexpr (whole) fits &= entry <= greatest<T>;
            if (fits) memory[k] = convert<Entry>(entry), well &= nearest(entry) == k;
            reachable += __syncthreads_count(fits);
        }
        guesses_well = __syncthreads_and(well) && reachable > 0;
    }

    // The guess never falls as x rises. So if it is right for each entry, one comparison settles
    // it.
    ND_FN int slot_by_guess(Entry x) const {
        const unsigned k = min(nearest(x), unsigned(reachable - 1));
        return k + (x >= entries[k]);
    }

    ND_FN int slot(Entry x) const {
        if (guesses_well) return slot_by_guess(x);
        int low = 0;
        for (int high = reachable; low < high;) {
            const int middle = (low + high) / 2;
            if (x >= entries[middle])
                low = middle + 1;
            else
                high = middle;
        }
        return low;
    }

  private:
    ND_FN unsigned nearest(Number x) const {
        return __float2uint_rn(float(Real(x - origin) * scale));
    }

    // The least finite Number that is not below an edge, and the least Number above one.
    static ND_FN Number at_least(double edge) {
        if constexpr (whole)
            return int64_t(ceil(clamp(edge, -0x1p40, 0x1p40)));
        else if constexpr (sizeof(T) == 8)
            return edge;
        else
            return fmaxf(__double2float_ru(edge), -0x1.fffffep127f);
    }
    static ND_FN Number above(double edge) {
        if constexpr (whole)
            return at_least(floor(edge) + 1);
        else if constexpr (sizeof(T) == 8)
            return ::nextafter(edge, double(INFINITY));
        else
            return ::nextafterf(__double2float_rd(edge), INFINITY);
    }
};
#endif

} // namespace nd::ops

#endif
