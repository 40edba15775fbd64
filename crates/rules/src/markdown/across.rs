//! What only the grids of a whole note show: tables that go on under the next heading, and lists of one length.

use rustc_hash::FxHashMap;

use super::Role;
use super::section::Reader;
use crate::table::grid::{Grid, Origin, end_of};
use crate::table::{die, heads_rolls, layout};

/// `grids` holds those of each reader's section.
pub fn join(readers: &[Reader<'_>], grids: &mut [Vec<Grid>]) {
    // The section and place of the table that the last section ended with.
    let mut open: Option<(usize, usize)> = None;
    for (index, reader) in readers.iter().enumerate() {
        let goes_on = |&(section, place): &(usize, usize)| {
            let grid = &grids[section][place];
            grids[index].first().is_some_and(|next| layout::continues(grid, next) && is_one_roll(grid, next, reader))
        };
        open = match open.filter(|_| reader.heading.role == Role::Define).filter(goes_on) {
            Some((section, place)) => {
                let next = grids[index].remove(0);
                grids[section][place].rows.extend(next.rows);
                grids[section][place].faults.extend(next.faults);
                // `Common` and `Rare` are parts of the table above them, but `Finds (continued)` is `Finds`.
                let own = readers[section].heading;
                let is_part =
                    own.level == reader.heading.level && !reader.heading.words.starts_with(own.words.as_str());
                match readers[section].parent.filter(|_| is_part) {
                    Some(parent) => {
                        let mut grid = grids[section].remove(place);
                        grid.shapes.push("under several headings");
                        grids[parent].push(grid);
                        Some((parent, grids[parent].len() - 1))
                    }
                    None => Some((section, place)),
                }
            }
            None => {
                let last = grids[index].iter().enumerate().max_by_key(|(_, grid)| (grid.span.end, grid.width()));
                last.filter(|_| reader.heading.role == Role::Define).map(|(place, _)| (index, place))
            }
        };
    }
}

/// Whether the rows under a later heading are rolls of the same die. Steps and levels also count on.
fn is_one_roll(grid: &Grid, next: &Grid, reader: &Reader<'_>) -> bool {
    let last = next.rows.last().and_then(|row| end_of(&row[0]));
    let reaches =
        |mention: die::Mention| die::totals(&mention.formula).and_then(|totals| Some(die::extent(&totals)?.1)) >= last;
    heads_rolls(&grid.header[0].text) || reader.parents.iter().any(|parent| die::named(parent).any(reaches))
}

pub fn mark_twins(grids: &mut [Vec<Grid>]) {
    let is_list = |grid: &Grid| grid.origin != Origin::Table && !grid.is_doubtful;
    let mut counts: FxHashMap<usize, usize> = FxHashMap::default();
    grids
        .iter()
        .flatten()
        .filter(|grid| is_list(grid))
        .for_each(|grid| *counts.entry(grid.rows.len()).or_default() += 1);
    for grid in grids.iter_mut().flatten().filter(|grid| is_list(grid)) {
        grid.has_twin = counts[&grid.rows.len()] > 1;
    }
}
