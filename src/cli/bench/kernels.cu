// The user kernels of `ndcuda bench`, which is built with this text inside it.
void triad(auto i, auto out, auto a, auto b) { out[i] = a[i] + 0.2f * b[i]; }

void stencil_2d(nd::index<2> i, auto out, auto u) {
    auto y = i[0] + 1, x = i[1] + 1;
    out(y, x) = u(y - 1, x) + u(y + 1, x) + u(y, x - 1) + u(y, x + 1) - 4 * u(y, x);
}

void stencil_3d(nd::index<3> i, auto out, auto u) {
    auto z = i[0] + 1, y = i[1] + 1, x = i[2] + 1;
    out(z, y, x) = u(z - 1, y, x) + u(z + 1, y, x) + u(z, y - 1, x) + u(z, y + 1, x) +
                   u(z, y, x - 1) + u(z, y, x + 1) - 6 * u(z, y, x);
}

void drift(nd::index<1> i, auto particles) {
    particles[i].position += 0.2f * particles[i].velocity;
}

// From 0 to 3 values for each index.
void repeat(nd::index<1> i, nd::emitter<float> emit, auto a) {
    for (int k = 0; k < int(4 * a[i]); k++) emit(a[i]);
}
