"""What a case may count. The head of test/simulator/gpu-counts says what each count means."""

import re

import limits_everyday
import limits_gradients
import limits_moves
import limits_operations
import limits_orders
import limits_products
import limits_simulation
import limits_transforms

# An H100 issues about 10 instructions while a byte moves, and needs about 32 KB in flight.
GENERAL = {
    "instructions": 6,
    "moved": 1.15,
    "sectors": 1.35,
    "requests": 1.5,
    "atomics_per_kb": 20,
    "registers": 96,
    "stack_bytes": 0,
    "in_flight_kb": 32,  # The one lower limit.
}

# A pattern for whole names, the limits that differ, and why. Every row that matches applies.
OWN = limits_moves.OWN + limits_operations.OWN + limits_orders.OWN + limits_gradients.OWN
OWN += limits_everyday.OWN + limits_products.OWN + limits_transforms.OWN + limits_simulation.OWN


def faults(counts: dict) -> list[str]:
    limits = dict(GENERAL)
    for pattern, own, _reason in OWN:
        if re.fullmatch(pattern, counts["name"]):
            limits |= own
    least = min(limits.pop("in_flight_kb"), counts["in_flight_needed_kb"])
    found = [f"{key} past {most:g}" for key, most in limits.items() if counts[key] > most]
    if counts["in_flight_kb"] is not None and counts["in_flight_kb"] < least:
        found.append(f"in_flight_kb under {least:g}")
    if counts["name"].startswith("planted/"):
        return [] if found else ["a planted regression is within the limits"]
    return found + ["no traffic"] * (counts["moved"] == 0)
