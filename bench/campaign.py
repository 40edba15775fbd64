#!/usr/bin/env python3
"""Times one action from the command line, in a new campaign and in a very long one.

Usage: bench/campaign.py target/release/houserule [BOOK]

The campaigns are made in the temporary folder: set TMPDIR to measure another disk.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ENTRIES = 100_000
SHEETS = 1_000
ROUNDS = 101
ACTION = "brom.gold += d6"


def run(*command: str) -> tuple[float, float]:
    """Gives the milliseconds from start to exit, and the peak memory in MiB."""
    start = time.perf_counter()
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    return (time.perf_counter() - start) * 1000, usage.ru_maxrss / 1024


def size(program: str, file: str) -> tuple[int, int]:
    """Gives the numbers of entries and of sheets."""
    shown = json.loads(subprocess.check_output([program, "campaign", "show", file, "--json"]))
    return shown["entries"], len(shown["sheets"])


def begin(program: str, file: str, book: str) -> None:
    run(program, "campaign", "new", file, "-b", book)
    run(program, "new", "-c", file, "--name", "Brom")


def lengthen(program: str, file: str) -> None:
    while size(program, file)[1] < SHEETS:
        run(program, "new", "-c", file, "-n", "10")
    mix = [ACTION, "quick_attack(brom)", "secret 2d6", "3d6"]
    each = -(-(ENTRIES - size(program, file)[0]) // len(mix))
    for code in mix:
        run(program, "do", "-c", file, "-n", str(each), code)


def report(what: str, samples: list[tuple[float, float]]) -> float:
    median = statistics.median(milliseconds for milliseconds, _ in samples)
    print(f"{what:32} {median:9.1f} ms {max(memory for _, memory in samples):6.1f} MiB")
    return median


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    program, book = sys.argv[1], (sys.argv[2:] or ["pandemonium"])[0]
    with tempfile.TemporaryDirectory() as folder:
        new, long = (str(Path(folder) / name) for name in ("new.campaign", "long.campaign"))
        begin(program, new, book)
        begin(program, long, book)
        lengthen(program, long)
        entries, sheets = size(program, long)
        print(f"{book}: {entries:,} entries, {sheets:,} sheets, {Path(long).stat().st_size / 2**20:.0f} MiB on disk")

        # Taking turns spreads any other load over both.
        rounds = [[run(program, "do", "-c", file, ACTION) for file in (new, long)] for _ in range(ROUNDS)]
        in_new = report("open and act, new campaign", [pair[0] for pair in rounds])
        in_long = report("open and act, long campaign", [pair[1] for pair in rounds])
        print(f"{'ratio':32} {in_long / in_new:9.2f}")

        for what, arguments, times in [
            ("latest page of the log", ["log", long, "-n", "30"], 21),
            ("search for a common word", ["log", long, "-n", "30", "--find", "brom"], 21),
            ("search for an absent word", ["log", long, "--find", "zanzibar"], 21),
            ("verify", ["verify", long], 3),
            ("backup", ["backup", long], 3),
        ]:
            report(what, [run(program, "campaign", *arguments) for _ in range(times)])


if __name__ == "__main__":
    main()
