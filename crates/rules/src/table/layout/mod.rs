//! Every way of laying out a table, undone into a header over rows that start with their key.

mod cells;
mod columns;
mod folded;
mod header;
mod shares;
mod sideways;
mod two_dice;

pub use two_dice::EVERY_PAIR;

use super::draw::{Clue, Place, Setting, Spread};
use super::grid::{Grid, Origin, end_of, follows, start_of};
use super::heading::KeyHeading;
use super::key::same_words;
use super::{Cell, Key, die};
use crate::formula::Formula;

/// The tables that a grid holds.
pub fn untangle(mut grid: Grid, setting: Setting<'_>) -> Vec<Grid> {
    if grid.origin != Origin::Table {
        let around = Around::of(&grid, setting);
        let rearranged = || {
            two_dice::nested(&grid, &around)
                .or_else(|| folded::unfolded_lines(&grid))
                .or_else(|| shares::at_the_ends(&grid, &around))
                .or_else(|| shares::odd_and_even(&grid, &around))
        };
        return vec![around.is_note().then(rearranged).flatten().unwrap_or(grid)];
    }
    header::drop_empty_columns(&mut grid);
    header::find(&mut grid);
    let rearranged = |grid: Grid| {
        let around = Around::of(&grid, setting);
        let grid = sideways::turned_upright(&grid, &around).unwrap_or(grid);
        let grid = columns::with_ends_joined(&grid, &around).unwrap_or(grid);
        let single = || {
            two_dice::crossed(&grid, &around)
                .or_else(|| folded::unfolded(&grid))
                .or_else(|| two_dice::staged(&grid))
                .or_else(|| two_dice::every_pair(&grid, &around))
                .or_else(|| shares::odd_and_even(&grid, &around))
        };
        sideways::by_row(&grid, &around)
            .or_else(|| single().map(|one| vec![one]))
            .or_else(|| columns::by_column(&grid, &around))
            .or_else(|| columns::by_group(&grid, &around))
            .or_else(|| cells::whole_lists(&grid, &around))
            .or_else(|| cells::keyed(&grid, &around))
            .or_else(|| cells::under_own_dice(&grid, &around))
            .or_else(|| cells::nested(&grid, &around))
            .or_else(|| cells::pooled(&grid, &around).or_else(|| shares::weighted(&grid, &around)).map(|one| vec![one]))
            .unwrap_or_else(|| vec![grid])
    };
    header::split(grid).into_iter().flat_map(rearranged).collect()
}

/// Whether `next` carries on where `grid` stops, as the second half of a long table does.
pub fn continues(grid: &Grid, next: &Grid) -> bool {
    let same_header =
        || !next.has_header() || grid.header.iter().zip(&next.header).all(|(a, b)| same_words(&a.text, &b.text));
    let ends = || Some((end_of(&grid.rows.last()?[0])?, start_of(&next.rows.first()?[0])?));
    // Under the same die, the count may slip by one.
    let slips = |last: i64, first: i64| {
        first > 4 && first.abs_diff(last) <= 2 && first >= last && die::is_mentioned(&grid.header[0].text)
    };
    grid.origin == next.origin
        && grid.width() == next.width()
        && grid.span.end <= next.span.start
        && ends().is_some_and(|(last, first)| first > 1 && follows(last, first) || slips(last, first))
        && same_header()
}

/// Markdown numbers a list afresh after each break in it. The pieces are one list if they add up to the heading's die.
pub fn join_restarted(grids: &mut Vec<Grid>, heading: &str) {
    let is_piece = |grid: &Grid| grid.origin == Origin::NumberedList && grid.width() == 2;
    let pieces: Vec<&Grid> = grids.iter().filter(|grid| is_piece(grid)).collect();
    let count = pieces.iter().map(|piece| piece.rows.len()).sum::<usize>() as i64;
    let are_apart = pieces.len() > 1 && pieces.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start);
    if !are_apart || die::named(heading).map(|mention| Some(mention.formula)).ne([die::plain(count)]) {
        return;
    }
    let Some(first) = grids.iter().position(is_piece) else { return };
    for piece in grids.extract_if(first + 1.., |grid| is_piece(grid)).collect::<Vec<_>>() {
        grids[first].span = grids[first].span.to(piece.span);
        grids[first].rows.extend(piece.rows);
    }
    (1..).zip(&mut grids[first].rows).for_each(|(number, row): (u32, _)| row[0].text = number.to_string().into());
    grids[first].shapes.push("numbered on through its breaks");
}

/// What the words around a grid say of how to take it apart.
struct Around<'a> {
    setting: Setting<'a>,
    /// The grid, without its rows.
    head: Grid,
    clues: std::cell::OnceCell<Vec<Clue>>,
}

impl<'a> Around<'a> {
    fn of(grid: &Grid, setting: Setting<'a>) -> Around<'a> {
        Around { setting, head: grid.with(grid.header.clone(), Vec::new(), ""), clues: std::cell::OnceCell::new() }
    }

    /// Rules look a grid up by its columns, so nothing but its own header may take it apart.
    fn is_note(&self) -> bool {
        !self.setting.note.has_rules
    }

    fn clues(&self) -> &[Clue] {
        self.clues.get_or_init(|| if self.is_note() { self.setting.clues(&self.head) } else { Vec::new() })
    }

    /// The dice in its corner, or named near it.
    fn dice(&self) -> impl Iterator<Item = Formula> {
        let corner = if let KeyHeading::Die(formula) = KeyHeading::read(&self.head.header[0].text) {
            Some(formula)
        } else {
            None
        };
        corner.into_iter().chain(self.clues().iter().map(|clue| clue.formula.clone()))
    }

    /// The dice that are given as its own.
    fn own_dice(&self) -> impl Iterator<Item = &Formula> {
        let is_own = |clue: &&Clue| clue.is_direct() || (clue.place == Place::Opening && clue.is_rolled);
        self.clues().iter().filter(is_own).map(|clue| &clue.formula)
    }

    fn weight_of_words(&self) -> i32 {
        if self.is_note() { self.setting.weight_of_words(&self.head) } else { 0 }
    }
}

fn spread<'a>(cells: impl IntoIterator<Item = &'a Cell>) -> Option<Spread> {
    Spread::of(&cells.into_iter().map(|cell| Key::read(&cell.text)).collect::<Vec<_>>())
}
