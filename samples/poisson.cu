// Minus the Laplacian, with zero all round the edge.
void laplace(nd::index<2> i, nd::view<double, 2> out, nd::view<const double, 2> u) {
    auto at = [&](int dy, int dx) {
        nd::index<2> j(i[0] + dy, i[1] + dx);
        return u.contains(j) ? u[j] : 0;
    };
    out[i] = 4 * u[i] - at(-1, 0) - at(1, 0) - at(0, -1) - at(0, 1);
}
