//! The die for rows that have no keys.

use super::fit::is_common;
use super::setting::{Clue, Instruction, Place, Setting};
use super::weigh;
use crate::formula::Formula;
use crate::table::die;
use crate::table::grid::{Grid, Origin};
use crate::table::words::{self, POINTERS, RANDOM};

/// A die's faces in order, if it has just so many.
pub fn faces(formula: &Formula, count: usize) -> Option<Vec<i64>> {
    let faces: Vec<i64> =
        die::totals(formula)?.into_iter().flat_map(|(low, high)| low..=high).take(count + 1).collect();
    (faces.len() == count).then_some(faces)
}

/// A die with a face for each row.
pub fn die(grid: &Grid, setting: Setting<'_>) -> Option<Formula> {
    let count = grid.rows.len();
    let fits = |formula: &Formula| faces(formula, count).is_some();
    let mut in_corner = die::named(&grid.header[0].text).map(|mention| mention.formula);
    let named = || setting.clues(grid).into_iter().find(|clue| fits(&clue.formula) && is_meant(clue, grid, setting));
    let elsewhere = || {
        let mut rolls = setting.note.rolls_near(grid.span.start as usize);
        rolls.find(|roll| fits(&roll.formula) && is_for(roll, grid, setting))
    };
    let is_open_to_inference = !setting.note.has_rules && count > 3;
    (count > 1 || setting.has_block_id).then_some(())?;
    in_corner
        .find(fits)
        .or_else(|| Some(named()?.formula))
        .or_else(|| Some(is_open_to_inference.then(elsewhere)??.formula.clone()))
        .or_else(|| die::plain(count as i64).filter(|_| is_picked_from(grid, setting)))
}

/// Rows with several columns are as often looked up by name, and bullets are as often remarks.
fn is_meant(clue: &Clue, grid: &Grid, setting: Setting<'_>) -> bool {
    let (count, is_list, is_note) = (grid.rows.len(), grid.width() == 1, !setting.note.has_rules);
    match clue.place {
        Place::Title => true,
        Place::Header => false,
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

/// Whether a roll elsewhere in the note is said to be on this table, or on all the tables that follow it.
fn is_for(roll: &Instruction, grid: &Grid, setting: Setting<'_>) -> bool {
    const REACH: usize = 3_000;
    const NAME_LENGTH: usize = 4;
    let (sentence, start) = (roll.sentence.as_str(), grid.span.start as usize);
    let is_above = roll.at < start && start - roll.at < REACH;
    if is_above && grid.width() == 1 && words::of(sentence).any(|word| matches!(word, "tables" | "lists")) {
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
    !grid.is_doubtful && [grid.caption.as_deref().unwrap_or(setting.heading), &grid.header[0].text].iter().any(is_named)
}

/// Whether the rows are there to be picked from at random, though no die is named.
fn is_picked_from(grid: &Grid, setting: Setting<'_>) -> bool {
    let (count, is_list) = (grid.rows.len(), grid.width() == 1);
    if is_list && setting.has_block_id {
        return true;
    }
    if setting.note.has_rules || grid.is_doubtful {
        return false;
    }
    // One headed column has nothing to look up.
    if is_list && grid.has_header() {
        return true;
    }
    if count < 4 {
        return false;
    }
    let said = setting.weight_of_words(grid);
    let is_die = is_common(count as i64) && count > 4;
    let is_called_random = || RANDOM.is_in(setting.heading) || RANDOM.is_in(setting.opening());
    let is_likely = match said {
        3 => is_die || (is_list && is_called_random()),
        1 | 2 => is_list && is_die,
        _ => false,
    };
    is_likely && (!is_list || weigh::list(grid, None, setting) > 2)
}
