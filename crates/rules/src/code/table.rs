//! A table made ready for finding rows quickly.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::FunctionId;
use crate::book::DefId;
use crate::fault::Fault;
use crate::names::{did_you_mean, listed};
use crate::table::{Draw, Key, Table};
use crate::value::{Shape, Text, Value};

#[derive(Clone, Debug)]
pub(crate) struct TableCode {
    pub def: DefId,
    pub table: Arc<Table>,
    pub shape: Arc<Shape>,
    /// A list of records, in which text to be rolled stands as written.
    pub rows: Value,
    /// The first column, as a list.
    pub keys: Value,
    /// By row and field: what rolls a cell's text.
    pub cell_functions: FxHashMap<(usize, usize), FunctionId>,
    /// By row: what rolls all of its text.
    pub row_functions: FxHashMap<usize, FunctionId>,
    /// Takes the modifier. `None` for a lookup.
    pub roll: Option<FunctionId>,
    pub finder: OnceLock<Finder>,
}

#[derive(Clone, Debug)]
pub(crate) struct Finder {
    /// The whole numbers of each band, with its row.
    bands: Vec<(i64, i64, usize)>,
    /// The bands rise and do not overlap.
    is_ordered: bool,
    words: FxHashMap<Text, usize>,
    /// By row: the next with the same text for its key.
    next_alike: Vec<Option<usize>>,
    /// The keys of each later column, for `table[a, b]`.
    later: Vec<OnceLock<Vec<Key>>>,
}

impl Finder {
    fn of(table: &Table) -> Finder {
        let mut bands = Vec::new();
        let mut words = FxHashMap::default();
        let mut next_alike = vec![None; table.rows.len()];
        for (index, row) in table.rows.iter().enumerate().rev() {
            match &row.key {
                Key::Numbers(_) => bands.extend(row.key.runs().map(|(low, high)| (low, high, index))),
                Key::Text(text) => next_alike[index] = words.insert(Text::from(text.to_lowercase()), index),
            }
        }
        // Keys are mostly asked for as they are written.
        for row in &table.rows {
            if let Key::Text(text) = &row.key {
                words.insert(text.clone(), words[text.to_lowercase().as_str()]);
            }
        }
        bands.sort_unstable();
        let is_ordered = bands.windows(2).all(|pair| pair[0].1 < pair[1].0);
        Finder { bands, is_ordered, words, next_alike, later: vec![OnceLock::new(); table.columns.len()] }
    }
}

impl TableCode {
    fn finder(&self) -> &Finder {
        self.finder.get_or_init(|| Finder::of(&self.table))
    }

    /// The first row whose key covers this.
    pub fn find(&self, key: &Value) -> Result<Option<usize>, Fault> {
        let finder = self.finder();
        let band_of = |number: i64| {
            let band = finder.bands.get(finder.bands.partition_point(|band| band.1 < number))?;
            (band.0 <= number).then_some(band)
        };
        match key {
            Value::Int(number) if finder.is_ordered => return Ok(band_of(*number).map(|band| band.2)),
            Value::Text(text) if let Some(row) = finder.words.get(text) => return Ok(Some(*row)),
            Value::Text(text)
                if finder.bands.is_empty()
                    && text.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) =>
            {
                return Ok(None);
            }
            Value::Text(text) if finder.bands.is_empty() => {
                return Ok(finder.words.get(text.to_lowercase().as_str()).copied());
            }
            // All of an endless tail may fall in one open-ended row.
            Value::Unsettled(unsettled)
                if finder.is_ordered
                    && let Some((low, high)) = unsettled.whole_bounds()
                    && let Some(band) = band_of(low).filter(|band| high <= band.1) =>
            {
                return Ok(Some(band.2));
            }
            other => other.require_known()?,
        }
        let mut covering = self.table.rows.iter().enumerate().filter(|(_, row)| row.key.covers(key));
        let first = covering.next().map(|(index, _)| index);
        match covering.next() {
            Some((_, second)) if matches!(self.table.draw, Draw::Die(_)) => {
                Err(Fault::new(format!("Two rows of {} cover {key}.", self.table.title))
                    .hint("Change one of their keys.")
                    .at(second.span))
            }
            _ => Ok(first),
        }
    }

    /// The row for `table[a]` or `table[a, b, …]`.
    pub fn row_for(&self, keys: &[&Value]) -> Result<usize, Fault> {
        let found = match keys {
            [key] => self.find(key)?,
            _ => {
                keys.iter().try_for_each(|key| key.require_known())?;
                let (finder, rows) = (self.finder(), &self.table.rows);
                let skipped = usize::from(self.table.has_key_pair);
                let covers = |row: usize, column: usize| {
                    let later = finder.later.get(column).map(|later| later.get_or_init(|| self.table.keys_in(column)));
                    later.is_some_and(|later| later[row].covers(keys[column - skipped]))
                };
                let fits = |row: &usize| (1..keys.len() + skipped).all(|column| covers(*row, column));
                match keys[0].as_text().and_then(|text| finder.words.get(text)) {
                    _ if self.table.has_key_pair => (0..rows.len()).find(fits),
                    Some(first) => std::iter::successors(Some(*first), |row| finder.next_alike[*row]).find(fits),
                    None => (0..rows.len()).filter(|row| rows[*row].key.covers(keys[0])).find(fits),
                }
            }
        };
        found.ok_or_else(|| self.no_row(keys))
    }

    #[cold]
    fn no_row(&self, keys: &[&Value]) -> Fault {
        let written = || self.table.rows.iter().filter_map(|row| row.cells.first()).map(|cell| cell.text.as_str());
        let nearest = keys.first().and_then(|key| did_you_mean(key.as_text()?, written()));
        let hint = nearest.unwrap_or_else(|| match keys {
            [Value::Int(_) | Value::Big(_)] if !self.finder().bands.is_empty() => format!(
                "Its keys are {}. Add a row, or open an end, as in `2 or less` and `12+`.",
                listed(written(), "and")
            ),
            _ => format!("Its keys are {}.", listed(written(), "and")),
        });
        let wanted = listed(keys.iter().map(|key| key.quoted()), "and");
        Fault::new(format!("The table {} has no row for {wanted}.", self.table.title)).hint(hint)
    }
}
