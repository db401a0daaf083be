"""Usage: api.py [--record] LIBRARY... -- FLAG...

Compares the public interface with test/api.txt: exported symbols, prototypes, struct layouts,
constants and macros. A line that is gone is a break. --record adds new lines and removes none.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

BASELINE = Path(__file__).parent.with_name("api.txt")


def output(*command, text=None):
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def facts(libraries, flags):
    """Yields the lines of the baseline."""
    header = "ndcuda_mpi.h" if len(libraries) > 1 else "ndcuda.h"

    def clang(*options):
        return output(
            "clang",
            "-std=c11",
            "-Iinclude",
            *flags,
            *options,
            "-include",
            "ndcuda_grad.h",
            f"include/{header}",
        )

    symbols = set(output("nm", "-Dj", "--defined-only", *libraries).split())
    tree = json.loads(clang("-fsyntax-only", "-Xclang", "-ast-dump=json"))
    for node in tree["inner"]:
        name, parts = node.get("name", ""), node.get("inner", [])
        if not name.startswith("nd_"):
            continue
        if node["kind"] in ("FunctionDecl", "VarDecl") and name in symbols:
            yield f"symbol {name}: {node['type']['qualType']}"
        if node["kind"] == "EnumDecl":
            value = -1
            for part in (part for part in parts if part["kind"] == "EnumConstantDecl"):
                given = re.search(r'"value": "(-?\d+)"', json.dumps(part))
                value = int(given[1]) if given else value + 1
                yield f"constant {part['name']} = {value}"

    layouts = clang("-fsyntax-only", "-Xclang", "-fdump-record-layouts-complete")
    for name, body, size in re.findall(r"\| struct (nd_\w+)\n(.*?)\[(sizeof.*?)\]", layouts, re.S):
        yield f"struct {name}: {size}"
        # Reserved words are there to become fields.
        for offset, field in re.findall(r"(\d+) \|   (\S.*)", re.sub(r" at .*?\)", ")", body)):
            if "reserved_" not in field:
                yield f"struct {name} at {offset}: {field}"

    for name, rest in re.findall(r"#define ((?:ND|nd)_\w*[^_\W])\b(.*)", clang("-E", "-dM")):
        is_limit = name.startswith("ND_MAX") or name == "ND_REST"
        yield f"macro {name}{' =' + rest if is_limit else ''}"


def main():
    arguments = sys.argv[1:]
    split = arguments.index("--")
    libraries = [word for word in arguments[:split] if word != "--record"]
    now = set(facts(libraries, arguments[split + 1 :]))
    recorded = set(BASELINE.read_text().splitlines())
    if "--record" in arguments:
        recorded |= now
        BASELINE.write_text("".join(f"{line}\n" for line in sorted(recorded)))
    if len(libraries) == 1:
        print("SKIPPED: the interface of ndcuda_mpi.h")
        recorded = {line for line in recorded if "nd_mpi" not in line.lower()}
    for line in sorted(recorded - now):
        print(f"programs would break, since this is gone or changed: {line}")
    for line in sorted(now - recorded):
        print(f"new, so run `make record-api`: {line}")
    return now != recorded


if __name__ == "__main__":
    sys.exit(main())
