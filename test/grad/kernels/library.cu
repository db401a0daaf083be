// The kernel library. Taking an address makes each of these leave a trail, which compiles quickly.
using vec2 = nd::vec<real, 2>;
using vec3 = nd::vec<real, 3>;
using mat2 = nd::mat<real, 2, 2>;
using mat3 = nd::mat<real, 3, 3>;

// These take `count` numbers from a row, and put any in one.
template <class T> T take(const real *&from) {
    T value;
    for (int k = 0; k < T::length; k++) value[k] = *from++;
    return value;
}
void put(real *&to, real value) { *to++ = value; }
void put(real *&to, nd::complex<real> value) { put(to, value.re), put(to, value.im); }
template <class T, int N> void put(real *&to, const nd::vec<T, N> &value) {
    for (int k = 0; k < N; k++) put(to, value[k]);
}
template <int N> void put(real *&to, const nd::mat<real, N, N> &value) { put(to, value.rows); }

void scalar_math(nd::index<1> i, auto out, auto in) {
    const real x = in(i[0], 0), y = in(i[0], 1), z = in(i[0], 2), small = x * real(0.7);
    real sine, cosine, whole, *to = &out(i[0], 0);
    sincos(x, &sine, &cosine);
    // clang-format off
    const real all[] = {
        sqrt(x), rsqrt(x), cbrt(x), exp(x), exp2(x), expm1(x), log(x), log2(x), log10(x), log1p(x),
        sin(x), cos(x), tan(x), asin(small), acos(small), atan(x), sinh(x), cosh(x), tanh(x),
        asinh(x), acosh(x + 1), atanh(small), erf(x), erfc(x), tgamma(x), lgamma(x), lgamma(-small),
        x * floor(3 * y), x * ceil(y), x * trunc(y), x * round(y), x * rint(y), fabs(x - y),
        abs(y - z), atan2(x, y), hypot(x, y), fmod(5 * x, y), copysign(x, y - z), pow(x, y),
        pow(-x, 3), pow(2, y), fmin(x, y), fmax(x, y), min(x, 1), max(z, y), clamp(x, y / 2, 1),
        std::sqrt(y), nd::exp(y), fma(x, y, z), exp10(x), sinpi(x), cospi(x), rcbrt(x), erfcx(x),
        erfinv(small), erfcinv(x), normcdf(x), normcdfinv(small), j0(x), j1(x), y0(x), y1(x),
        cyl_bessel_i0(x), cyl_bessel_i1(x), remainder(5 * x, y), fdim(x, y), rhypot(x, y),
        ldexp(x, 2), modf(3 * x, &whole), sine, cosine, x * isnan(y), x * lround(3 * y),
        nd::lerp(x, y, z), nd::lerp(x, y, 0)};
    // clang-format on
    for (real each : all) put(to, each);
}

// Each is in single precision, so it is checked against its twin in double.
void single_math(nd::index<1> i, auto out, auto in) {
    const real x = in(i[0], 0), y = in(i[0], 1);
    real *to = &out(i[0], 0);
    if constexpr (nd::detail::same<real, float>) {
        for (real each :
             nd::vec<real, 12>{sqrtf(x), powf(x, y), fminf(x, 0.7f), sinpif(x), fmaf(x, y, x),
                               __expf(x), __logf(x), __sinf(x), __cosf(x), __fdividef(x, y),
                               __powf(x, y), __saturatef(x)}
                 .at)
            put(to, each);
    } else {
        put(to, nd::vec<real, 12>{sqrt(x), pow(x, y), fmin(x, 0.7), sinpi(x), x * y + x, exp(x),
                                  log(x), sin(x), cos(x), x / y, pow(x, y), min(x, 1)});
    }
}

