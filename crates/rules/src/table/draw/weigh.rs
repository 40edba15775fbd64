//! The evidence that something is rolled, where nothing says so outright. Above zero it is.

use super::fit::{Spread, is_common};
use super::setting::{Clue, Place, Setting};
use crate::table::Cell;
use crate::table::grid::{Grid, is_key, is_percentile};
use crate::table::heading::heads_chances;
use crate::table::words::{self, COUNTS, MEASURES, PROCEDURES, REMARKS, ROLLING, RULINGS, STEP_STARTS, TOPICS};

/// Numbers under a heading of the author's own, such as `Gem`. `clue` is a die nearby that fits them.
pub fn own_heading(grid: &Grid, spread: &Spread, clue: Option<&Clue>, setting: Setting<'_>) -> i32 {
    let heading = &grid.header[0].text;
    let gives_numbers = grid.rows.iter().all(|row| row[1..].iter().all(|cell| is_key(cell) || cell.is_none()));
    let weights = [
        (-2, true),
        (4, is_percentile(grid.column(0))),
        (4, spread.digit_dice().is_some()),
        (1, spread.is_common_die()),
        (1, spread.low == 1 && spread.high == 100 && grid.rows.len() > 5),
        (1, spread.is_common_die() && !gives_numbers && (spread.has_ranges() && spread.high > 6 || spread.high > 9)),
        // With nothing over the results, the heading is theirs.
        (2, spread.is_common_die() && grid.header[1..].iter().all(Cell::is_empty)),
        (1, clue.is_some()),
        (2, clue.is_some_and(|clue| clue.is_rolled && !clue.is_check && clue.place != Place::Parent)),
        (1, TOPICS.is_in(heading)),
        (3, spread.is_common_die() && spread.has_ranges() && heads_chances(heading)),
        (2, says_roll_again(grid)),
        (-3, COUNTS.is_in(heading)),
        (-1, gives_numbers),
        // Scores are rolled too, and then looked up.
        (-2, spread.low != 1 && !clue.is_some_and(|clue| clue.points_here) && spread.digit_dice().is_none()),
    ];
    total(&weights) + setting.weight_of_words(grid).min(2)
}

/// A list with an item for each number. `clue` is a die nearby with as many faces.
pub fn list(grid: &Grid, clue: Option<&Clue>, setting: Setting<'_>) -> i32 {
    let count = grid.rows.len();
    let items = || grid.column(grid.width() - 1);
    let most = |is_so: &dyn Fn(&str) -> bool| items().filter(|item| is_so(&item.text)).count() * 2 > count;
    let is_sentence = |text: &str| words::of(text).nth(6).is_some();
    let (opening, said) = (setting.opening(), setting.weight_of_words(grid));
    let titles = [setting.heading, grid.caption.as_deref().unwrap_or_default()];
    let is_procedure = titles.into_iter().any(heads_procedure) || (said < 3 && PROCEDURES.is_in(opening));
    let are_terms = most(&|text| text.split_once(": ").is_some_and(|(label, _)| label.len() < 40));
    let steps = items().filter(|item| STEP_STARTS.starts(&item.text)).count();
    let are_cases = count > 5 && items().all(|item| item.text.starts_with("If ") || item.text.starts_with("When "));
    let is_link =
        |item: &&Cell| item.marks.iter().any(|mark| mark.target.as_ref().is_some_and(|to| to.starts_with('#')));
    let weights = [
        (1, true),
        (2, clue.is_some()),
        (
            4,
            clue.is_some_and(|clue| {
                clue.is_direct() || clue.is_rolled && !clue.is_check && clue.place == Place::Opening
            }),
        ),
        (4, setting.has_block_id),
        (2, says_roll_again(grid)),
        (1, is_common(count as i64) && count > 4 || count > 12),
        (1, is_common(count as i64) && count > 6),
        (2, is_common(count as i64) && count > 4 && grid.has_twin),
        (2, count >= 20),
        (-2, said == 0 && count < 6 && most(&|text| text.contains(" can ") || text.contains(" may "))),
        (-4, said == 0 && most(&|text| words::of(text).take(3).any(|word| RULINGS.starts(word)))),
        (-1, matches!(count, 3 | 5 | 7 | 9 | 11)),
        (-4, count < 3),
        (1, most(&|text| words::of(text).nth(4).is_none())),
        (-1, most(&is_sentence)),
        (-1, are_terms),
        (-1, said == 0 && clue.is_none() && count < 6 && are_terms),
        (-8, setting.opens_other_list()),
        (-4, steps > 1 && steps * 3 >= count && !are_cases),
        (-2, titles.into_iter().chain([opening]).any(|words| REMARKS.is_in(words))),
        (
            2,
            is_common(count as i64)
                && [opening, setting.heading].iter().any(|words| words.trim_end_matches(['*', '_']).ends_with('?'))
                && !(are_terms && opening.ends_with(':')),
        ),
        (-4, is_procedure),
        (-4, items().filter(is_link).count() == count),
        (-2, count < 6 && opening.ends_with(':') && words::of(opening).nth(4).is_some() && !ROLLING.is_in(opening)),
        (-6, clue.is_none() && opening.contains("for each")),
        (-2, items().take(1).any(|first| ROLLING.is_in(&first.text))),
        (-2, setting.is_beside_table),
    ];
    total(&weights) + said + i32::from(said > 0 && count > 3)
}

/// Whether the words over a list of ranges say that they are levels or scores.
pub fn is_by_measure(setting: Setting<'_>) -> bool {
    let opening = setting.opening();
    let words = if opening.is_empty() { setting.heading } else { opening }.to_lowercase();
    words::of(&words)
        .zip(words::of(&words).skip(1))
        .any(|(first, next)| matches!(first, "by" | "per") && MEASURES.has(next))
}

/// `Order of events`, but not `Round events`.
fn heads_procedure(title: &str) -> bool {
    // `Step 3: Trade` is about trades.
    let title = title.strip_prefix("Step ").filter(|rest| rest.starts_with(char::is_numeric)).unwrap_or(title);
    let name = title.split('(').next().unwrap_or_default();
    let is_of_topic = !name.contains(" of ") && words::of(name).next_back().is_some_and(|last| TOPICS.starts(last));
    (PROCEDURES.is_in(title) && !is_of_topic) || title.starts_with("How to")
}

fn says_roll_again(grid: &Grid) -> bool {
    let ends = grid.rows.first().into_iter().chain(grid.rows.iter().rev().take(2));
    ends.flatten().any(|cell| {
        let text = cell.text.to_lowercase();
        ["roll twice", "roll again"].iter().any(|words| text.starts_with(words))
    })
}

fn total(weights: &[(i32, bool)]) -> i32 {
    weights.iter().filter(|(_, holds)| *holds).map(|(weight, _)| weight).sum()
}
