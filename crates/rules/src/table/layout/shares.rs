//! Rows that give their share of the rolls, and not the rolls: `25%`, a weight, `Odd` and `Even`.

use super::Around;
use crate::RBig;
use crate::table::draw::chance;
use crate::table::grid::{Grid, Origin, start_of};
use crate::table::heading::heads_rolls;
use crate::table::words::{CHANCES, EVEN, GOODS, ODD, SHARES, WEIGHTED};
use crate::table::{Band, Cell, die};

/// A column of percentages that add up to 100, or of weights: each row gets its share of one die.
pub fn weighted(grid: &Grid, around: &Around<'_>) -> Option<Grid> {
    let share = |cell: &Cell| {
        let written = chance(&cell.text).and_then(|chance| Some(chance.as_ratio()? * RBig::from(100)));
        let whole = written.filter(RBig::is_int).and_then(|share| i64::try_from(share.floor()).ok());
        whole.or_else(|| cell.text.parse().ok()).filter(|share| (1..100).contains(share))
    };
    let shares = |column: usize| {
        let heading = &grid.header[column].text;
        let is_chance =
            (CHANCES.is_in(heading) || SHARES.is_in(heading) || heading == "%") && !heading.contains("each");
        Some((column, is_chance.then(|| grid.column(column).map(share).collect::<Option<Vec<i64>>>())??))
    };
    let is_picked = |(column, shares): &(usize, Vec<i64>)| {
        let (total, heading) = (shares.iter().sum::<i64>(), &grid.header[*column].text);
        let is_bare = grid.column(*column).all(|cell| chance(&cell.text).is_none());
        let is_weight = is_bare && SHARES.is_in(heading) && !heading.to_lowercase().contains("percent");
        let is_named = around.own_dice().any(|formula| Some(formula) == die::plain(total).as_ref());
        if is_weight {
            return shares.len() > 1 && (is_named || are_weights_of_chance(grid, around));
        }
        // In the first column they may be a chance for each line.
        total == 100 && (is_named || *column > 0 && (CHANCES.is_in(heading) || around.weight_of_words() > 0))
    };
    (around.is_note() && grid.width() > 1).then_some(())?;
    let (column, shares) = (0..grid.width()).filter_map(shares).find(is_picked)?;
    if column > 0 && (heads_rolls(&grid.header[0].text) || grid.column(0).any(|cell| start_of(cell).is_some())) {
        return None;
    }
    let die = Cell::plain(format!("d{}", shares.iter().sum::<i64>()), grid.span);
    let mut taken = 0;
    let row = |(row, share): (&Vec<Cell>, i64)| {
        taken += share;
        let key = Cell::plain(Band::whole(taken - share + 1, taken).to_string(), row[column].span);
        [&[key], &row[usize::from(column == 0)..]].concat()
    };
    let header = [&[die], &grid.header[usize::from(column == 0)..]].concat();
    Some(grid.with(header, grid.rows.iter().zip(shares).map(row).collect(), "ranges from the chances"))
}

/// Gear has a weight too, even in a table of random treasure.
fn are_weights_of_chance(grid: &Grid, around: &Around<'_>) -> bool {
    let setting = around.setting;
    let mut labels = grid.header.iter().map(|cell| cell.text.as_str()).chain([setting.heading]);
    let has_unit = grid.header.iter().any(|cell| SHARES.is_in(&cell.text) && cell.text.contains('('));
    [setting.heading, setting.opening()].iter().any(|words| WEIGHTED.is_in(words))
        || around.weight_of_words() > 0 && !has_unit && !labels.any(|label| GOODS.is_in(label))
}

/// Items that end in their chances: `Rats (25%)`, `Rats: 25%`.
pub fn at_the_ends(grid: &Grid, around: &Around<'_>) -> Option<Grid> {
    let row = |row: &Vec<Cell>| {
        let (item, text) = (row.last()?, row.last()?.text.trim_end_matches(['.', ')']));
        let (words, share) = text.strip_suffix(" chance").unwrap_or(text).rsplit_once([' ', '('])?;
        let words = item.before(words.trim_end_matches([' ', ':', '-', '–', '—']).len());
        (share.ends_with('%') && !words.is_empty()).then(|| vec![words, Cell::plain(share, item.span)])
    };
    let rows = grid.rows.iter().map(row).collect::<Option<_>>().filter(|_| grid.origin == Origin::PlainList)?;
    let header = vec![Cell::plain("", grid.span), Cell::plain("%", grid.span)];
    let shared = weighted(&grid.with(header, rows, "chances last"), around)?;
    Some(Grid { origin: Origin::KeyedList, ..shared })
}

/// Two rows, `Odd` and `Even`, under a die or `Roll`.
pub fn odd_and_even(grid: &Grid, around: &Around<'_>) -> Option<Grid> {
    (around.is_note() && grid.rows.len() == 2).then_some(())?;
    let parted = |row: &Vec<Cell>| match &row[..] {
        [item] => {
            let (key, words) = item.text.split_once([':', '-', '–', '—', '='])?;
            Some(vec![item.before(key.trim_end().len()), item.after(item.text.len() - words.trim_start().len())])
        }
        _ => Some(row.clone()),
    };
    let mut rows: Vec<Vec<Cell>> = grid.rows.iter().map(parted).collect::<Option<_>>()?;
    let first_face = |row: &Vec<Cell>| [&ODD, &EVEN].iter().position(|side| side.has(&row[0].text.to_lowercase()));
    let firsts = [first_face(&rows[0])?, first_face(&rows[1])?];
    let corner = &grid.header[0].text;
    // Any die gives the same odds.
    let any = || die::plain(6).filter(|_| heads_rolls(corner) || around.weight_of_words() > 1);
    let formula = die::first_in(corner).or_else(|| around.own_dice().next().cloned()).or_else(any)?;
    let [(low @ 1.., high @ ..=20)] = die::totals(&formula).filter(|_| firsts[0] != firsts[1])?[..] else {
        return None;
    };
    for (row, first) in rows.iter_mut().zip(firsts) {
        let faces = (low..=high).filter(|face| (face % 2 == 0) == (first == 1));
        row[0] = Cell::plain(faces.map(|face| face.to_string()).collect::<Vec<_>>().join(", "), row[0].span);
    }
    let mut header = if grid.width() > 1 { grid.header.clone() } else { grid.blank_header(2) };
    header[0].text = formula.to_string().into();
    Some(grid.with(header, rows, "odd or even"))
}
