use super::{grid, summary, tables};

#[track_caller]
fn reads(markdown: &str, expected: &[&str]) {
    let found: Vec<String> = tables(markdown).iter().map(|table| summary(table)).collect();
    assert_eq!(found, expected, "in\n{markdown}");
}

const D4: &str = "1d4: 1=a; 2=b; 3=c; 4=d";
const RANGES: &str = "1d6: 1–3=a; 4–5=b; 6=c";

#[test]
fn every_spelling_of_a_die_heads_a_rolled_table() {
    for die in [
        "d6",
        "1d6",
        "**D6**",
        "B: d6",
        "**d6+Terrain modifier**",
        "`dice: 1d6`",
        "dice:1d6",
        "Roll (d6)",
        "d6+",
        "W6",
        "1D",
        "1D+Luck",
        "Wurf W6",
        "Roll",
        "#",
        "Die score",
        "",
    ] {
        reads(&grid(&format!("{die}|X / 1-3|a / 4-5|b / 6|c")), &[RANGES]);
    }
    reads(&grid("Roll 2dF|Tide / -2|ebb / -1 to 0|slack / 1-2|flood"), &["2dF: -2=ebb; -1 to 0=slack; 1–2=flood"]);
}

#[test]
fn headers_may_be_blank_in_the_body_or_missing() {
    for lines in [
        " |  / 1|a / 2|b / 3|c / 4|d",
        " |  / **d4**|**X** / **1**|a / 2|b / 3|c / 4|d",
        "1|a / 2|b / 3|c / 4|d",
        "Finds|  / d4|X / 1|a / 2|b / 3|c / 4|d",
    ] {
        reads(&grid(lines), &[D4]);
    }
    reads("| 1 | a |\n| 2 | b |\n| 3 | c |\n| 4 | d |\n", &[D4]);
    reads("d6 | X\n:-:|---\n1--3 | a\n4--5 | b\n6 | c\n", &[RANGES]);
    reads(
        "+----+---+\n| d6 | X |\n+====+===+\n| 1-3 | a |\n+----+---+\n| 4-5 | b |\n+----+---+\n| 6 | c |\n+----+---+\n",
        &[RANGES],
    );
    reads(
        "<table>\n<tr><th>d6</th><th>X</th></tr>\n\n<tr><td>1&ndash;3</td><td>a</td></tr><tr><td>4-5<td>b\n<tr><td>6</td><td><i>c</i></td></tr></table>",
        &[RANGES],
    );
}

#[test]
fn folded_lists_are_unfolded() {
    for lines in [
        " | | |  / 1|a|3|c / 2|b|4|d",
        "d4|X|d4|X / 1|a|2|b / 3|c|4|d",
        "1|a|3|c / 2|b|4|d",
        "d4|X| |  / 1|a|4|d / 2|b| |  / 3|c| | ",
    ] {
        reads(&grid(lines), &[D4]);
    }
    reads(&grid("Item|Cost|Item|Cost / rope|1|axe|4 / oil|2| | "), &["lookup: rope=1; oil=2; axe=4"]);
    reads(&[grid("d4|X / 1|a / 2|b"), grid("d4|X / 3|c / 4|d")].concat(), &[D4]);
}

#[test]
fn sideways_tables_are_turned_upright() {
    for lines in [" | |  / 1-3|4-5|6 / a|b|c", "1-3|4-5|6 / a|b|c", "**d6**|1-3|4-5|6 / **X**|a|b|c"] {
        reads(&grid(lines), &[RANGES]);
    }
    reads(&grid("1|2 / a|b / 3|4 / c|d"), &[D4]);
}

#[test]
fn a_die_is_taken_from_a_heading_or_the_prose_only_if_it_fits() {
    let bell = grid(" |  / 2|a / 3-7|b / 8|c");
    for above in
        ["# Mood (2d4)\n", "# Moods (2d4)\n## Mood\n", "Roll 1d6 times, using 2d4 each time.\n\n", "**2d4 Moods**\n"]
    {
        reads(&format!("{above}{bell}"), &["2d4: 2=a; 3–7=b; 8=c"]);
    }
    reads(&format!("# Gear (d20)\n## Tools\nEach does 1d8 damage.\n\n{}", grid("1|a / 2|b / 3|c / 4|d")), &[D4]);
    reads(&format!("Roll d4 + level.\n\n{}", grid("Roll|X / 1-3|a / 4-5|b / 6|c")), &["1d4: 1–3=a; 4–5=b; 6=c"]);
    reads(
        &format!("Roll 1d6 for the side.\n\n{}", grid("Result|X / 1+|a / 11+|b / 16+|c")),
        &["unclear: at least 1=a; at least 11=b; 16 or more=c"],
    );
    reads(&format!("Roll a d6:\n\n{}", grid("Omen|X / 1-3|a / 4-5|b / 6|c")), &[RANGES]);
}

