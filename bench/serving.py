"""A running browser table, and people who talk to it as its script would."""

import http.client
import re
import socket
import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode, urlsplit


def run(*command: str) -> None:
    subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True)


class Person:
    def __init__(self, link: str, clock: Callable[[], float] = time.perf_counter) -> None:
        self.link, self.clock = link, clock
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
        start = self.clock()
        self.connection.request("GET" if form is None else "POST", path, body, headers)
        answer = self.connection.getresponse()
        text = answer.read()
        milliseconds = (self.clock() - start) * 1000
        if answer.status != 200:
            sys.exit(f"{path} gave {answer.status}: {text.decode()}")
        return milliseconds, text.decode()

    def hold(self, path: str) -> socket.socket:
        """Asks for something, and leaves the answer to be read."""
        line = socket.create_connection((self.connection.host, self.connection.port))
        line.sendall(f"GET {path} HTTP/1.1\r\nHost: {self.host}\r\nCookie: {self.cookie}\r\n\r\n".encode())
        return line


def processor_clock(process: int) -> Callable[[], float]:
    """Python lacks `clock_getcpuclockid`, so the clock's number is made as Linux makes it."""
    return lambda: time.clock_gettime(~process << 3 | 2)


@contextmanager
def serving(program: str, campaign: Path, by_processor: bool = False) -> Iterator[tuple[Person, Path]]:
    """Gives the referee, and the file that tells the server's peak memory."""
    command = [program, "serve", str(campaign), "--port", "0", "--no-open", "--data", str(campaign.parent)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = next(line.strip() for line in server.stdout or [] if "http://" in line)
            clock = processor_clock(server.pid) if by_processor else time.perf_counter
            yield Person(link, clock), Path(f"/proc/{server.pid}/status")
        finally:
            server.terminate()


def players_of(referee: Person) -> list[Person]:
    links = re.findall(r'readonly value="([^"]+)"', referee.ask("/players")[1])
    return [Person(link, referee.clock) for link in links]


def members(page: str) -> list[str]:
    """The numbers of the sheets in a marching order or a fight."""
    return re.findall(r'id="member-(\d+)"', page)


def peak_memory(status: Path) -> str:
    peak = int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0])
    return f"{peak / 1024:.0f} MiB"
