"""Usage: compare.py TOOL FOLDER [OPTION of ndcuda bench...]

Runs each case on ndcuda and then on every peer that is installed, and leaves peers.json and
peers.png in FOLDER. Each peer has a process of its own, and its result is checked against NumPy's.
"""

import importlib
import importlib.util
import itertools
import json
import os
import re
import statistics
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

PEERS = {  # The package that each needs, and its class.
    "NumPy": ("numpy", "arrays.NumPy"),
    "SciPy": ("scipy", "arrays.SciPy"),
    "Numba": ("numba", "with_numba.Numba"),
    "PyTorch": ("torch", "with_torch.Eager"),
    "PyTorch compiled": ("torch", "with_torch.Compiled"),
    "Warp": ("warp", "with_warp.Warp"),
    "Taichi": ("taichi", "with_taichi.Taichi"),
    "CuPy": ("cupy", "arrays.CuPy"),
}
NO_PEERS = "latency|gradient|file/(?!load_csv)|simulation/(?!neighbors|in-order)"
PASSES = 3
MOST_TEAMS = 5  # Each worker holds its own arrays on the GPU.
peer = work = None  # In a worker.


def start(path: str, device: str, threads: int) -> bool:
    global peer
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Several print a greeting.
    module, name = path.split(".")
    kind = getattr(importlib.import_module(module), name)
    peer = kind(device, threads) if device in kind.devices else None
    return peer is not None


def result_of(library, case, work):
    import numpy as np

    returned = work()
    is_result = hasattr(returned, "shape") or isinstance(returned, float)
    return np.ravel(library.get(returned if is_result else case.out))


