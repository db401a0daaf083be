"""Usage: docs.py BUILD [MPI_FLAG...]

Compiles and runs the code in the README, in docs/ and at the top of ndcuda.h, each page in a
directory of its own.

A cpp block that starts with a comment naming a file is that file. A c block with a main is a
program, and a page's other c blocks are joined into one. An sh block is run with the tool at hand.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

BUILD, MPI_FLAGS = Path(sys.argv[1]).resolve(), sys.argv[2:]
ROOT = Path(__file__).resolve().parents[2]
ENVIRONMENT = os.environ | {
    "PATH": f"{BUILD}/bin:{os.environ['PATH']}",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
}


def run(folder, *command):
    subprocess.run(command, cwd=folder, env=ENVIRONMENT, stdout=subprocess.DEVNULL, check=True)


def info():
    return subprocess.check_output([BUILD / "bin/ndcuda", "info"], text=True)


def has_part(name):
    return f"+{name}" in info()


def run_program(folder, source):
    uses_mpi = "ndcuda_mpi.h" in source
    if (uses_mpi and not MPI_FLAGS) or (".png" in source and not has_part("png")):
        print("SKIPPED: a program that needs MPI or libpng")
        return
    if "nd_fft" in source and re.search(r"FFT.*: none", info()):
        print("SKIPPED: a program that needs an FFT library")
        return
    (folder / "main.c").write_text(source)
    flags = [f"-I{ROOT}/include", f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lndcuda"]
    run(folder, "cc", "-Wall", "-Werror", "main.c", *flags, *(MPI_FLAGS if uses_mpi else []))
    run(folder, *(["mpirun", "--oversubscribe", "-np", "4"] if uses_mpi else []), "./a.out")


def check(page, folder):
    """Returns the number of blocks."""
    markdown = page.read_text()
    if page.suffix == ".h":
        markdown = re.sub(r"^ \* ?", "", markdown.split("*/")[0], flags=re.M)
    blocks = re.findall(r"^```(c|cpp|sh)\n(.*?)^```", markdown, re.S | re.M)
    (folder / "photo.png").symlink_to(ROOT / "docs/fluid.png")
    fragments = ""
    for language, text in blocks:
        if language == "cpp":
            (folder / re.match(r"// (\S+)", text)[1]).write_text(text)
        elif language == "sh" and ".csv" in text and not has_part("csv"):
            print("SKIPPED: a command that needs libcsv")
        elif language == "sh":
            run(
                folder,
                "sh",
                "-ec",
                re.sub(r"^! (.*)", r"if \1 2>&1; then exit 1; fi", text, flags=re.M),
            )
        elif "int main" in text:
            run_program(folder, text)
        else:
            fragments += text
    if fragments:
        run_program(folder, f"#include <ndcuda_grad.h>\nint main(void) {{\n{fragments}}}\n")
    prose = re.sub(r"```.*?```", "", markdown, flags=re.S)
    for link in re.findall(r"\]\(([^)#:]+)[)#]", prose):
        assert (page.parent / link).exists(), f"{page.name} links to {link}, which is missing"
    return len(blocks)


for each in [ROOT / "README.md", ROOT / "include/ndcuda.h", *sorted(ROOT.glob("docs/*.md"))]:
    with tempfile.TemporaryDirectory() as name:
        print(f"{each.name}: {check(each, Path(name))} blocks ran", flush=True)
