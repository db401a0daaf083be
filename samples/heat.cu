// One explicit step of heat diffusion. The domain is the interior, so the edge stays fixed.
void step(nd::index<2> i, nd::view<float, 2> next, nd::view<const float, 2> u, float k) {
    auto y = i[0] + 1, x = i[1] + 1;
    next(y, x) =
        u(y, x) + k * (u(y - 1, x) + u(y + 1, x) + u(y, x - 1) + u(y, x + 1) - 4 * u(y, x));
}
