"""Works out the genome build of files, which seldom state it."""

from collections.abc import Mapping

import pandas as pd

from evocast.errors import InputError
from evocast.genome import LENGTHS

_SLACK = 10_000  # callers that work in bins overshoot a chromosome's end


def apparent_build(frame: pd.DataFrame, source: object = "The input") -> str | None:
    """The build that a table states or, failing that, the only one whose chromosomes are long enough."""
    stated = sorted(frame["build"].dropna().unique()) if "build" in frame else []
    if len(stated) > 1:
        raise InputError(f"{source} mixes the genome builds {' and '.join(stated)}. Lift it over to one build.")
    ends = frame["end"].groupby(frame["chromosome"], observed=True).max().items()
    past: dict[str, list[str]] = {build: [] for build in LENGTHS}
    for chromosome, end in ends:
        for build, lengths in LENGTHS.items():
            if end > lengths.get(chromosome, end) + _SLACK:
                past[build].append(f"{chromosome}:{end}")
    fitting = [build for build, places in past.items() if not places]
    if stated and fitting and past.get(stated[0]):
        raise InputError(
            f"{source} says that it is on {stated[0]}, but {past[stated[0]][0]} lies past the end of that chromosome. "
            "Check the file's genome build."
        )
    return stated[0] if stated else fitting[0] if len(fitting) == 1 else None


def common_build(builds: Mapping[str, str | None]) -> str | None:
    """The build that several inputs have in common, from each one's description and build. Stops if they differ."""
    known = {source: build for source, build in builds.items() if build}
    if len(set(known.values())) > 1:
        sides = ", ".join(f"{source} is on {build}" for build, source in {b: s for s, b in known.items()}.items())
        raise InputError(f"The genome builds differ: {sides}. Lift one file over to the other build, or leave it out.")
    return next(iter(known.values()), None)
