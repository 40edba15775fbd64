"""Times a roll in a vault of 2,000 notes beside one of 20. Usage: python3 bench/vault.py PATH_TO_HOUSERULE"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RUNS = 15
PROSE = "The road bends past a **ruined** mill, where [[Note 0]] tells of 2d6 bandits and a toll.\n\n" * 6


def note(number: int, count: int) -> str:
    """Front matter, prose, a d20 table that links to another note, a folded table and a numbered list."""
    meetings = "".join(
        f"| {roll} | `dice: 1d6` wolves, [[Note {(number + 1) % count}#Mood]] |\n" for roll in range(1, 21)
    )
    finds = "".join(f"| **{roll}** | a comb | **{roll + 5}** | a ring |\n" for roll in range(1, 6))
    moods = "".join(f"{roll}. wary of strangers\n" for roll in range(1, 7))
    return (
        f"---\ntags: [hex]\n---\n# Note {number}\n\n{PROSE}"
        f"## Meetings {number}\n\n| d20 | Meeting |\n|---|---|\n{meetings}\n^meetings\n\n"
        f"## Finds (d10)\n\n| | | | |\n|---|---|---|---|\n{finds}\n## Mood\n\n{moods}"
    )


def seconds_to_roll(program: str, count: int) -> tuple[float, float]:
    """The median time from launch to exit, and the mean processor time."""
    with tempfile.TemporaryDirectory() as vault:
        for number in range(count):
            path = Path(vault, f"Region {number // 50}", f"Note {number}.md")
            path.parent.mkdir(exist_ok=True)
            path.write_text(note(number, count), encoding="utf-8")
        times = []
        before = os.times()
        for _ in range(RUNS):
            started = time.perf_counter()
            rolled = subprocess.run([program, "roll", "-q", "-b", vault, "Meetings 7"], capture_output=True, check=True)
            times.append(time.perf_counter() - started)
            if b"wolves, wary of strangers" not in rolled.stdout:
                sys.exit(f"Wrong roll: {rolled.stdout!r}")
        after = os.times()
        used = after.children_user + after.children_system - before.children_user - before.children_system
        return statistics.median(times), used / RUNS


def main() -> None:
    small, large = (seconds_to_roll(sys.argv[1], count) for count in (20, 2000))
    for measure, few, many in zip(("Elapsed", "Processor"), small, large, strict=True):
        print(f"{measure}: 20 notes {few * 1000:.1f} ms, 2,000 notes {many * 1000:.0f} ms, {many / few:.0f} times.")


if __name__ == "__main__":
    main()
