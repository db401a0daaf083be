// Stable fluids (Stam, 1999) on a square that wraps around. Velocities are in cells a step, and
// component k is along axis k.
using vec2 = nd::vec<float, 2>;
using cell = nd::index<2>;

auto at(auto field, cell i) { return field.at(i, ND_EDGE_WRAP); }

// Two streams pass each other, with a ripple between them.
void start(cell i, auto velocity, auto dye) {
    vec2 place = nd::cast<float>(i) / velocity.extent(0);
    float band = tanh(40 * (0.25f - abs(place[0] - 0.5f)));
    velocity[i] = vec2{0.05f * sin(4 * float(M_PI) * place[1]), band};
    dye[i] = band;
}

// Takes the value from where this cell's fluid was a step ago. It serves dye and velocity alike.
void advect(cell i, auto next, auto field, nd::view<const vec2, 2> velocity) {
    next[i] = field.sample(nd::cast<float>(i) - velocity[i], ND_EDGE_WRAP);
}

void diverge(cell i, auto divergence, nd::view<const vec2, 2> velocity) {
    divergence[i] =
        at(velocity, i + cell{1, 0})[0] + at(velocity, i + cell{0, 1})[1] - sum(velocity[i]);
}

// A damped Jacobi step towards the pressure whose gradient has that divergence.
void relax(cell i, auto next, auto p, auto divergence) {
    float around = at(p, i + cell{1, 0}) + at(p, i - cell{1, 0}) + at(p, i + cell{0, 1}) +
                   at(p, i - cell{0, 1});
    next[i] = 0.2f * (p[i] + around - divergence[i]);
}

void project(cell i, auto velocity, auto moved, auto p) {
    velocity[i] = moved[i] - (p[i] - vec2{at(p, i - cell{1, 0}), at(p, i - cell{0, 1})});
}