// The same for the rarest functions, each of which has a name for either precision.
template <class T> void put_rare(real *&to, T x, T y, T z) {
    T sine, cosine, quick_sine, quick_cosine;
    int power, low;
    // clang-format off
    if constexpr (nd::detail::same<T, float>) {
        sincospif(x, &sine, &cosine), __sincosf(y, &quick_sine, &quick_cosine);
        const T all[] = {
            __fadd_rd(x, 1), __fsub_ru(x, y), __fmul_rn(x, y), __fdiv_rz(x, y), __frcp_rn(x),
            __fsqrt_rn(x), __fmaf_rn(x, y, z), __fmaf_ieee_rz(x, 2, z), __frsqrt_rn(x), __tanhf(x),
            fdividef(x, y), norm3df(x, y, z), rnorm3df(x, y, 1), norm4df(x, y, z, x),
            rnorm4df(x, y, z, 2), nextafterf(x, y), scalbnf(x, 2), scalblnf(x, -1),
            frexpf(5 * x, &power), remquof(5 * x, y, &low), jnf(2, x), ynf(0, x),
            __double2float_rz(x * 2.0), x * (__float2int_rd(3 * y) + __float2ull_ru(y) + ilogbf(y) +
                                            logbf(z) + llroundf(y) + llrintf(z))};
        for (T each : all) put(to, each);
    } else {
        sincospi(x, &sine, &cosine), sincos(y, &quick_sine, &quick_cosine);
        const T all[] = {
            __dadd_rd(x, 1), __dsub_ru(x, y), __dmul_rn(x, y), __ddiv_rz(x, y), __drcp_rn(x),
            __dsqrt_rn(x), __fma_rn(x, y, z), __fma_rz(x, 2, z), rsqrt(x), tanh(x),
            fdivide(x, y), norm3d(x, y, z), rnorm3d(x, y, 1), norm4d(x, y, z, x),
            rnorm4d(x, y, z, 2), nextafter(x, y), scalbn(x, 2), scalbln(x, -1),
            frexp(5 * x, &power), remquo(5 * x, y, &low), jn(2, x), yn(0, x),
            x * 2, x * (__double2int_rd(3 * y) + __double2ull_ru(y) + ilogb(y) +
                        logb(z) + llround(y) + llrint(z))};
        for (T each : all) put(to, each);
    }
    // clang-format on
    put(to, nd::vec<real, 4>{sine, cosine, quick_sine, quick_cosine});
}

void rare_math(nd::index<1> i, auto out, auto in) {
    real *to = &out(i[0], 0);
    put_rare<real>(to, in(i[0], 0), in(i[0], 1), in(i[0], 2));
}

void geometry(nd::index<1> i, auto out, auto in) {
    const real *from = &in(i[0], 0);
    real *to = &out(i[0], 0);
    const vec3 a = take<vec3>(from), b = take<vec3>(from);
    const mat3 m =
        mat3{take<vec3>(from), take<vec3>(from), take<vec3>(from)} + nd::diagonal(vec3{3, 2, 1});
    const mat2 small{m(0, 0), m(0, 1), m(1, 0), m(1, 1)};
    nd::mat<real, 4, 4> large = nd::identity<real, 4>() * 3;
    for (int k = 0; k < 9; k++) large(k / 3 + k % 2, k % 4) += m(k / 3, k % 3);
    put(to,
        cross(a, b) + normalize(a) * dot(a, b) + sin(b) * 0.5 + max(a, b) + nd::lerp(a, b, a.x));
    put(to, norm(a) + norm_squared(b) + norm(m) + trace(m) + sum(nd::cast<int>(4 * a) * b));
    put(to, m * a + b * m), put(to, transpose(m) * m - outer(a, b));
    put(to, determinant(small) + determinant(m) + determinant(large));
    put(to, inverse(small)), put(to, inverse(m)), put(to, inverse(large));
    const auto [rotation, stretch] = polar(m);
    put(to, rotation), put(to, stretch);
    // Its singular values are equal, and that must not matter.
    put(to, polar(mat2{a.x, -a.y, a.y, a.x}).rotation);
    const auto [u, sigma, v] = svd(m);
    put(to, sigma), put(to, u * nd::diagonal(log(sigma)) * transpose(v));

    const nd::complex<real> z(a.x, a.y), w(b.x, -b.y);
    put(to, z * w + z / w - conj(z) * a.z + 2 / w), put(to, exp(z) + log(w) + sqrt(z));
    put(to, pow(z, w) + pow(z, 3)), put(to, abs(z) + arg(w) + norm(nd::vec{z, w}));
}