#[test]
fn two_readings_are_never_guessed_between() {
    for (markdown, says) in [
        (grid(" |  / 2|a / 3-11|b / 12|c"), "could be 2d6"),
        (grid("Roll|X / 4-|a / 5-8|b / 9+|c"), "No die is named"),
        (format!("# Finds (d20)\n{}", grid(" |  / 1-5|a / 6-12|b")), "The heading says 1d20, but the rows run 1–12."),
        ("- 25%: gold\n- 75%: dust\n".to_owned(), "add up to 100%"),
    ] {
        let table = &tables(&markdown)[0];
        let super::Draw::Unclear(fault) = &table.draw else { panic!("{}", summary(table)) };
        assert!(fault.message.contains(says) && !fault.hints.is_empty(), "{fault}");
    }
}

#[test]
fn tables_by_level_or_score_are_looked_up() {
    let lookup = "lookup: 1–3=a; 4–5=b; 6=c";
    for heading in ["Level", "Score", "Hit dice", "Depth"] {
        reads(&format!("# Stats (d6)\n## Part\n{}", grid(&format!("{heading}|X / 1-3|a / 4-5|b / 6|c"))), &[lookup]);
    }
    reads(&format!("Look up the damage taken:\n\n{}", grid(" |  / 1-3|a / 4-5|b / 6|c")), &[lookup]);
    reads(&grid("Level|1|2|3 / XP|0|20|40"), &["lookup: XP=0,20,40"]);
    reads(&grid(" | / Sword (d8)| / Rope| "), &["lookup: Sword (d8)=; Rope="]);
    reads(&format!("{}```rule\n```\n", grid("Total|X / 1-3|a / 4-5|b / 6|c")), &[lookup]);
}

#[test]
fn one_die_may_serve_a_column_for_each_terrain() {
    reads(&grid("d2|Hills|Marsh / 1|goat|eel / 2||toad"), &["1d2: 1=goat,eel; 2=,toad"]);
    reads(&grid("2d2|First|Last / 1|Or|m / 2|Ta|ce"), &["1d2: 1=Or,m; 2=Ta,ce"]);
}

#[test]
fn one_grid_may_hold_several_tables() {
    reads(&grid("d2|X / 1|a / 2|b / **d3**|**Y** / 1-2|c / 3|d"), &["1d2: 1=a; 2=b", "1d3: 1–2=c; 3=d"]);
    reads(&grid("d2|X|d3|Y / 1|a|1|c / 2|b|2|d /  | |3|e"), &["1d2: 1=a; 2=b", "1d3: 1=c; 2=d; 3=e"]);
    reads(
        &grid("Minor|Major|X / 01-90|–|a / 91-00|01-50|b / –|51-100|c"),
        &["1d100: 1–90=a; 91–100=b", "1d100: 1–50=b; 51–100=c"],
    );
    reads(
        &grid("Troop|a|b / Raw|01-90|91-00 / Old|01-50|51-00"),
        &["1d100: 1–90=a; 91–100=b", "1d100: 1–50=a; 51–100=b"],
    );
    let two_dice = format!("# Armour\n{}", grid("B: d2|X: d%|Item / 1|01-40|a /  |41-90|b / 2|91-00|c"));
    reads(&two_dice, &["1d2: 1=a; 2=c", "1d100: 1–40=a; 41–90=b; 91–100=c"]);
    assert_eq!(tables(&two_dice)[1].title, "Armour X");
    reads(&grid("X|d6 / a|1-3 / b|4-5 / c|6"), &[RANGES]);
}

#[test]
fn two_dice_make_one_key() {
    reads(&grid("d2/d2|1|2 / 1|a|b / 2|c|d"), &["1d2*10+1d2: 11=a; 12=b; 21=c; 22=d"]);
    reads(&grid("d3|d2|X / 1|-|a / 2|1|b /  |2|c / 3|1|d /  |2|e"), &["1d3*10+1d2: 11–12=a; 21=b; 22=c; 31=d; 32=e"]);
    reads(&grid("d2d3|X / 11-13|a / 21-23|b"), &["1d2*10+1d3: 11–13=a; 21–23=b"]);
}

