// The kernels of random programs. oracle.py has their twins.
void mingle(nd::index<2> i, auto a, auto b) {
    a[i] = a[i] > b[i] + 0.1234 ? sin(a[i]) * b[i] : a[i] + cos(b[i]);
    b[i] *= tanh(a[i]);
}

void spread(nd::index<2> i, auto to, auto from) {
    nd::atomic_add(&to(i[0] / 2, 3 - i[1]),
                   from[i] * from.at(i + nd::index<2>{1, -1}, ND_EDGE_WRAP));
}
