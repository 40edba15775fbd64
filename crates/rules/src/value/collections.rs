//! Lists and records. Each knows its whole size and depth, so that sharing cannot hide a value too large to print or compare.

use std::cmp::Ordering;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Text, Value};
use crate::fault::Fault;
use crate::limits;
use crate::table::Key;

const BYTES_TO_AN_ITEM: usize = size_of::<Value>();

#[derive(Clone, Debug, Default)]
pub struct List {
    items: Vec<Value>,
    /// Items at every depth.
    size: usize,
    /// Never less than the levels of lists and records inside.
    depth: usize,
}

impl List {
    pub fn new(items: Vec<Value>) -> List {
        let (size, depth) = items
            .iter()
            .map(Value::bulk)
            .fold((0_usize, 0), |(size, depth), item| (size.saturating_add(item.0), depth.max(item.1)));
        List { items, size, depth }
    }

    pub(crate) fn push(&mut self, item: Value) {
        let (size, depth) = item.bulk();
        self.size += size;
        self.depth = self.depth.max(depth);
        self.items.push(item);
    }

    pub(crate) fn set(&mut self, index: usize, item: Value) {
        let (size, depth) = item.bulk();
        self.size = self.size - self.items[index].bulk().0 + size;
        self.depth = self.depth.max(depth);
        self.items[index] = item;
    }
}

impl std::ops::Deref for List {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.items
    }
}

impl PartialEq for List {
    fn eq(&self, other: &List) -> bool {
        self.items == other.items
    }
}

impl Eq for List {}

/// The field names that records of one origin share.
#[derive(Clone, Debug, Default)]
pub struct Shape {
    names: Vec<Text>,
    /// For a table's rows: the table's title, and each column's heading read as a key.
    table: Option<(Text, Vec<Key>)>,
    positions: OnceLock<FxHashMap<Text, usize>>,
}

impl Shape {
    /// Up to this many names, a scan beats hashing.
    const SCANNED: usize = 32;

    pub fn new(names: Vec<Text>) -> Shape {
        Shape { names, ..Shape::default() }
    }

    pub(crate) fn of_table(names: Vec<Text>, title: Text, column_keys: Vec<Key>) -> Shape {
        Shape { table: Some((title, column_keys)), ..Shape::new(names) }
    }

    pub fn names(&self) -> &[Text] {
        &self.names
    }

    pub(crate) fn table_title(&self) -> Option<&Text> {
        self.table.as_ref().map(|(title, _)| title)
    }

    #[inline]
    pub fn position(&self, name: &str) -> Option<usize> {
        if self.names.len() <= Shape::SCANNED {
            return self.names.iter().position(|known| known == name);
        }
        self.positions.get_or_init(|| self.names.iter().cloned().zip(0..).collect()).get(name).copied()
    }

    /// The field that `record[key]` means.
    pub(crate) fn find(&self, key: &Value) -> Option<usize> {
        match (&self.table, key) {
            (None, Value::Text(name)) => self.position(name),
            (None, other) => self.position(&other.to_string()),
            (Some((_, columns)), key) => key
                .as_text()
                .and_then(|name| self.position(name))
                .or_else(|| columns.iter().position(|column| column.covers(key)))
                .or_else(|| self.position(&crate::names::snake_case(key.as_text()?))),
        }
    }

    fn push(&mut self, name: Text) {
        if let Some(positions) = self.positions.get_mut() {
            positions.insert(name.clone(), self.names.len());
        }
        self.names.push(name);
    }
}

/// Two records are equal when their fields are, in any order.
#[derive(Clone, Debug, Default)]
pub struct Record {
    shape: Arc<Shape>,
    values: List,
}

impl Record {
    /// `values` has one item for each of the shape's names.
    pub fn new(shape: Arc<Shape>, values: Vec<Value>) -> Record {
        Record { shape, values: List::new(values) }
    }

