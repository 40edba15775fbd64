//! Any file of tables as one tidy Markdown rulebook.

use std::path::{Path, PathBuf};

use houserule_rules::book::CORE;
use houserule_rules::{BookText, FileText, Library, Rulebook, limits, markdown};
use serde_json::Value;

use super::portable::{self, Portable, Titles};
use super::{foundry, gather, json, pasted};
use crate::library::format::{self, Format};
use crate::library::{Files, disk};

#[derive(Debug)]
pub struct Imported {
    pub markdown: String,
    pub table_count: usize,
    /// What was left out, and what needs a look.
    pub notes: Vec<String>,
}

/// One uploaded file or, with no name, pasted text. Gives the Markdown and the notes.
pub fn import_bytes(file_name: &str, bytes: &[u8]) -> Result<(String, Vec<String>), String> {
    import(&[(file_name.to_owned(), bytes.to_vec())]).map(|imported| (imported.markdown, imported.notes))
}

/// Files, and folders of them.
pub fn import_paths(paths: &[PathBuf]) -> Result<Imported, String> {
    let mut files = Vec::new();
    let mut size = 0;
    for path in paths {
        for file in if path.is_dir() { disk::files_under(path, &|_| true)? } else { vec![path.clone()] } {
            let bytes = disk::bytes(&file)?;
            size += bytes.len();
            if size > limits::BOOK_BYTES {
                return Err(
                    "These files hold more than 64 MiB, the limit for a book. Import fewer at a time.".to_owned()
                );
            }
            files.push((disk::shown(Path::new(&file)), bytes));
        }
    }
    import(&files)
}

/// Each file is its name and its bytes. Links between them are kept.
pub fn import(files: &[(String, Vec<u8>)]) -> Result<Imported, String> {
    let mut notes = Vec::new();
    let mut texts = Vec::new();
    let mut documents = Vec::new();
    for (name, bytes) in files {
        let name = if name.is_empty() { "Pasted table.txt" } else { name };
        match read(name, bytes) {
            Ok(Contents::Markdown(text)) => texts.push(FileText { path: name.to_owned(), text: text.into() }),
            Ok(Contents::Json(tables)) => documents.extend(tables.into_iter().map(|table| (name, table))),
            Err(reason) => notes.push(reason),
        }
    }
    let structured = from_json(documents, &mut notes);
    texts.push(FileText { path: "imported tables".to_owned(), text: portable::to_markdown(&structured).into() });

    let book = Rulebook::load(
        &Given(BookText { id: GIVEN.into(), name: "import".into(), files: texts }),
        &[GIVEN.into()],
        &[],
    );
    if !book.book(book.top()).is_plain_notes {
        return Err("This has rule blocks, so it is a rulebook already: use it as it is. `houserule export tables` writes out its tables alone.".to_owned());
    }
    let (mut tables, found) = gather::tables(&book, &[]);
    notes.extend(found.into_iter().map(|note| {
        match note.strip_prefix("imported tables:").and_then(|rest| rest.split_once(": ")) {
            Some((_, message)) => message.to_owned(),
            None => note,
        }
    }));
    if tables.is_empty() {
        let nothing =
            "No table was found. A table has a row to a line, each starting with its roll or key, as in `1-2 Rats`.";
        return Err(if notes.is_empty() { nothing.to_owned() } else { notes.join("\n") });
    }
    for source in structured.iter().filter(|source| !source.description.is_empty()) {
        let name = houserule_rules::names::snake_case(&markdown::title_of(&source.title));
        if let Some(table) = tables.iter_mut().rfind(|table| houserule_rules::names::snake_case(&table.title) == name) {
            table.description = source.description.clone();
        }
    }
    Ok(Imported { markdown: portable::to_markdown(&tables), table_count: tables.len(), notes })
}

enum Contents {
    Markdown(String),
    Json(Vec<Value>),
}

fn read(name: &str, bytes: &[u8]) -> Result<Contents, String> {
    let kind = Format::of(name);
    if matches!(kind, Some(Format::Markdown | Format::Delimited | Format::Spreadsheet)) {
        return format::to_markdown(name, bytes).map(Contents::Markdown);
    }
    let text = format::text(name, bytes)?;
    let start = text.trim_start().trim_start_matches('[').trim_start();
    if kind != Some(Format::Json) && !start.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"')) {
        return Ok(Contents::Markdown(pasted::to_markdown(&text)));
    }
    // Foundry's older packs hold a document to a line.
    let values = serde_json::Deserializer::from_str(&text).into_iter::<Value>().collect::<Result<Vec<_>, _>>();
    let mut pending = values.map_err(|error| format!("`{name}` is not valid JSON: {error}."))?;
    pending.reverse();
    let mut tables = Vec::new();
    while let Some(value) = pending.pop() {
        match value {
            table if foundry::is_table(&table) || json::is_table(&table) => tables.push(table),
            Value::Array(items) => pending.extend(items.into_iter().rev()),
            Value::Object(fields) => pending.extend(fields.into_values().rev()),
            _ => {}
        }
    }
    if tables.is_empty() {
        return Err(format!(
            "`{name}` holds no Foundry RollTable. In Foundry, right-click a table and choose Export Data."
        ));
    }
    Ok(Contents::Json(tables))
}

fn from_json(documents: Vec<(&str, Value)>, notes: &mut Vec<String>) -> Vec<Portable> {
    let mut titles = Titles::default();
    let (theirs, ours): (Vec<_>, Vec<_>) = documents.into_iter().partition(|(_, table)| foundry::is_table(table));
    let mut tables = Vec::new();
    for (name, table) in ours {
        match json::read(table, &mut titles) {
            Ok(table) => tables.push(table),
            Err(reason) => notes.push(format!("A table of `{name}` is left out: {reason}.")),
        }
    }
    let theirs: Vec<Value> = theirs.into_iter().map(|(_, table)| table).collect();
    tables.extend(foundry::read(&theirs, &mut titles, notes));
    tables
}

const GIVEN: &str = "the files given";

/// The files to import, over `core`. They can extend nothing.
struct Given(BookText);

impl Library for Given {
    fn open(&self, name: &str, from: Option<&BookText>) -> Result<BookText, String> {
        match (name, from) {
            (GIVEN, None) => Ok(self.0.clone()),
            (CORE, _) => Files.open(CORE, None),
            _ => Err(format!("`{name}` is not among the files given.")),
        }
    }
}