def check(case, got, name: str, extent: list[int]) -> None:
    import arrays
    import cases
    import numpy as np

    if case.kind in ("uniform", "normal"):
        assert abs(got.std() - (1 if case.kind == "normal" else 12**-0.5)) < 0.01, "wrong spread"
        return
    reference, model = cases.make(name, extent), arrays.NumPy("cpu", 1)
    if case.kind == "neighbors":
        for i in range(0, got.size, 1 + got.size // 50):
            squares = ((reference.a - reference.a[i]) ** 2).sum(axis=1)
            assert abs(got[i] - (1 - squares[squares <= 1]).sum()) < 1e-2, "wrong result"
        return
    if case.kind in ("sum", "scan", "mean", "variance", "norm"):
        reference.a, reference.out = reference.a.astype(float), reference.out.astype(float)
    wanted = result_of(model, reference, getattr(model, case.kind)(reference))
    step = 1 + got.size // 100003
    floor = 1e-4 * (np.median(abs(wanted[::step])) * 100 if case.kind == "fft" else 1)
    assert got.size == wanted.size and np.allclose(got[::step], wanted[::step], 1e-2, floor), (
        "wrong result"
    )


def prepare(name: str, extent: list[int]) -> bool:
    global work
    import cases

    work = None
    getattr(peer, "release", lambda: None)()
    case = cases.make(name, extent)
    if not getattr(peer, case.kind, None):
        return False
    case.a, case.b, case.out = peer.put(case.a), peer.put(case.b), peer.put(case.out)
    work = getattr(peer, case.kind)(case)
    if not work:
        return False
    work = peer.finish(work) if hasattr(peer, "finish") else work
    check(case, result_of(peer, case, work), name, extent)
    return True


def measure(copied: int) -> float:
    """As ndcuda times itself: the median of rounds, each after a copy that empties the cache."""
    import numpy as np

    to, source = np.ones((2, copied), np.uint8)

    def seconds(calls: int) -> float:
        np.copyto(to, source)
        began = time.perf_counter()
        for _ in range(calls):
            work()
        peer.wait()
        return (time.perf_counter() - began) / calls

    once = seconds(1)
    return statistics.median(
        seconds(1 + int(2e-3 / once)) for _ in range(max(1, min(7, int(0.3 / once))))
    )


def run_ndcuda(command: list[str], names: list[str], scratch: Path, shown: bool = False) -> dict:
    subprocess.run(
        [*command, "--filter", f"^({'|'.join(names)})$", "--json", scratch],
        check=True,
        stdout=None if shown else subprocess.DEVNULL,
    )
    return json.loads(scratch.read_text())


def start_teams(context: dict, cases: int) -> list[dict[str, ProcessPoolExecutor]]:
    """A team has a worker for each peer. A GPU gets several, which prepare cases side by side."""
    device = context["device"].split(":")[0]
    threads = str(context["device_processors"] if device == "cpu" else 1)
    os.environ.update(
        OMP_NUM_THREADS=threads, NUMBA_NUM_THREADS=threads, TORCHINDUCTOR_COMPILE_THREADS=threads
    )
    count = 1 if device == "cpu" else min(max(os.cpu_count() // 3, 1), MOST_TEAMS, cases)
    teams, starts = [{} for _ in range(count)], []
    for team, (title, (package, path)) in itertools.product(teams, PEERS.items()):
        worker = ProcessPoolExecutor(1, get_context("spawn"))
        started = worker.submit(start, path, device, int(threads))
        starts.append((team, title, package, worker, started))
    for team, title, package, worker, started in starts:
        if started.exception() and team is teams[0]:
            print(f"SKIPPED: {title}, which needs {package}: {started.exception()}")
        if not started.exception() and started.result():
            team[title] = worker
        else:
            worker.shutdown(wait=False)
    return teams


def get_ready(cases: list[dict], teams: list[dict]) -> list[dict[str, ProcessPoolExecutor]]:
    """For each case, the workers of its team that can do it. None is busy on return."""
    ready, asked = [{} for _ in cases], []
    for case, team, able in zip(cases, teams, ready, strict=False):
        for title, worker in team.items():
            answer = worker.submit(prepare, case["name"], case["extent"])
            asked.append((case["name"], title, worker, able, answer))
            if len(teams) == 1:
                answer.exception()  # Waits, since the peers' threads share the cores.
    for name, title, worker, able, answer in asked:
        if answer.exception():
            print(f"SKIPPED: {title} on {name}: {str(answer.exception()).strip()[:200]}")
        elif answer.result():
            able[title] = worker
    return ready


def race_on_cpu(command: list[str], names: list[str], teams: list[dict], scratch: Path):
    """Each library's best pass. Passes take turns, so that a busy spell favours nobody."""
    for name in names:
        results = run_ndcuda(command, [name], scratch)
        copied, own = results["context"]["array_bytes"], results["benchmarks"][0]["real_time"]
        (able,) = get_ready(results["benchmarks"], teams)
        times = {title: worker.submit(measure, copied).result() for title, worker in able.items()}
        for _ in range(PASSES - 1):
            own = min(own, run_ndcuda(command, [name], scratch)["benchmarks"][0]["real_time"])
            for title in [title for title in times if times[title] < 3 * min(times.values())]:
                times[title] = min(times[title], able[title].submit(measure, copied).result())
        yield name, own / 1e9, times


def race_on_gpu(command: list[str], names: list[str], teams: list[dict], scratch: Path):
    """One pass, since a GPU's times repeat. Whatever is timed has the GPU to itself."""
    cases = run_ndcuda(command, names, scratch, shown=True)["benchmarks"]
    for first in range(0, len(cases), len(teams)):
        batch = cases[first : first + len(teams)]
        for case, able in zip(batch, get_ready(batch, teams), strict=True):
            times = {title: worker.submit(measure, 0).result() for title, worker in able.items()}
            yield case["name"], case["real_time"] / 1e9, times


def main() -> None:
    command, folder = [sys.argv[1], "bench", *sys.argv[3:]], Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    names = subprocess.check_output([*command, "--list"], text=True).split()
    names = [name for name in names if not re.match(NO_PEERS, name)]
    context = run_ndcuda(command, names[:1], folder / "peers.json")["context"]
    race = race_on_cpu if context["device"] == "cpu" else race_on_gpu
    seconds, gains = {}, []
    for name, own, times in race(
        command, names, start_teams(context, len(names)), folder / "peers.json"
    ):
        seconds[name] = {"ndcuda": own, **times}
        ranked = sorted(times, key=times.get)
        if ranked:
            gains.append(times[ranked[0]] / own)
            others = "".join(f"; {times[title] / own:.2f} {title}" for title in ranked[1:])
            print(f"{name:22}{gains[-1]:6.2f} times as fast as {ranked[0]}{others}", flush=True)
    if not gains:
        print("SKIPPED: no peer is installed for this device")
        sys.exit(77)
    mean = statistics.geometric_mean(gains)
    print(f"against the best peer of each case: geometric mean {mean:.2f}, least {min(gains):.2f}")
    device = (
        f"{context['device_model']}, {context['device_processors']} processors, "
        f"arrays of {context['array_bytes'] >> 20} MiB"
    )
    results = {"device": device, "seconds": seconds}
    (folder / "peers.json").write_text(json.dumps(results, indent=1))
    if importlib.util.find_spec("matplotlib"):
        importlib.import_module("chart").draw(results, folder / "peers.png")
    else:
        print("SKIPPED: the chart, which needs matplotlib; chart.py draws it from peers.json")


if __name__ == "__main__":
    main()
