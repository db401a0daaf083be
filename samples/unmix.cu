// One step of diffusion on a torus. Nothing here knows about gradients.
void diffuse(nd::index<2> i, nd::view<float, 2> next, nd::view<const float, 2> u) {
    auto at = [&](int y, int x) { return u.at(i + nd::index<2>{y, x}, ND_EDGE_WRAP); };
    next[i] = u[i] + 0.2f * (at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1) - 4 * u[i]);
}

// Rings and bars of heat.
void pattern(nd::index<2> i, nd::view<float, 2> u) {
    const float y = i[0] - u.extent(0) / 2, x = i[1] - u.extent(1) / 2;
    u[i] = cosf(x < 0 ? 0.9f * hypotf(y, x) : 0.8f * y) > 0.3f;
}
