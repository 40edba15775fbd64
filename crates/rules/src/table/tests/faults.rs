use super::{Table, grid, summary, table, tables};

fn faults(lines: &str) -> Vec<String> {
    faults_of(&table(lines))
}

fn faults_among_rules(lines: &str) -> Vec<String> {
    faults_of(&tables(&format!("{}```rule\n```\n", grid(lines)))[0])
}

fn faults_of(table: &Table) -> Vec<String> {
    table
        .faults
        .iter()
        .chain(&table.coverage_faults())
        .map(|fault| format!("{:?}: {}", fault.severity, fault.message))
        .collect()
}

#[test]
fn gaps_overlaps_and_unreachable_rows_are_reported() {
    assert_eq!(faults("d8|X / 1|a / 4-7|b"), ["Error: Swamp has no row for a roll of 2–3 or 8 on 1d8."]);
    assert_eq!(
        faults_among_rules("d6|X / 1-4|a / 3-6|b"),
        ["Error: The rows `1-4` and `3-6` of Swamp both cover 3–4."]
    );
    assert_eq!(faults("2d6|X / 1|a / 2-12|b"), ["Warning: 2d6 cannot roll 1 in Swamp."]);
    assert!(faults("Roll|X / 2|a / 3-12|b")[0].starts_with("Warning: The rows run 2–12 and no die is named"));
    assert_eq!(faults("Score|X / 3-5|a / 7-9|b"), ["Warning: Swamp has no row for 6."]);
}

#[test]
fn a_slip_in_notes_is_a_warning_and_among_rules_an_error() {
    for (lines, read, warning) in [
        ("d6|X / 1-2|a / 4-6|b", "1d6: 1–2=a; 4–6=b", "has no row for 3, so such a roll is made again"),
        ("d6|X / 1-3|a / 3-4|b / 5-6|c", "1d6: 1–2=a; 3–4=b; 5–6=c", "the row `1-3` is read as 1–2"),
        ("d20|X / 1-12|a / 13-17|b / 13-20|c", "1d20: 1–12=a; 13–17=b; 18–20=c", "the row `13-20` is read as 18–20"),
        ("d2|X / 1|a / 2|b / 2|c", "1d2: 1=a; 2=b; 2=c", "2 rows of Swamp cover 2, so one is picked at random"),
        ("d4|X / 1|a / 2|b / 2|c / 4|d", "1d4: 1=a; 2=b; 3=c; 4=d", "the row `2` is read as 3"),
        ("d3|X / 0|a / 1|b / 2|c", "1d3: 1=a; 2=b; 3=c", "the row `0` is read as 1"),
        ("d6|X / 1|a / 2|b / Else|c", "1d6: 1=a; 2=b; 3–6=c", "`Else` is not a roll, so it is read as 3–6"),
        ("d20|X / 5|a / 14|b / 20|c", "1d20: 1–5=a; 6–14=b; 15–20=c", "the top of its range"),
    ] {
        assert_eq!(summary(&table(lines)), read);
        let found = faults(lines);
        assert!(matches!(&found[..], [only] if only.starts_with("Warning") && only.contains(warning)), "{found:?}");
        assert!(faults_among_rules(lines).iter().any(|fault| fault.starts_with("Error")), "{lines}");
    }
}

#[test]
fn what_may_be_no_slip_stays_an_error() {
    for lines in ["d6|X / 1|a / 2|b", "d20|X / 18|a / 19|b / 20|c", "d6|X / 1-6|a / 1-3|b / 1|c"] {
        assert!(faults(lines)[0].starts_with("Error"), "{lines}");
    }
}

#[test]
fn sound_tables_have_no_faults() {
    for lines in [
        "d6 + level|X / 1-6|a / 7|b",
        "2d6|X / 1 or less|a / 2-12|b / 13+|c",
        "d2*10|X / 10|a / 20|b",
        "Level|X / 1|a / 5|b",
        "Level|Rank|X / 1|a|x / 1|b|y",
    ] {
        assert_eq!(faults(lines), [""; 0], "{lines}");
    }
}

#[test]
fn surplus_cells_are_kept_and_short_rows_padded() {
    let lines = "d3|X|Y / 1|a|b|c / 2|d / 3|e|f|";
    assert_eq!(faults(lines), ["Warning: This row has 4 cells, and its header has 3."]);
    assert_eq!(summary(&table(lines)), "1d3: 1=a,b | c; 2=d,; 3=e,f");
}

#[test]
fn a_row_that_no_roll_leads_to_stops_only_an_incomplete_table() {
    assert_eq!(faults_among_rules("d3|X / 1|a / 2|b / l|c"), ["Error: `l` is not a roll of 1d3 in Swamp."]);
    assert_eq!(faults("d2|X / 1|a / 2|b / ...|c"), ["Warning: `...` is not a roll, so the row is left out of Swamp."]);
    assert_eq!(summary(&table("d2|X / 1|a /  |more / 2|b")), "1d2: 1=a more; 2=b");
}

#[test]
fn a_range_turned_into_a_date_is_named() {
    for date in ["2-Jan", "Jan-02", "2027-01-02", "1/2/2027", "02.01.2027"] {
        let expected = format!("Error: `{date}` is a date: a spreadsheet has probably turned a range into it.");
        assert_eq!(faults(&format!("d3|X / {date}|a / 3|b")), [expected.as_str()]);
        assert_eq!(faults(&format!("Level|X / {date}|a / 3|b")), [expected.as_str()]);
    }
    assert_eq!(faults("Day|X / 2027-01-02|a / 2027-01-03|b"), [""; 0]);
    assert!(faults("d2|Appearing / 1|6-Jan / 2|13-24")[0].starts_with("Warning: `6-Jan` is a date"));
}

#[test]
fn short_rows_cannot_be_padded_without_bound() {
    let faults = faults(&format!("Name{}{}", "|x".repeat(200), " / a".repeat(200)));
    assert_eq!(faults, ["Error: This table's header has 201 columns, and its rows leave nearly all of them out."]);
}
