//! `Amend: Name`: changing or adding only the rows and columns that are listed.

use std::ops::Bound::{Excluded, Unbounded};

use super::key::{beyond, close_bands, same_words};
use super::{Band, Cell, Draw, Key, Row, Table};
use crate::diagnostic::Diagnostic;

impl Table {
    /// This table with the rows and columns that `changes` lists changed or added.
    pub fn amended(&self, changes: &Table) -> Result<Table, Diagnostic> {
        if let Some(fault) = changes.faults.iter().find(|fault| fault.is_error()) {
            return Err(fault.clone());
        }
        let mut table = self.clone();
        if let Draw::Die(_) = changes.draw {
            table.draw = changes.draw.clone();
            table.columns[0] = changes.columns[0].clone();
        }
        let places = table.add_columns(changes);
        let mut keys: Vec<Key> =
            self.rows.iter().chain(&changes.rows).map(|row| Key::read(&row.cells[0].text)).collect();
        close_bands(&mut keys);
        for (change, key) in changes.rows.iter().zip(keys.split_off(self.rows.len())) {
            if table.is_random() && matches!(key, Key::Text(_)) {
                let message = format!("{} is rolled, and `{key}` is not a roll.", self.title);
                return Err(Diagnostic::error(change.span, message).hint("Start the row with a number or a range."));
            }
            for index in table.rows_to_change(change, key, &places)? {
                let listed = change.cells.iter().zip(&places).skip(1).filter(|(cell, _)| !cell.is_empty());
                listed.for_each(|(cell, &place)| table.rows[index].cells[place] = cell.clone());
            }
        }
        Ok(table)
    }

    /// Where each of the amendment's columns is, once the new ones are added.
    fn add_columns(&mut self, changes: &Table) -> Vec<usize> {
        let mut places = vec![0];
        for column in &changes.columns[1..] {
            let place = self.columns.iter().skip(1).position(|own| own.name == column.name).map(|place| place + 1);
            places.push(place.unwrap_or(self.columns.len()));
            if place.is_none() {
                self.columns.push(column.clone());
                self.rows.iter_mut().for_each(|row| row.cells.push(Cell::plain("", row.span)));
            }
        }
        places
    }

    /// The rows that a change applies to, once any that it needs are split off or added.
    fn rows_to_change(&mut self, change: &Row, key: Key, places: &[usize]) -> Result<Vec<usize>, Diagnostic> {
        let is_same = |row: &Row| row.key == key || same_words(&row.cells[0].text, &change.cells[0].text);
        let mut same: Vec<usize> = (0..self.rows.len()).filter(|&index| is_same(&self.rows[index])).collect();
        let has_two_keys = same.len() > 1;
        if has_two_keys {
            let Some(second) = places.iter().position(|&place| place == 1) else {
                let message = format!("{} has several rows for `{}`.", self.title, change.cells[0].text);
                let hint = "List its second column too, to say which row is meant.";
                return Err(Diagnostic::error(change.span, message).hint(hint));
            };
            same.retain(|&index| same_words(&self.rows[index].cells[1].text, &change.cells[second].text));
        }
        if !same.is_empty() {
            return Ok(same);
        }
        if has_two_keys || matches!(key, Key::Text(_)) {
            self.rows.push(self.new_row(change, key));
            return Ok(vec![self.rows.len() - 1]);
        }
        self.split_rows(change, key.bands());
        let is_listed = |row: &Row| !within(row.key.bands(), key.bands()).is_empty();
        Ok((0..self.rows.len()).filter(|&index| is_listed(&self.rows[index])).collect())
    }

    /// Parts each row into what lies inside `listed` and what lies outside, and adds a row for what none covers.
    fn split_rows(&mut self, change: &Row, listed: &[Band]) {
        let in_wholes =
            self.is_random() || listed.iter().chain(self.rows.iter().flat_map(|row| row.key.bands())).all(is_whole);
        let tidy = |bands: Vec<Band>| -> Vec<Band> {
            if !in_wholes {
                return bands;
            }
            bands.iter().filter_map(Band::run).map(|(low, high)| Band::whole(low, high)).collect()
        };
        let mut uncovered = listed.to_vec();
        for row in std::mem::take(&mut self.rows) {
            uncovered = without(uncovered, row.key.bands());
            let (inside, outside) =
                (tidy(within(row.key.bands(), listed)), tidy(without(row.key.bands().to_vec(), listed)));
            if inside.is_empty() || outside.is_empty() {
                self.rows.push(row);
                continue;
            }
            let mut parts: Vec<Band> = [inside, outside].concat();
            parts.sort_by_key(Band::run);
            self.rows.extend(parts.into_iter().map(|band| keyed(row.clone(), vec![band])));
        }
        let uncovered = tidy(uncovered);
        if let Some(first) = uncovered.first().map(Band::run) {
            let place = self.rows.iter().rposition(|row| row.key.runs().next() < first).map_or(0, |before| before + 1);
            let row = self.new_row(change, Key::Numbers(listed.to_vec()));
            self.rows.insert(place, if uncovered == listed { row } else { keyed(row, uncovered) });
        }
    }

    fn new_row(&self, change: &Row, key: Key) -> Row {
        let mut cells = vec![Cell::plain("", change.span); self.columns.len()];
        cells[0] = change.cells[0].clone();
        Row { span: change.span, key, cells }
    }
}

fn keyed(mut row: Row, bands: Vec<Band>) -> Row {
    row.rekey(bands);
    row
}

/// Whether it is written in whole numbers, so that what lies between two of them does not matter.
fn is_whole(band: &Band) -> bool {
    !matches!(band.low, Excluded(_))
        && !matches!(band.high, Excluded(_))
        && band.run().is_some_and(|(low, high)| Band::whole(low, high) == *band)
}

fn within(bands: &[Band], others: &[Band]) -> Vec<Band> {
    bands.iter().flat_map(|band| others.iter().filter_map(|other| band.meet(other))).collect()
}

fn without(bands: Vec<Band>, others: &[Band]) -> Vec<Band> {
    others.iter().fold(bands, |bands, other| {
        let below = (other.low != Unbounded).then(|| Band { low: Unbounded, high: beyond(&other.low) });
        let above = (other.high != Unbounded).then(|| Band { low: beyond(&other.high), high: Unbounded });
        within(&bands, &below.into_iter().chain(above).collect::<Vec<_>>())
    })
}
