//! The die for rows that have no keys.

use super::fit::is_common;
use super::setting::{Clue, Instruction, Place, Setting};
use super::weigh;
use crate::formula::Formula;
use crate::table::grid::{Grid, Origin};
use crate::table::words::{self, CHOOSING, POINTERS, RANDOM, STATS, TOPICS};
use crate::table::{Cell, die};

/// So many rows, one to a face, are a table that is still being written, and not the few rolls on which something happens.
pub const FEWEST_UNFINISHED: usize = 10;

/// A die's faces in order, if it has just so many.
pub fn faces(formula: &Formula, count: usize) -> Option<Vec<i64>> {
    Some(first_faces(formula, count + 1)).filter(|faces| faces.len() == count)
}

pub fn first_faces(formula: &Formula, count: usize) -> Vec<i64> {
    die::totals(formula).into_iter().flatten().flat_map(|(low, high)| low..=high).take(count).collect()
}

/// The die for a list that is a row or two off the plain die that it claims. A roll past its end is made again.
pub fn nearly(formula: &Formula, count: i64) -> Option<Formula> {
    let [(1, sides)] = die::totals(formula)?[..] else { return None };
    (sides > 7 && sides.abs_diff(count) <= sides.unsigned_abs() / 8).then(|| die::plain(sides.max(count)))?
}

/// A die with a face for each row.
pub fn die(grid: &Grid, setting: Setting<'_>) -> Option<Formula> {
    let count = grid.rows.len();
    let fits = |formula: &Formula| faces(formula, count).is_some();
    let in_corner = || die::named(&grid.header[0].text).map(|mention| mention.formula);
    let miscounted = || {
        let in_title = setting.clues(grid).into_iter().filter(|clue| clue.place == Place::Title && clue.is_direct());
        in_corner().chain(in_title.map(|clue| clue.formula)).find_map(|formula| nearly(&formula, count as i64))
    };
    let named = || setting.clues(grid).into_iter().find(|clue| fits(&clue.formula) && is_meant(clue, grid, setting));
    let elsewhere = || {
        let mut rolls = setting.note.rolls_near(grid.span.start as usize);
        rolls.find(|roll| fits(&roll.formula) && is_for(roll, grid, setting))
    };
    let is_open_to_inference = !setting.note.has_rules && !grid.is_doubtful && count > 3;
    (count > 1 || setting.has_block_id).then_some(())?;
    in_corner()
        .find(fits)
        .or_else(|| Some(named()?.formula))
        .or_else(|| Some(is_open_to_inference.then(elsewhere)??.formula.clone()))
        .or_else(|| (is_open_to_inference && grid.width() == 1).then(miscounted)?)
        .or_else(|| die::plain(count as i64).filter(|_| is_picked_from(grid, setting)))
}

/// Rows with several columns are as often looked up by name, and bullets are as often remarks.
fn is_meant(clue: &Clue, grid: &Grid, setting: Setting<'_>) -> bool {
    let (count, is_list, is_note) = (grid.rows.len(), grid.width() == 1, !setting.note.has_rules);
    match clue.place {
        Place::Title => !is_note || (clue.is_rolled && !is_stat_block(grid)),
        Place::Header => false,
        _ if is_note && (setting.opens_other_list() || is_in_cells(clue, grid, setting)) => false,
        _ if grid.is_doubtful => clue.is_direct() && (clue.place == Place::Opening || count > 5),
        Place::Parent => is_list || (is_note && count > 5),
        Place::Opening if is_list && clue.is_rolled && (grid.origin == Origin::Table || count > 3) => true,
        Place::Opening if is_list => {
            clue.is_direct() && (POINTERS.is_in(setting.opening()) || setting.opening().len() < 20)
        }
        Place::Opening | Place::Lead => {
            is_note
                && count > 3
                && (clue.is_direct() || (clue.is_rolled && !clue.is_check && count > 5) || (is_list && count > 7))
        }
    }
}

/// Prose that names a die which the cells give is about those amounts, unless it ends by leading into the rows.
fn is_in_cells(clue: &Clue, grid: &Grid, setting: Setting<'_>) -> bool {
    let is_it = |cell: &Cell| Formula::parse(&cell.text).is_ok_and(|formula| formula == clue.formula);
    let is_lead_in = clue.place == Place::Opening && clue.is_direct() && die::named(setting.opening()).count() == 1;
    !is_lead_in && grid.rows.iter().any(|row| row[1..].iter().any(is_it))
}

