"""Times houserule beside its peers, checks that the answers agree, and prints the tables of docs/performance.md."""

import argparse
import os
import platform
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

import cases
from cases import LISTED
from measure import (
    HOUSERULE,
    SIDES,
    Result,
    Side,
    best,
    icepool_odds,
    median_seconds,
    our_odds,
    reporting,
    require_same_mean,
    require_same_odds,
    whole_process,
)

TRIALS = 2_000_000
ROLLS = 100_000
CHARACTERS = 4_000
PAGE = cases.ROOT / "docs" / "performance.md"
REPORTED: list[str] = []


def report(line: str) -> None:
    REPORTED.append(line)
    print(line, flush=True)


@dataclass
class Table:
    """Printed row by row, as it is measured."""

    title: str
    columns: list[str]
    ratios: dict[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        report(f"\n### {self.title}\n")
        self.row(*self.columns)
        report("|---|" + "--:|" * (len(self.columns) - 1))

    def row(self, *cells: str) -> None:
        report(f"| {' | '.join(cells)} |")

    def race(self, case: str, ours: float, theirs: float, show: Callable[[float], str], *more: str) -> None:
        self.ratios[case] = theirs / ours
        self.row(f"`{case}`", show(ours), show(theirs), times(theirs / ours), *more)


# The tables that the summary covers.
COMPARED: list[Table] = []


def rounded(number: float) -> str:
    """To two significant figures."""
    return f"{float(f'{number:.2g}'):,g}" if number < 1e5 else f"{float(f'{number:.2g}'):,.0f}"


def times(ratio: float) -> str:
    return f"{rounded(ratio)}×"


def milliseconds(seconds: float) -> str:
    return rounded(seconds * 1e3)


def memory(result: Result) -> str:
    return "–" if result.mebibytes is None else f"{result.mebibytes:.0f}"


def noted(case: str, result: Result) -> str:
    return f"`{case}`" + ("" if result.exact else " (simulated)")


def exact_odds(title: str, peer: str, races: dict[str, tuple[str, Side]]) -> Table:
    table = Table(title, ["Case", "houserule, ms", f"{peer}, ms", "Ratio", "Our peak, MiB"])
    for case, (expression, their_side) in races.items():
        ours, theirs = best(our_odds(expression), their_side)
        if not ours.exact:
            sys.exit(f"{case} was not solved exactly.")
        require_same_odds(case, ours, theirs)
        table.race(case, ours.seconds, theirs.seconds, milliseconds, memory(ours))
    return table


def notation() -> None:
    races = {case: (LISTED.get(case, case), reporting(SIDES, "xdy", text)) for case, text in cases.NOTATION.items()}
    COMPARED.append(exact_odds("Exact odds of dice notation", "xdy", races))


def procedures() -> None:
    expressions = {name: LISTED[name] for name in cases.LISTED_PROCEDURES} | cases.OTHER_PROCEDURES
    races = {name: (expression, icepool_odds(name)) for name, expression in expressions.items()}
    COMPARED.append(exact_odds("Exact odds of procedures", "icepool", races))
    races = {name: (expression, icepool_odds(name)) for name, expression in cases.LOSSES.items()}
    exact_odds("Procedures that we lose, which the summary leaves out", "icepool", races)


def rolling(title: str, task: str, count: int) -> None:
    table = Table(title, ["Case", "houserule, ns", "tyche, ns", "Ratio"])
    for case, text in cases.ROLLS.items():
        our_side = reporting(SIDES, task, str(count), case, threads=1)
        ours, theirs = best(our_side, reporting(SIDES, f"tyche-{task}", str(count), text))
        require_same_mean(case, ours, theirs, count)
        table.race(case, ours.seconds, theirs.seconds, lambda seconds: rounded(seconds / count * 1e9))
    COMPARED.append(table)


def simulation() -> None:
    rolling("A simulated trial, on one core", "simulate", TRIALS)
    table = Table("Simulation on two cores", ["Case", "Trials", "One core, ms", "Two cores, ms", "Ratio"])
    for case, trials in cases.SCALING.items():
        sides = [reporting(SIDES, "simulate", str(trials), case, threads=threads) for threads in (1, 2)]
        one, two = best(*sides, least_runs=3)
        if one.fingerprint != two.fingerprint:
            sys.exit(f"The counts of {case} depend on the number of cores.")
        figures = milliseconds(one.seconds), milliseconds(two.seconds), times(one.seconds / two.seconds)
        table.row(f"`{case}`", f"{trials:,}", *figures)


def parsing() -> None:
    rolling("Parse and roll, with the dice recorded", "roll", ROLLS)


def processes() -> None:
    python = whole_process(sys.executable, "-c", "from icepool import d; print(d(6).highest(4, 3))")
    table = Table("A whole process", ["Command", "houserule, ms", "Python with icepool, ms", "Ratio"])
    for book in cases.BUILT_IN_BOOKS:
        ours, theirs = median_seconds(whole_process(HOUSERULE, "odds", "-b", book, "4d6kh3"), python)
        table.race(f"odds -b {book} 4d6kh3", ours, theirs, milliseconds)
    COMPARED.append(table)
    table = Table("Printing", ["Command", "Our whole process, ms", "xdy's computation alone, ms", "Ratio"])
    ours, theirs = median_seconds(whole_process(HOUSERULE, "odds", "1000d6"), reporting(SIDES, "xdy", "1000d6"))
    table.race("odds 1000d6", ours, theirs, milliseconds)


def wordings() -> None:
    table = Table("Other wordings", ["Wording", "Of", "Its time, ms", "The listed wording's, ms", "Cost"])
    for case, name in cases.WORDINGS.items():
        reworded, listed = best(our_odds(case), our_odds(LISTED[name]), least_runs=1)
        require_same_odds(case, reworded, listed)
        figures = milliseconds(reworded.seconds), milliseconds(listed.seconds)
        table.row(noted(case, reworded), f"`{name}`", *figures, times(reworded.seconds / listed.seconds))


def tenfold() -> None:
    table = Table("Ten times the size", ["Workload", "As", "Time, ms", "Peak, MiB"])
    for name, expression in cases.TENFOLD.items():
        result = our_odds(expression)()
        table.row(f"`{name}`", noted(expression, result), milliseconds(result.seconds), memory(result))


def books() -> None:
    table = Table("The books", ["Book", "Characters a second", "With each sheet as JSON", "Printed book, ms"])
    with tempfile.TemporaryDirectory() as folder:
        for book in cases.BUILT_IN_BOOKS:
            one_core = ("env", "RAYON_NUM_THREADS=1", HOUSERULE)
            made = ("odds", "-b", book, "--trials", str(CHARACTERS), "new_character().hp")
            sides = (
                whole_process(*one_core, *made),
                whole_process(*one_core, "new", "-b", book, "-n", str(CHARACTERS), "--json"),
                whole_process(HOUSERULE, "book", "-b", book, "--force", "-o", f"{folder}/{book}.html"),
            )
            alone, written, printed = (result.seconds for result in best(*sides))
            table.row(f"`{book}`", rounded(CHARACTERS / alone), rounded(CHARACTERS / written), milliseconds(printed))


EVERY_PART = (notation, procedures, simulation, parsing, processes, wordings, tenfold, books)
PARTS = {part.__name__: part for part in EVERY_PART}


def machine() -> str:
    processor = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", processor.read_text()) if processor.exists() else None
    rust = subprocess.check_output(["rustc", "--version"], text=True).split()[1]
    return (
        f"{named[1] if named else platform.machine()}, {os.cpu_count()} cores, {platform.system()}; "
        f"Rust {rust}, CPython {platform.python_version()}, icepool {version('icepool')}."
    )


def summarise() -> None:
    summary = Table("Summary", ["Work", "Against", "Geometric mean", "Least", "Least in"])
    for table in COMPARED:
        case, least = min(table.ratios.items(), key=lambda entry: entry[1])
        mean = statistics.geometric_mean(table.ratios.values())
        summary.row(table.title, table.columns[2].split(",")[0], times(mean), times(least), f"`{case}`")


def write_page() -> None:
    """The summary is measured last, and read first."""
    heading, *tables = "\n".join(REPORTED).split("\n\n### ")
    tables.sort(key=lambda table: not table.startswith("Summary"))
    figures = "\n\n### ".join([heading, *tables])
    before, after = PAGE.read_text(encoding="utf-8").split("## Figures\n", 1)
    rest = after[after.index("\n## ") :]
    PAGE.write_text(f"{before}## Figures\n\n{figures}\n{rest}", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; by default, all")
    parser.add_argument("--write", action="store_true", help="put the tables in place of the page's figures")
    arguments = parser.parse_args()
    names = arguments.parts or list(PARTS)
    if unknown := set(names) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    report(f"Measured on: {machine()}")
    for name in names:
        PARTS[name]()
    if COMPARED:
        summarise()
    if arguments.write:
        write_page()


if __name__ == "__main__":
    main()
