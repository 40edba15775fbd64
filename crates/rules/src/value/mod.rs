//! The values of the rule language.

mod arithmetic;
mod collections;
mod json;
mod show;
mod work;

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use dashu_int::IBig;
use dashu_ratio::RBig;
use serde::{Deserialize, Serialize};

pub use arithmetic::{Arithmetic, Comparison};
pub(crate) use collections::check_length;
pub use collections::{List, Record, Shape};
pub(crate) use work::Work;

use crate::diagnostic::Diagnostic;
use crate::fault::{Cause, Fault};
use crate::formula::Formula;
use crate::limits;
use crate::solve::Unsettled;
use crate::source::Span;

/// Shared, immutable text.
pub type Text = arcstr::ArcStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SheetId(pub u32);

impl SheetId {
    /// The one sheet of kind `world`.
    pub const WORLD: SheetId = SheetId(0);
}

/// Serialises without loss, for storage. [`Value::to_json`] is the form for people and scripts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Value {
    #[default]
    None,
    Bool(bool),
    Int(i64),
    Sheet(SheetId),
    /// A fraction, or a whole number too large for [`Value::Int`].
    Big(Arc<RBig>),
    Text(Text),
    List(Arc<List>),
    Record(Arc<Record>),
    Formula(Arc<Formula>),
    Table(Arc<TableRef>),
    Blank(Arc<Blank>),
    /// Lives only inside the solver.
    #[doc(hidden)]
    Unsettled(Arc<Unsettled>),
}

/// A table of the program that made this value.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct TableRef {
    pub name: Text,
    pub(crate) index: u32,
}

/// Something that the author has not decided, or a field that is not set.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Blank {
    /// As in "Damage for 3 in the table Strength".
    pub what: String,
    pub span: Option<Span>,
    /// How to fill it for good.
    pub remedy: Option<String>,
    /// The field that an answer is kept in.
    pub field: Option<(SheetId, Text)>,
}

impl Blank {
    pub fn new(what: impl Into<String>) -> Blank {
        Blank { what: what.into(), span: None, remedy: None, field: None }
    }

    pub(crate) fn diagnostic(&self, used_at: Span) -> Diagnostic {
        let state = if self.field.is_some() { "is not set" } else { "is blank: the author has not decided it" };
        Diagnostic::error(self.span.unwrap_or(used_at), format!("{} {state}.", self.what))
            .maybe_hint(self.remedy.clone())
    }
}

impl Value {
    pub fn text(text: impl Into<Text>) -> Value {
        Value::Text(text.into())
    }

    pub(crate) fn checked_text(text: &str) -> Result<Value, Fault> {
        if text.len() > limits::TEXT_BYTES {
            return Err(Fault::limit("A text of more than 1 MiB"));
        }
        Ok(Value::text(text))
    }

    pub fn as_int(&self) -> Option<i64> {
        match self {
            Value::Int(number) => Some(*number),
            _ => None,
        }
    }

