"""Taichi: parallel loops over its own arrays, with its defaults."""

import taichi as ti

array = ti.types.ndarray()


@ti.kernel
def copy(out: array, a: array, axes: ti.template(), starts: ti.template(), steps: ti.template()):
    for i in ti.grouped(out):
        out[i] = a[
            ti.Vector(starts) + ti.Vector(steps) * ti.Vector([i[k] for k in ti.static(axes)])
        ]


@ti.kernel
def triad(out: array, a: array, b: array):
    for i in ti.grouped(out):
        out[i] = a[i] + 0.2 * b[i]


@ti.kernel
def stencil_2d(out: array, u: array):
    for y, x in ti.ndrange((1, u.shape[0] - 1), (1, u.shape[1] - 1)):
        out[y, x] = u[y - 1, x] + u[y + 1, x] + u[y, x - 1] + u[y, x + 1] - 4 * u[y, x]


@ti.kernel
def stencil_3d(out: array, u: array):
    for z, y, x in ti.ndrange((1, u.shape[0] - 1), (1, u.shape[1] - 1), (1, u.shape[2] - 1)):
        around = u[z - 1, y, x] + u[z + 1, y, x] + u[z, y - 1, x] + u[z, y + 1, x]
        out[z, y, x] = around + u[z, y, x - 1] + u[z, y, x + 1] - 6 * u[z, y, x]


@ti.kernel
def drift(p: array):
    for i in range(p.shape[0]):
        for k in ti.static(range(3)):
            p[i, k] += 0.2 * p[i, k + 3]


@ti.kernel
def evaluate(out: array, a: array, b: array, transposed: ti.template()):
    for y, x in out:
        if ti.static(len(b.shape) == 1):
            out[y, x] = a[y, x] * b[x] + 1.5 * a[y, x]
        elif ti.static(transposed):
            out[y, x] = a[y, x] * b[x, y] + 1.5 * a[y, x]
        else:
            out[y, x] = a[y, x] * b[y, x] + 1.5 * a[y, x]


@ti.kernel
def sum_all(a: array) -> ti.f64:
    total = ti.f64(0.0)
    for i in ti.grouped(a):
        total += a[i]
    return total


@ti.kernel
def sum_along(out: array, a: array, axis: ti.template()):
    for i in out:
        total = ti.f64(0.0)
        for k in range(a.shape[axis]):
            total += a[i, k] if ti.static(axis) else a[k, i]
        out[i] = ti.f32(total)


@ti.kernel
def draw(out: array, normal: ti.template()):
    for i in out:
        out[i] = ti.randn() if ti.static(normal) else ti.random()


class Taichi:
    devices = ("cpu", "cuda")

    def __init__(self, device, threads):
        ti.init(getattr(ti, device), cpu_max_num_threads=threads, enable_fallback=False)
        self.wait = ti.sync

    def put(self, values):
        own = ti.ndarray(getattr(ti, values.dtype.name), values.shape)
        own.from_numpy(values)
        return own

    def get(self, result):
        return result if isinstance(result, float) else result.to_numpy()

    def copy(self, c):
        parts = c.part or [slice(None)] * len(c.order)
        starts, _, steps = zip(*map(slice.indices, parts, c.a.shape), strict=True)
        axes = tuple(c.order.index(k) for k in range(len(c.order)))
        return lambda: copy(c.out, c.a, axes, starts, steps)

    def fill(self, c):
        return lambda: c.out.fill(1.5)

    def triad(self, c):
        return lambda: triad(c.out, c.a, c.b)

    def stencil_2d(self, c):
        return lambda: stencil_2d(c.out, c.a)

    def stencil_3d(self, c):
        return lambda: stencil_3d(c.out, c.a)

    def particles(self, c):
        return lambda: drift(c.out)

    def eval(self, c):
        return lambda: evaluate(c.out, c.a, c.b, c.b_is_transposed)

    def sum(self, c):
        return lambda: sum_all(c.a) if c.axis is None else sum_along(c.out, c.a, c.axis)

    def uniform(self, c):
        return lambda: draw(c.out, False)

    def normal(self, c):
        return lambda: draw(c.out, True)
