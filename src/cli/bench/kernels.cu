// The user kernels of `ndcuda bench`, which is built with this text inside it.
void triad(auto i, auto out, auto a, auto b) { out[i] = a[i] + 0.2f * b[i]; }

void stencil_2d(nd::index<2> i, auto out, auto u) {
    auto y = i[0] + 1, x = i[1] + 1;
    out(y, x) = u(y - 1, x) + u(y + 1, x) + u(y, x - 1) + u(y, x + 1) - 4 * u(y, x);
}

void stencil_3d(nd::index<3> i, auto out, auto u) {
    auto z = i[0] + 1, y = i[1] + 1, x = i[2] + 1;
    out(z, y, x) = u(z - 1, y, x) + u(z + 1, y, x) + u(z, y - 1, x) + u(z, y + 1, x) +
                   u(z, y, x - 1) + u(z, y, x + 1) - 6 * u(z, y, x);
}

void drift(nd::index<1> i, auto particles) {
    particles[i].position += 0.2f * particles[i].velocity;
}

// From 0 to 3 values for each index.
void repeat(nd::index<1> i, nd::emitter<float> emit, auto a) {
    for (int k = 0; k < int(4 * a[i]); k++) emit(a[i]);
}

// The same stencils on a torus, with no halo.
void wrapped_2d(nd::index<2> i, auto out, auto u) {
    auto at = [&](int y, int x) { return u.at(i + nd::index<2>{y, x}, ND_EDGE_WRAP); };
    out[i] = at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) - 4 * u[i];
}

void wrapped_3d(nd::index<3> i, auto out, auto u) {
    int z = i[0], y = i[1], x = i[2];
    out(z, y, x) = u.at({z - 1, y, x}, ND_EDGE_WRAP) + u.at({z + 1, y, x}, ND_EDGE_WRAP) +
                   u.at({z, y - 1, x}, ND_EDGE_WRAP) + u.at({z, y + 1, x}, ND_EDGE_WRAP) +
                   u.at({z, y, x - 1}, ND_EDGE_WRAP) + u.at({z, y, x + 1}, ND_EDGE_WRAP) -
                   6 * u(z, y, x);
}

// One step of lattice Boltzmann, inside a halo.
void lattice(nd::index<2> i, auto next, auto f) {
    const int cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1}, cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
    const float w[9] = {4 / 9.f,  1 / 9.f,  1 / 9.f,  1 / 9.f, 1 / 9.f,
                        1 / 36.f, 1 / 36.f, 1 / 36.f, 1 / 36.f};
    int y = i[0] + 1, x = i[1] + 1;
    float g[9], density = 0, uy = 0, ux = 0;
    for (int k = 0; k < 9; k++) {
        g[k] = f(y - cy[k], x - cx[k], k);
        density += g[k], uy += cy[k] * g[k], ux += cx[k] * g[k];
    }
    uy /= density, ux /= density;
    for (int k = 0; k < 9; k++) {
        float ahead = 3 * (cy[k] * uy + cx[k] * ux);
        float rest =
            w[k] * density * (1 + ahead + 0.5f * ahead * ahead - 1.5f * (uy * uy + ux * ux));
        next(y, x, k) = g[k] + 1.5f * (rest - g[k]);
    }
}

// Of points within 1, taken by their numbers or in the grid's order.
void crowding(nd::index<1> k, auto out, auto x, auto grid, bool in_order) {
    const int64_t i = in_order ? grid.order(k[0]) : k[0];
    float total = 0;
    for (auto [j, d] : grid.near(x(i))) total += 1 - dot(d, d);
    out(i) = total;
}

// These are for gradients. The first reads again, or not, by a value.
void leaky(auto i, auto out, auto a) { out[i] = a[i] > 0.5f ? a[i] * a[i] : 0.5f * a[i]; }

// Which neighbours it reads depends on the index.
void guarded(nd::index<2> i, auto out, auto u) {
    auto at = [&](int y, int x) {
        const nd::index<2> j = i + nd::index<2>{y, x};
        return u.contains(j) ? u[j] : 0;
    };
    out[i] = at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) - 4 * u[i];
}

// The same, with tests that no launch can settle.
void bordered(nd::index<2> i, auto out, auto u) {
    const int y = i[0], x = i[1];
    float sum = -4 * u[i];
    if (y > 0) sum += u(y - 1, x);
    if (y + 1 < u.extent(0)) sum += u(y + 1, x);
    if (x > 0) sum += u(y, x - 1);
    if (x + 1 < u.extent(1)) sum += u(y, x + 1);
    out[i] = sum;
}