    pub fn as_ratio(&self) -> Option<RBig> {
        match self {
            Value::Int(number) => Some(RBig::from(*number)),
            Value::Big(number) => Some(RBig::clone(number)),
            _ => None,
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_list(&self) -> Option<&[Value]> {
        match self {
            Value::List(list) => Some(list),
            _ => None,
        }
    }

    pub fn as_record(&self) -> Option<&Record> {
        match self {
            Value::Record(record) => Some(record),
            _ => None,
        }
    }

    pub fn as_sheet(&self) -> Option<SheetId> {
        match self {
            Value::Sheet(id) => Some(*id),
            _ => None,
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Value::Int(_) | Value::Big(_))
    }

    /// The items of a list or the values of a record; empty for anything else.
    pub fn parts(&self) -> &[Value] {
        match self {
            Value::List(list) => list,
            Value::Record(record) => record.values(),
            _ => &[],
        }
    }

    /// Whether this value passes the test, or any part of it at any depth does.
    pub fn holds(&self, is_it: &impl Fn(&Value) -> bool) -> bool {
        is_it(self) || self.parts().iter().any(|part| part.holds(is_it))
    }

    pub fn holds_sheet(&self) -> bool {
        self.holds(&|part| matches!(part, Value::Sheet(_)))
    }

    pub fn holds_table(&self) -> bool {
        self.holds(&|part| matches!(part, Value::Table(_)))
    }

    /// Fails on a blank or unsettled value, which no operation may guess at.
    #[inline]
    pub(crate) fn require_known(&self) -> Result<(), Fault> {
        match self {
            Value::Blank(blank) => Err(Cause::Blank(blank.clone()).into()),
            Value::Unsettled(_) => Err(Cause::Unsettled.into()),
            _ => Ok(()),
        }
    }

    /// [`Value::require_known`], through every list and record.
    pub(crate) fn require_all_known(&self) -> Result<(), Fault> {
        self.require_known()?;
        self.parts().iter().try_for_each(Value::require_all_known)
    }

    /// A copy with the values that `swap` gives in place of those it knows, at any depth.
    pub fn replaced(&self, swap: &impl Fn(&Value) -> Option<Value>) -> Value {
        let parts = || self.parts().iter().map(|part| part.replaced(swap)).collect();
        swap(self).unwrap_or_else(|| match self {
            Value::List(_) => Value::list(parts()),
            Value::Record(record) => Record::new(record.shape().clone(), parts()).into(),
            other => other.clone(),
        })
    }

    /// A copy that shares no counted reference with this, so that threads do not wait on each other's.
    pub(crate) fn unshared(&self) -> Value {
        let parts = || self.parts().iter().map(Value::unshared).collect();
        match self {
            Value::Text(text) => Value::text(text.as_str()),
            Value::Big(number) => Value::Big(Arc::new(RBig::clone(number))),
            Value::List(_) => Value::list(parts()),
            // A table's rows are seldom copied, and a shape for each would be dear.
            Value::Record(row) if row.shape().table_title().is_some() => {
                Record::new(row.shape().clone(), parts()).into()
            }
            Value::Record(record) => Record::new(Arc::new(Shape::clone(record.shape())), parts()).into(),
            Value::Formula(formula) => Formula::clone(formula).into(),
            Value::Table(table) => Value::Table(Arc::new(TableRef { name: table.name.clone(), index: table.index })),
            other => other.clone(),
        }
    }

    fn rank(&self) -> u8 {
        match self {
            Value::None => 0,
            Value::Bool(_) => 1,
            Value::Int(_) | Value::Big(_) => 2,
            Value::Text(_) => 3,
            Value::List(_) => 4,
            Value::Record(_) => 5,
            Value::Sheet(_) => 6,
            Value::Formula(_) => 7,
            Value::Table(_) => 8,
            Value::Blank(_) => 9,
            Value::Unsettled(_) => 10,
        }
    }
}

impl Hash for Value {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Value::Int(number) => state.write_i64(*number),
            other => other.hash_slowly(state),
        }
    }
}

impl Value {
    fn hash_slowly<H: Hasher>(&self, state: &mut H) {
        match self {
            Value::None => state.write_i64(i64::MIN),
            Value::Bool(yes) => yes.hash(state),
            Value::Int(number) => number.hash(state),
            Value::Sheet(id) => id.hash(state),
            Value::Big(number) => number.hash(state),
            Value::Text(text) => text.hash(state),
            Value::List(list) => list[..].hash(state),
            Value::Record(record) => record.hash(state),
            Value::Formula(formula) => formula.hash(state),
            Value::Table(table) => table.index.hash(state),
            Value::Blank(blank) => blank.what.hash(state),
            Value::Unsettled(unsettled) => unsettled.hash(state),
        }
    }
}

/// The order of `sort` and of an odds table: by kind, then by value.
impl Ord for Value {
    fn cmp(&self, other: &Value) -> Ordering {
        match (self, other) {
            (Value::Int(a), Value::Int(b)) => a.cmp(b),
            (Value::Bool(a), Value::Bool(b)) => a.cmp(b),
            (Value::Text(a), Value::Text(b)) => a.cmp(b),
            (Value::Sheet(a), Value::Sheet(b)) => a.cmp(b),
            (Value::List(a), Value::List(b)) => a[..].cmp(&b[..]),
            (Value::Record(a), Value::Record(b)) => a.order(b),
            (a, b) if a.is_number() && b.is_number() => a.as_ratio().cmp(&b.as_ratio()),
            (a, b) => a.rank().cmp(&b.rank()).then_with(|| a.to_string().cmp(&b.to_string())),
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Value) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Value {
        Value::Int(number)
    }
}

impl From<bool> for Value {
    fn from(yes: bool) -> Value {
        Value::Bool(yes)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Value {
        Value::text(text)
    }
}

impl From<RBig> for Value {
    fn from(number: RBig) -> Value {
        match i64::try_from(number.numerator()) {
            Ok(whole) if number.is_int() => Value::Int(whole),
            _ => Value::Big(Arc::new(number)),
        }
    }
}

impl From<IBig> for Value {
    fn from(number: IBig) -> Value {
        RBig::from(number).into()
    }
}

impl From<Formula> for Value {
    fn from(formula: Formula) -> Value {
        Value::Formula(Arc::new(formula))
    }
}

impl From<Blank> for Value {
    fn from(blank: Blank) -> Value {
        Value::Blank(Arc::new(blank))
    }
}
