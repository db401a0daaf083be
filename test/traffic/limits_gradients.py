"""The limits of the cases in gradients.c that differ from the general ones. None has a stack."""

OWN: list[tuple[str, dict[str, float], str]] = [
    (
        "gradient/.*",
        {"instructions": 17, "moved": 3, "sectors": 3, "atomics_per_kb": 410, "in_flight_kb": 4},
        "a thread takes one index and adds atomically for each read; the pass also fills and sums",
    ),
]
