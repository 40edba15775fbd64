//! `docs/core.md` is made from `core` itself: its words and tables as they stand, and its code as tables of names.

use std::fmt::Write;
use std::path::Path;

use houserule::library::Files;
use houserule::rules::markdown::{Code, PartKind};
use houserule::rules::syntax::{FieldDecl, Item, ItemKind, parse_rules};
use houserule::rules::{Rulebook, Span};

use crate::harness::CHECKOUT;

const REWRITE: &str = "REWRITE_DOCS=1 cargo test --test cli core_reference";

fn on_one_line(code: &str) -> String {
    code.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A field's name and marks, with the type and default of one that is stored.
fn field(book: &Rulebook, field: &FieldDecl) -> String {
    let written = on_one_line(book.sources.excerpt(field.span, ""));
    let (head, _) = written.split_once(" = ").unwrap_or((&written, ""));
    let shown =
        if head.contains(':') || field.replace { format!("`{written}`") } else { format!("`{head}` (derived)") };
    format!("| {shown} | {} |\n", field.description)
}

/// All of it but its body.
fn signature(book: &Rulebook, item: &Item) -> String {
    let end = match &item.kind {
        ItemKind::Routine { routine, .. } => routine.body.span.start,
        _ => item.span.end,
    };
    on_one_line(book.sources.excerpt(Span { end, ..item.span }, "").trim_end_matches(['{', ' ', '\n']))
}

fn names(book: &Rulebook, code: &Code) -> String {
    let mut page = String::new();
    let mut is_in_table = false;
    for item in parse_rules(&code.text, code.span, &mut Vec::new()).items {
        match &item.kind {
            ItemKind::Extends(_) | ItemKind::Set(_) | ItemKind::Expect(_) => {}
            ItemKind::Sheet { fields, .. } => {
                let head = book.sources.excerpt(item.span, "").split('{').next().unwrap_or_default().trim();
                let fields: String = fields.iter().map(|each| field(book, each)).collect();
                write!(page, "\n| `{head}` | {} |\n|---|---|\n{fields}", item.description).unwrap();
                is_in_table = false;
            }
            _ => {
                let head = if std::mem::replace(&mut is_in_table, true) {
                    ""
                } else {
                    "\n| Definition | Meaning |\n|---|---|\n"
                };
                writeln!(page, "{head}| `{}` | {} |", signature(book, &item), item.description).unwrap();
            }
        }
    }
    page.trim().to_owned()
}

fn reference() -> String {
    let book = Rulebook::load(&Files, &[], &[]);
    let mut page = format!("<!-- Made from rulebooks/core by: {REWRITE} -->\n\n");
    for document in &book.books[0].documents {
        let text = &book.sources.file(document.file).unwrap().text;
        let mut from = 0;
        for part in document.sections.iter().flat_map(|section| &section.parts) {
            let PartKind::Rules(code) = &part.kind else { continue };
            page += &text[from..part.span.start as usize];
            page += &names(&book, code);
            from = part.span.end as usize;
        }
        writeln!(page, "{}\n", text[from..].trim_end()).unwrap();
    }
    page.replace('\r', "").trim_end().to_owned() + "\n"
}

#[test]
fn the_reference_is_up_to_date() {
    let (path, fresh) = (Path::new(CHECKOUT).join("docs/core.md"), reference());
    assert!(fresh.contains("| `rule clamp(x, low, high)` | A number kept between two limits. |"));
    if std::env::var_os("REWRITE_DOCS").is_some() {
        std::fs::write(&path, &fresh).unwrap();
    }
    let kept = std::fs::read_to_string(path).unwrap().replace('\r', "");
    assert!(kept == fresh, "docs/core.md is stale. Run: {REWRITE}");
}
