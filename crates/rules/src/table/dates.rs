//! Ranges that a spreadsheet has turned into dates.

use super::grid::is_key;
use super::{Cell, Table};
use crate::diagnostic::{Diagnostic, Severity};

/// `2-Jan`, `Jan-02`, `2027-01-02`, `1/2/2027`: what spreadsheets make of `1-2`.
pub fn looks_like_date(text: &str) -> bool {
    const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    if text.len() < 5 || text.len() > 20 || !text.contains(['-', '/', '.']) {
        return false;
    }
    let date = text.split([' ', 'T']).next().unwrap_or_default().to_lowercase();
    let parts: Vec<&str> = date.split(['-', '/', '.']).collect();
    let numbers = parts.iter().filter(|part| part.parse::<u16>().is_ok()).count();
    let months = parts.iter().filter(|part| MONTHS.contains(part)).count();
    // `1/2/3` lists three rolls.
    parts.iter().any(|part| part.len() > 1)
        && numbers + months == parts.len()
        && matches!((numbers, months), (3, 0) | (1 | 2, 1))
}

pub fn fault(cell: &Cell) -> Option<Diagnostic> {
    looks_like_date(&cell.text).then(|| {
        let message = format!("`{}` is a date: a spreadsheet has probably turned a range into it.", cell.text);
        Diagnostic::error(cell.span, message).hint("Format the column as text, and type the range again, as in `1-2`.")
    })
}

/// Warnings for the dates in later columns that otherwise hold numbers.
pub fn among_numbers(table: &Table) -> Vec<Diagnostic> {
    let column = |index: usize| table.rows.iter().map(move |row| &row.cells[index]);
    let faults = (1..table.columns.len()).filter(|&index| column(index).any(is_key)).flat_map(column).filter_map(fault);
    faults.map(|fault| Diagnostic { severity: Severity::Warning, ..fault }).collect()
}