#[test]
fn digit_keys_mean_digit_dice() {
    let rows = |keys: Vec<i32>| keys.iter().map(|key| format!("{key}1-{key}6|x")).collect::<Vec<_>>().join(" / ");
    for heading in ["d66", "2d6", "Roll", " "] {
        let table = super::table(&format!("{heading}|X / {}", rows((1..=6).collect())));
        assert!(summary(&table).starts_with("1d66: 11–16=x; 21–26=x"), "{}", summary(&table));
        assert_eq!(table.coverage_faults(), []);
    }
    let hundreds = rows((1..=6).flat_map(|a| (1..=6).map(move |b| a * 10 + b)).collect());
    assert!(
        summary(&tables(&format!("Throw a d666.\n\n{}", grid(&format!(" |  / {hundreds}"))))[0])
            .starts_with("1d666: 111–116=x")
    );
}

#[test]
fn lists_are_tables_when_something_makes_them_random() {
    for markdown in [
        "# 1d4 Monsters\n1. a\n1. b\n1. c\n1. d\n",
        "# Monsters\n1. a\n2. b\n\naside\n\n3. c\n4. d\n",
        "# Monsters (d4)\n- a\n- b\n- c\n- d\n",
    ] {
        reads(markdown, &[D4]);
    }
    for markdown in ["- **1-3:** a\n- **4-5:** b\n- **6:** c\n", "1-3 a\n4-5 b\n6 c\n", "1-3. a\n\n4-5. b\n\n6. c\n"] {
        reads(markdown, &[RANGES]);
    }
    reads("1. a\n2-3. b\nand more\n4. c\n", &["1d4: 1=a; 2–3=b and more; 4=c"]);
    reads("1 - a\n2\n3 - 2d4 b\n", &["1d3: 1=a; 2=; 3=2d4 b"]);
    reads("# Events d44\n11-22 a\n23-44 b\n", &["1d4*10+1d4: 11–22=a; 23–44=b"]);
    reads("# Mishaps (2d2)\n2. a\n3. b\n4. c\n", &["2d2: 2=a; 3=b; 4=c"]);
    reads("- 25%: 1d6 × 1,000cp\n- 2-in-6: a gem\n- 3d8 sp\n", &["each: 1/4=1d6 × 1,000cp; 1/3=a gem; 1=3d8 sp"]);
}

#[test]
fn other_lists_stay_prose() {
    for markdown in [
        "# Combat Sequence\n1. a\n2. b\n3. c\n",
        "# Camp\nThe procedure\nis this.\n1. a\n2. b\n3. c\n",
        "# Kit\n- a\n- b\n",
        "1. a\n2. b\n3. c\n\n```rule\n```\n",
        "- 3 daggers\n- 1 sword\n",
        "For each, roll 1d2 and note it:\n- wit\n- grit\n",
    ] {
        reads(markdown, &[]);
    }
}

#[test]
fn zero_is_the_top_face_of_a_d10_or_d100() {
    reads(&grid("d%|X / 01–05|a / 06–99|b / 00|c"), &["1d100: 1–5=a; 6–99=b; 100=c"]);
    reads(&grid("d100|X / 00-49|a / 50-99|b"), &["1d100: 1–49, 100=a; 50–99=b"]);
    reads(&grid("d10|X / 1-9|a / 0|b"), &["1d10: 1–9=a; 10=b"]);
}

#[test]
fn six_by_six_words_are_a_d66() {
    let square = |cell: &str| {
        format!(
            " |1|2|3|4|5|6 / {}",
            (1..=6).map(|row| format!("{row}{}", format!("|{cell}").repeat(6))).collect::<Vec<_>>().join(" / ")
        )
    };
    assert!(summary(&super::table(&square("x"))).starts_with("1d66: 11=x; 12=x"));
    assert_eq!(super::table(&square("4")).rows.len(), 6);
}

#[test]
fn columns_of_ranges_share_the_die_named_above() {
    let moods = grid("Kind|Rude|Mood / 2-8|2-4|calm / 9-12|5-9|wary / -|10-12|angry");
    reads(
        &format!("# Meeting\nRoll 2d6.\n\n## Mood\n{moods}"),
        &["2d6: 2–8=calm; 9–12=wary", "2d6: 2–4=calm; 5–9=wary; 10–12=angry"],
    );
    reads("- Roll 1d6\n- 1-3 a\n- 4-5 b\n- 6 c\n", &[RANGES]);
}

