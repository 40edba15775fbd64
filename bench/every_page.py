"""Each page, dialog and action of the browser table, in a usual campaign and in one ten times its size."""

import re
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

from serving import Person, members, peak_memory, players_of, run, serving

ROUNDS = 5
NEW_FIELD = "```rule\namend sheet item { rust: number = d4 }\n```\n"


class Size(NamedTuple):
    party: int
    other_characters: int
    foes: int
    extra_items: int
    sections: int


USUAL = Size(party=6, other_characters=10, foes=6, extra_items=5, sections=10)
# The built-in books beneath have some 150 sections.
TEN_TIMES = Size(party=60, other_characters=100, foes=60, extra_items=120, sections=1_500)


def section(number: int) -> str:
    """Words, a table and a rule. Every tenth opens a chapter, with a field and an action."""
    rows = "".join(f"| {face} | Omen {face} of {number} | {face}d6 |\n" for face in range(1, 13))
    text = (
        f"### Omens {number}\n\n{'Roll 1d12 at dawn, and heed what the birds say of the road ahead. ' * 4}\n\n"
        f"| d12 | Omen | Gold |\n|---|---|---|\n{rows}\n"
        f"```rule\nrule windfall_{number}() {{ roll(roll(omens_{number}).gold) }}\n```\n\n"
    )
    chapter = (
        f"## Province {number}\n\n```rule\namend sheet character {{ renown_{number}: number = 0 }}\n"
        f"player action boast_{number}(who: character) {{ who.renown_{number} += windfall_{number}() }}\n```\n\n"
    )
    return chapter + text if number % 10 == 0 else text


def prepare(program: str, folder: Path, size: Size) -> Path:
    book, campaign = folder / "house.md", folder / "house.campaign"
    book.write_text("# House\n\n```rule\nextends pandemonium\n```\n\n" + "".join(map(section, range(size.sections))))
    run(program, "campaign", "new", str(campaign), "-b", str(book))
    for code in [
        'new_character(class = "fighter", name = "Brom")',
        f"for n in 2..{size.party} {{ new_character() }}",
        f"for n in 1..{size.other_characters} {{ leave_party(new_character()) }}",
        f'for n in 1..{size.extra_items} {{ add_item(brom, "trinket {{n}}") }}',
        f'start_encounter("orc", {size.foes}); roll_initiative()',
    ]:
        run(program, "do", "-c", str(campaign), "--defaults", code)
    return campaign


def requests(referee: Person, book: str) -> dict[str, Callable[[], float]]:
    """Each gives its milliseconds, and leaves the campaign much as it found it."""
    party = members(referee.ask("/")[1])
    brom, orc = party[0], next(who for who in members(referee.ask("/encounter")[1]) if who not in party)
    referee.ask("/players", {"name": "Ann"})
    referee.ask(f"/sheet/{brom}/assign", {"player": re.findall(r'id="player-(\d+)"', referee.ask("/players")[1])[0]})
    for name in ["core", "holmes", "pandemonium", "house"]:
        referee.ask("/players/books", {"book": name, "shared": "yes"})
    referee.ask("/encounter/share", {})
    [ann] = players_of(referee)
    item = re.findall(r'id="item-(\d+)"', referee.ask(f"/sheet/{brom}")[1])[0]
    who, draft = {"given.who": f"sheet({brom})"}, {"text": book.replace("Omen 1 of 0", "Ravens") + NEW_FIELD}

    def get(path: str, query: dict[str, str] | None = None, person: Person = referee) -> Callable[[], float]:
        return lambda: person.ask(f"{path}?{urlencode(query or {})}")[0]

    def post(path: str, form: dict[str, str]) -> Callable[[], float]:
        return lambda: referee.ask(path, form)[0]

    def undo(form: dict[str, str]) -> tuple[float, float]:
        taken, notice = referee.ask("/act", form)
        return taken, referee.ask(re.findall(r'href="(/entry/\d+)"', notice)[0] + "/undo", {})[0]

    def act(action: str, form: dict[str, str] | None = None) -> Callable[[], float]:
        return lambda: undo({"_action": action, "_defaults": "yes"} | (form or {}))[0]

    def switch() -> float:
        referee.ask("/rules/switches", {"name": "omens_1", "value": "off"})
        return referee.ask("/rules/switches", {"name": "omens_1", "value": "on"})[0]

    def adopt() -> float:
        page = referee.ask("/workshop")[1]
        form = {"text": f"{book}{time.time()}\n", "loaded": re.findall(r'name="loaded" value="(\w+)"', page)[0]}
        return referee.ask("/workshop/save", form | {"adopt": "yes"})[0]

    return {
        "Welcome": get("/welcome"),
        "Table": get("/"),
        "Table, a player's": get("/", person=ann),
        "Sheets": get("/sheets"),
        "A sheet": get(f"/sheet/{brom}"),
        "A sheet, a player's": get(f"/sheet/{brom}", person=ann),
        "A field explained": get(f"/sheet/{brom}/field", {"field": "load"}),
        "An item": get(f"/sheet/{item}/item"),
        "The form to edit a sheet": get(f"/sheet/{brom}/edit"),
        "The form to give an item": get("/act", {"_action": "give"} | who),
        "Encounter": get("/encounter"),
        "The form to attack": get("/encounter/attack", who),
        "The party's odds": get("/encounter/odds"),
        "The box's suggestions": get("/find", {"text": "omen"}),
        "Journal": get("/journal"),
        "An entry": get("/entry/3"),
        "Players": get("/players"),
        "Rules": get("/rules", {"at": "house-province-0"}),
        "Rules, searched": get("/rules", {"q": "birds road"}),
        "Switches": get("/rules/switches"),
        "What changed": get("/rules/changes"),
        "Odds": get("/odds"),
        "Odds, answered": get("/odds/answer", {"e": "windfall_0()\n10d6"}),
        "Workshop": get("/workshop"),
        "Workshop, a draft's faults": post("/workshop/check", draft),
        "Workshop, a draft's preview": post("/workshop/preview", draft),
        "The book to print": get("/print/book"),
        "The screen to print": get("/print/screen"),
        "The sheets to print": get("/print/sheets"),
        "Roll dice": post("/roll", {"text": "3d6"}),
        "Roll code": post("/roll", {"text": "brom.gold += d6"}),
        "Attack": post("/act", {"_action": "attack", "asked.target": f"sheet({orc})", "_dice": "1"} | who),
        "Next round": act("next_round"),
        "Pass a turn": act("pass_turn"),
        "New character": act("new_character"),
        "Play out the fight": act("fight"),
        "Undo": lambda: undo({"_action": "pass_turn"})[1],
        "Flip a switch": switch,
        "Save and adopt": adopt,
    }


def measure(program: str, size: Size) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with serving(program, prepare(program, folder, size), by_processor=True) as (referee, status):

            def after_a_change(request: Callable[[], float]) -> float:
                referee.ask("/roll", {"text": "brom.silver += 1"})
                return request()

            column = {
                what: f"{statistics.median(after_a_change(request) for _ in range(ROUNDS)):,.1f} ms"
                for what, request in requests(referee, (folder / "house.md").read_text()).items()
            }
            return column | {"Peak memory": peak_memory(status)}


def time_every_page(program: str) -> None:
    usual, large = measure(program, USUAL), measure(program, TEN_TIMES)
    print("| Processor time | Usual | Ten times |\n|---|--:|--:|")
    for what in usual:
        print(f"| {what} | {usual[what]} | {large[what]} |")
