// Kernels whose indices take different paths. `real` is float or double.

// Each lane has reads of several neighbours, and of two views. Some indices store nothing.
void upwind(nd::index<2> i, auto out, auto u, auto other) {
    const auto y = i[0], x = i[1] + 1;
    real sum = u(y, x);
    if (sum < real(0.3)) return;
    if (sum > real(0.9)) sum *= other(y, x);
    sum *= sum > real(0.6) ? u(y, x - 1) : u(y, x + 1) - other(0, 0);
    if (x % 5) sum += u(y, x * 7 % 100);
    out(y, x) = sum * u(y + 1, x);
}

// Only the launch knows that `same` is 0.
void again(nd::index<2> i, auto out, auto u, int same) {
    const auto y = i[0], x = i[1];
    if (x % 2) nd::atomic_add(&out(y, x), u[i]);
    if (x % 3) out(y + same, x) = u[i] * u[i];
    if (x % 6 == 2) out(y, x + same) *= 3;
    if (x % 5) out(y, x) = 2 * u[i];
    if (x % 7) nd::atomic_add(&out(y + same, x + same), u[i] / 3);
}

// A few run out of lanes after they have stored. With no loop, nothing finds that in advance.
void late(nd::index<2> i, auto out, auto shared, auto u) {
    auto three = [&] { return u[i] * u[i] + u[i]; };
    shared() = u(0, 0);
    out[i] = u[i];
    if (i[1] % 50 == 49 || i[1] == 0) out[i] *= three() * three() - three() + three();
}

// Subscripts that only the launch knows: of elements, of a copy and of an array.
void chosen(nd::index<2> i, auto out, auto u) {
    constexpr int count = 3;
    const int k = i[1] % count, next = (k + 1) % count;
    auto v = u[i];
    real unused[count], table[count] = {v.x * v.y, 2, v.z}, spare[count];
    const int larger = v.x > v.y ? 0 : 1;
    table[next] += v[larger], v[k] *= table[k];
    spare[k] = unused[next] = sin(table[next]);
    out[i][k] = v[next] * spare[k] - u[i][larger];
    out[i][next] /= v[k] + out[i][k] * out[i][k];
}

real after_doubling(const real &part, auto &whole) { return whole *= 2, part; }

// In these two, a copy of the chosen number would miss a later write.
void bound(nd::index<2> i, auto out, auto u) {
    const int k = i[1] % 3;
    auto v = u[i];
    const auto &part = v[k];
    const auto &stored = v[2 - k] = v.x * v.y;
    v *= v;
    auto &own = out[i];
    own[k] = part * stored + sin(v[k]);
}

void passed(nd::index<2> i, auto out, auto u) {
    auto v = u[i];
    out[i].x = after_doubling(v[i[1] % 3], v);
}

const real directions[9][2] = {{1, 0}, {0, 2}, {}, {3, 1}, {-1, 2}, {}, {0, 1}, {2, 2}, {1, -3}};

real square(const real &part) { return part * part; }

real shrink(nd::mat<real, 2, 2> &m) { return m *= real(0.5), m(1, 0); }

void entries(nd::index<2> i, auto out, auto u) {
    const int r = i[1] & 1, c = i[1] >> 1 & 1;
    const auto v = u[i];
    nd::mat<real, 2, 2> m(v.x, v.y, v.z, 2);
    nd::vec<real, 2> rows[2] = {m[c], m.column(r)};
    m(r, c) *= rows[c].y;
    m[c].x += shrink(m); // The row is chosen after the call.
    rows[r] = v.x > v.y ? m[r] : rows[c];
    out[i][r] = square(m[r][c]) + rows[0].x * directions[i[1] % 9][c];
    nd::atomic_add(&out[i][2 - c * r], m(c, 1) * rows[1].y);
}

// The counters' values cannot all be told from the heads.
void loops(nd::index<2> i, auto out, auto u) {
    auto v = u[i];
    for (int k = 2; k >= 0; k--) {
        if (k == i[1] % 3) continue;
        v[k] *= v.z;
    }
    for (int a = 0; a < 2; a++)
        for (int b = a; b < 2; b++)
            if (v[a] > v[b + 1])
                break;
            else
                v[b] += v[a];
    int repeats = i[1] % 3;
    for (int k = 0; k < 2; k++) v.y *= v[2 * k], k -= repeats-- > 0;
    out[i] = v;
}

real twice(real &part) { return part *= 2; }

// Assignments to the variable that a test chooses.
void either(nd::index<2> i, auto out, auto u) {
    const int k = i[1] % 3;
    auto v = u[i], w = 2 * v;
    real a = v.x, b = v.y;
    (a > b ? a : b) += twice(b); // The test comes after the call.
    if (k) (k == 1 ? v : w).z *= a;
    (k == 0 ? a : k == 1 ? v[i[1] & 1] : w.x) /= 1 + b;
    (a > w.x ? v : w) = v * w;
    (b > 1 ? out[i][k] : out[i][0]) -= a * dot(v, w);
}

// Each index takes one of four reads. With those that it skips, the last rows have over 12.
void skipping(nd::index<2> i, auto out, auto u) {
    auto three = [&] { return u[i] * u(0, i[1]) + u(i[0], 0); };
    real sum = 0;
    if (i[1] % 4 == 0) sum += u(0, 1);
    if (i[1] % 4 == 1) sum += u(1, 1);
    if (i[1] % 4 == 2) sum += u(2, 1);
    if (i[1] % 4 == 3) sum += u(3, 1);
    out[i] = sum * three() + (i[0] > 5 ? three() * three() : 0);
}