/// The die of `Wolves (2d4)` is how many there are.
fn is_stat_block(grid: &Grid) -> bool {
    let is_stat = |cell: &&Cell| STATS.starts(&cell.text) && cell.text.contains(char::is_numeric);
    grid.column(0).filter(is_stat).count() * 2 >= grid.rows.len()
}

/// Whether a roll elsewhere in the note is said to be on this table, or on all the tables that follow it.
fn is_for(roll: &Instruction, grid: &Grid, setting: Setting<'_>) -> bool {
    const REACH: usize = 3_000;
    const NAME_LENGTH: usize = 4;
    let (sentence, start) = (roll.sentence.as_str(), grid.span.start as usize);
    let is_above = roll.at < start && start - roll.at < REACH;
    if is_above && grid.width() == 1 && words::of(sentence).any(|word| matches!(word, "tables" | "lists")) {
        return true;
    }
    // So many rows match a die by design.
    if is_above && grid.width() == 1 && grid.rows.len() > 11 && !roll.is_modified {
        return true;
    }
    let is_just_below = (grid.span.end as usize..grid.span.end as usize + 10).contains(&roll.at);
    if is_just_below && grid.width() == 1 && words::of(sentence).any(|word| word == "above") {
        return true;
    }
    // "The Birds table", or "to determine the bird".
    let stems: Vec<&str> = words::of(sentence).map(|word| word.trim_end_matches('s')).collect();
    let naming = stems.iter().enumerate().filter_map(|(at, &word)| match word {
        "table" | "list" | "chart" => Some(&stems[at.saturating_sub(NAME_LENGTH)..at]),
        "determine" => Some(&stems[at..stems.len().min(at + NAME_LENGTH + 1)]),
        _ => None,
    });
    let is_named = |name: &&str| {
        let name = name.to_lowercase();
        let wanted = words::of(&name).filter(|word| word.len() > 2 && !POINTERS.has(word));
        let wanted: Vec<&str> = wanted.map(|word| word.trim_end_matches('s')).collect();
        !wanted.is_empty() && naming.clone().any(|words| wanted.iter().all(|wanted| words.contains(wanted)))
    };
    [grid.caption.as_deref().unwrap_or(setting.heading), &grid.header[0].text].iter().any(is_named)
}

/// Whether the rows are there to be picked from at random, though no die is named.
fn is_picked_from(grid: &Grid, setting: Setting<'_>) -> bool {
    let (count, is_list) = (grid.rows.len(), grid.width() == 1);
    if is_list && setting.has_block_id {
        return true;
    }
    let is_die = is_common(count as i64) && count > 4;
    if setting.note.has_rules || grid.is_doubtful {
        let is_long = !setting.note.has_rules && is_list && grid.origin != Origin::Headings && is_die && count > 9;
        return is_long
            && setting.weight_of_words(grid) > 0
            && grid.column(0).all(|cell| cell.text.len() < 40 && cell.text.starts_with(char::is_alphabetic));
    }
    // One headed column has nothing to look up, but it may be a menu.
    if is_list && grid.has_header() {
        return is_common(count as i64) || !CHOOSING.is_in(setting.opening()) || setting.weight_of_words(grid) > 0;
    }
    if count < 4 {
        return false;
    }
    let said = setting.weight_of_words(grid);
    let topics = words::of(setting.heading).filter(|word| TOPICS.starts(word)).count();
    let is_short = || grid.column(0).all(|cell| words::of(&cell.text).nth(4).is_none());
    let is_called_random = || RANDOM.is_in(setting.heading) || RANDOM.is_in(setting.opening());
    let is_word = |cell: &Cell| words::of(&cell.text).nth(2).is_none() && cell.text.starts_with(char::is_alphabetic);
    let is_of_words = || grid.rows.iter().flatten().all(is_word);
    // `12 things in a pocket`
    let is_counted = count > 5 && words::of(setting.heading).next() == Some(&count.to_string());
    let is_likely = match said {
        _ if is_list && is_counted => return true,
        3 => is_die || (is_list && (count == 4 || is_called_random())),
        2 if is_list && topics > 0 && count > 4 && is_called_random() => return weigh::list(grid, None, setting) > 0,
        2 if is_list => is_die || (count > 6 && is_called_random() && is_short()),
        1 if is_list => is_die || (count > 4 && topics > 1) || (count > 19 && is_of_words()),
        1 | 2 => is_die && count > 19 && is_of_words(),
        _ => is_list && is_die && (count > 19 || count > 7 && grid.has_twin) && is_short(),
    };
    is_likely && (!is_list || weigh::list(grid, None, setting) > 2)
}
