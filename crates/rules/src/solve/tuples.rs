//! Rows of values, each kept once and known by its number.

use std::hash::{Hash, Hasher};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxHasher;

use crate::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Tuple(pub u32);

#[derive(Default)]
pub(super) struct Tuples {
    /// The rows end to end, and then the one being written.
    values: Vec<Value>,
    ends: Vec<u32>,
    /// Each row's number, with part of its hash.
    table: HashTable<(u32, u32)>,
    /// Items at every depth, as a measure of memory.
    pub size: usize,
}

impl Tuples {
    #[inline]
    pub fn push(&mut self, value: Value) {
        self.values.push(value);
    }

    #[inline]
    pub fn push_number(&mut self, number: impl Into<i64>) {
        self.values.push(Value::Int(number.into()));
    }

    /// The number of the row pushed since the last one.
    #[inline]
    pub fn finish(&mut self) -> Tuple {
        let start = self.ends.last().map_or(0, |end| *end as usize);
        let (values, ends) = (&self.values, &self.ends);
        let row = &values[start..];
        let mut hasher = FxHasher::default();
        row.iter().for_each(|value| value.hash(&mut hasher));
        let short = hasher.finish() as u32;
        let spread = |short: u32| u64::from(short).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let is_same = |&(index, hash): &(u32, u32)| hash == short && row_in(values, ends, index) == row;
        match self.table.entry(spread(short), is_same, |(_, hash)| spread(*hash)) {
            Entry::Occupied(known) => {
                let index = known.get().0;
                self.values.truncate(start);
                Tuple(index)
            }
            Entry::Vacant(place) => {
                place.insert((ends.len() as u32, short));
                self.size += row.iter().map(|value| value.bulk().0).sum::<usize>();
                self.ends.push(self.values.len() as u32);
                Tuple(self.ends.len() as u32 - 1)
            }
        }
    }

    #[inline]
    pub fn get(&self, tuple: Tuple) -> &[Value] {
        row_in(&self.values, &self.ends, tuple.0)
    }
}

#[inline]
fn row_in<'a>(values: &'a [Value], ends: &[u32], index: u32) -> &'a [Value] {
    let start = index.checked_sub(1).map_or(0, |before| ends[before as usize]);
    &values[start as usize..ends[index as usize] as usize]
}
