"""Warp. Its arrays have up to four axes, and its CPU launches use one thread."""

import warp as wp

plane = wp.array2d(dtype=float)
volume = wp.array3d(dtype=float)


@wp.kernel
def triad(out: plane, a: plane, b: plane):
    y, x = wp.tid()
    out[y, x] = a[y, x] + 0.2 * b[y, x]


@wp.kernel
def stencil_2d(out: plane, u: plane):
    y, x = wp.tid()
    around = u[y, x + 1] + u[y + 2, x + 1] + u[y + 1, x] + u[y + 1, x + 2]
    out[y + 1, x + 1] = around - 4.0 * u[y + 1, x + 1]


@wp.kernel
def stencil_3d(out: volume, u: volume):
    z, y, x = wp.tid()
    around = u[z, y + 1, x + 1] + u[z + 2, y + 1, x + 1] + u[z + 1, y, x + 1]
    around += u[z + 1, y + 2, x + 1] + u[z + 1, y + 1, x] + u[z + 1, y + 1, x + 2]
    out[z + 1, y + 1, x + 1] = around - 6.0 * u[z + 1, y + 1, x + 1]


@wp.kernel
def drift(p: plane):
    i = wp.tid()
    for k in range(3):
        p[i, k] = p[i, k] + 0.2 * p[i, k + 3]


@wp.kernel
def evaluate(out: plane, a: plane, b: plane):
    y, x = wp.tid()
    out[y, x] = a[y, x] * b[y, x] + 1.5 * a[y, x]


@wp.kernel
def crowding(out: wp.array(dtype=float), x: wp.array(dtype=wp.vec3), grid: wp.uint64, ordered: int):
    i = wp.tid()
    if ordered:
        i = wp.hash_grid_point_id(grid, i)
    here, total = x[i], wp.float32(0.0)
    for j in wp.hash_grid_query(grid, here, 1.0):
        total += wp.max(1.0 - wp.length_sq(x[j] - here), 0.0)
    out[i] = total


class Warp:
    devices = ("cpu", "cuda")

    def __init__(self, device, threads):
        wp.init()
        wp.set_device(device)
        self.put, self.wait = wp.array, wp.synchronize

    def get(self, array):
        return array.numpy()

    def copy(self, c):
        if len(c.order) > 4 or (c.part and c.part[-1].step == -1):
            return None
        source = (c.a[c.part] if c.part else c.a).transpose(c.order)
        return lambda: wp.copy(c.out, source)

    def fill(self, c):
        return lambda: c.out.fill_(1.5)

    def triad(self, c):
        return lambda: wp.launch(triad, c.out.shape, [c.out, c.a, c.b])

    def stencil_2d(self, c):
        return lambda: wp.launch(stencil_2d, [n - 2 for n in c.out.shape], [c.out, c.a])

    def stencil_3d(self, c):
        return lambda: wp.launch(stencil_3d, [n - 2 for n in c.out.shape], [c.out, c.a])

    def particles(self, c):
        return lambda: wp.launch(drift, c.out.shape[0], [c.out])

    def eval(self, c):
        b = c.b.transpose() if c.b_is_transposed else c.b
        if b.ndim == 1:
            b = wp.array(ptr=b.ptr, dtype=float, shape=c.a.shape, strides=(0, 4))
        return lambda: wp.launch(evaluate, c.out.shape, [c.out, c.a, b])

    def neighbors(self, c):
        x = wp.array(c.a.numpy(), dtype=wp.vec3)
        grid = wp.HashGrid(*[int(c.side) + 2] * 3)

        def work():
            grid.build(x, 1.0)
            wp.launch(crowding, x.shape, [c.out, x, grid.id, int(c.is_in_order)])

        return work
