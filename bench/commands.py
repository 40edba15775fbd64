#!/usr/bin/env python3
"""Times each command and library call at its usual size and at ten times that, by processor time.

Usage: bench/commands.py target/release/houserule [target/release/examples/repeat]
"""

import shlex
import statistics
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path

from campaign import run

RUNS = 7
# What a repeated library call should take in all, so that start-up is lost in it.
BATCH_MS = 100

# In each, {n} is 1 and then 10, so {n}00 is 100 and then 1,000.
COMMANDS = [
    "roll {n}0d6",
    "roll -n {n}000 4d6kh3",
    "roll {long}",
    "roll -b book.md 'Omens 1'",
    "roll -b rows.md Names",
    "odds {n}0d6",
    "odds {long}",
    "odds -b rows.md Names",
    "compare 'd20 + bonus >= 15 for bonus in 1..{n}0'",
    "compare -b book.md -b house.md",
    "check book.md",
    "check rows.md",
    "list -b book.md",
    "list -b book.md --switches",
    "show -b rows.md Names",
    "new -b pandemonium -n {n}00",
    "new -b pandemonium -n {n}00 --json",
    "new -b pandemonium -n {n}0 -o out.html --force",
    "book -b book.md",
    "screen -b book.md",
    "sheet -c party.campaign",
    "import rows.csv",
    "import pasted.txt",
    "export tables -b book.md -f foundry",
    "export tables -b rows.md",
    "export odds {n}0d6",
    "export characters -c party.campaign",
    "do -c party.campaign 'rest(\"night\")'",
    "do -c party.campaign 'award_xp(brom, 1)'",
    "roll -c party.campaign 'fight(\"orc\", {n}0)'",
    "odds -c party.campaign 'quick_attack(brom).hit'",
    "campaign show party.campaign",
    "campaign show party.campaign --json",
    "campaign log party.campaign",
    "campaign adopt party.campaign -b pandemonium -b book.md --preview",
    "campaign verify party.campaign",
    "campaign export party.campaign",
]
OF_ONE_SIZE = ["--help", "roll -b pandemonium d6", "new -b pandemonium", "check pandemonium", "completions bash", "man"]
PARTY = shlex.quote('{n}0#new_character(name = "Extra"); new_character(name = "Brom")')
CALLS = [
    "book.md open",
    "book.md from_markdown",
    "book.md set omens_1",
    "core roll {n}0d6",
    "book.md roll 'Omens 1'",
    "rows.md roll Names",
    f"pandemonium roll 'quick_attack(brom)' {PARTY}",
    "core odds {n}0d6",
    "book.md odds 'portent_1()'",
    f"pandemonium save '' {PARTY}",
]


def chapter(number: int) -> str:
    rows = "".join(f"| {roll} | {{1d6}} crows on a gibbet | {roll % 3} |\n" for roll in range(1, 21))
    return (
        f"## Omens {number} [Screen]\n\nThe road bends past a **ruined** mill, and the crows watch.\n\n"
        f"| d20 | Omen | Luck |\n|---|---|---|\n{rows}\n"
        f"```rule\nrule portent_{number}(bonus = 0) {{ roll(omens_{number}).luck + d6 + bonus }}\n"
        f'action heed_{number}(who: character) {{ who.xp += portent_{number}(); say "{{who.name}} heeds." }}\n'
        f"expect portent_{number}() >= 1\n```\n\n```odds\nportent_{number}(bonus) for bonus in 0..2\n```\n\n"
    )


def write_inputs(program: str, scale: int) -> None:
    """A book of 30 chapters, a table of 1,000 rows and a party of 10, each times the scale."""
    chapters, rolls = range(1, 30 * scale + 1), range(1, 1000 * scale + 1)
    changed = "".join(f"replace rule portent_{number}(bonus = 0) {{ 2d6 + bonus }}\n" for number in chapters)
    files = {
        "book.md": "# Portents\n\n" + "".join(map(chapter, chapters)),
        "house.md": f"```rule\n{changed}```\n",
        "rows.md": f"# Names\n\n| d{len(rolls)} | Name |\n|---|---|\n" + "".join(f"| {n} | Orm {n} |\n" for n in rolls),
        "rows.csv": f"d{len(rolls)},Name\n" + "".join(f"{n},Orm {n}\n" for n in rolls),
        "pasted.txt": f"d{len(rolls)} Names\n" + "".join(f"{n} Orm the Bold\n" for n in rolls),
    }
    for name, text in files.items():
        Path(name).write_text(text, encoding="utf-8")
    run(program, "campaign", "new", "party.campaign", "-b", "pandemonium")
    run(program, "new", "-c", "party.campaign", "--name", "Brom")
    run(program, "new", "-c", "party.campaign", "-n", str(10 * scale - 1))


def words(line: str, scale: int) -> list[str]:
    return shlex.split(line.format(n=scale, long="+".join(["d4+d6"] * 10 * scale)))


def milliseconds(*command: str) -> float:
    return statistics.median(run(*command).processor_ms for _ in range(RUNS))


def call_milliseconds(repeat: str, arguments: list[str]) -> float:
    start_up, times = milliseconds(repeat, "0", *arguments), 1
    while run(repeat, str(times), *arguments).processor_ms - start_up < BATCH_MS:
        times *= 3
    return (milliseconds(repeat, str(times), *arguments) - start_up) / times


def table(heading: str, lines: list[str], folders: dict[int, Path], cost: Callable[[list[str]], float]) -> None:
    """Printed whole, so that what the commands say on standard error does not break it up."""
    rows = [f"\n| {heading} | Usual, ms | Tenfold, ms |", "|---|--:|--:|"]
    for line in lines:
        figures = []
        for scale, folder in folders.items():
            with chdir(folder):
                is_measured = scale == 1 or line not in OF_ONE_SIZE
                figures.append(f"{float(f'{cost(words(line, scale)):.2g}'):,g}" if is_measured else "")
        shown = line.removesuffix(PARTY).strip().format(n=1, long="d4+d6+…")
        rows.append(f"| `{shown}` | {' | '.join(figures)} |")
    print(*rows, sep="\n", flush=True)


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    program, *repeat = (str(Path(path).resolve()) for path in sys.argv[1:])
    with tempfile.TemporaryDirectory() as temporary:
        folders = {scale: Path(temporary, str(scale)) for scale in (1, 10)}
        for scale, folder in folders.items():
            folder.mkdir()
            with chdir(folder):
                write_inputs(program, scale)
        table("Command", OF_ONE_SIZE + COMMANDS, folders, lambda arguments: milliseconds(program, *arguments))
        if repeat:
            table("Book, call and text", CALLS, folders, lambda arguments: call_milliseconds(repeat[0], arguments))


if __name__ == "__main__":
    main()
