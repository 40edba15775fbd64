//! The workloads of `tests/workloads.md` give their digests.

use std::fmt::Write;

use houserule_rules::RBig;
use sha2::{Digest, Sha256};

use crate::{book, exact};

#[test]
fn every_workload_gives_its_digest() {
    let markdown = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/workloads.md")).unwrap();
    let book = book(&markdown);
    let rows = markdown.lines().filter(|line| line.starts_with('|') && line.contains('`'));
    let rows: Vec<Vec<&str>> =
        rows.map(|row| row.split('|').map(|cell| cell.trim_matches([' ', '`'])).collect()).collect();
    assert_eq!(rows.len(), 25);
    for row in rows {
        let odds = exact(&book, row[2]);
        let (denominator, mut text) = (odds.denominator(), String::new());
        for (outcome, weight) in odds.outcomes() {
            let chance = RBig::from_parts(weight.into(), denominator.clone());
            writeln!(text, "{outcome} {}/{}", chance.numerator(), chance.denominator()).unwrap();
        }
        let digest: String = Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect();
        assert_eq!(digest, row[3], "{}", row[1]);
    }
}
