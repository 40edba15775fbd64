//! Builds a sound workbook from any text, so that the search reaches our reading of cells and is not spent on the zip and XML libraries.
//!
//! Commas part cells, and line ends rows. A form feed starts another worksheet, and each worksheet's first line is its name.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

/// What a spreadsheet program allows.
const ROWS: u32 = 1 << 20;
const COLUMNS: u32 = 1 << 14;

enum Cell<'a> {
    Number(f64),
    /// `@45000`, which is what a spreadsheet makes of a typed `1-2`.
    Date(u32),
    /// `yes`
    Yes,
    /// `#`
    Error,
    Text(&'a str),
}

/// By row, then column, each from 0.
type Rows<'a> = Vec<(u32, Vec<(u32, Cell<'a>)>)>;

/// A line or cell such as `>500` leaves so many rows or columns empty.
fn placed<'a>(pieces: impl Iterator<Item = &'a str>, most: u32) -> impl Iterator<Item = (u32, &'a str)> {
    let mut next = 0u32;
    pieces.filter_map(move |piece| {
        let gap = piece.strip_prefix('>').and_then(|gap| gap.parse().ok());
        let place = next;
        next = next.saturating_add(gap.unwrap_or(1));
        (gap.is_none() && !piece.is_empty() && place < most).then_some((place, piece))
    })
}

fn cell(text: &str) -> Cell<'_> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite()).map(Cell::Number);
    let date = text.strip_prefix('@').and_then(|day| day.parse().ok()).map(Cell::Date);
    number.or(date).unwrap_or(match text {
        "yes" => Cell::Yes,
        "#" => Cell::Error,
        _ => Cell::Text(text),
    })
}

fn worksheets(text: &str) -> impl Iterator<Item = (usize, String, Rows<'_>)> {
    text.split('\x0c').enumerate().map(|(number, sheet)| {
        let (name, lines) = sheet.split_once('\n').unwrap_or((sheet, ""));
        let cells = |line| placed(str::split(line, ','), COLUMNS).map(|(column, text)| (column, cell(text))).collect();
        (number, escaped(name), placed(lines.split('\n'), ROWS).map(|(row, line)| (row, cells(line))).collect())
    })
}

/// A carriage return stands for a line end within a cell.
fn escaped(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;").replace('\r', "&#10;");
    text.replace(|letter: char| letter.is_control() && letter != '\t', " ")
}

fn zipped(files: Vec<(String, String)>) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        zip.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored)).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn column_letters(column: u32) -> String {
    let before = (column / 26).checked_sub(1).map(column_letters).unwrap_or_default();
    format!("{before}{}", char::from(b'A' + (column % 26) as u8))
}

pub fn xlsx(text: &str) -> Vec<u8> {
    const KINDS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link =
        |id: &str, kind: &str, to: &str| format!(r#"<Relationship Id="{id}" Type="{KINDS}/{kind}" Target="{to}"/>"#);
    let (mut files, mut names, mut links) = (Vec::new(), String::new(), String::new());
    for (number, name, rows) in worksheets(text) {
        let mut data = String::new();
        for (row, cells) in rows {
            data += &format!(r#"<row r="{}">"#, row + 1);
            for (column, cell) in cells {
                let rest = match cell {
                    Cell::Number(number) => format!("><v>{number}</v>"),
                    Cell::Date(day) => format!(r#" s="1"><v>{day}</v>"#),
                    Cell::Yes => r#" t="b"><v>1</v>"#.to_owned(),
                    Cell::Error => r#" t="e"><v>#DIV/0!</v>"#.to_owned(),
                    Cell::Text(text) => format!(r#" t="inlineStr"><is><t>{}</t></is>"#, escaped(text)),
                };
                data += &format!(r#"<c r="{}{}"{rest}</c>"#, column_letters(column), row + 1);
            }
            data += "</row>";
        }
        let path = format!("worksheets/{number}.xml");
        names += &format!(r#"<sheet name="{name}" sheetId="{number}" r:id="s{number}"/>"#);
        links += &link(&format!("s{number}"), "worksheet", &path);
        files.push((format!("xl/{path}"), format!("<worksheet><sheetData>{data}</sheetData></worksheet>")));
    }
    let styles = r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#;
    let root = link("book", "officeDocument", "xl/workbook.xml");
    let parts = [
        ("_rels/.rels", format!("<Relationships>{root}</Relationships>")),
        ("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>")),
        ("xl/workbook.xml", format!(r#"<workbook xmlns:r="{KINDS}"><sheets>{names}</sheets></workbook>"#)),
        ("xl/styles.xml", styles.to_owned()),
    ];
    files.extend(parts.map(|(name, text)| (name.to_owned(), text)));
    zipped(files)
}

pub fn ods(text: &str) -> Vec<u8> {
    let mut tables = String::new();
    for (_, name, rows) in worksheets(text) {
        tables += &format!(r#"<table:table table:name="{name}">"#);
        let mut next_row = 0;
        for (row, cells) in rows {
            let gap = row - std::mem::replace(&mut next_row, row + 1);
            if gap > 0 {
                tables += &format!(
                    r#"<table:table-row table:number-rows-repeated="{gap}"><table:table-cell/></table:table-row>"#
                );
            }
            tables += "<table:table-row>";
            let mut next_column = 0;
            for (column, cell) in cells {
                let gap = column - std::mem::replace(&mut next_column, column + 1);
                if gap > 0 {
                    tables += &format!(r#"<table:table-cell table:number-columns-repeated="{gap}"/>"#);
                }
                let rest = match cell {
                    Cell::Number(number) => format!(r#""float" office:value="{number}">"#),
                    Cell::Date(day) => format!(r#""date" office:date-value="2024-01-{:02}">"#, 1 + day % 28),
                    Cell::Yes => r#""boolean" office:boolean-value="true">"#.to_owned(),
                    Cell::Error => r#""string"><text:p>#DIV/0!</text:p>"#.to_owned(),
                    Cell::Text(text) => format!(r#""string"><text:p>{}</text:p>"#, escaped(text)),
                };
                tables += &format!("<table:table-cell office:value-type={rest}</table:table-cell>");
            }
            tables += "</table:table-row>";
        }
        tables += "</table:table>";
    }
    let parts = [
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet".to_owned()),
        ("META-INF/manifest.xml", "<manifest:manifest/>".to_owned()),
        (
            "content.xml",
            format!(
                "<office:document-content><office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body></office:document-content>"
            ),
        ),
    ];
    zipped(parts.map(|(name, text)| (name.to_owned(), text)).into())
}
