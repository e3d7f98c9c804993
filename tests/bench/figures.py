"""Turns the batches that were timed into one figure for each library, and a speed-up.

A virtual machine's cores move, and with them the time in which a cache line crosses from one to
the other. That alone changes a result fourfold, so only batches at a like distance are compared.
"""

from collections import namedtuple
from statistics import geometric_mean, median, quantiles

Batch = namedtuple("Batch", "value hop_before hop_after")
Figures = namedtuple("Figures", "values speed_up distances")

OURS = "minimpi"
FEWEST_BATCHES = 3
# Hops that differ by this factor are at different distances.
APART = 2


def by_distance(batches):
    """{distance: {library: values}}, for the distances at which every library was measured."""
    hops = [batch.hop_before for taken in batches.values() for batch in taken]
    if len(hops) < FEWEST_BATCHES or min(hops) == 0:
        return {}
    near, *_, far = quantiles(hops, n=20, method="inclusive")
    if far < APART * near:
        return {}
    border = geometric_mean([near, far])
    found = {}
    for distance, least, most in ("near", 0, border), ("far", border, APART * far):
        values = {
            library: [value for value, *ends in taken if all(least <= hop < most for hop in ends)]
            for library, taken in batches.items()
        }
        if all(len(taken) >= FEWEST_BATCHES for taken in values.values()):
            found[distance] = values
    return found


def summarize(batches):
    """Medians at each distance, then geometric means over the distances."""
    batches = {library: taken for library, taken in batches.items() if taken}
    everything = {library: [batch.value for batch in taken] for library, taken in batches.items()}
    distances = by_distance(batches)
    medians = [
        {library: median(values) for library, values in taken.items()}
        for taken in distances.values() or [everything]
    ]
    if any(value <= 0 for at in medians for value in at.values()):
        return Figures(medians[0], None, [])
    values = {library: geometric_mean(at[library] for at in medians) for library in batches}
    peers = [library for library in batches if library != OURS]
    speed_up = None
    if peers and OURS in batches:
        speed_up = geometric_mean(min(at[peer] for peer in peers) / at[OURS] for at in medians)
    return Figures(values, speed_up, list(distances))
