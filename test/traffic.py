"""Usage: traffic.py SIMULATOR TOOL

Counts what each case of `ndcuda bench` asks of a GPU's memory, and fails if one is past its limits.
A case runs twice, the second time with one more call, so the difference is that call alone.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

# The first pattern that matches gives the least efficiency of loads and of stores, and the most
# bytes moved over bytes needed, bank conflicts a shared request, and instructions an element.
LIMITS = {
    # Gaps in the source leave part of each sector unused.
    "copy/step": (0.5, 0.9, 0.7, 0, 22),
    "copy/member": (0.33, 0.9, 0.6, 0, 170),
    "copy/reverse": (0.9, 0.9, 1.01, 0, 57),
    "transpose/f32x3": (0.9, 0.9, 1.01, 0.55, 175),
    "transpose/f64|permute/rank[56]": (0.9, 0.9, 1.01, 0.1, 78),
    "permute/.*-u8|transpose/u8": (0.9, 0.9, 1.01, 0, 8),
    "copy|fill|permute/.*-f32|eval/fused": (0.9, 0.9, 1.01, 0, 15),
    "transpose|permute|kernel/triad": (0.9, 0.9, 1.01, 0, 27),
    # These find their neighbours in the cache, which the simulator does not model.
    "kernel/stencil": (0.75, 0.75, 3.3, 0, 51),
    "kernel/particles": (0.37, 0.18, 0.6, 0, 18),
    "sum/short-rows": (0.19, 0.9, 1.01, 0, 32),
    "eval": (0.9, 0.9, 1.15, 0, 50),
    # A few scattered results are all that these store.
    "sum": (0.9, 0, 1.01, 0, 19),
    "argmax": (0.9, 0, 1.01, 0, 46),
    "histogram": (0.9, 0, 1.01, 2.3, 60),
    "scan": (0.9, 0.9, 1.7, 0, 215),
    "random": (0.9, 0.9, 1.01, 0, 80),
    "sort": (0.6, 0.75, 15, 1.2, 600),
    "ragged": (0.9, 0.6, 3.6, 0, 240),
}


def totals(command: list[str], name: str, calls: int) -> tuple[Counter, int, int]:
    with tempfile.NamedTemporaryFile("r") as trace:
        options = [
            "--device=cuda",
            "--aligned",
            "--size=1",
            f"--filter=^{name}$",
            f"--calls={calls}",
        ]
        said = subprocess.check_output(
            command + options, env=os.environ | {"CUDASIM_TRACE": trace.name}, text=True
        )
        counts = Counter()
        for line in map(json.loads, trace):
            if "kernel" in line:
                counts.update({key: value for key, value in line.items() if type(value) is int})
    elements, needed = re.findall(r"(\d+) elements, (\d+) bytes", said)[0]
    return counts, int(elements), int(needed)


def report(command: list[str], name: str) -> tuple[str, bool]:
    counts, elements, needed = totals(command, name, 1)
    counts.subtract(totals(command, name, 0)[0])
    loads, stores = (
        counts[f"{way}_bytes"] / (32 * counts[f"{way}_sectors"]) if counts[f"{way}_sectors"] else 1
        for way in ("load", "store")
    )
    moved = counts["load_bytes"] + counts["store_bytes"]
    conflicts = counts["shared_bank_conflicts"] / max(counts["shared_requests"], 1)
    got = (
        min(loads, 1),
        min(stores, 1),
        moved / needed,
        conflicts,
        counts["thread_instructions"] / elements,
    )
    limits = next(limits for pattern, limits in LIMITS.items() if re.match(pattern, name))
    titles = ("loads", "stores", "bytes", "conflicts", "instructions")
    faults = [
        f"{titles[k]} past {limits[k]}"
        for k in range(5)
        if (got[k] < limits[k] if k < 2 else got[k] > limits[k])
    ]
    faults += [key for key in ("local_bytes", "integer_divisions") if counts[key]]
    faults += ["no traffic"] * (moved <= 0)
    line = f"{name:22}{moved:10}{got[2]:9.2f}{got[0]:7.2f}{got[1]:7.2f}{got[3]:10.2f}{got[4]:13.1f}"
    return line + ("   FAILED: " + ", ".join(faults) if faults else ""), not faults


def main() -> None:
    command = [*sys.argv[1:3], "bench"]
    names = subprocess.check_output([*command, "--list", *sys.argv[3:]], text=True).split()
    names = [name for name in names if not re.match("latency|file", name)]
    print(
        f"{'case':22}{'bytes':>10}{'/needed':>9}{'loads':>7}{'stores':>7}{'conflicts':>10}{'instructions':>13}"
    )
    passed = True
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for line, holds in pool.map(lambda name: report(command, name), names):
            print(line, flush=True)
            passed &= holds
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
