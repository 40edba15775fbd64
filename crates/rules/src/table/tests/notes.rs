//! Notes as referees type them, kept as text in `notes/`.
//!
//! A case is a line `=== What it shows`, a line `reads: …` for each table that it holds, and then its Markdown. A reading
//! is a `summary`, the name of a common one, or a draw and a number of rows, as in `1d20 × 20`. In the Markdown,
//! `{1..6} text` stands for six lines, with each `#` in the text replaced by the number.

use super::{summary, tables};

const COMMON: [(&str, &str); 4] = [
    ("four", "1d4: 1=a; 2=b; 3=c; 4=d"),
    ("six", "1d6: 1=a; 2=b; 3=c; 4=d; 5=e; 6=f"),
    ("ranges", "1d6: 1–3=a; 4–5=b; 6=c"),
    ("bell", "2d6: 2=a; 3–11=b; 12=c"),
];

fn spelt(reading: &str) -> &str {
    COMMON.iter().find(|(name, _)| *name == reading).map_or(reading, |(_, summary)| summary)
}

fn expanded(line: &str) -> String {
    let repeated = || {
        let ((first, last), text) =
            line.strip_prefix('{')?.split_once("} ").and_then(|(ends, text)| Some((ends.split_once("..")?, text)))?;
        let numbers = first.parse::<u32>().ok()?..=last.parse().ok()?;
        Some(numbers.map(|number| text.replace('#', &number.to_string()) + "\n").collect())
    };
    repeated().unwrap_or_else(|| format!("{line}\n"))
}

fn check(file: &str) {
    let cases =
        std::fs::read_to_string(format!("{}/src/table/tests/notes/{file}.txt", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let mut failures = Vec::new();
    for case in format!("\n{cases}").split("\n=== ").skip(1) {
        let mut lines = case.lines().peekable();
        let name = lines.next().unwrap();
        let readings =
            std::iter::from_fn(|| lines.next_if(|line| line.starts_with("reads: "))?.strip_prefix("reads: "));
        let expected: Vec<&str> = readings.map(spelt).collect();
        let markdown: String = lines.map(expanded).collect();
        for markdown in [markdown.replace('\n', "\r\n"), markdown] {
            let read = |(index, table): (usize, &std::sync::Arc<crate::table::Table>)| match expected.get(index) {
                Some(reading) if reading.contains(" × ") => {
                    format!("{} × {}", summary(table).split(':').next().unwrap(), table.rows.len())
                }
                _ => summary(table),
            };
            let found: Vec<String> = tables(&markdown).iter().enumerate().map(read).collect();
            if found != expected {
                failures.push(format!("{name}\n  expected {expected:?}\n  found    {found:?}"));
            }
        }
    }
    failures.dedup();
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn the_die_is_found_wherever_it_is_named() {
    check("dice");
}

#[test]
fn lists_and_lines_are_read_however_they_are_typed() {
    check("lists");
}

#[test]
fn layouts_are_undone() {
    check("layouts");
}

#[test]
fn keys_are_read_however_they_are_spelt_or_mistyped() {
    check("keys");
}

#[test]
fn what_other_tools_write_is_read() {
    check("converted");
}

#[test]
fn what_is_not_random_is_not_rolled() {
    check("not-random");
}
