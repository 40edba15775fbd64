use super::table;
use crate::table::{Content, Key, Piece, range_as_dice};
use crate::value::Value;

fn meaning(markdown: &str) -> String {
    let piece = |piece: &Piece| match piece {
        Piece::Words(words) => format!("'{words}'"),
        Piece::Code { written, .. } => format!("code {written}"),
        Piece::Link { label, target } => format!("link {label} to {target}"),
    };
    match table(&format!("Name|X / a|{markdown}")).rows[0].cells[1].content() {
        Content::Blank => "blank".to_owned(),
        Content::Value(Value::Formula(formula)) => format!("formula {formula}"),
        Content::Value(value) => value.quoted(),
        Content::Template(pieces) => pieces.iter().map(piece).collect::<Vec<_>>().join(" "),
    }
}

#[test]
fn cells_hold_numbers_formulas_nothing_and_blanks() {
    let cases = [
        ("1,200", "1200"),
        ("1 000", "1000"),
        ("+1", "1"),
        ("−2", "-2"),
        ("12%", "3/25"),
        ("1/2", "1/2"),
        ("2/6", "1/3"),
        ("1½", "3/2"),
        ("0.2", "1/5"),
        ("7*", "7"),
        ("2d6+2", "formula 2d6+2"),
        ("9d6+1*", "formula 9d6+1"),
        ("1d6 × 1,000", "formula 1d6*1000"),
        ("–", "none"),
        (" ", "none"),
        ("?", "blank"),
        (">>>", "blank"),
    ];
    cases.iter().for_each(|(cell, means)| assert_eq!(meaning(cell), *means));
}

#[test]
fn what_only_looks_like_arithmetic_stays_text() {
    for cell in [
        "2-8",
        "1+1",
        "20/60",
        "1d4/1d4/1d8",
        "14 [+5]",
        "2-in-6",
        "12, 20, 36",
        "1d6 rats",
        "1/0",
        "{not an expression}",
        "{{ page.title }}",
    ] {
        assert_eq!(meaning(cell), format!("\"{cell}\""));
    }
    assert_eq!(meaning("\\{1d6}"), "\"{1d6}\"");
}

#[test]
fn braces_and_links_are_rolled() {
    assert_eq!(meaning("{1d6} {mood} rats"), "code {1d6} ' ' code {mood} ' rats'");
    assert_eq!(meaning("[a](#mood) [[Beast]]"), "link a to #mood ' ' link Beast to Beast");
    assert_eq!(meaning("`dice: 2[[Loot^gems]]`"), "link Loot to Loot#^gems ', ' link Loot to Loot#^gems");
}

#[test]
fn keys_are_read_in_every_spelling() {
    let cases = [
        ("1-3", "1–3"),
        ("1 – 2", "1–2"),
        ("4--5", "4–5"),
        ("01–10", "1–10"),
        ("91–00", "91–100"),
        ("00", "100"),
        ("9-7", "7–9"),
        ("1st–4th", "1–4"),
        ("2 or less", "2 or less"),
        ("<=1", "1 or less"),
        ("6-", "6 or less"),
        ("up to 1,200", "1200 or less"),
        ("Under 3", "under 3"),
        ("12 or more", "12 or more"),
        ("18+", "18 or more"),
        ("at least 1/2", "1/2 or more"),
        ("19-20+", "19 or more"),
        ("20:", "20"),
        ("11,12", "11, 12"),
        ("111,112", "111–112"),
        ("1,200", "1200"),
        ("1 or 2", "1, 2"),
        ("-8", "-8"),
        ("-5--4", "-5 to -4"),
        ("1-10%", "1/100–1/10"),
    ];
    for (written, read) in cases {
        assert_eq!(Key::Numbers(Key::bands_of(written).expect(written)).to_string(), read);
    }
    for text in ["1+1", "d6", "X1", "rope (50 ft)", "2 hands"] {
        assert_eq!(Key::bands_of(text), None, "{text}");
    }
}

#[test]
fn a_limit_belongs_to_its_own_band() {
    let speeds = table("Load|Speed / up to 300|120 / up to 700|90 / up to 1,200|60");
    let rows = |load: Value| {
        speeds.rows.iter().filter(|row| row.key.covers(&load)).map(|row| row.cells[1].text.as_str()).collect::<Vec<_>>()
    };
    assert_eq!(rows(300.into()), ["120"]);
    assert_eq!(rows(crate::RBig::from_parts(601.into(), 2u8.into()).into()), ["90"]);
    assert_eq!(rows(700.into()), ["90"]);
    assert_eq!(rows("up to 700".into()), ["90"]);
    assert!(rows(1201.into()).is_empty());
}

#[test]
fn second_keys_close_within_their_first() {
    let table = table("Weapon|Range|Bonus / dart|up to 3|1 / dart|up to 9|0 / axe|up to 5|1");
    assert!(table.keys_in(1)[1].covers(&4.into()) && table.keys_in(1)[2].covers(&1.into()));
    assert!(table.rows[0].key.covers(&"DART".into()));
}

#[test]
fn columns_have_names_of_their_own() {
    let names: Vec<_> = table("AC|-1|1|Cost (gp)|Cost (gp)|%|  / x|a|b|c|d|e|f")
        .columns
        .into_iter()
        .map(|column| column.name)
        .collect();
    assert_eq!(names, ["ac", "minus_1", "1", "cost_gp", "cost_gp_2", "percent", "column_7"]);
}

#[test]
fn a_range_stands_for_the_dice_that_give_it() {
    let dice =
        ["2-8", "2–7", "1-7", "3-18", "3-9", "5-11"].map(|range| range_as_dice(range).map(|dice| dice.to_string()));
    assert_eq!(
        dice.each_ref().map(Option::as_deref),
        [Some("2d4"), Some("1d6+1"), Some("1d7"), Some("3d6"), Some("3d3"), None]
    );
}
