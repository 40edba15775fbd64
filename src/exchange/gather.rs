//! A rulebook's tables, as amended and switched, made portable with their links.

use std::collections::{BTreeMap, BTreeSet};

use houserule_rules::book::{CORE, DefId, Meaning};
use houserule_rules::names::{as_words, snake_case};
use houserule_rules::syntax::ExprKind;
use houserule_rules::table::{Cell, Content, Draw, Piece, Table};
use houserule_rules::{Diagnostic, Formula, Rulebook};

use super::portable::{EACH_LINE, Key, Kind, Line, Portable, Titles, die_heading};

/// The wanted tables (all, if none is) and those that they lead to, in the books' order, with notes for the referee.
pub fn tables(book: &Rulebook, wanted: &[DefId]) -> (Vec<Portable>, Vec<String>) {
    let standing: Vec<DefId> = (0..book.defs.len() as u32)
        .map(DefId)
        .filter(|&id| book.in_force(id) == Some(id) && table(book, id).is_some())
        .collect();
    let mut titles = Titles::default();
    let title = |&id: &DefId| {
        let (name, title) = (&book.def(id).name, &table(book, id)?.title);
        Some((id, titles.claim(&if snake_case(title) == *name { title.to_string() } else { as_words(name) })))
    };
    // Later books pick first, so that a table of `core` never takes a title from one that hides it.
    let titles = standing.iter().rev().filter_map(title).collect();
    let is_asked_for = |id: &DefId| {
        let home = book.book(book.def(*id).book);
        home.name != CORE || home.is_named || book.books.len() == 1
    };
    let pending = if wanted.is_empty() { standing.into_iter().filter(is_asked_for).collect() } else { wanted.to_vec() };

    let mut gatherer = Gatherer { book, titles, pending, needs_rules: false };
    let mut seen = BTreeSet::new();
    let mut found = BTreeMap::new();
    while let Some(id) = gatherer.pending.pop() {
        if let Some(table) = table(book, id).filter(|_| seen.insert(id)) {
            found.insert(id, gatherer.portable(id, table));
        }
    }
    let (tables, notes): (Vec<_>, Vec<_>) = found.into_values().unzip();
    (tables.into_iter().flatten().collect(), notes.concat())
}

fn table(book: &Rulebook, id: DefId) -> Option<&Table> {
    book.def(id).body.as_table().map(|table| &**table)
}

struct Gatherer<'a> {
    book: &'a Rulebook,
    titles: BTreeMap<DefId, String>,
    pending: Vec<DefId>,
    /// The table in hand has braces that hold more than dice or a table.
    needs_rules: bool,
}

impl Gatherer<'_> {
    fn portable(&mut self, id: DefId, table: &Table) -> (Option<Portable>, Vec<String>) {
        let title = self.titles.get(&id).cloned().unwrap_or_default();
        let book = self.book;
        let placed = |fault: &Diagnostic| match book.sources.locate(fault.span) {
            Some(place) => format!("{place}: {fault}"),
            None => fault.to_string(),
        };
        if let Some(error) = table.faults.iter().find(|fault| fault.is_error()) {
            return (None, vec![format!("{title} is left out. {}", placed(error))]);
        }
        let mut notes: Vec<String> = table.faults.iter().chain(&table.coverage_faults()).map(placed).collect();
        let mut columns: Vec<String> = table
            .columns
            .iter()
            .map(|column| if column.heading.is_empty() { as_words(&column.name) } else { column.heading.to_string() })
            .collect();
        let kind = match &table.draw {
            Draw::Die(formula) => {
                columns[0] = die_heading(formula) + if table.takes_modifier() { " + modifier" } else { "" };
                Kind::Die(formula.clone())
            }
            Draw::EachLine => {
                columns[0] = EACH_LINE.to_owned();
                Kind::EachLine
            }
            Draw::Lookup | Draw::Unclear(_) => Kind::Lookup,
        };
        self.needs_rules = false;
        let rows = table.rows.iter().map(|row| Line {
            key: if let Kind::Die(_) = kind {
                Key::Rolls(row.key.runs().collect())
            } else {
                Key::Written(self.words(id, &row.cells[0]))
            },
            cells: row.cells[1..].iter().map(|cell| self.words(id, cell)).collect(),
        });
        let rows = rows.collect();
        notes.extend(
            self.needs_rules
                .then(|| format!("{title} has braces that use its book's rules. They are copied as they stand.")),
        );
        (Some(Portable { title, description: String::new(), kind, columns, rows }), notes)
    }

    fn words(&mut self, id: DefId, cell: &Cell) -> String {
        let plain = |words: &str| words.replace('{', "\\{");
        let Content::Template(pieces) = cell.content() else { return plain(&cell.text) };
        let home = self.book.def(id).book;
        let piece = |piece: &Piece| match piece {
            Piece::Words(words) => plain(words),
            Piece::Link { label, target } => {
                self.link(self.book.linked_table(target, home, cell.span)).unwrap_or_else(|| plain(label))
            }
            Piece::Code { expr, written } => {
                let named = if let ExprKind::Name(name) = &expr.kind {
                    self.book.resolve(name, home)
                } else {
                    Meaning::Unknown
                };
                self.link(if let Meaning::Def(id) = named { Some(id) } else { None }).unwrap_or_else(|| {
                    self.needs_rules |= Formula::of_expr(expr, &|_| true).is_none();
                    written.to_string()
                })
            }
        };
        pieces.iter().map(piece).collect()
    }

    fn link(&mut self, target: Option<DefId>) -> Option<String> {
        let target = target.filter(|&id| table(self.book, id).is_some_and(Table::is_random))?;
        self.pending.push(target);
        Some(format!("[[{}]]", self.titles.get(&target)?))
    }
}
