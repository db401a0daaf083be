"""Shares memory between NumPy, or PyTorch, and ndcuda with no copy, through DLPack and ctypes.

Usage: python dlpack.py path/to/libndcuda.so [numpy|torch]
"""

import ctypes as c
import importlib
import sys
from typing import Any, Protocol

SKIPPED = 77
CPU = (1, 0)
FRESH, USED = b"dltensor_versioned", b"used_dltensor_versioned"


class View(c.Structure):
    _fields_ = (("status", c.c_int), ("rest", c.c_int64 * 25))


class Queue(c.Structure):
    _fields_ = (("status", c.c_int), ("rest", c.c_uint64 * 3))


class Tensor(Protocol):
    def __dlpack__(self, *, max_version: tuple[int, int]) -> object: ...


def bind(library: c.CDLL, name: str, result: Any, *parameters: Any) -> Any:
    function = library[name]
    function.restype, function.argtypes = result, parameters
    return function


nd = c.PyDLL(sys.argv[1])
last_error = bind(nd, "nd_last_error", c.c_char_p)
from_dlpack = bind(nd, "nd_from_dlpack", View, c.c_void_p, Queue)
to_dlpack = bind(nd, "nd_to_dlpack", c.c_void_p, View, c.c_void_p)
transpose = bind(nd, "nd_transpose", View, View)
const = bind(nd, "nd_const", View, View)
sort = bind(nd, "nd_sort", c.c_int, View)
free = bind(nd, "nd_free", c.c_int, View)
capsule_new = bind(c.pythonapi, "PyCapsule_New", c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)
capsule_get = bind(c.pythonapi, "PyCapsule_GetPointer", c.c_void_p, c.py_object, c.c_char_p)
capsule_rename = bind(c.pythonapi, "PyCapsule_SetName", c.c_int, c.py_object, c.c_char_p)


def check(failed: object) -> None:
    if failed:
        raise RuntimeError(last_error().decode())


def borrow(tensor: Tensor) -> View:
    """An ndcuda array over the tensor's memory."""
    capsule = tensor.__dlpack__(max_version=(1, 0))
    array: View = from_dlpack(capsule_get(capsule, FRESH), Queue())
    check(array.status)
    capsule_rename(capsule, USED)  # ndcuda calls the deleter from now on.
    return array


class Lent:
    """A view on the CPU, as from_dlpack wants it."""

    def __init__(self, view: View) -> None:
        self.view = view

    def __dlpack_device__(self) -> tuple[int, int]:
        return CPU

    def __dlpack__(self, **_options: object) -> object:
        pointer = to_dlpack(self.view, None)
        check(not pointer)
        return capsule_new(pointer, FRESH, None)


def main(name: str) -> int:
    try:
        peer = importlib.import_module(name)
    except ImportError:
        print(f"SKIPPED: {name} is not installed", file=sys.stderr)
        return SKIPPED
    if name == "numpy" and not hasattr(peer, "unstack"):
        print("SKIPPED: versioned tensors need NumPy 2.1", file=sys.stderr)
        return SKIPPED

    theirs = peer.asarray([[9.0, 0.0, 4.0, 0.0, 1.0], [3.0, 0.0, 8.0, 0.0, 2.0]])
    columns = theirs[:, ::2]
    holders = sys.getrefcount(columns)
    ours = borrow(columns)
    check(sort(ours))
    assert theirs.tolist() == [[1, 0, 4, 0, 9], [2, 0, 3, 0, 8]]

    back = peer.from_dlpack(Lent(transpose(ours)))
    if name == "numpy":
        assert not peer.from_dlpack(Lent(const(ours))).flags.writeable
    check(free(ours))  # The memory lives on, because `back` still borrows it.
    back[0, 1] = -5
    assert theirs[1, 0] == -5
    print(back)
    del back
    assert sys.getrefcount(columns) == holders
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[2] if len(sys.argv) > 2 else "numpy"))
