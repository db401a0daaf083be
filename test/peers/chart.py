"""Draws the results of compare.py: a row for each case, and a mark for each library."""

import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt


def draw(results: dict, path: Path) -> None:
    cases = results["seconds"]
    peers = sorted({peer for times in cases.values() for peer in times} - {"ndcuda"})
    figure, axes = plt.subplots(figsize=(8, 1.6 + 0.19 * len(cases)), layout="constrained")
    for peer, marker in zip(peers, "os^vDPX", strict=False):
        marks = [
            (times[peer] / times["ndcuda"], row)
            for row, times in enumerate(cases.values())
            if peer in times
        ]
        axes.scatter(*zip(*marks, strict=True), s=22, marker=marker, label=peer, alpha=0.85)
    axes.axvline(1, color="black", linewidth=1.2, label="ndcuda")
    axes.set_xscale("log")
    axes.set_xticks([0.5, 1, 2, 5, 10, 20, 50], ["0.5", "1", "2", "5", "10", "20", "50"])
    axes.set_yticks(range(len(cases)), list(cases), fontsize=8)
    axes.set_ylim(len(cases) - 0.5, -0.5)
    axes.grid(color="0.9")
    axes.set_axisbelow(True)
    axes.set_xlabel("time, as a multiple of ndcuda's (right of the line, ndcuda is faster)")
    axes.set_title(results["device"], fontsize=10)
    figure.legend(loc="outside lower center", ncols=4, frameon=False, fontsize=9)
    figure.savefig(path, dpi=110)


if __name__ == "__main__":
    draw(json.loads(Path(sys.argv[1]).read_text()), Path(sys.argv[2]))