    pub fn shape(&self) -> &Arc<Shape> {
        &self.shape
    }

    pub fn values(&self) -> &[Value] {
        &self.values
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.values.get(self.shape.position(name)?)
    }

    pub fn fields(&self) -> impl Iterator<Item = (&Text, &Value)> {
        self.shape.names.iter().zip(self.values())
    }

    pub(crate) fn set(&mut self, place: usize, value: Value) {
        self.values.set(place, value);
    }

    pub fn insert(&mut self, name: Text, value: Value) {
        match self.shape.position(&name) {
            Some(index) => self.values.set(index, value),
            None => {
                self.values.size += name.len() / BYTES_TO_AN_ITEM;
                Arc::make_mut(&mut self.shape).push(name);
                self.values.push(value);
            }
        }
    }

    /// By the fields as written. Holding `{a, b}` level with `{b, a}` too would be no order at all, and sorting would panic.
    pub(super) fn order(&self, other: &Record) -> Ordering {
        self.fields().cmp(other.fields())
    }
}

impl FromIterator<(Text, Value)> for Record {
    fn from_iter<I: IntoIterator<Item = (Text, Value)>>(fields: I) -> Record {
        let mut record = Record::default();
        fields.into_iter().for_each(|(name, value)| record.insert(name, value));
        record
    }
}

impl PartialEq for Record {
    fn eq(&self, other: &Record) -> bool {
        if Arc::ptr_eq(&self.shape, &other.shape) {
            return self.values == other.values;
        }
        self.values.len() == other.values.len() && self.fields().all(|(name, value)| other.get(name) == Some(value))
    }
}

impl Eq for Record {}

impl Hash for Record {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let unordered = self.fields().fold(0_u64, |total, field| {
            let hash = FxBuildHasher.hash_one(field);
            // Squaring keeps `{a: 1, b: 2}` and `{a: 2, b: 1}` apart under a linear hasher.
            total.wrapping_add(hash.wrapping_mul(hash.rotate_left(29) | 1))
        });
        state.write_u64(unordered);
    }
}

impl From<Record> for Value {
    fn from(record: Record) -> Value {
        Value::Record(Arc::new(record))
    }
}

impl Value {
    pub fn list(items: Vec<Value>) -> Value {
        Value::List(Arc::new(List::new(items)))
    }

    /// How many items this counts as, and how deeply it nests. Long texts, numbers and formulas count by their size.
    #[inline]
    pub(crate) fn bulk(&self) -> (usize, usize) {
        match self {
            Value::List(list) => (list.size.max(1), list.depth + 1),
            Value::Record(record) => (record.values.size.max(1), record.values.depth + 1),
            Value::Text(text) => (1 + text.len() / BYTES_TO_AN_ITEM, 0),
            Value::Formula(formula) => (formula.size(), 0),
            Value::Big(number) => (1 + super::arithmetic::bits(number) / 512, 0),
            _ => (1, 0),
        }
    }

    pub(crate) fn check_size(&self) -> Result<(), Fault> {
        let (size, depth) = self.bulk();
        check_length(size)?;
        if depth > limits::NESTING {
            return Err(Fault::limit(format_args!("Nesting lists and records more than {} deep", limits::NESTING)));
        }
        Ok(())
    }

    pub(crate) fn checked(self) -> Result<Value, Fault> {
        self.check_size().map(|()| self)
    }

    /// The list `first..last`.
    pub(crate) fn range(first: i64, last: i64) -> Result<Value, Fault> {
        check_length(usize::try_from(last.saturating_sub(first).saturating_add(1)).unwrap_or(0))?;
        Ok(Value::list((first..=last).map(Value::Int).collect()))
    }
}

pub(crate) fn check_length(items: usize) -> Result<(), Fault> {
    if items > limits::LIST_ITEMS {
        return Err(Fault::limit("A list of more than 1,000,000 items"));
    }
    Ok(())
}
