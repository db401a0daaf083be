// Kernels of the kinds that simulations have. `real` is float or double.
using vec2 = nd::vec<real, 2>;

void diffuse(nd::index<2> i, auto next, auto u, auto rate) {
    auto at = [&](int y, int x) {
        return u.at(i + nd::index<2>{y, x}, ND_EDGE_ZERO, ND_EDGE_WRAP);
    };
    next[i] = u[i] + rate() * (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) - 4 * u[i]) / 8;
}

// The second view is smaller than the domain, and the last read is farther than a launch knows of.
void guarded(nd::index<2> i, auto out, auto u, auto patch) {
    auto read = [&](auto from, int y, int x) {
        return from.contains(i + nd::index<2>{y, x}) ? from[i + nd::index<2>{y, x}] : 1;
    };
    out[i] = read(u, -4, 0) * read(u, 4, 4) + read(u, 0, -1) * read(patch, 1, 0) + read(u, -5, 0);
}

void advect(nd::index<2> i, auto next, nd::view<const real, 2> dye, auto velocity, int edge) {
    next[i] = dye.sample(nd::cast<real>(i) - 3 * velocity[i], edge);
}

void deposit(nd::index<1> i, auto grid, auto total, nd::view<const vec2, 1> points, auto hits) {
    const vec2 p = points[i] * 2;
    const int cell = p.x;
    nd::atomic_add(&grid(cell), p * (p.x - cell));
    nd::atomic_sub(&total(), p.y * p.y);
    nd::atomic_add(&hits(), 1);
}

void repel(nd::index<1> i, auto force, auto x, nd::point_grid<real, 2> grid, real radius) {
    force[i] = vec2{};
    for (auto [j, d] : grid.near(x[i] + real(0.01)))
        force[i] -= d * pow(radius * radius - dot(d, d), 2) * (j + 1);
}

// Only some threads read more than the lanes hold.
void uneven(nd::index<2> i, auto out, auto in) {
    real product = 1;
    for (int k = 0; k < (i[0] + i[1]) % 16; k++) product *= in(k % in.size());
    out[i] = product;
}

void twice(auto i, auto a, auto b) {
    a[i] *= b[i];
    b[i] += sin(a[i]);
}
