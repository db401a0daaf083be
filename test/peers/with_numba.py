"""Numba: plain loops, with prange on the outermost."""

import numpy as np
from numba import get_num_threads, njit, prange

parallel = njit(parallel=True, fastmath=True)


@parallel
def copy_2d(out, a):
    for y in prange(out.shape[0]):
        for x in range(out.shape[1]):
            out[y, x] = a[y, x]


@parallel
def copy_3d(out, a):
    for row in prange(out.shape[0] * out.shape[1]):
        z, y = divmod(np.int64(row), out.shape[1])
        for x in range(out.shape[2]):
            out[z, y, x] = a[z, y, x]


@parallel
def copy_nd(out, a):
    for k in prange(out.shape[0]):
        to, source = out[k], a[k]
        for i in np.ndindex(to.shape):
            to[i] = source[i]


@parallel
def fill(out):
    for i in prange(out.size):
        out[i] = 1.5


@parallel
def triad(out, a, b):
    for i in prange(out.size):
        out[i] = a[i] + np.float32(0.2) * b[i]


@parallel
def stencil_2d(out, u):
    for y in prange(u.shape[0] - 2):
        for x in range(u.shape[1] - 2):
            around = u[y, x + 1] + u[y + 2, x + 1] + u[y + 1, x] + u[y + 1, x + 2]
            out[y + 1, x + 1] = around - np.float32(4) * u[y + 1, x + 1]


@parallel
def stencil_3d(out, u):
    for z in prange(u.shape[0] - 2):
        for y in range(u.shape[1] - 2):
            for x in range(u.shape[2] - 2):
                around = u[z, y + 1, x + 1] + u[z + 2, y + 1, x + 1] + u[z + 1, y, x + 1]
                around += u[z + 1, y + 2, x + 1] + u[z + 1, y + 1, x] + u[z + 1, y + 1, x + 2]
                out[z + 1, y + 1, x + 1] = around - np.float32(6) * u[z + 1, y + 1, x + 1]


@parallel
def drift(p):
    for i in prange(p.shape[0]):
        for k in range(3):
            p[i, k] += np.float32(0.2) * p[i, k + 3]


@parallel
def evaluate(out, a, b):
    for y in prange(out.shape[0]):
        for x in range(out.shape[1]):
            out[y, x] = a[y, x] * (b[x] if b.ndim == 1 else b[y, x]) + np.float32(1.5) * a[y, x]


@parallel
def sum_all(a):
    total = 0.0
    for i in prange(a.size):
        total += a[i]
    return total


@parallel
def sum_rows(out, a):
    for y in prange(a.shape[0]):
        total = np.float32(0)
        for x in range(a.shape[1]):
            total += a[y, x]
        out[y] = total


@parallel
def sum_columns(a, threads):
    parts = np.zeros((threads, a.shape[1] + 16))
    for t in prange(threads):
        for y in range(a.shape[0] * t // threads, a.shape[0] * (t + 1) // threads):
            for x in range(a.shape[1]):
                parts[t, x] += a[y, x]
    return parts.sum(0)[:-16]


@parallel
def scan(out, a):
    for y in prange(a.shape[0]):
        total = 0.0
        for x in range(a.shape[1]):
            total += a[y, x]
            out[y, x] = total


@parallel
def histogram(a, scale, threads):
    counts = np.zeros((threads, 256), np.int64)
    for t in prange(threads):
        for value in a[a.size * t // threads : a.size * (t + 1) // threads]:
            if 0 <= value * scale < 256:
                counts[t, int(value * scale)] += 1
    return counts.sum(0)


@parallel
def draw(out, normal):
    for i in prange(out.size):
        out[i] = np.random.standard_normal() if normal else np.random.random()


@parallel
def ragged(a):
    ends = np.cumsum((4 * a).astype(np.int64))
    values = np.empty(ends[-1], np.float32)
    for i in prange(a.size):
        for k in range(int(4 * a[i])):
            values[ends[i] - 1 - k] = a[i]
    return values


class Numba:
    devices = ("cpu",)

    def __init__(self, device, threads):
        self.put = self.get = np.asarray
        self.wait = lambda: None

    def copy(self, c):
        loop = {2: copy_2d, 3: copy_3d}.get(c.out.ndim, copy_nd)
        return lambda: loop(c.out, c.a[c.part].transpose(c.order))

    def fill(self, c):
        return lambda: fill(c.out.ravel())

    def triad(self, c):
        return lambda: triad(c.out.ravel(), c.a.ravel(), c.b.ravel())

    def stencil_2d(self, c):
        return lambda: stencil_2d(c.out, c.a)

    def stencil_3d(self, c):
        return lambda: stencil_3d(c.out, c.a)

    def particles(self, c):
        return lambda: drift(c.out)

    def eval(self, c):
        return lambda: evaluate(c.out, c.a, c.b.T if c.b_is_transposed else c.b)

    def sum(self, c):
        if c.axis is None:
            return lambda: sum_all(c.a.ravel())
        return lambda: sum_rows(c.out, c.a) if c.axis else sum_columns(c.a, get_num_threads())

    def scan(self, c):
        return lambda: scan(c.out, c.a)

    def histogram(self, c):
        return lambda: histogram(
            c.a, 1 if c.a.itemsize == 1 else np.float32(256), get_num_threads()
        )

    def uniform(self, c):
        return lambda: draw(c.out, False)

    def normal(self, c):
        return lambda: draw(c.out, True)

    def ragged(self, c):
        return lambda: ragged(c.a)
