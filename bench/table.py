#!/usr/bin/env python3
"""Times the browser table on loopback: every page at two sizes, then a 100,000-entry campaign with 50 players.

Usage: bench/table.py target/release/houserule [pages | crowd]

It runs on Linux, where it reads the server's peak memory. The disk's share of an action is found by timing the same
actions on a copy of the campaign in /dev/shm, where a sync costs nothing.
"""

import itertools
import shutil
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

from every_page import time_every_page
from serving import Person, members, peak_memory, players_of, run, serving

ENTRIES = 100_000
PLAYERS = 50
PARTY = 6
ROUNDS = 60
HEAVY_ODDS = "/odds/answer?" + urlencode({"e": 'fight("troll", 2).deaths'})


@contextmanager
def solving(referee: Person) -> Iterator[None]:
    """Keeps both solvers busy."""
    is_over = threading.Event()

    def ask_on() -> None:
        while not is_over.is_set():
            with referee.hold(HEAVY_ODDS) as line:
                line.settimeout(0.2)
                while not is_over.is_set():
                    try:
                        line.recv(1)
                        break
                    except TimeoutError:
                        continue

    askers = [threading.Thread(target=ask_on) for _ in range(2)]
    for asker in askers:
        asker.start()
    try:
        yield
    finally:
        is_over.set()
        for asker in askers:
            asker.join()


def prepare(program: str, campaign: Path) -> None:
    file = str(campaign)
    run(program, "campaign", "new", file, "-b", "pandemonium")
    run(program, "new", "-c", file, "--name", "Brom")
    run(program, "new", "-c", file, "-n", str(PARTY - 1))
    mix = ["brom.xp += d6", "save(brom)", "secret 2d6", "3d6"]
    for code in mix:
        run(program, "do", "-c", file, "-n", str(ENTRIES // len(mix)), code)
    with serving(program, campaign) as (referee, _):
        for number in range(PLAYERS):
            referee.ask("/players", {"name": f"Player {number + 1}"})


def play(referee: Person, players: list[Person]) -> dict[str, list[float]]:
    """In each round the referee acts, and then everyone's page is drawn afresh, as the event stream would have it."""
    brom = members(referee.ask("/")[1])[0]
    who = {"given.who": f"sheet({brom})"}
    actions = [{"_action": "save"} | who, {"_action": "award_xp", "asked.amount": "1"} | who, {"_action": "pass_turn"}]
    pages = {"Table": "/", "Sheet": f"/sheet/{brom}", "Encounter": "/encounter", "Journal": "/journal"}
    times: dict[str, list[float]] = {}
    for number, action in zip(range(ROUNDS), itertools.cycle(actions)):
        times.setdefault("Action", []).append(referee.ask("/act", action)[0])
        name, path = list(pages.items())[number % len(pages)]
        times.setdefault(f"{name}, first after a change", []).append(referee.ask(path)[0])
        for player, path in zip(players, itertools.cycle(pages.values())):
            times.setdefault("A player's page", []).append(player.ask(path)[0])
        # No player may pass 20 requests a second.
        time.sleep(0.05)
    return times


def measure(program: str, campaign: Path) -> list[dict[str, str]]:
    """Gives the figures with the solvers idle, and with both busy."""
    columns = []
    with serving(program, campaign) as (referee, status):
        players = players_of(referee)
        streams = [player.hold("/events") for player in players]
        referee.ask("/roll", {"text": 'start_encounter("orc", 6); roll_initiative()'})

        def figures() -> dict[str, str]:
            column = {what: f"{statistics.median(times):.1f} ms" for what, times in play(referee, players).items()}
            return column | {"Peak memory": peak_memory(status)}

        columns.append(figures())
        with solving(referee):
            columns.append(figures())
        for stream in streams:
            stream.close()
    return columns


def time_a_crowd(program: str) -> None:
    with tempfile.TemporaryDirectory() as disk, tempfile.TemporaryDirectory(dir="/dev/shm") as memory:
        copy = Path(memory) / "long.campaign"
        prepare(program, copy)
        campaign = Path(shutil.copy(copy, disk))
        columns = measure(program, campaign)
        for column, unsynced in zip(columns, measure(program, copy), strict=True):
            column["Action, without its disk sync"] = unsynced["Action"]
    print("| Median | Solvers idle | Both solvers busy |\n|---|---|---|")
    for what in sorted(columns[0], key=lambda what: (what == "Peak memory", what)):
        print(f"| {what} | {columns[0][what]} | {columns[1][what]} |")


def main() -> None:
    parts = {"pages": time_every_page, "crowd": time_a_crowd}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(parts):
        sys.exit(__doc__)
    for part in sys.argv[2:] or parts:
        parts[part](sys.argv[1])
        print()


if __name__ == "__main__":
    main()
