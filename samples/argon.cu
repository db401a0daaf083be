// Lennard-Jones atoms, in units where the potential is 4 (r^-12 - r^-6).
using vec3 = nd::vec<float, 3>;

// The energy of a pair, and its force divided by the distance.
nd::vec<float, 2> pair(float r) {
    float sixth = 1 / (r * r * r * r * r * r);
    return {4 * sixth * (sixth - 1), 24 * sixth * (2 * sixth - 1) / (r * r)};
}

void start(nd::index<1> i, auto x, auto v, int side, float spacing) {
    x[i] = vec3{i[0] / side / side, i[0] / side % side, i[0] % side} * spacing;
    v[i] = nd::rng(1, i).normal<vec3>();
}

// The potential is tilted, so that it and the force both reach zero at the cutoff.
void accelerate(nd::index<1> i, auto force, auto energy, auto x, nd::point_grid<float, 3> grid,
                float cutoff) {
    auto [last_energy, last_push] = pair(cutoff);
    force[i] = vec3{}, energy[i] = 0;
    for (auto [j, d] : grid.near(x[i])) {
        if (j == i[0]) continue;
        float r = sqrt(dot(d, d));
        auto [own_energy, push] = pair(r);
        force[i] -= d * (push - last_push * cutoff / r);
        energy[i] += (own_energy - last_energy + last_push * cutoff * (r - cutoff)) / 2;
    }
}

// A slice through the middle of the box, where each atom is a soft ball.
void paint(nd::index<2> i, auto picture, auto grid, float box) {
    vec3 place = vec3{i[0], i[1], picture.extent(0) / 2} * (box / picture.extent(0));
    picture[i] = 0;
    for (auto [j, d] : grid.near(place)) picture[i] += exp(-5 * dot(d, d));
}