// The same in one expression.
void conditional(nd::index<2> i, auto out, auto u) {
    const auto y = i[0], x = i[1];
    out[i] = (y > 0 ? u(y - 1, x) : 0) + (y + 1 < u.extent(0) ? u(y + 1, x) : 0) +
             (x > 0 ? u(y, x - 1) : 0) + (x + 1 < u.extent(1) ? u(y, x + 1) : 0) - 4 * u[i];
}

// A loop that skips what is past the ends of a row.
void taps(nd::index<2> i, auto out, auto u) {
    const int y = i[0], x = i[1], length = u.extent(1);
    float sum = 0;
    for (int d = -2; d <= 2; d++) {
        if (x + d < 0 || x + d >= length) continue;
        sum += u(y, x + d);
    }
    out[i] = 0.2f * sum;
}

// Only the launch knows which component it takes.
void chosen(nd::index<2> i, auto out, auto u) { out[i] = u[i] * (0.5f + 0.5f * u[i][i[0] % 2]); }

// Only the launch knows which of two vectors it takes, and which row of a matrix.
void rows(nd::index<2> i, auto out, auto u) {
    const auto own = u[i], next = u(i[0] + 1, i[1]);
    const auto taken = i[1] & 2 ? own : next;
    const auto products = nd::outer(taken, own);
    out[i] = 0.8f * own + 0.2f * products[i[0] % 2];
}

// Short loops over a matrix's entries.
void squared(nd::index<2> i, auto out, auto u) {
    const auto own = u[i];
    nd::mat<float, 2, 2> m;
    for (int r = 0; r < 2; r++)
        for (int c = 0; c < 2; c++) m(r, c) = r == c ? own[r] : 0.1f * own[c];
    for (int r = 0; r < 2; r++) {
        float sum = 0;
        for (int k = 0; k < 2; k++) sum += m(r, k) * m(k, r);
        out[i][r] = 0.8f * own[r] + 0.2f * sum;
    }
}

void order(float &a, float &b) {
    const float first = a;
    if (a > b) a = b, b = first;
}

// It sorts three numbers by swaps.
void median(nd::index<2> i, auto out, auto u) {
    float three[3] = {u[i], u(i[0], i[1] + 1), u(i[0] + 1, i[1])};
    for (int pass = 0; pass < 2; pass++)
        for (int k = 0; k < 2; k++) order(three[k], three[k + 1]);
    out[i] = three[1];
}

// It damps the larger component.
void damped(nd::index<2> i, auto out, auto u) {
    auto v = u[i];
    (v.x > v.y ? v.x : v.y) *= 1 - 0.1f * fabsf(v.x - v.y);
    out[i] = v;
}

// It changes its result through a reference, near two walls.
void walled(nd::index<2> i, auto out, auto u) {
    auto &v = out[i];
    v = u[i];
    for (int k = 0; k < 2; k++)
        if (i[k] < 3 && v[k] < 0.5f) v[k] = 0.5f;
}

// Which neighbours it reads depends on a value.
void upwind(nd::index<2> i, auto out, auto u) {
    const auto y = i[0] + 1, x = i[1] + 1;
    const float own = u(y, x), speed = own - 0.5f;
    const float along = speed > 0 ? own - u(y, x - 1) : u(y, x + 1) - own,
                down = speed > 0 ? own - u(y - 1, x) : u(y + 1, x) - own;
    out(y, x) = own - 0.2f * speed * (along + down);
}

// A square root, in as many steps as it takes.
void newton(auto i, auto out, auto a) {
    const float square = 1 + a[i];
    float x = 1, change = 1;
    while (fabsf(change) > 1e-5f) x -= change = (x * x - square) / (2 * x);
    out[i] = x;
}

// It reads too many values for duals.
void window(nd::index<1> i, auto out, auto a) {
    float total = 0;
    for (int k = 0; k < 64; k++) total += a.at(i + k, ND_EDGE_CLAMP) * a[i];
    out[i] = sqrtf(1 + total / 64);
}

void diffuse(nd::index<2> i, auto next, auto u) {
    auto at = [&](int y, int x) { return u.at(i + nd::index<2>{y, x}, ND_EDGE_WRAP); };
    next[i] = u[i] + 0.2f * (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) - 4 * u[i]);
}
