//! What each target does with an input. Any panic is a fault, and so is a roll that disagrees with the exact odds.

mod evaluate;
mod findings;
mod unwatched;
mod workbook;

use std::sync::LazyLock;

use evaluate::{evaluate, evaluate_book};
pub use findings::attempt;
use houserule::exchange::{self, Export, TableFormat};
use houserule::library::Files;
use houserule::rules::book::{CORE, MemoryLibrary};
use houserule::rules::{BookText, Goal, Library, Rulebook};

const WORKLOADS: &str = include_str!("../../tests/workloads.md");

/// One book over the real `core`.
struct OverCore<'a>(&'a str);

impl Library for OverCore<'_> {
    fn open(&self, name: &str, _from: Option<&BookText>) -> Result<BookText, String> {
        if name == CORE { Files.open(CORE, None) } else { Ok(BookText::of_markdown("mine", self.0)) }
    }
}

fn over_core(markdown: &str) -> Rulebook {
    Rulebook::load(&OverCore(markdown), &["mine".into()], &[])
}

fn alone(markdown: &str) -> Rulebook {
    MemoryLibrary::default().with("mine", markdown).load("mine")
}

fn typed(book: &Rulebook, text: &str) {
    evaluate(book, Goal::Typed { text, bindings: &[] }, text);
}

/// Typed text, with no book behind it.
pub fn notation(text: &str) {
    static EMPTY: LazyLock<Rulebook> = LazyLock::new(|| alone(""));
    typed(&EMPTY, text);
}

/// Typed code over `core`, and the same text as a rule block.
pub fn language(text: &str) {
    static KNOWN: LazyLock<Rulebook> = LazyLock::new(|| over_core(WORKLOADS));
    typed(&KNOWN, text);
    // Reading `core` takes longer than most inputs do, so only those that extend its sheets get it.
    let load = if text.contains("extends character") { over_core } else { alone };
    evaluate_book(&load(&format!("```rule\n{text}\n```\n")));
}

/// A Markdown book: checked, rolled, solved and exported.
pub fn tables(text: &str) {
    let book = alone(text);
    evaluate_book(&book);
    for format in [TableFormat::Markdown, TableFormat::Csv, TableFormat::Json, TableFormat::FoundryV13] {
        Export::new(&book, &[], format).apart();
    }
}

/// The first line names the file, and so its format. An empty one stands for pasted text.
pub fn imports(text: &str) {
    let (name, contents) = text.split_once('\n').unwrap_or(("", text));
    import(name, contents.as_bytes());
}

/// The cells of a workbook, in each format.
pub fn spreadsheets(text: &str) {
    for (name, bytes) in [("a.xlsx", workbook::xlsx(text)), ("a.ods", workbook::ods(text))] {
        let refusal = import(name, &bytes).unwrap_or_default();
        assert!(
            !refusal.contains("cannot be read as a spreadsheet"),
            "a sound workbook was taken for damaged: {refusal}"
        );
    }
}

/// Gives the reason if it is refused.
fn import(name: &str, bytes: &[u8]) -> Option<String> {
    let markdown = match exchange::import_bytes(name, bytes) {
        Ok((markdown, _)) => markdown,
        Err(refusal) => return Some(refusal),
    };
    let book = alone(&markdown);
    assert!(book.book(book.top()).is_plain_notes, "imported text became a rule block:\n{markdown}");
    evaluate_book(&book);
    None
}
