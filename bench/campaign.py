#!/usr/bin/env python3
"""Times one action from the command line, in a new campaign and in a very long one.

Usage: bench/campaign.py target/release/houserule [BOOK]

The campaigns are made in the temporary folder: set TMPDIR to measure another disk.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ENTRIES = 100_000
SHEETS = 1_000
ROUNDS = 51
ACTION = "brom.gold += d6"


class Cost(NamedTuple):
    elapsed_ms: float
    processor_ms: float
    peak_mib: float


def run(*command: str) -> Cost:
    start = time.perf_counter()
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    elapsed = time.perf_counter() - start
    return Cost(elapsed * 1000, (usage.ru_utime + usage.ru_stime) * 1000, usage.ru_maxrss / 1024)


def size(program: str, file: str) -> tuple[int, int]:
    """Gives the numbers of entries and of sheets."""
    shown = json.loads(subprocess.check_output([program, "campaign", "show", file, "--json"]))
    return shown["entries"], len(shown["sheets"])


def begin(program: str, file: str, book: str) -> None:
    run(program, "campaign", "new", file, "-b", book)
    run(program, "new", "-c", file, "--name", "Brom")


def lengthen(program: str, file: str) -> None:
    mix = [ACTION, "quick_attack(brom)", "secret 2d6", "3d6"]
    for code in mix:
        run(program, "do", "-c", file, "-n", str(ENTRIES // len(mix)), code)
    while size(program, file)[1] < SHEETS:
        run(program, "new", "-c", file, "-n", "20")


def report(what: str, samples: list[Cost]) -> Cost:
    elapsed, processor, peaks = zip(*samples, strict=True)
    cost = Cost(statistics.median(elapsed), statistics.median(processor), max(peaks))
    print(f"| {what} | {cost.elapsed_ms:,.0f} ms | {cost.processor_ms:,.0f} ms | {cost.peak_mib:.0f} MiB |", flush=True)
    return cost


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    program, book = sys.argv[1], (sys.argv[2:] or ["pandemonium"])[0]
    with tempfile.TemporaryDirectory() as folder:
        new, long = (str(Path(folder) / name) for name in ("new.campaign", "long.campaign"))
        begin(program, new, book)
        # Filling it is not what is timed, so it is done where a sync is free.
        with tempfile.TemporaryDirectory(dir="/dev/shm" if Path("/dev/shm").is_dir() else None) as memory:
            filled = str(Path(memory) / "long.campaign")
            begin(program, filled, book)
            lengthen(program, filled)
            shutil.copy(filled, long)
        entries, sheets = size(program, long)
        print(f"{book}: {entries:,} entries, {sheets:,} sheets, {Path(long).stat().st_size / 2**20:.0f} MiB on disk")

        # Taking turns spreads any other load over both.
        rounds = [[run(program, "do", "-c", file, ACTION) for file in (new, long)] for _ in range(ROUNDS)]
        in_new = report("open and act, new campaign", [pair[0] for pair in rounds])
        in_long = report("open and act, long campaign", [pair[1] for pair in rounds])
        ratios = " | ".join(f"{more / less:.2f}" for more, less in zip(in_long, in_new, strict=True))
        print(f"| ratio | {ratios} |")

        for what, arguments, times in [
            ("latest page of the log", ["log", long, "-n", "30"], 11),
            ("search for a common word", ["log", long, "-n", "30", "--find", "brom"], 11),
            ("search for an absent word", ["log", long, "--find", "zanzibar"], 11),
            ("verify", ["verify", long], 1),
            ("backup", ["backup", long], 1),
        ]:
            report(what, [run(program, "campaign", *arguments) for _ in range(times)])


if __name__ == "__main__":
    main()
