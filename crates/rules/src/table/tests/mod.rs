mod amend;
mod cells;
mod faults;
mod notes;
mod shapes;

use super::{Draw, Table};
use crate::markdown::tests::tables;

/// Lines parted by ` / ` as a table, the first being its header.
fn grid(lines: &str) -> String {
    let (header, rows) = lines.split_once(" / ").unwrap();
    let rows: String = rows.split(" / ").map(|row| format!("|{row}|\n")).collect();
    format!("|{header}|\n|{}\n{rows}\n", "---|".repeat(header.split('|').count()))
}

fn table(lines: &str) -> Table {
    Table::clone(&tables(&grid(lines))[0])
}

/// The draw, then each row as `key=cell,cell`.
fn summary(table: &Table) -> String {
    let draw = match &table.draw {
        Draw::Die(formula) => formula.to_string(),
        Draw::Lookup => "lookup".to_owned(),
        Draw::EachLine => "each".to_owned(),
        Draw::Unclear(_) => "unclear".to_owned(),
    };
    let cells = |cells: &[super::Cell]| cells.iter().map(|cell| cell.text.as_str()).collect::<Vec<_>>().join(",");
    let rows: Vec<String> = table.rows.iter().map(|row| format!("{}={}", row.key, cells(&row.cells[1..]))).collect();
    format!("{draw}: {}", rows.join("; "))
}
