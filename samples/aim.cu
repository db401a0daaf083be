// Balls fly through a whirling wind, with drag, and bounce off a springy floor.
using vec2 = nd::vec<float, 2>;

void fly(nd::index<1> i, nd::view<vec2, 1> position, nd::view<vec2, 1> velocity, float dt) {
    const vec2 p = position[i], v = velocity[i];
    const vec2 wind{0.6f * sinf(5 * p.y), 0.3f * cosf(4 * p.x)}, slip = wind - v;
    const vec2 next = v + dt * (0.5f * norm(slip) * slip + vec2{0, 60 * max(0.15f - p.y, 0) - 1});
    velocity[i] = next;
    position[i] = p + dt * next;
}

// They start in a row, and are wanted on a circle.
void place(nd::index<1> i, auto start, auto target) {
    const float part = float(i[0]) / start.size(), angle = 2 * float(M_PI) * part;
    start[i] = vec2{0.05f + 0.3f * part, 0.3f};
    target[i] = vec2{0.7f + 0.15f * cosf(angle), 0.55f + 0.15f * sinf(angle)};
}

void mark(nd::index<1> i, nd::view<uint8_t, 2> picture, auto position, int shade) {
    const nd::index<2> pixel{int((1 - position[i].y) * picture.extent(0)),
                             int(position[i].x * picture.extent(1))};
    if (picture.contains(pixel)) picture[pixel] = shade;
}
