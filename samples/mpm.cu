// The moving least squares material point method (Hu and others, 2018), for an elastic solid.
// Lengths are in cells, times in steps, and a particle has mass 1. The host declares Particle and
// Node.
using vec2 = nd::vec<float, 2>;
using mat2 = nd::mat<float, 2, 2>;

// Calls `visit` with each of the 3 x 3 nodes around a position, its weight and the way to it.
void around(vec2 position, auto visit) {
    const nd::index<2> nearest = nd::cast<int64_t>(position + 0.5f);
    auto spline = [](float d) {
        return abs(d) < 0.5f ? 0.75f - d * d : 0.5f * (1.5f - abs(d)) * (1.5f - abs(d));
    };
    for (int k = 0; k < 9; k++) {
        const nd::index<2> node = nearest + nd::index<2>{k / 3 - 1, k % 3 - 1};
        const vec2 way = nd::cast<float>(node) - position;
        visit(node, spline(way.x) * spline(way.y), way);
    }
}

void to_grid(nd::index<1> i, nd::view<Node, 2> grid, nd::view<const Particle, 1> particles,
             float stiffness) {
    const Particle p = particles[i];
    const float volume = determinant(p.strain);
    const mat2 stress =
        stiffness * (2 * (p.strain - polar(p.strain).rotation) * transpose(p.strain) +
                     volume * (volume - 1) * mat2::identity());
    around(p.position, [&](auto node, float weight, vec2 way) {
        nd::atomic_add(&grid[node].mass, weight);
        nd::atomic_add(&grid[node].motion, weight * (p.velocity + (p.gradient - 4 * stress) * way));
    });
}

// Turns momentum into velocity. Nothing moves into the three cells along each wall.
void on_grid(nd::index<2> i, nd::view<Node, 2> grid, float gravity) {
    Node &node = grid[i];
    if (node.mass == 0) return;
    node.motion = node.motion / node.mass + vec2{gravity, 0};
    for (int axis = 0; axis < 2; axis++)
        if (node.motion[axis] < 0 ? i[axis] < 3 : i[axis] >= grid.extent(axis) - 3)
            node.motion[axis] = 0;
}

void from_grid(nd::index<1> i, nd::view<Particle, 1> particles, nd::view<const Node, 2> grid) {
    Particle p = particles[i];
    p.velocity = {};
    p.gradient = {};
    around(p.position, [&](auto node, float weight, vec2 way) {
        p.velocity += weight * grid[node].motion;
        p.gradient += 4 * weight * outer(grid[node].motion, way);
    });
    p.position += p.velocity;
    p.strain += p.gradient * p.strain;
    particles[i] = p;
}
