"""The work of each `ndcuda bench` case, as NumPy inputs and what is to be done with them."""

from dataclasses import dataclass, field

import numpy as np

ORDERS = {
    "hwc-chw": (2, 0, 1),
    "chw-hwc": (1, 2, 0),
    "rank4": (0, 2, 3, 1),
    "rank5": (1, 4, 3, 0, 2),
    "rank6": (5, 4, 3, 2, 1, 0),
}
PARTS = {
    "section": np.s_[1:-1, 8:-8],
    "step": np.s_[:, ::2],
    "reverse": np.s_[:, ::-1],
    "member": np.s_[:, :3],
}
COMPONENTS = {"f32x3": (3,), "member": (8,), "particles": (8,)}
TYPES = {"u8": np.uint8, "u16": np.int16, "i32": np.int32, "f64": np.float64}


@dataclass
class Case:
    kind: str  # Each peer has a function of this name, or sits the case out.
    a: np.ndarray
    out: np.ndarray
    b: np.ndarray = field(default_factory=lambda: np.zeros(1, np.float32))
    order: tuple[int, ...] = ()  # The axes of a transform, or of a[part] as the source of a copy.
    function: str = ""  # A transform's.
    part: tuple[slice, ...] = ()
    axis: int | None = None
    b_is_transposed: bool = False
    side: float = 0  # Of a cube of points.
    is_in_order: bool = False  # The points are visited as their grid holds them.


def make(name: str, extent: list[int]) -> Case:
    family, variant = name.split("/")
    shape = (*extent, *COMPONENTS.get(variant, ()))
    dtype = TYPES.get(variant.split("-")[-1], np.float32)
    rng = np.random.default_rng(1)
    is_integer = np.issubdtype(dtype, np.integer)
    a = rng.integers(0, 256, shape, dtype) if is_integer else rng.random(shape, dtype)
    kind = variant.replace("-", "_") if family in ("kernel", "random") else family
    case = Case(kind, a, np.zeros(shape, dtype))
    if family in ("copy", "transpose", "permute"):
        case.kind, case.part, case.order = "copy", PARTS.get(variant, ()), tuple(range(a.ndim))
        if family != "copy":
            case.order = ORDERS.get(variant[:7], (1, 0, *case.order[2:]))
        case.out = np.zeros(a[case.part].transpose(case.order).shape, dtype)
    elif kind in ("triad", "eval"):
        case.b_is_transposed = variant == "transposed"
        sizes = {"broadcast": shape[1:], "transposed": shape[::-1]}.get(variant, shape)
        case.b = rng.random(sizes, np.float32)
    elif kind == "particles":
        case.out = a.copy()
    elif kind == "matmul":
        case.b_is_transposed = variant == "transposed"
        turned = shape if case.b_is_transposed else (*shape[:-2], shape[-1], shape[-2])
        case.b = (16 * rng.random(shape[1:] if variant == "vector" else turned)).astype(dtype)
        case.out = np.zeros(shape[:1] if variant == "vector" else (*shape[:-1], shape[-2]), dtype)
    elif kind == "fft":
        case.order = tuple(range(1, a.ndim))
        case.function = "i" * ("inverse" in variant) + "r" * ("real" in variant) + "fftn"
        signal = a if "real" in variant else a + 1j * a[..., ::-1]
        case.a = np.fft.rfftn(a, axes=case.order) if case.function == "irfftn" else signal
        if variant == "transposed":
            case.a = np.asfortranarray(case.a)
    elif variant == "load_csv":
        case.kind, case.a = variant, rng.random(shape)
    elif kind == "correlate":
        case.b = rng.random((int(variant[0]),) * 2, np.float32)
    elif kind == "search":
        case.b = np.linspace(0, 1, int(variant), dtype=dtype)
    elif kind in ("sum", "mean", "variance", "norm"):
        case.axis = None if variant in ("all", "f64") else int(variant.endswith("rows"))
        case.out = np.zeros(1 if case.axis is None else shape[1 - case.axis], dtype)
    elif kind == "simulation":
        case.kind, case.is_in_order = "neighbors", variant == "in-order"
        case.side = (shape[0] / 7) ** (1 / 3)
        case.a = case.side * rng.random((*shape, 3), np.float32)
    elif kind == "histogram":
        case.out = np.zeros(256, np.int64)
    return case
