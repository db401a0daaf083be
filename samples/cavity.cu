// Lattice Boltzmann with nine velocities. Axis 0 goes down from the lid, and axis 1 along it.
using vec2 = nd::vec<float, 2>;

const int down[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1}, along[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
const int opposite[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
const float weight[9] = {4 / 9.f,  1 / 9.f,  1 / 9.f,  1 / 9.f, 1 / 9.f,
                         1 / 36.f, 1 / 36.f, 1 / 36.f, 1 / 36.f};

void start(nd::index<2> i, auto f) {
    for (int k = 0; k < 9; k++) f(i[0], i[1], k) = weight[k];
}

void step(nd::index<2> i, auto next, auto velocity, auto f, float rate, float lid) {
    // What would come from a wall is what this cell sent to it, and the lid gives it a push.
    nd::vec<float, 9> g;
    vec2 flow{};
    for (int k = 0; k < 9; k++) {
        nd::index<3> from{i[0] - down[k], i[1] - along[k], k};
        float back =
            f(i[0], i[1], opposite[k]) + (from[0] < 0 ? 6 * weight[k] * along[k] * lid : 0);
        float ahead = f.at(from, ND_EDGE_CLAMP);
        g[k] = f.contains(from) ? ahead : back;
        flow += g[k] * vec2{down[k], along[k]};
    }
    float density = sum(g);
    vec2 u = velocity[i] = flow / density;
    for (int k = 0; k < 9; k++) {
        float ahead = 3 * dot(u, vec2{down[k], along[k]});
        float rest = weight[k] * density * (1 + ahead + 0.5f * ahead * ahead - 1.5f * dot(u, u));
        g[k] += rate * (rest - g[k]);
    }
    nd::store_components(next, i, g);
}

// A row of `table` is y and u on the vertical centre line, and then x and v on the horizontal one.
// Its y goes up, and the walls lie half a cell outside the lattice.
void compare(nd::index<1> i, auto errors, auto table, auto velocity, float lid) {
    auto at = [&](float x, float y) {
        return velocity.sample(vec2{1 - y, x} * velocity.extent(0) - 0.5f, ND_EDGE_CLAMP) / lid;
    };
    auto [y, u, x, v] = nd::load_components<4>(table, i);
    errors[i] = max(abs(at(0.5f, y)[1] - u), abs(-at(x, 0.5f)[0] - v));
}
