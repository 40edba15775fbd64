use super::{grid, summary, table, tables};

fn amended(base: &str, changes: &str) -> String {
    let changes = &tables(&format!("# Amend: Swamp\n{}", grid(changes)))[0];
    table(base).amended(changes).map_or_else(|fault| fault.message, |table| summary(&table))
}

#[test]
fn only_the_rows_and_columns_listed_change() {
    let gear = "Item|Cost|Weight / rope|1|50 / axe|4|60";
    assert_eq!(amended(gear, "Item|Weight|Cost / Rope|40|  / oil|10|2"), "lookup: rope=1,40; axe=4,60; oil=2,10");
    assert_eq!(amended(gear, "Item|Damage|Cost / axe|d6|–"), "lookup: rope=1,50,; axe=–,60,d6");
}

#[test]
fn part_of_a_range_is_split_off() {
    let finds = "d6|Find|Worth / 1-3|dust|0 / 4-6|comb|5";
    assert_eq!(amended(finds, "d6|Find / 6|ring"), "1d6: 1–3=dust,0; 4–5=comb,5; 6=ring,5");
    assert_eq!(amended(finds, "d6|Worth / 3-4|9"), "1d6: 1–2=dust,0; 3=dust,9; 4=comb,9; 5–6=comb,5");
    assert_eq!(amended(finds, "d8|Find / 7-8|map"), "1d8: 1–3=dust,0; 4–6=comb,5; 7–8=map,");
}

#[test]
fn a_new_band_takes_its_place_among_the_old() {
    let speeds = "Load|Speed / up to 300|120 / up to 700|90";
    assert_eq!(amended(speeds, "Load|Speed / up to 700|80"), "lookup: 300 or less=120; up to 700=80");
    assert_eq!(
        amended(speeds, "Load|Speed / up to 900|30 / up to 500|100"),
        "lookup: 300 or less=120; up to 500=100; up to 700=90; up to 900=30"
    );
}

#[test]
fn a_table_with_two_keys_needs_both() {
    let mastery = "Weapon|Rank|Damage / dart|basic|1 / dart|skilled|2";
    assert_eq!(amended(mastery, "Weapon|Rank|Damage / dart|skilled|3"), "lookup: dart=basic,1; dart=skilled,3");
    assert_eq!(amended(mastery, "Weapon|Damage / dart|3"), "Swamp has several rows for `dart`.");
    assert_eq!(amended("d2|X / 1|a / 2|b", "Name|X / a|c"), "Swamp is rolled, and `a` is not a roll.");
}
