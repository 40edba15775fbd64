//! The one model that every shape of table is read into.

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

impl Key {
    pub fn covers(&self, _value: &Value) -> bool {
        todo!()
    }
}

impl Cell {
    pub fn content(&self) -> Content {
        todo!()
    }
}

impl Table {
    /// Each column's heading read as a key, with bands closed against their neighbours.
    pub fn column_keys(&self) -> Vec<Key> {
        todo!()
    }

    /// Each row's cell in a later column read as a key, for `table[a, b]`.
    pub fn keys_in(&self, _column: usize) -> Vec<Key> {
        todo!()
    }

    /// This table with the rows and columns that `changes` lists changed or added.
    pub fn amended(&self, _changes: &Table) -> Result<Table, Diagnostic> {
        todo!()
    }

    /// Gaps, overlaps and rows that the die cannot reach.
    pub fn coverage_faults(&self) -> Vec<Diagnostic> {
        todo!()
    }
}
