//! Rolls that do not simply give their row: slips, and rows that say to roll again.

use super::die::Run;
use super::words::{self, IGNORING, ROLLING_ON};
use super::{Row, Table};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Detour {
    Again,
    /// One of these rows, each as likely.
    OneOf(Vec<usize>),
    /// So many other rows, after this row's words.
    Several {
        row: usize,
        count: usize,
    },
}

impl Table {
    /// The first that holds a roll decides. Rules may test for a row's words, so those count only if `heeds_words`.
    pub(crate) fn detours(&self, heeds_words: bool) -> Vec<(Run, Detour)> {
        let mut told: Vec<(Run, Detour)> = Vec::new();
        for (index, row) in self.rows.iter().enumerate().filter(|_| heeds_words) {
            let detour = match rolls_asked_by(row) {
                Some(1) => Detour::Again,
                Some(count) => Detour::Several { row: index, count },
                None => continue,
            };
            told.extend(row.key.runs().map(|run| (run, detour.clone())));
        }
        // A table of how many rolls to make is about another table.
        if told.len() * 2 >= self.rows.len() {
            told.clear();
        }
        let shared = self.shared_rolls().into_iter().map(|(run, rows)| (run, Detour::OneOf(rows)));
        let gaps = self.forgiven_gaps().into_iter().flatten().map(|run| (run, Detour::Again));
        shared.chain(told).chain(gaps).collect()
    }
}

/// How many more rolls a row calls for, if it says nothing else.
fn rolls_asked_by(row: &Row) -> Option<usize> {
    let mut counts = row.cells[1..].iter().filter(|cell| !cell.is_none()).map(|cell| rolls_asked(&cell.text));
    let first = counts.next()??;
    counts.all(|count| count == Some(first)).then_some(first)
}

/// `Roll again`, `Roll twice and combine`, `Roll 3 times on this table, ignoring 99–00`
fn rolls_asked(text: &str) -> Option<usize> {
    const LONGEST: usize = 120;
    if text.len() > LONGEST || !text.starts_with(['r', 'R']) || text.contains(['+', '{']) {
        return None;
    }
    let text = text.to_lowercase().replace("re-roll", "reroll");
    let words: Vec<&str> = words::of(&text).collect();
    let (order, proviso) = words.split_at(1 + words[1..].iter().take_while(|word| !IGNORING.has(word)).count());
    let is_number = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit());
    let count = |word: &&str| match *word {
        "twice" | "two" | "2" | "2x" | "x2" => Some(2),
        "thrice" | "three" | "3" | "3x" | "x3" => Some(3),
        _ => None,
    };
    let is_all_said = matches!(order[0], "roll" | "reroll")
        && order[1..].iter().all(|word| ROLLING_ON.has(word) || count(word).is_some())
        && proviso.iter().all(|word| ROLLING_ON.has(word) || IGNORING.has(word) || is_number(word));
    let again = (order[0] == "reroll" || order.contains(&"again")).then_some(1);
    order.iter().find_map(count).or(again).filter(|_| is_all_said)
}
