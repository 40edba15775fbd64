"""Running one side on one case, always in a fresh process."""

import json
import math
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from cases import ROOT

SIDES = str(ROOT / "bench" / "target" / "release" / "houserule-bench")
HOUSERULE = str(ROOT / "bench" / "target" / "release" / "houserule")
MOST_RUNS = 15
# No further run of a case starts after this many seconds.
PATIENCE = 0.8


@dataclass(frozen=True)
class Result:
    seconds: float
    fingerprint: int | None = None
    exact: bool = True
    mean: float = math.nan
    deviation: float = math.nan
    mebibytes: float | None = None


Side = Callable[[], Result]


def reporting(*command: str, threads: int | None = None) -> Side:
    """A process that times itself, and prints its result."""
    environment = os.environ | ({"RAYON_NUM_THREADS": str(threads)} if threads else {})
    return lambda: Result(**json.loads(subprocess.check_output(command, env=environment)))


def our_odds(expression: str) -> Side:
    return reporting(SIDES, "odds", expression)


def icepool_odds(name: str) -> Side:
    return reporting(sys.executable, str(ROOT / "bench" / "with_icepool.py"), name)


def whole_process(*command: str) -> Side:
    def run() -> Result:
        start = time.perf_counter()
        subprocess.check_output(command)
        return Result(time.perf_counter() - start)

    return run


def in_turn(sides: Sequence[Side], least_runs: int) -> list[list[Result]]:
    """The sides take turns, so that a change in the machine's load falls on all."""
    start = time.perf_counter()
    rounds: list[list[Result]] = []
    while len(rounds) < least_runs or (len(rounds) < MOST_RUNS and time.perf_counter() - start < PATIENCE):
        rounds.append([side() for side in sides])
    return [list(results) for results in zip(*rounds, strict=True)]


def best(*sides: Side, least_runs: int = 2) -> list[Result]:
    return [min(results, key=lambda result: result.seconds) for results in in_turn(sides, least_runs)]


def median_seconds(*sides: Side) -> list[float]:
    return [statistics.median(result.seconds for result in results) for results in in_turn(sides, 11)]


def require_same_odds(case: str, ours: Result, theirs: Result) -> None:
    if ours.exact and theirs.exact and ours.fingerprint != theirs.fingerprint:
        sys.exit(f"The answers to {case} differ.")


def require_same_mean(case: str, ours: Result, theirs: Result, rolls: int) -> None:
    """Within five standard errors."""
    if not abs(ours.mean - theirs.mean) <= 5 * math.hypot(ours.deviation, theirs.deviation) / math.sqrt(rolls):
        sys.exit(f"The means of {case} differ: {ours.mean} and {theirs.mean}.")
