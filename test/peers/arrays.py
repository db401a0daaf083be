"""NumPy, SciPy and CuPy, which share one spelling. Each function returns the work, to be called."""

import itertools
import tempfile


class NumPy:
    devices = ("cpu",)

    def __init__(self, device, threads):
        import numpy

        self.xp = numpy

    def put(self, array):
        return array

    def get(self, array):
        return array

    def wait(self):
        pass

    def copy(self, c):
        source = c.a[c.part].transpose(c.order)
        return lambda: self.xp.copyto(c.out, source)

    def fill(self, c):
        return lambda: c.out.fill(1.5)

    def triad(self, c):
        return lambda: self.xp.add(c.a, self.xp.multiply(c.b, 0.2, out=c.out), out=c.out)

    def stencil_2d(self, c):
        def work(out=c.out, u=c.a):
            out[1:-1, 1:-1] = (
                u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * u[1:-1, 1:-1]
            )

        return work

    def stencil_3d(self, c):
        def work(out=c.out, u=c.a):
            m = slice(1, -1)
            out[m, m, m] = (
                u[:-2, m, m]
                + u[2:, m, m]
                + u[m, :-2, m]
                + u[m, 2:, m]
                + u[m, m, :-2]
                + u[m, m, 2:]
                - 6 * u[m, m, m]
            )

        return work

    def particles(self, c):
        def work(p=c.out):
            p[:, :3] += 0.2 * p[:, 3:6]

        return work

    def eval(self, c):
        b = c.b.T if c.b_is_transposed else c.b
        return lambda: self.xp.add(self.xp.multiply(c.a, b, out=c.out), 1.5 * c.a, out=c.out)

    def sum(self, c):
        return lambda: c.a.sum(c.axis)

    def mean(self, c):
        return lambda: c.a.mean(c.axis)

    def variance(self, c):
        return lambda: c.a.var(c.axis)

    def norm(self, c):
        return lambda: self.xp.linalg.norm(c.a)

    def roll(self, c):
        return lambda: self.xp.roll(c.a, [n // 2 for n in c.a.shape], (0, 1))

    def pad(self, c):
        return lambda: self.xp.pad(c.a, 3, "wrap")

    def concatenate(self, c):
        half = c.a.shape[1] // 2
        return lambda: self.xp.concatenate([c.a[:, half:], c.a[:, :half]], 1, out=c.out)

    def search(self, c):
        return lambda: self.xp.searchsorted(c.b, c.a)

    def correlate(self, c):
        def work():
            padded, (height, width) = self.xp.pad(c.a, len(c.b) // 2), c.a.shape
            taps = itertools.product(range(len(c.b)), repeat=2)
            return sum(c.b[y, x] * padded[y : y + height, x : x + width] for y, x in taps)

        return work

    def matmul(self, c):
        return lambda: self.xp.matmul(c.a, c.b.T if c.b_is_transposed else c.b, out=c.out)

    def fft(self, c):
        return lambda: getattr(self.xp.fft, c.function)(c.a, c.out.shape[1:], c.order)

    def load_csv(self, c):
        if self.devices != ("cpu",):
            return None
        file = tempfile.NamedTemporaryFile(suffix=".csv")  # noqa: SIM115 (it goes with the work)
        self.xp.savetxt(file.name, c.a, "%.17g", ",")
        return lambda: self.xp.loadtxt(file.name, delimiter=",")

    def argmax(self, c):
        return lambda: c.a.argmax()

    def scan(self, c):
        return lambda: self.xp.cumsum(c.a, 1, out=c.out)

    def sort(self, c):
        def work():
            c.out[...] = c.a
            c.out.sort()

        return work

    def histogram(self, c):
        if c.a.itemsize == 1:
            return lambda: self.xp.bincount(c.a, minlength=256)
        return lambda: self.xp.histogram(c.a, 256, (0, 1))[0]

    def uniform(self, c):
        rng = self.xp.random.default_rng(1)
        return lambda: rng.random(dtype=c.out.dtype, out=c.out)

    def normal(self, c):
        rng = self.xp.random.default_rng(1)
        return lambda: rng.standard_normal(dtype=c.out.dtype, out=c.out)

    def ragged(self, c):
        def work():
            counts = (4 * c.a).astype(self.xp.int64)
            self.xp.cumsum(counts)
            return self.xp.repeat(c.a, counts)

        return work


class SciPy:
    devices = ("cpu",)
    put, get, wait = NumPy.put, NumPy.get, NumPy.wait

    def __init__(self, device, threads):
        import scipy.fft
        import scipy.ndimage

        self.scipy, self.threads = scipy, threads

    def correlate(self, c):
        return lambda: self.scipy.ndimage.correlate(c.a, c.b, c.out, "constant")

    def fft(self, c):
        transform = getattr(self.scipy.fft, c.function)
        return lambda: transform(c.a, c.out.shape[1:], c.order, workers=self.threads)


class CuPy(NumPy):
    devices = ("cuda",)
    ragged = None  # Its repeat takes the counts from the host.

    def __init__(self, device, threads):
        import cupy

        self.xp, self.put, self.get = cupy, cupy.asarray, cupy.asnumpy
        self.wait = cupy.cuda.Device().synchronize
        self.release = cupy.get_default_memory_pool().free_all_blocks

    def triad(self, c):
        kernel = self.xp.ElementwiseKernel("T a, T b", "T out", "out = a + T(0.2) * b", "triad")
        return lambda: kernel(c.a, c.b, c.out)

    def eval(self, c):
        kernel = self.xp.ElementwiseKernel("T a, T b", "T out", "out = a * b + T(1.5) * a", "eval")
        return lambda: kernel(c.a, c.b.T if c.b_is_transposed else c.b, c.out)

    def correlate(self, c):
        from cupyx.scipy import ndimage

        return lambda: ndimage.correlate(c.a, c.b, c.out, "constant")
