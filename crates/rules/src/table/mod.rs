//! The one model that every shape of table is read into.

mod amend;
mod cell;
mod coverage;
mod dates;
mod detours;
pub(crate) mod die;
pub(crate) mod draw;
pub(crate) mod entries;
pub(crate) mod grid;
mod heading;
mod key;
pub(crate) mod layout;
mod number;
pub(crate) mod read;
pub(crate) mod rolls;
mod slips;
mod words;

pub(crate) use detours::Detour;
pub use die::{range_as_dice, totals};
pub use entries::split_key;
pub use heading::{heads_rolls, without_dice};
pub(crate) use number::read as read_number;

use rustc_hash::FxHashMap;

use crate::diagnostic::Diagnostic;
use crate::formula::Formula;
use crate::source::Span;
use crate::syntax::Expr;
use crate::value::{Text, Value};

#[derive(Clone, Debug)]
pub struct Table {
    /// The heading as a referee would say it.
    pub title: Text,
    pub span: Span,
    pub draw: Draw,
    /// The first holds the keys. It is also a field, unless the table is random.
    pub columns: Vec<Column>,
    /// Each has one cell for each column.
    pub rows: Vec<Row>,
    /// How the shape was understood, in a few words.
    pub reading: String,
    /// What was noticed in reading it. An error here stops this table alone.
    pub faults: Vec<Diagnostic>,
    /// It is rolled with a die and its file has no rules, so a slip in its keys does not stop it.
    pub(crate) is_in_notes: bool,
    /// It is rolled, and `table[a, b]` looks it up by the two columns after the roll.
    pub(crate) has_key_pair: bool,
    /// A warning for each key that is not read as it is written.
    mends: Vec<Diagnostic>,
}

#[derive(Clone, Debug)]
pub enum Draw {
    /// Not random.
    Lookup,
    Die(Formula),
    /// Every row is tried, at the chance that its key gives.
    EachLine,
    /// Two readings are possible. It can be looked up, and rolling gives this message.
    Unclear(Diagnostic),
}

#[derive(Clone, Debug)]
pub struct Column {
    pub heading: Text,
    /// The field's name: snake case, and unique in its table.
    pub name: Text,
}

#[derive(Clone, Debug)]
pub struct Row {
    pub span: Span,
    /// The first cell, with bands such as `up to 700` closed against their neighbours.
    pub key: Key,
    pub cells: Vec<Cell>,
}

#[derive(Clone, Debug)]
pub struct Cell {
    /// Plain words, without Markdown's marks.
    pub text: Text,
    pub span: Span,
    /// What Markdown said of parts of the text, in order.
    pub marks: Vec<Mark>,
    /// All of it is bold, as a header among the rows often is.
    pub is_bold: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mark {
    /// Of the cell's text.
    pub bytes: std::ops::Range<usize>,
    /// Where a link leads. `None` marks a character that a backslash made plain text.
    pub target: Option<Text>,
}

/// What a cell means.
#[derive(Clone, Debug)]
pub enum Content {
    /// A number, a formula, plain text or `none`.
    Value(Value),
    Blank,
    /// Text with something to roll in it.
    Template(Vec<Piece>),
}

#[derive(Clone, Debug)]
pub enum Piece {
    Words(Text),
    /// `written` is the source with its braces.
    Code {
        expr: Expr,
        written: Text,
    },
    /// Rolled if it leads to a random table; otherwise it reads as its label.
    Link {
        label: Text,
        target: Text,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Key {
    /// Matches in any letter case.
    Text(Text),
    Numbers(Vec<Band>),
}

/// Ends are numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Band {
    pub low: std::ops::Bound<Value>,
    pub high: std::ops::Bound<Value>,
}

impl Row {
    /// In a table that tries each line, this line's chance.
    pub fn chance(&self) -> Option<&Value> {
        self.key.single()
    }
}

impl Table {
    pub fn is_random(&self) -> bool {
        matches!(self.draw, Draw::Die(_) | Draw::EachLine)
    }

    /// Each column's heading read as a key, with bands closed against their neighbours.
    pub fn column_keys(&self) -> Vec<Key> {
        let mut keys: Vec<Key> = self.columns.iter().map(|column| Key::read(&column.heading)).collect();
        key::close_bands(keys.iter_mut().skip(1));
        keys
    }

    /// Each row's cell in a later column read as a key, for `table[a, b]`. Bands close among rows that start alike.
    pub fn keys_in(&self, column: usize) -> Vec<Key> {
        let mut keys: Vec<Key> = self.rows.iter().map(|row| Key::read(&row.cells[column].text)).collect();
        let mut groups: FxHashMap<Vec<String>, Vec<&mut Key>> = FxHashMap::default();
        for (row, key) in self.rows.iter().zip(&mut keys) {
            let start = row.cells[..column].iter().map(|cell| cell.text.to_lowercase()).collect();
            groups.entry(start).or_default().push(key);
        }
        groups.into_values().for_each(key::close_bands);
        keys
    }
}

#[cfg(test)]
mod tests;
