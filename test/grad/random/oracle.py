"""The steps of test/grad/random.c in PyTorch. A view is an array's number and a table of places."""

import torch
import torch.nn.functional as F

pools = []


def view(pool, offset, sizes, steps):
    rows, columns = (torch.arange(size) * step for size, step in zip(sizes, steps, strict=True))
    return pool, offset + rows[:, None] + columns


def read(source):
    return pools[source[0]][source[1]]


def write(to, values):
    pools[to[0]] = pools[to[0]].index_put((to[1],), values.expand(to[1].shape))


def mingle(a, b):
    x, y = read(a), read(b)
    write(a, torch.where(x > y + 0.1234, x.sin() * y, x + y.cos()))
    write(b, read(b) * read(a).tanh())


def spread(to, source):
    x = read(source)
    terms = (x * x.roll((-1, 1), (0, 1))).flip(1)
    write(to, read(to).index_add(0, torch.tensor([0, 0, 1]), terms))


def reduce(op, x):
    return {
        0: lambda: x.sum(1, True),
        2: lambda: x.amin(1, True),
        3: lambda: x.amax(1, True),
        8: lambda: x.mean(1, True),
        9: lambda: x.var(1, correction=0, keepdim=True),
        10: lambda: x.norm(dim=1, keepdim=True),
    }[op]()


def pad(x, sides, edge):
    return F.pad(x[None, None], sides, ["constant", "replicate", "circular"][edge])[0, 0]


def correlate(x, weights, edge):
    return F.conv2d(pad(x, (1, 1, 1, 0), edge)[None, None], weights[None, None])[0, 0]


def check(seed, steps, values, weights, gradient):
    start = torch.tensor(values, requires_grad=True)
    pools[:] = start.unbind()
    steps()
    (torch.stack(pools) * torch.tensor(weights)).sum().backward()
    torch.testing.assert_close(
        torch.tensor(gradient), start.grad, msg=lambda text: f"{seed}: {text}"
    )
