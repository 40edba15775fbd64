"""What is measured. The workloads named in tests/workloads.md take their expressions from its table."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILT_IN_BOOKS = ["pandemonium", "chapter-one", "bishop", "hammercrawl"]


def listed_workloads() -> dict[str, str]:
    text = (ROOT / "tests" / "workloads.md").read_text(encoding="utf-8")
    return dict(re.findall(r"^\| *`?(\w+)`? *\| *`(.+?)` *\| *`?[0-9a-f]{64}", text, re.MULTILINE))


LISTED = listed_workloads()

# xdy has no rerolls or successes, so it is given dice with those faces.
REROLLED_D6 = str([1, 2] + [3, 4, 5, 6] * 4)

# Each name, or expression of ours, with the same for xdy.
NOTATION = {
    "sum_3d6": "3d6",
    "sum_100d6": "100d6",
    "sum_1000d6": "1000d6",
    "sum_100d100": "100d100",
    "sum_mixed": "60d4 + 60d6 + 60d8 + 60d10 + 60d12 - 60d20 + 7",
    "keep_4d6kh3": "4d6 drop lowest 1",
    "keep_100d20kh10": "100d20 drop lowest 90",
    "keep_100d20kh50": "100d20 drop lowest 50",
    "keep_40d10_middle": "40d10 drop lowest 10 drop highest 10",
    "successes_600d10": "600d[-1, 0, 0, 0, 0, 0, 0, 1, 1, 2]",
    "reroll_200d6": f"200d{REROLLED_D6}",
    "product_40d20": "40d20 * 40d20",
    "quotient": "50d20 / 3d6",
    "1d20+5": "1d20 + 5",
    "2d20kh1": "2d20 drop lowest 1",
    "8d6": "8d6",
    "3d6*10": "3d6 * 10",
    "10d10kl3": "10d10 drop highest 7",
    "3d1000": "3d1000",
    "20d12+15d8-10d4": "20d12 + 15d8 - 10d4",
    "300dF": "300d[-1, 0, 1]",
    "500d10cs>=8": "500d[0, 0, 0, 0, 0, 0, 0, 1, 1, 1]",
    "200d6dl1": "200d6 drop lowest 1",
    "60d20dl5dh5": "60d20 drop lowest 5 drop highest 5",
    "100d6ro<=2kh50": f"100d{REROLLED_D6} drop lowest 50",
    "1d100*1d100": "1d100 * 1d100",
    "30d20*40d12": "30d20 * 40d12",
    "floor(100d6/1d20)": "100d6 / 1d20",
    "mod(30d20, 7)": "30d20 % 7",
    "(4d10)d12": "(4d10)d12",
}

# Each is in with_icepool.py under the same name.
LISTED_PROCEDURES = [name for name in LISTED if name not in NOTATION]
OTHER_PROCEDURES = {
    "death_saves": "death_saves()",
    "siege": "siege(30, 25)",
    "usage_die": "shrinking_die(60)",
    "hit_points": "rerolled_hit_points(20)",
    "purse": "purse(40)",
    "healing_duel": "healing_duel(8)",
    "largest_set": "largest_set(6)",
    "longest_run": "longest_run(8)",
    "spread": "spread_of(20)",
    "hits_or_botch": "hits_or_botch(30)",
    "blows_needed": "blows_needed(200)",
    "days_on_course": "days_on_course(100)",
    "opposed_pools": "12d10kh4 - 9d12kh4",
}

# Procedures that icepool solves sooner, through a shortcut that their plain wording does not show.
LOSSES = {
    "chase": "chase(20)",
    "exploding_hits": "exploding_hits(20)",
    "different_faces": "len(distinct(5#d8))",
}

# Each expression, with the listed workload that it rewords.
WORDINGS = {
    "sum(1000#d6)": "sum_1000d6",
    "500d6 + 500d6": "sum_1000d6",
    "sum_by_loop(1000)": "sum_1000d6",
    "sum_by_while(1000)": "sum_1000d6",
    "sum_by_place(1000)": "sum_1000d6",
    "sum_by_recursion(100)": "sum_100d6",
    "mixed_by_names(60)": "sum_mixed",
    "score_by_least()": "keep_4d6kh3",
    "sum(highest(100#d20, 50))": "keep_100d20kh50",
    "keep_by_name(100, 10)": "keep_100d20kh10",
    "keep_by_place(100, 50)": "keep_100d20kh50",
    "keep_as_it_goes(100, 10)": "keep_100d20kh10",
    "pool_by_loops(6, 12)": "keep_mixed_pool",
    "sum(lowest(highest(40#d10, 30), 20))": "keep_40d10_middle",
    "sum([rerolled_die() for each in 1..200])": "reroll_200d6",
    "reroll_by_counting(200)": "reroll_200d6",
    "successes_by_loop(600)": "successes_600d10",
    "successes_by_two_counts(600)": "successes_600d10",
    "sum(50#exploding_by_loop(6))": "explode_50d6",
    "best_by_loop(6)": "best_of_six",
    "treasure_on_sheet(12)": "treasure_table",
    "loyalty_by_recursion(120, 300)": "loyalty_large",
    "duel_by_records(60)": "duel_large",
    "duel_by_sheets(60)": "duel_large",
    "duel_by_turns(60, 60, yes, 60)": "duel_large",
    "troll_inline(300, 40)": "attack_rounds",
    "troll_by_recursion(300, 300, 40)": "attack_rounds",
    "troll_by_while(300, 40)": "attack_rounds",
}

# Each expression, with the same for tyche.
ROLLS = {
    "4d6kh3": "4d6kh3",
    "1d20+5": "1d20+5",
    "8d6": "8d6",
    "d6": "d6",
    "2d20kl1+1d4-1": "2d20kl1+1d4-1",
    "3d6!": "3d6x",
    "10d10rr1kh5": "10d10rr1kh5",
    "100d6": "100d6",
}

# Each expression, with its number of trials.
SCALING = {"4d6kh3": 100_000_000, "duel_by_records(60)": 100_000}

# Each listed workload with ten times the dice, hit points or length.
TENFOLD = {
    "sum_3d6": "30d6",
    "sum_100d6": "1000d6",
    "sum_1000d6": "10000d6",
    "sum_100d100": "1000d100",
    "sum_mixed": "600d4+600d6+600d8+600d10+600d12-600d20+7",
    "keep_4d6kh3": "40d6kh30",
    "keep_100d20kh10": "1000d20kh100",
    "keep_100d20kh50": "1000d20kh500",
    "keep_40d10_middle": "400d10dl100dh100",
    "keep_mixed_pool": "mixed_pool(60, 120)",
    "successes_600d10": "successes(6000)",
    "explode_50d6": "sum(500#exploding(6))",
    "explode_keep": "sum(highest(100#exploding(10), 50))",
    "reroll_200d6": "2000d6ro<=2",
    "product_40d20": "400d20*400d20",
    "quotient": "floor(500d20/30d6)",
    "best_of_six": "max(60#4d6kh3)",
    "best_array": "best_array(30, 120)",
    "treasure_table": "treasure(120)",
    "loyalty_small": "loyalty(70, 120)",
    "loyalty_large": "loyalty(1200, 3000)",
    "usage_six_dots": "usage(60, 1000)",
    "duel_small": "duel(120)",
    "duel_large": "duel(600)",
    "attack_rounds": "attack_rounds(3000, 400)",
}
