//! Trading tables and characters with other tools.

mod characters;
mod foundry;
mod gather;
mod import;
mod json;
mod pasted;
mod portable;

pub use characters::{characters_as_json, characters_as_markdown};
use houserule_rules::book::DefId;
use houserule_rules::{Odds, RBig, Rulebook, Value};
pub use import::{Imported, import, import_bytes, import_paths};
use portable::Portable;

use crate::library::delimited::guarded;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableFormat {
    Markdown,
    Csv,
    Json,
    FoundryV12,
    FoundryV13,
}

/// Tables on their way out, in one format.
pub struct Export {
    format: TableFormat,
    tables: Vec<Portable>,
    /// What was left out or will not work elsewhere.
    pub notes: Vec<String>,
}

impl Export {
    /// These tables and all that they link to. With none given, every table of the books but `core`.
    pub fn new(book: &Rulebook, wanted: &[DefId], format: TableFormat) -> Export {
        let (mut tables, mut notes) = gather::tables(book, wanted);
        if matches!(format, TableFormat::FoundryV12 | TableFormat::FoundryV13) {
            notes.extend(foundry::keep_rollable(&mut tables));
        }
        Export { format, tables, notes }
    }

    pub fn count(&self) -> usize {
        self.tables.len()
    }

    /// All in one text. `None` for several tables as CSV, where a file holds one.
    pub fn together(&self) -> Option<String> {
        (self.format != TableFormat::Csv || self.count() == 1).then(|| self.write(&self.tables))
    }

    /// The name and text of a file for each table.
    pub fn apart(&self) -> Vec<(String, String)> {
        let ending = match self.format {
            TableFormat::Markdown => "md",
            TableFormat::Csv => "csv",
            _ => "json",
        };
        self.tables.chunks(1).map(|table| (format!("{}.{ending}", table[0].title), self.write(table))).collect()
    }

    fn write(&self, tables: &[Portable]) -> String {
        let pretty = |json: serde_json::Value| format!("{json:#}\n");
        match self.format {
            TableFormat::Markdown => portable::to_markdown(tables),
            TableFormat::Csv => tables
                .iter()
                .map(|table| csv(table.lines(" to ").map(|line| line.into_iter().map(|cell| guarded(&cell)))))
                .collect(),
            TableFormat::Json => pretty(json::write(tables)),
            TableFormat::FoundryV12 => pretty(foundry::write(tables, foundry::Version::V12)),
            TableFormat::FoundryV13 => pretty(foundry::write(tables, foundry::Version::V13)),
        }
    }
}

/// A line for each outcome, with its exact weight and its chance as a decimal.
pub fn odds_as_csv(odds: &Odds) -> String {
    let denominator = odds.denominator();
    let line = |outcome: String, weight: houserule_rules::UBig| {
        let chance = RBig::from_parts(weight.clone().into(), denominator.clone()).to_f64().value();
        [outcome, weight.to_string(), denominator.to_string(), chance.to_string()]
    };
    // A spreadsheet would take `1/2` for a date.
    let shown = |outcome: Value| match outcome.as_ratio() {
        Some(number) if !number.is_int() => number.to_f64().value().to_string(),
        _ => guarded(&outcome.to_string()),
    };
    let total = if odds.method == houserule_rules::Method::Exact { "denominator" } else { "trials" };
    let header = ["outcome", "weight", total, "chance"].map(str::to_owned);
    let tail = Some(odds.cut()).filter(|cut| !cut.is_zero()).map(|cut| line("(cut off)".to_owned(), cut));
    csv(std::iter::once(header)
        .chain(odds.outcomes().map(|(outcome, weight)| line(shown(outcome), weight)))
        .chain(tail))
}

/// Numbers stay numbers, and all else stays text.
pub fn lines_as_csv(lines: Vec<Vec<String>>) -> String {
    let cell = |cell: String| if cell.parse::<f64>().is_ok_and(f64::is_finite) { cell } else { guarded(&cell) };
    csv(lines.into_iter().map(|line| line.into_iter().map(cell)))
}

fn csv(lines: impl Iterator<Item = impl IntoIterator<Item = String>>) -> String {
    // Where the separator is a semicolon or a tab, a spreadsheet would start a cell, and so a formula, inside bare text.
    let mut writer =
        csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).flexible(true).from_writer(Vec::new());
    // Writing to memory cannot fail.
    lines.for_each(|line| drop(writer.write_record(line)));
    String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned()
}