#[test]
fn dice_and_keys_may_be_in_other_languages() {
    for above in ["# Laune (2W4)\n", "Rzuć 2k4:\n\n", "Бросьте 2к4:\n\n", "気分は2d4を振る\n\n"] {
        reads(&format!("{above}{}", grid(" |  / 2|a / 3-7|b / 8|c")), &["2d4: 2=a; 3–7=b; 8=c"]);
    }
    reads(&format!("Roll 2D.\n\n{}", grid(" |  / 2-7|a / 8-12|b")), &["2d6: 2–7=a; 8–12=b"]);
    for lines in [
        "Ziel|Wurf (W6) / a|1-3 / b|4 bis 5 / c|6",
        "出目|X / 1〜3|a / 4～5|b / 6|c",
        "d6|X / $1-3$|a / 4 à 5|b / $6$|c",
    ] {
        reads(&grid(lines), &[RANGES]);
    }
    for (low, high) in [("3 ou moins", "4 ou plus"), ("3 o menos", "4 oder mehr"), ("3以下", "4~")] {
        reads(&grid(&format!("d6|X / {low}|a / {high}|b")), &["1d6: 3 or less=a; 4 or more=b"]);
    }
    // A room's number is no die.
    reads(&format!("# K20 Crypt\n{}", grid("Roll|X / 1-3|a / 4-5|b / 6|c")), &[RANGES]);
}

#[test]
fn rolls_may_have_words_or_a_percent_sign_beside_them() {
    reads(&grid("d6|X / 1-3 (low)|a / Middling (4, 5)|b / Natural 6|c"), &["1d6: 1–3=a; 4, 5=b; 6=c"]);
    reads("Roll 1d4:\n- **Odd (1, 3):** a\n- **Even (2, 4):** b\n", &["1d4: 1, 3=a; 2, 4=b"]);
    reads(&grid("Roll|X / 1-70%|a / 71-100%|b"), &["1d100: 1–70=a; 71–100=b"]);
    reads(&grid("Grit|X / 2 (fresh)|a / 1 (worn)|b"), &["lookup: 2 (fresh)=a; 1 (worn)=b"]);
}

#[test]
fn ranges_for_each_case_are_rolled_only_if_their_die_is_named() {
    let each = ["1d6: 1–4=a; 5–6=b", "1d6: 1=a; 2–6=b"];
    for lines in ["Odds|a|b / Poor|1-4|5-6 / Good|1|2-6", "Beast|Fen|Moor / a|1-4|1 / b|5-6|2-6"] {
        reads(&format!("Roll 1d6.\n\n{}", grid(lines)), &each);
        assert!(!super::table(lines).is_random());
    }
    reads(&grid("X|Roll / a|1-3 / b|4-5 / c|6"), &[RANGES]);
}

#[test]
fn two_dice_named_in_the_prose_never_become_one() {
    reads(&format!("Roll 2d2:\n\n{}", grid("Roll|X / 1-3|a / 4|b")), &["2d2: 1–3=a; 4=b"]);
    reads(&format!("Roll 2d3:\n\n{}", grid("Roll|X / 1|a / 2-6|b")), &["unclear: 1=a; 2–6=b"]);
}

#[test]
fn a_few_points_are_prose() {
    reads("If the bridge falls while anyone is on it:\n1. a\n2. b\n3. c\n4. d\n", &[]);
    reads("If the bridge falls, roll to see what follows:\n1. a\n2. b\n3. c\n4. d\n", &[D4]);
    reads(&format!("# Ties\n{}", "1. The side that holds the higher ground wins.\n".repeat(3)), &[]);
}

#[test]
fn a_table_may_be_one_line_or_one_column() {
    reads("# Finds (d6)\n1-3: a | 4-5: b | 6: c\nA remark.\n", &[RANGES]);
    reads("3 oars; 1 sail; 2 nets\n", &[]);
    reads(&grid("X / a / b / c / d"), &[D4]);
    reads(&format!("{}```rule\n```\n", grid("X / a / b")), &["lookup: a=; b="]);
}

#[test]
fn a_footer_or_an_overlap_does_not_hide_columns_of_rolls() {
    let markdown = "|---\n| Low | High | X\n|-|-|-\n| 01-90 | 01-50 | a\n| 91-00 | 50-00 | b\n|===\n| A remark |<|<\n";
    reads(markdown, &["1d100: 1–90=a; 91–100=b", "1d100: 1–50=a; 51–100=b"]);
    assert!(tables(markdown)[1].coverage_faults()[0].message.contains("also covers 50"));
}

#[test]
fn a_die_may_stand_over_the_results() {
    reads(&grid("d6|Fen|Moor / a|1-4 (67%)|1 / b|5-6 (33%)|2-6"), &["1d6: 1–4=a; 5–6=b", "1d6: 1=a; 2–6=b"]);
    reads(&grid("d6|Needs / a|2 / b|5"), &["lookup: a=2; b=5"]);
}
