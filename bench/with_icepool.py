"""The procedures, written for icepool in the fastest forms that we know of.

`python with_icepool.py NAME` solves one and prints its time and fingerprint. Imports are not timed.
"""

import json
import sys
import time
from collections.abc import Callable
from functools import cache
from typing import Any

from icepool import Die, Pool, d, from_cumulative, highest

# As in src/fingerprint.rs.
PRIME = 2**61 - 1
POINT = 0x0123_4567_89AB_CDEF

Odds = Die[Any]


def score() -> Odds:
    return d(6).highest(4, 3)


def mixed_pool(each: int, kept: int) -> Any:
    return Pool({d(sides): each for sides in (4, 6, 8, 10, 12, 20)}).highest(kept).sum()


def treasure(rooms: int) -> Odds:
    gem: Odds = Die({10: 3, 25: 2, 50: 2, 100: 1})
    # The ways that 2d6 gives 2-5, 6-8, 9-10 and 11-12.
    room: Odds = Die([0, 2 @ d(6), d(10) * 5, d(3) @ gem], times=[10, 16, 7, 3])
    return rooms @ room


def loyalty(start: int, top: int) -> Odds:
    change: Odds = Die({-2: 3, -1: 12, 0: 6, 1: 12, 2: 3})
    return Die([start]).map(lambda now, by: now + by if 0 < now < top else now, change, repeat="inf")


def blow(needed: int, count: int, sides: int, bonus: int) -> Odds:
    """The damage of an attack on a d20, whose dice are doubled on a 20."""
    return Die([0, count @ d(sides) + bonus, (2 * count) @ d(sides) + bonus], times=[needed - 1, 20 - needed, 1])


def duel(full: int) -> Odds:
    """By remembered recursion, which is a hundred times faster here than icepool's solver for chains."""
    first_blows = {wounded: blow(12 if wounded else 9, 1, 8, 2) for wounded in (False, True)}
    second_blows = {wounded: blow(14 if wounded else 11, 1, 12, 1) for wounded in (False, True)}
    second_hits = {wounded: die.reroll([0], depth="inf") for wounded, die in second_blows.items()}

    @cache
    def after_second_hits(first: int, second: int) -> Odds:
        hits = second_hits[2 * second <= full]
        return hits.map(lambda damage: round_from(first - damage, second) if damage < first else -second)

    @cache
    def second_to_strike(first: int, second: int) -> Odds:
        reply = second_blows[2 * second <= full]
        ends = [round_from(first, second), after_second_hits(first, second)]
        return Die(ends, times=[reply.quantity(0), reply.quantity(">", 0)])

    @cache
    def round_from(first: int, second: int) -> Odds:
        """A round in which both miss changes nothing, and is left out."""
        strike, reply = first_blows[2 * first <= full], second_blows[2 * second <= full]
        hits = strike.outcomes()[1:]
        ends = [second_to_strike(first, second - damage) if damage < second else first for damage in hits]
        times = [strike.quantity(damage) * reply.denominator() for damage in hits]
        only_second_hits = strike.quantity(0) * reply.quantity(">", 0)
        return Die([*ends, after_second_hits(first, second)], times=[*times, only_second_hits]).simplify()

    return round_from(full, full)


def troll(full: int, rounds: int) -> Odds:
    damage = 2 @ blow(8, 2, 6, 4)
    left: Odds = Die([full])
    dead = []
    for remaining in reversed(range(rounds)):
        left = (left - damage).map(lambda hp: min(full, hp + 5) if hp > 0 else 0)
        dead.append(left.quantity(0) * damage.denominator() ** remaining)
    return from_cumulative(range(1, rounds + 2), [*dead, damage.denominator() ** rounds])


def death_saves() -> Odds:
    def save(state: tuple[int, int], face: int) -> tuple[int, int]:
        saved, failed = state
        if saved >= 3 or failed >= 3:
            return state
        if face == 20:
            return 3, failed
        return (saved + 1, failed) if face >= 10 else (saved, failed + (2 if face == 1 else 1))

    start: Odds = Die([(0, 0)])
    return start.map(save, d(20), star=False, repeat=5).map(lambda saved, failed: saved - failed, star=True)


def siege(attackers: int, defenders: int) -> Odds:
    @cache
    def losses(attacking: int, defending: int) -> Any:
        """The defenders who fall in one clash."""
        attack, defence = (d(6).pool(count).highest(min(attacking, defending)) for count in (attacking, defending))
        return attack.sort_pair(">", defence).size()

    @cache
    def battle(attackers: int, defenders: int) -> Odds:
        if attackers == 0 or defenders == 0:
            return Die([attackers - defenders])
        pairs = min(attackers, defenders, 2)
        fallen: Odds = losses(min(attackers, 3), min(defenders, 2))
        return fallen.map(lambda lost: battle(attackers - pairs + lost, defenders - lost)).simplify()

    return battle(attackers, defenders)


