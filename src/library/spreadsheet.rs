//! Excel and OpenDocument workbooks: a section for each worksheet.

use std::io::{self, Cursor, Read};

use calamine::{Data, Reader, Sheets};
use houserule_rules::{limits, markdown};

use super::rows::{self, Record};

/// A stray cell far down a worksheet should not make a book of empty lines.
const MOST_EMPTY_ROWS: usize = 100;

type Cells = Vec<((u32, u32), Data)>;

pub fn to_markdown(path: &str, bytes: &[u8]) -> Result<String, String> {
    let damaged = |error: &dyn std::fmt::Display| {
        format!("`{path}` cannot be read as a spreadsheet ({error}). Open it and save it again, or save it as CSV.")
    };
    let too_large =
        || format!("`{path}` unpacks to more than 256 MiB, the limit for an import. Save just the tables as CSV.");
    if !unpacks_within_limit(bytes).map_err(|error| damaged(&error))? {
        return Err(too_large());
    }
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|error| damaged(&error))?;
    let mut sheets = Vec::new();
    let mut room = limits::BOOK_BYTES;
    for name in workbook.sheet_names() {
        let cells = cells(&mut workbook, &name, &mut room).map_err(|error| damaged(&error))?;
        if room == 0 {
            return Err(format!(
                "`{path}` holds more than 64 MiB of text, the limit for a book. Split it into several."
            ));
        }
        sheets.extend((!cells.is_empty()).then(|| (name, rows::to_markdown(records(cells)))));
    }
    Ok(match &sheets[..] {
        [(name, table)] if is_unnamed(name) => table.clone(),
        _ => sheets.iter().map(|(name, table)| format!("## {}\n{table}\n", markdown::escape(name))).collect(),
    })
}

/// `Sheet1` says less than the file's name does.
fn is_unnamed(name: &str) -> bool {
    let word = name.trim_end_matches(|last: char| last.is_ascii_digit()).trim_end();
    ["Sheet", "Tabelle", "Feuil", "Feuille", "Hoja", "Foglio", "Blad", "Planilha", "Table"].contains(&word)
}

/// By unpacking, as an archive's own sizes can lie.
fn unpacks_within_limit(bytes: &[u8]) -> io::Result<bool> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    let mut room = limits::IMPORT_BYTES as u64;
    for index in 0..archive.len() {
        room -= io::copy(&mut archive.by_index(index)?.take(room), &mut io::sink())?;
    }
    Ok(room > 0)
}

/// The cells that hold something, until their text has used up `room`.
fn cells(workbook: &mut Sheets<Cursor<&[u8]>>, name: &str, room: &mut usize) -> Result<Cells, calamine::Error> {
    let mut cells = Cells::new();
    let mut keep = |place: (u32, u32), value: Data| {
        // One column past the limit is enough for a table that is too wide to be told so.
        if value != Data::Empty && place.1 as usize <= limits::COLUMNS {
            *room = room.saturating_sub(words(&value).len() + size_of::<Data>());
            cells.push((place, value));
        }
        *room > 0
    };
    // Read one by one where that is possible, as a whole range is as large as its furthest cell makes it.
    if let Sheets::Xlsx(workbook) = workbook {
        let mut reader = match workbook.worksheet_cells_reader(name) {
            Err(calamine::XlsxError::NotAWorksheet(_)) => return Ok(Cells::new()),
            reader => reader?,
        };
        while let Some(cell) = reader.next_cell()?
            && keep(cell.get_position(), cell.get_value().clone().into())
        {}
    } else {
        let range = workbook.worksheet_range(name)?;
        let (top, left) = range.start().unwrap_or_default();
        range.used_cells().all(|(row, column, value)| keep((top + row as u32, left + column as u32), value.clone()));
    }
    Ok(cells)
}

fn records(cells: Cells) -> Vec<Record> {
    let mut line = 0;
    let mut last_row = 0;
    let record = |row: &[((u32, u32), Data)]| {
        let number = row[0].0.0 as usize + 1;
        line += number.saturating_sub(last_row).clamp(1, MOST_EMPTY_ROWS);
        last_row = number;
        let mut cells = vec![String::new(); row.iter().map(|((_, column), _)| *column as usize + 1).max().unwrap_or(0)];
        row.iter().for_each(|((_, column), value)| cells[*column as usize] = words(value));
        Record { line, cells }
    };
    cells.chunk_by(|a, b| a.0.0 == b.0.0).map(record).collect()
}

fn words(value: &Data) -> String {
    match value {
        Data::DateTime(date) if !date.is_duration() => {
            let (year, month, day, ..) = date.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02}")
        }
        // Spreadsheets show 15 digits, which hides the error of binary fractions.
        Data::Float(number) => format!("{number:.14e}").parse::<f64>().unwrap_or(*number).to_string(),
        other => other.to_string().trim().to_owned(),
    }
}
