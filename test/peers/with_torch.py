"""PyTorch, eager and compiled."""

import torch
from arrays import NumPy


class Eager(NumPy):
    devices = ("cpu", "cuda")

    def __init__(self, device, threads):
        self.device, self.xp = device, torch
        torch.set_grad_enabled(False)
        if device == "cuda":
            self.wait, self.release = torch.cuda.synchronize, torch.cuda.empty_cache
            torch.backends.cudnn.allow_tf32 = False

    def put(self, array):
        return torch.from_numpy(array).to(self.device)

    def get(self, tensor):
        return tensor.cpu().numpy()

    def copy(self, c):
        if c.part and c.part[-1].step == -1:
            return lambda: c.a.flip(1)
        return lambda: c.out.copy_(c.a[c.part].permute(c.order))

    def fill(self, c):
        return lambda: c.out.fill_(1.5)

    def triad(self, c):
        return lambda: torch.add(c.a, c.b, alpha=0.2, out=c.out)

    def eval(self, c):
        return lambda: torch.mul(c.a, c.b.T if c.b_is_transposed else c.b, out=c.out).add_(
            c.a, alpha=1.5
        )

    def variance(self, c):
        return lambda: c.a.var(c.axis, correction=0)

    def pad(self, c):
        return lambda: torch.nn.functional.pad(c.a[None], (3,) * 4, "circular")

    def correlate(self, c):
        return lambda: torch.nn.functional.conv2d(c.a[None], c.b[None, None], padding="same")

    def scan(self, c):
        return lambda: torch.cumsum(c.a, 1, out=c.out)

    def sort(self, c):
        return lambda: c.a.sort().values

    def histogram(self, c):
        if c.a.dtype == torch.uint8:
            return lambda: c.a.bincount(minlength=256)
        return lambda: c.a.histc(256, 0, 1)

    def uniform(self, c):
        return lambda: c.out.uniform_()

    def normal(self, c):
        return lambda: c.out.normal_()

    def ragged(self, c):
        def work():
            counts = (4 * c.a).long()
            return c.a.repeat_interleave(counts, output_size=int(counts.cumsum(0)[-1]))

        return work


class Compiled(Eager):
    sort = histogram = ragged = fft = search = None  # These compile to the eager calls.

    def finish(self, work):
        torch.compiler.reset()
        return torch.compile(lambda: work(), dynamic=False)

    def copy(self, c):
        if c.part and c.part[-1].step == -1:
            return lambda: c.out.copy_(c.a.flip(1))
        return super().copy(c)

    def triad(self, c):
        return lambda: c.out.copy_(c.a + 0.2 * c.b)

    def eval(self, c):
        return lambda: c.out.copy_(c.a * (c.b.T if c.b_is_transposed else c.b) + 1.5 * c.a)
