#!/usr/bin/env python3
"""Times the browser table on loopback, with a 100,000-entry campaign and 50 connected players.

Usage: bench/table.py target/release/houserule [ENTRIES]

It runs on Linux, where it reads the server's peak memory. The disk's share of an action is found by timing the same
actions on a copy of the campaign in /dev/shm, where a sync costs nothing.
"""

import http.client
import itertools
import re
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode, urlsplit

ENTRIES = 100_000
PLAYERS = 50
PARTY = 6
ROUNDS = 60
HEAVY_ODDS = "/odds?" + urlencode({"e": 'fight("troll", 2).deaths'})


class Person:
    def __init__(self, link: str) -> None:
        self.link = link
        self.host = urlsplit(link).netloc
        self.connection = http.client.HTTPConnection(self.host)
        self.connection.request("GET", urlsplit(link).path)
        entered = self.connection.getresponse()
        entered.read()
        self.cookie = entered.headers["set-cookie"].split(";")[0]

    def ask(self, path: str, form: dict[str, str] | None = None) -> tuple[float, str]:
        """Gives the milliseconds to the last byte of the answer, and its text."""
        headers = {"cookie": self.cookie, "origin": f"http://{self.host}", "x-in-place": "1"}
        body = None if form is None else urlencode(form | {"_request": uuid.uuid4().hex}).encode()
        start = time.perf_counter()
        self.connection.request("GET" if form is None else "POST", path, body, headers)
        answer = self.connection.getresponse()
        text = answer.read()
        milliseconds = (time.perf_counter() - start) * 1000
        if answer.status != 200:
            sys.exit(f"{path} gave {answer.status}: {text.decode()}")
        return milliseconds, text.decode()

    def hold(self, path: str) -> socket.socket:
        """Asks for something, and leaves the answer to be read."""
        line = socket.create_connection((self.connection.host, self.connection.port))
        line.sendall(f"GET {path} HTTP/1.1\r\nHost: {self.host}\r\nCookie: {self.cookie}\r\n\r\n".encode())
        return line


@contextmanager
def serving(program: str, campaign: Path) -> Iterator[tuple[Person, Path]]:
    """Gives the referee, and the file that tells the server's peak memory."""
    command = [program, "serve", str(campaign), "--port", "0", "--no-open", "--data", str(campaign.parent)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = next(line.strip() for line in server.stdout or [] if "http://" in line)
            yield Person(link), Path(f"/proc/{server.pid}/status")
        finally:
            server.terminate()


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


def prepare(program: str, campaign: Path, entries: int) -> None:
    def run(*arguments: str) -> None:
        subprocess.run([program, *arguments], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True)

    file = str(campaign)
    run("campaign", "new", file, "-b", "pandemonium")
    run("new", "-c", file, "--name", "Brom")
    run("new", "-c", file, "-n", str(PARTY - 1))
    mix = ["brom.xp += d6", "save(brom)", "secret 2d6", "3d6"]
    for code in mix:
        run("do", "-c", file, "-n", str(entries // len(mix)), code)
    with serving(program, campaign) as (referee, _):
        for number in range(PLAYERS):
            referee.ask("/players", {"name": f"Player {number + 1}"})


def play(referee: Person, players: list[Person]) -> dict[str, list[float]]:
    """In each round the referee acts, and then everyone's page is drawn afresh, as the event stream would have it."""
    brom = re.findall(r'id="member-(\d+)"', referee.ask("/")[1])[0]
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
        players = [Person(link) for link in re.findall(r'readonly value="([^"]+)"', referee.ask("/players")[1])]
        streams = [player.hold("/events") for player in players]
        referee.ask("/roll", {"text": 'start_encounter("orc", 6); roll_initiative()'})

        def figures() -> dict[str, str]:
            column = {what: f"{statistics.median(times):.1f} ms" for what, times in play(referee, players).items()}
            peak = int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0])
            return column | {"Peak memory": f"{peak / 1024:.0f} MiB"}

        columns.append(figures())
        with solving(referee):
            columns.append(figures())
        for stream in streams:
            stream.close()
    return columns


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    program, entries = sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else ENTRIES
    with tempfile.TemporaryDirectory() as disk, tempfile.TemporaryDirectory(dir="/dev/shm") as memory:
        copy = Path(memory) / "long.campaign"
        prepare(program, copy, entries)
        campaign = Path(shutil.copy(copy, disk))
        columns = measure(program, campaign)
        for column, unsynced in zip(columns, measure(program, copy), strict=True):
            column["Action, without its disk sync"] = unsynced["Action"]
    print("| Median | Solvers idle | Both solvers busy |\n|---|---|---|")
    for what in sorted(columns[0], key=lambda what: (what == "Peak memory", what)):
        print(f"| {what} | {columns[0][what]} | {columns[1][what]} |")


if __name__ == "__main__":
    main()
