// Each index throws darts into the cube [0, 1)^5, and keeps the share that land in the unit ball.
void throw_darts(nd::index<1> i, nd::view<double, 1> share, uint64_t seed, int darts) {
    nd::rng rng(seed, i);
    int inside = 0;
    for (int dart = 0; dart < darts; dart++) {
        nd::vec<float, 5> point;
        for (int axis = 0; axis < 5; axis++) point[axis] = rng.uniform();
        inside += norm_squared(point) < 1;
    }
    share[i] = double(inside) / darts;
}