def usage_die(uses: int) -> Odds:
    def use(sides: int) -> Any:
        return Die([sides - 2 if sides > 4 else 0, sides], times=[2, sides - 2]) if sides else 0

    return Die([12]).map(use, repeat=uses)


def hit_points(levels: int) -> Odds:
    points: Odds = Die([0])
    thrown: Odds = Die([0])
    for _ in range(levels):
        thrown += d(8)
        points = highest(points + 1, thrown)
    return points


def purse(days: int) -> Odds:
    change: Odds = Die([(2 @ d(6)) * 3, -d(4)], times=[1, 5])
    gold: Odds = Die([10])
    for _ in range(days):
        gold = (gold + change).clip(0, None)
    return gold


def healing_duel(full: int) -> Odds:
    def turn(striker: int, other: int, sign: int) -> Any:
        if striker <= 0:
            return striker, other, sign
        ends = [(other, min(full, striker + 2), -sign), (other, striker, -sign)]
        ends += [(max(0, other - damage), striker, -sign) for damage in range(1, 7)]
        return Die(ends, times=[6, 12, 3, 3, 3, 3, 3, 3])

    start: Odds = Die([(full, full, 1)])
    return start.map(turn, star=True, repeat="inf").map(lambda _, winner, sign: -sign * winner, star=True)


def hits_or_botch(count: int) -> Odds:
    """The dice that are not ones are then a binomial of their own."""
    ones: Odds = count @ Die({0: 5, 1: 1})
    hit: Odds = Die({0: 3, 1: 2})
    return ones.map(lambda shown: -1 if 2 * shown > count else (count - shown) @ hit)


def days_on_course(most: int) -> Odds:
    step: dict[int, Odds] = {0: Die({0: 2, 1: 1}), 1: Die({0: 2, 2: 1}), 2: Die({2: 3})}
    running: Odds = Die([0])
    lost = []
    for remaining in reversed(range(most)):
        running = running.map(step)
        lost.append(running.quantity(2) * 3**remaining)
    return from_cumulative(range(1, most + 2), [*lost, 3**most])


def chase(rounds: int) -> Odds:
    """Only the gap is followed."""
    step = 2 @ d(6) - d(12) - 1
    gap: Odds = Die([10])
    ends = {}
    for this_round in range(1, rounds + 1):
        gap += step
        scale = step.denominator() ** (rounds - this_round)
        ends[this_round] = gap.quantity("<=", 0) * scale
        ends[-this_round] = gap.quantity(">=", 30) * scale
        gap = Die({size: weight for size, weight in gap.items() if 0 < size < 30})
    return Die(ends | {0: gap.denominator()})


def exploding_hits(count: int) -> Odds:
    """Each die is followed through its five waves alone."""
    hits: Odds = Die([0])
    for _ in range(5):
        hits = Die([0, 1, hits + 1], times=[7, 2, 1])
    return count @ hits


PROCEDURES: dict[str, Callable[[], Any]] = {
    "keep_mixed_pool": lambda: mixed_pool(6, 12),
    "explode_50d6": lambda: 50 @ d(6).explode(depth=9),
    "explode_keep": lambda: d(10).explode(depth=9).highest(10, 5),
    "best_of_six": lambda: score().highest(6),
    "best_array": lambda: score().highest(12, 6).highest(3),
    "treasure_table": lambda: treasure(12),
    "loyalty_small": lambda: loyalty(7, 12),
    "loyalty_large": lambda: loyalty(120, 300),
    "usage_six_dots": lambda: Die([0, 1]).time_to_sum(6, max_time=100),
    "duel_small": lambda: duel(12),
    "duel_large": lambda: duel(60),
    "attack_rounds": lambda: troll(300, 40),
    "death_saves": death_saves,
    "siege": lambda: siege(30, 25),
    "usage_die": lambda: usage_die(60),
    "hit_points": lambda: hit_points(20),
    "purse": lambda: purse(40),
    "healing_duel": lambda: healing_duel(8),
    "largest_set": lambda: d(6).pool(6).largest_count(),
    "longest_run": lambda: d(10).pool(8).largest_straight(),
    "spread": lambda: d(12).pool((-1, *[0] * 18, 1)).sum(),
    "hits_or_botch": lambda: hits_or_botch(30),
    "blows_needed": lambda: (2 @ d(4)).time_to_sum(200),
    "days_on_course": lambda: days_on_course(100),
    "chase": lambda: chase(20),
    "exploding_hits": lambda: exploding_hits(20),
    "different_faces": lambda: d(8).pool(5).unique().size(),
    "opposed_pools": lambda: d(10).highest(12, 4) - d(12).highest(9, 4),
}


def main(name: str) -> None:
    sys.setrecursionlimit(20_000)
    start = time.perf_counter()
    odds = PROCEDURES[name]()
    seconds = time.perf_counter() - start
    total = sum(weight * pow(POINT, outcome, PRIME) for outcome, weight in odds.items())
    print(json.dumps({"seconds": seconds, "fingerprint": total * pow(odds.denominator(), -1, PRIME) % PRIME}))


if __name__ == "__main__":
    main(sys.argv[1])
