// Philox in the CPU's vectors. The compiler's own code for ndcuda/rng.cuh spends most of its time
// moving halves of products between lanes; here each word keeps a lane of 64 bits to itself.
#ifndef NDCUDA_PHILOX_CPU_CUH
#define NDCUDA_PHILOX_CPU_CUH

#include "ndk/parts/simd.cuh"

namespace nd::ops {

// The products of the lanes' low halves.
ND_FN simd<uint64_t> multiply_halves(simd<uint64_t> a, simd<uint64_t> b) {
#if defined(__AVX2__)
    asm("vpmuludq %2, %1, %0" : "=v"(a) : "v"(a), "v"(b));
#elif defined(__x86_64__)
    asm("pmuludq %1, %0" : "+x"(a) : "x"(b));
#else
    a = (a & 0xffffffff) * (b & 0xffffffff);
#endif
    return a;
}

// Stream 0 of a seed.
struct philox_vectors {
    using Lanes = simd<uint64_t>;
    static constexpr int lanes = vector_bytes / 8, chains = 2, rounds = 10;
    static constexpr int together = lanes * chains; // Draws, of four words each.
    Lanes keys[rounds][2], ramp;

    ND_FN explicit philox_vectors(uint64_t seed) {
        for (uint32_t round = 0; round < rounds; round++) {
            keys[round][0] = Lanes{} + (uint32_t(seed) + round * 0x9e3779b9);
            keys[round][1] = Lanes{} + (uint32_t(seed >> 32) + round * 0xbb67ae85);
        }
        for (int k = 0; k < lanes; k++) ramp[k] = k;
    }

    ND_FN void draw(uint32_t *words, uint64_t first) const {
        Lanes x[chains], y[chains], z[chains] = {}, w[chains] = {};
        ND_UNROLL
        for (int k = 0; k < chains; k++)
            x[k] = ramp + first + uint64_t(k) * lanes, y[k] = x[k] >> 32;
        ND_UNROLL
        for (const auto &key : keys) {
            ND_UNROLL
            for (int k = 0; k < chains; k++) {
                const Lanes p = multiply_halves(x[k], Lanes{} + 0xd2511f53),
                            q = multiply_halves(z[k], Lanes{} + 0xcd9e8d57);
                x[k] = (q >> 32) ^ (y[k] ^ key[0]), y[k] = q;
                z[k] = (p >> 32) ^ (w[k] ^ key[1]), w[k] = p;
            }
        }
        ND_UNROLL
        for (int k = 0; k < chains; k++) {
            const Lanes front = paired(x[k], y[k]), back = paired(z[k], w[k]);
            const Lanes both[] = {
                shuffle(front, back, [](int l) { return l % 2 * lanes + l / 2; }),
                shuffle(front, back, [](int l) { return l % 2 * lanes + (lanes + l) / 2; })};
            memcpy(words + 4L * lanes * k, &both[0], sizeof(Lanes));
            memcpy(words + 4L * lanes * k + 2L * lanes, &both[1], sizeof(Lanes));
        }
    }

  private:
    static ND_FN Lanes paired(Lanes low, Lanes high) {
        return Lanes(shuffle(simd<uint32_t>(low), simd<uint32_t>(high << 32),
                             [](int l) { return l % 2 * 2 * lanes + l; }));
    }
};

} // namespace nd::ops

#endif
