"""Usage: costs.py BUILD [OPTION...]    (through `make bench-bundles`)

Times the heat sample's start, and then the cases of `ndcuda bench` three ways: compiled on the
spot, from a bundle that was recorded on small arrays, and from its general variants alone.
"""

import json
import os
import re
import statistics
import struct
import subprocess
import sys
import tempfile
import time

from reader import Reader, checksum

build = os.path.abspath(sys.argv[1])
tool, heat = f"{build}/bin/ndcuda", f"{build}/samples/heat"
COMPILED = (
    "kernel raw eval sum argmax scan select sort histogram random ragged "
    "mean variance norm search correlate matmul"
)
cases = ["--filter", f"^({COMPILED.replace(' ', '|')})(/|$)", *sys.argv[2:]]
ROUNDS = 3


def run(*command, **settings):
    ended = subprocess.run(
        command, env=os.environ | settings, capture_output=True, text=True, check=False
    )
    if ended.returncode:
        sys.exit(ended.stdout + ended.stderr)
    return ended.stdout


def only(bundle):
    return {"NDCUDA_BUNDLE": bundle, "NDCUDA_NO_COMPILE": "1"} if bundle else {}


def keep_general(source, target):
    with open(source, "rb") as file:
        data = file.read()
    body = Reader(data[24:-16])
    (
        body.text(),
        body.bytes(),
        body.text(),
        body.list(body.recipe),
        body.list(lambda: (body.number(), body.bytes())),
    )
    head, kept = body.getvalue()[: body.tell()], []
    for _ in range(body.number()):
        start = body.tell()
        if body.image()[4]:
            kept.append(data[24 + start : 24 + body.tell()])
    count = 2 * len(kept)
    rest = head + bytes([count & 127 | 128, count >> 7]) + b"".join(kept)
    whole = data[:16] + struct.pack("<Q", 40 + len(rest)) + rest
    with open(target, "wb") as file:
        file.write(whole + checksum(whole))


def first_step(*size, **settings):
    start = time.monotonic()
    return float(run(heat, *size, LD_PRELOAD=f"{build}/test/first_step.so", **settings)) - start


def ratios(bundle):
    run(tool, "bench", "--quick", "--json", "times.json", *cases, **only(bundle))
    with open("times.json") as file:
        return {case["name"]: case["ratio"] for case in json.load(file)["benchmarks"]}


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    gpu = re.search(r"sm_\d+", run(tool, "info"))
    targets = f"cpu,{gpu[0]}" if gpu else "cpu"
    run(tool, "bundle", "heat.ndb", "--for", targets, "--", heat, "128")
    for size in "4096", "128":
        bundled = statistics.median(first_step(size, **only("heat.ndb")) for _ in range(21))
        cold = first_step(size, NDCUDA_CACHE_DIR=f"{folder}/cache-{size}")
        print(
            f"heat {size}, first step: {1e3 * bundled:.1f} ms bundled, {1e3 * cold:.0f} compiling"
        )

    run(
        tool,
        "bundle",
        "all.ndb",
        "--for",
        targets,
        "--",
        tool,
        "bench",
        "--calls",
        "1",
        *cases,
        "--size",
        "1",
    )
    keep_general("all.ndb", "general.ndb")
    rounds = [
        [ratios(bundle) for bundle in (None, "all.ndb", "general.ndb")] for _ in range(ROUNDS)
    ]
    print(f"Speed, as a share of that compiled on the spot\n{'':32} bundled general")
    table = {
        name: [
            statistics.median(each[way][name] / each[0][name] for each in rounds) for way in (1, 2)
        ]
        for name in rounds[0][0]
    }
    table["geometric mean"] = [
        statistics.geometric_mean(column) for column in zip(*table.values(), strict=True)
    ]
    for name, (bundled, general) in table.items():
        print(f"{name:32} {bundled:7.2f} {general:7.2f}")
