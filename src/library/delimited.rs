//! CSV and TSV, with whichever separator they were saved.

use std::collections::BTreeMap;

use super::rows::{self, Record};

/// A comma is the likeliest to be part of the words, so it loses a tie.
const SEPARATORS: [u8; 4] = [b',', b';', b'|', b'\t'];

pub fn to_markdown(text: &str) -> String {
    rows::to_markdown(records(text).0)
}

/// The records under the separator that gives the most of them one width, and that separator.
pub fn records(text: &str) -> (Vec<Record>, u8) {
    const SAMPLE: usize = 200;
    let agreement = |separator: &u8| {
        let mut counts = BTreeMap::new();
        let sample: Vec<Record> = split(text, *separator).filter(|record| !record.is_comment()).take(SAMPLE).collect();
        sample
            .iter()
            .filter(|record| record.cells.len() > 1)
            .for_each(|record| *counts.entry(record.cells.len()).or_insert(0) += 1);
        // Where a separator splits few lines, it is part of the words of a single column.
        let parted: usize = counts.values().sum();
        (parted * 2 >= sample.len()).then(|| parted + counts.into_values().max().unwrap_or(0))
    };
    let separator =
        SEPARATORS.into_iter().filter(|separator| agreement(separator).is_some()).max_by_key(agreement).unwrap_or(0);
    let mut records: Vec<Record> =
        split(text, separator).filter(|record| !record.cells[0].starts_with("```")).collect();
    if separator == b';' {
        read_decimal_commas(&mut records);
    }
    (records, separator)
}

/// A file that writes a half as `0,5` writes fourteen hundred as `1.400`. Keys are left alone, as `11,12` lists two.
fn read_decimal_commas(records: &mut [Record]) {
    let is_number = |cell: &str| {
        cell.contains(char::is_numeric)
            && cell.chars().all(|letter| letter.is_ascii_digit() || "+-.,%".contains(letter))
    };
    let has_decimals = |cell: &String| {
        is_number(cell)
            && cell.split_once(',').is_some_and(|(_, decimals)| matches!(decimals.trim_end_matches('%').len(), 1 | 2))
    };
    if records.iter().flat_map(|record| &record.cells[1..]).any(has_decimals) {
        let cells = records.iter_mut().flat_map(|record| &mut record.cells[1..]);
        let in_thousands = |cell: &str| {
            cell.split(',').next().is_some_and(|whole| whole.split('.').skip(1).all(|group| group.len() == 3))
        };
        for cell in cells.filter(|cell| is_number(cell) && in_thousands(cell) && cell.matches(',').count() < 2) {
            *cell = cell.replace('.', "").replace(',', ".");
        }
    }
}

fn split(text: &str, separator: u8) -> impl Iterator<Item = Record> {
    let reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes());
    // The text is UTF-8 and the widths are free, so no record can fail.
    reader.into_records().flatten().map(|record| {
        let position = record.position().map(|position| (position.line() as usize, position.byte() as usize));
        let (line, start) = position.unwrap_or_default();
        // A position is that of the empty lines before its record.
        let skipped =
            text.bytes().skip(start).take_while(u8::is_ascii_whitespace).filter(|&byte| byte == b'\n').count();
        Record { line: line + skipped, cells: record.iter().map(|cell| unguarded(cell.trim()).to_owned()).collect() }
    })
}

const STARTS_FORMULA: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// Text that a spreadsheet will not run as a formula.
pub fn guarded(text: &str) -> String {
    let is_number = text
        .strip_prefix(['+', '-'])
        .is_some_and(|size| size.bytes().all(|byte| byte.is_ascii_digit()) && !size.is_empty());
    if text.trim_start_matches(['\'', ' ']).starts_with(STARTS_FORMULA) && !is_number {
        format!("'{text}")
    } else {
        text.to_owned()
    }
}

fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'')
        .filter(|rest| rest.trim_start_matches(['\'', ' ']).starts_with(STARTS_FORMULA))
        .unwrap_or(text)
}
