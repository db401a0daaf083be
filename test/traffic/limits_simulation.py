"""The limits of the cases in simulation.c that differ from the general ones."""

OWN: list[tuple[str, dict[str, float], str]] = [
    (
        "simulation/(at|sample)/f32",
        {"moved": 2.8, "sectors": 3.4},
        "neighbours are read again, from a cache that is not modelled",
    ),
    ("simulation/at/f32", {"instructions": 8}, "each of four neighbours is tested against an edge"),
    (
        "simulation/sample/f32",
        {"instructions": 12, "in_flight_kb": 16},
        "two coordinates are split and wrapped, and registers leave room for fewer warps",
    ),
    (
        "simulation/packed/f32",
        {"sectors": 4},
        "components move one by one, since only the kernel's caller knows that they are aligned",
    ),
    (
        "simulation/update/f32x3",
        {"instructions": 38, "moved": 7.3, "sectors": 12, "requests": 4.3, "in_flight_kb": 0.5},
        "buckets are found, sorted in several passes and scanned, and each point is then fetched",
    ),
    (
        "simulation/near/f32x3",
        {"instructions": 68, "moved": 8.8, "sectors": 13, "requests": 4.6, "in_flight_kb": 3},
        "27 cells hold 6.4 times the points of the sphere, each in 16 bytes, tested one at a time",
    ),
]
