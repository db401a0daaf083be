"""Usage: diffusion.py TOOL

Times the gradient of 100 steps of a 2-D diffusion, forward pass included, in ndcuda and in each
peer that is installed. Each has a process of its own, and its gradient is checked against NumPy's.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

STEPS, PASSES = 100, 3


def diffuse(u, roll):
    for _ in range(STEPS):
        around = roll(u, 1, 0) + roll(u, -1, 0) + roll(u, 1, 1) + roll(u, -1, 1)
        u = u + 0.2 * (around - 4 * u)
    return u


def with_torch(start, device, threads):
    import torch

    torch.set_num_threads(threads)
    u = torch.tensor(start, device=device, requires_grad=True)

    def run():
        u.grad = None
        diffuse(u, torch.roll).square().sum().backward()
        return u.grad.cpu().numpy()

    return run


# Warp and Taichi need an array for each step, since their tapes keep no overwritten values.
def with_warp(start, device, threads):
    import warp as wp

    @wp.kernel
    def step(to: wp.array2d(dtype=float), u: wp.array2d(dtype=float)):
        y, x = wp.tid()
        rows, columns = u.shape[0], u.shape[1]
        around = u[(y + rows - 1) % rows, x] + u[(y + 1) % rows, x]
        around += u[y, (x + columns - 1) % columns] + u[y, (x + 1) % columns]
        to[y, x] = u[y, x] + 0.2 * (around - 4.0 * u[y, x])

    @wp.kernel
    def squares(loss: wp.array(dtype=float), u: wp.array2d(dtype=float)):
        y, x = wp.tid()
        wp.atomic_add(loss, 0, u[y, x] * u[y, x])

    states = [wp.array(start, device=device, requires_grad=True) for _ in range(STEPS + 1)]
    loss = wp.zeros(1, device=device, requires_grad=True)

    def run():
        with wp.Tape() as tape:
            for k in range(STEPS):
                wp.launch(step, start.shape, [states[k + 1], states[k]], device=device)
            wp.launch(squares, start.shape, [loss, states[-1]], device=device)
        tape.backward(loss)
        gradient = states[0].grad.numpy().copy()
        tape.zero()
        return gradient

    return run


def with_taichi(start, device, threads):
    import taichi as ti

    ti.init(ti.cpu if device == "cpu" else ti.cuda, cpu_max_num_threads=threads)
    rows, columns = start.shape
    u = ti.field(ti.f32, (STEPS + 1, rows, columns), needs_grad=True)
    loss = ti.field(ti.f32, (), needs_grad=True)

    @ti.kernel
    def step(k: int):
        for y, x in ti.ndrange(rows, columns):
            around = u[k, (y - 1) % rows, x] + u[k, (y + 1) % rows, x]
            around += u[k, y, (x - 1) % columns] + u[k, y, (x + 1) % columns]
            u[k + 1, y, x] = u[k, y, x] + 0.2 * (around - 4 * u[k, y, x])

    @ti.kernel
    def squares():
        for y, x in ti.ndrange(rows, columns):
            loss[None] += u[STEPS, y, x] ** 2

    @ti.kernel
    def fetch(to: ti.types.ndarray()):
        for y, x in to:
            to[y, x] = u.grad[0, y, x]

    u.from_numpy(np.ascontiguousarray(np.broadcast_to(start, u.shape)))

    def run():
        with ti.ad.Tape(loss):
            for k in range(STEPS):
                step(k)
            squares()
        gradient = np.empty_like(start)
        fetch(gradient)
        return gradient

    return run


def measure(peer, extent, device, threads) -> float:
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Several print a greeting.
    start = np.random.default_rng(1).random(extent, np.float32)
    run = peer(start, device, threads)
    # A step is linear, and is its own transpose.
    wanted = diffuse(2 * diffuse(start.astype(float), np.roll), np.roll)
    assert np.allclose(run(), wanted, 1e-4), "wrong gradient"
    times = []
    for _ in range(PASSES):
        began = time.perf_counter()
        run()
        times.append(time.perf_counter() - began)
    return min(times)


def main() -> None:
    with tempfile.NamedTemporaryFile() as file:
        command = [sys.argv[1], "bench", "--filter", "gradient/diffusion", "--json", file.name]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        with open(file.name) as saved:
            results = json.load(saved)
    context, (case,) = results["context"], results["benchmarks"]
    own, device = case["real_time"] / 1e9, context["device"].split(":")[0]
    print(f"gradient of {STEPS} steps of diffusion on {case['extent']}: {own * 1e3:.0f} ms")
    for title, peer in {"Warp": with_warp, "Taichi": with_taichi, "PyTorch": with_torch}.items():
        with ProcessPoolExecutor(1, get_context("spawn")) as worker:
            answer = worker.submit(
                measure, peer, case["extent"], device, context["device_processors"]
            )
            if isinstance(answer.exception(), ImportError):
                print(f"SKIPPED: {title}: {answer.exception()}")
            else:
                print(f"{answer.result() / own:6.2f} times as fast as {title}")


if __name__ == "__main__":
    main()
