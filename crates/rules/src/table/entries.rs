//! Entries that start with their own key, as `4–6: Rats` does, and the runs of them that count upwards.

use super::die::Run;
use super::grid::{are_consecutive, follows};
use super::{Band, Cell, Key, rolls, words};

/// One way of parting an entry into a key and words.
#[derive(Clone, Copy)]
pub struct Split<'a> {
    pub key: &'a str,
    /// The key's first and last number.
    pub run: Run,
    /// What ends the key, if more than a space does.
    pub mark: Option<char>,
    pub words: &'a str,
}

const MARKS: [char; 18] =
    [',', ':', '.', ')', ']', '=', '-', '–', '—', '→', '⇒', '|', '：', '、', '．', '）', '*', '»'];

/// Every start of a text that is a key, shortest first.
pub fn splits(text: &str) -> Vec<Split<'_>> {
    let opened = rolls::without_opening(text);

    let text = opened.trim_start_matches(|first: char| !first.is_alphanumeric() && !"<>≤≥-−+~$".contains(first));
    if !text.starts_with(|first: char| first.is_ascii_digit() || "<>≤≥-−".contains(first)) {
        return Vec::new();
    }
    let split = |(key, mark, words)| {
        // Before a mark, `3/4` is two rolls.
        if let (Some(_), &[low @ b'1'..=b'8', b'/', high]) = (mark, str::as_bytes(key))
            && low + 1 == high
        {
            return Some(Split { key, run: (i64::from(low - b'0'), i64::from(high - b'0')), mark, words });
        }
        let bands = Key::bands_of(key)?;
        let run = (bands.first()?.run()?.0, bands.last()?.run()?.1);
        bands.iter().all(|band| Band::run(band).is_some()).then_some(Split { key, run, mark, words })
    };
    partings(text).filter_map(split).collect()
}

/// Each place near the start where a key could end: what is before it, the mark there, and what follows.
pub fn partings(text: &str) -> impl Iterator<Item = (&str, Option<char>, &str)> {
    const LONGEST_KEY: usize = 24;
    let is_mark = |letter: char| MARKS.contains(&letter);
    let ends = text.char_indices().chain([(text.len(), ' ')]).take(LONGEST_KEY);
    ends.filter(move |&(_, letter)| letter.is_whitespace() || is_mark(letter)).filter_map(move |(end, _)| {
        let (key, rest) = (&text[..end], text[end..].trim_start());
        let mark = rest.chars().next().filter(|&mark| is_mark(mark));
        let after = mark.map_or(rest, |mark| &rest[mark.len_utf8()..]);
        // The dash of `1-2` and the point of `1.5` end nothing.
        let runs_on = after.starts_with(|first: char| first.is_ascii_digit())
            && mark.is_some_and(|mark| mark != ':' && mark != '=');
        let is_signed = runs_on && text[end..].starts_with(' ');
        let is_whole = key.ends_with(|last: char| last.is_alphanumeric() || "+%".contains(last))
            || (key.ends_with('-') && mark == Some(':'));
        let is_two_numbers = key.contains(' ') && key.split(' ').all(|word| word.parse::<u32>().is_ok());
        // Dots lead across a page, and `==` ends a highlight.
        let after =
            after.trim_start_matches(|letter| Some(letter) == mark && (letter == '=' || after.starts_with("...")));
        let words = after.strip_prefix(['>', ':', '.']).filter(|_| mark.is_some()).unwrap_or(after).trim_start();
        let words = words.strip_prefix("- ").or(words.strip_prefix("– ")).or(words.strip_prefix("— ")).unwrap_or(words);
        let parting = if is_signed { (key, None, rest) } else { (key, mark, words) };
        (is_whole && !is_two_numbers && (!runs_on || is_signed)).then_some(parting)
    })
}

/// The key that starts a line of plain text, such as `4–6: Rats`, and the words after it.
pub fn split_key(line: &str) -> Option<(&str, &str)> {
    splits(line).into_iter().rfind(|split| !split.words.is_empty()).map(|split| (split.key, split.words))
}

/// Entries whose keys follow one another.
pub struct Sequence {
    /// The index of each row's entry.
    pub members: Vec<usize>,
    /// A key and its words.
    pub rows: Vec<Vec<Cell>>,
    /// Only spaces part its keys from its words, and none is a range: `1 rope`, `2 torches`.
    pub may_be_amounts: bool,
}

/// Up to `most_between` other entries may stand between two rows. They join the row above.
pub fn sequences(entries: &[Cell], most_between: usize) -> Vec<Sequence> {
    let splits: Vec<Vec<Split<'_>>> = entries.iter().map(|entry| splits_or_worded(&entry.text)).collect();
    let mut sequences = Vec::new();
    let mut first = 0;
    while first < entries.len() {
        if let Some(sequence) = out_of_order(entries, &splits, first) {
            first += sequence.members.len();
            sequences.push(sequence);
            continue;
        }
        let members = members_from(first, &splits, most_between);
        first = members[members.len() - 1] + 1;
        sequences.extend(sequence(entries, &splits, members));
    }
    sequences
}

/// A table set in columns and read across them gives `1`, `11`, `2`, `12`.
fn out_of_order(entries: &[Cell], splits: &[Vec<Split<'_>>], first: usize) -> Option<Sequence> {
    splits[..first].last().is_none_or(Vec::is_empty).then_some(())?;
    let members: Vec<usize> = (first..entries.len()).take_while(|&index| !splits[index].is_empty()).collect();
    let start = |index: &usize| splits[*index][0].run.0;
    (members.len() > 5 && !members.is_sorted_by_key(start) && start(&first) < start(&(first + 1))).then_some(())?;
    let mut order = members.clone();
    order.sort_by_key(start);
    let sorted: Vec<Cell> = order.iter().map(|&index| entries[index].clone()).collect();
    let splits: Vec<_> = order.iter().map(|&index| splits[index].clone()).collect();
    let found = sequence(&sorted, &splits, (0..sorted.len()).collect())?;
    are_consecutive(found.rows.iter().map(|row| &row[0])).then_some(Sequence { members, ..found })
}

/// The rows of entries that are all one sequence.
pub fn one_sequence(entries: &[Cell]) -> Option<Vec<Vec<Cell>>> {
    sequences(entries, 0).pop().map(|sequence| sequence.rows).filter(|rows| rows.len() == entries.len())
}

/// Besides a key at the start, the rolls of `Odd (1, 3, 5): left`.
fn splits_or_worded(text: &str) -> Vec<Split<'_>> {
    let worded = || {
        let (label, words) = text.split_once("): ")?;
        let split = *splits(label.split_once('(')?.1).last().filter(|split| split.words.is_empty())?;
        Some(Split { mark: Some(':'), words, ..split })
    };
    let found = splits(text);
    if found.is_empty() { worded().into_iter().collect() } else { found }
}

fn leads_to(split: &Split<'_>, next: &[Split<'_>]) -> bool {
    // A d10 shows 10 as 0.
    next.iter().any(|next| follows(split.run.1, next.run.0) || (split.run.1, next.run.0) == (9, 0))
}

fn members_from(first: usize, splits: &[Vec<Split<'_>>], most_between: usize) -> Vec<usize> {
    let start = |index: usize| splits.get(index)?.first().map(|split| split.run.0);
    let joins = |from: usize, to: usize| {
        splits.get(to).is_some_and(|next| splits[from].iter().any(|split| leads_to(split, next)))
    };
    let mut members = vec![first];
    let counts_down = start(first + 1).is_some() && joins(first + 1, first) && !joins(first + 1, first + 2);
    while let Some(&last) = members.last().filter(|&&last| start(last).is_some()) {
        let ahead = (last + 1..splits.len()).take(most_between + 1);
        let mut ahead = ahead.take_while(|&next| next == last + 1 || start(next) != start(first));
        let is_next = |&next: &usize| {
            splits[last].iter().any(|split| split.run.1.checked_add(1).is_some_and(|after| start(next) == Some(after)))
        };
        // A gap or an overlap is a slip to report.
        let is_mistyped = |next: usize| start(next) > start(first) && start(next + 1) > start(last);
        let slipped = Some(last + 1).filter(|&next| start(next) > start(last) || is_mistyped(next));
        let next = match counts_down {
            true => ahead.find(|&next| joins(next, last)),
            false => ahead.clone().find(is_next).or(slipped).or_else(|| ahead.find(|&next| joins(last, next))),
        };
        let Some(next) = next else { break };
        members.push(next);
    }
    members
}

fn sequence(entries: &[Cell], splits: &[Vec<Split<'_>>], members: Vec<usize>) -> Option<Sequence> {
    let mut chosen: Vec<Split<'_>> = Vec::with_capacity(members.len());
    let mut slips = 0;
    for (place, &index) in members.iter().enumerate() {
        let next = members.get(place + 1).map_or(&[][..], |&next| &splits[next]);
        let mark = chosen.last().map(|above| above.mark);
        // `5 - 6 rats` is one roll or two, as its neighbours show.
        let worth = |split: &&Split<'_>| (leads_to(split, next), Some(split.mark) == mark, split.mark.is_some());
        let split = splits[index].iter().max_by_key(worth)?;
        let shares_end = split.run.0 < split.run.1 && next.iter().any(|next| next.run.0 == split.run.1);
        slips += usize::from(!next.is_empty() && !leads_to(split, next) && !shares_end);
        chosen.push(*split);
    }
    let row = |(place, split): (usize, &Split<'_>)| {
        let (index, entry) = (members[place], &entries[members[place]]);
        let mut words = entry.after(entry.text.len() - split.words.len());
        words.append(" ", &entries[index + 1..members.get(place + 1).copied().unwrap_or(index + 1)]);
        // In `6- fail`, `7-9 pay`, the dash is part of the key.
        let is_open = split.run.0 > 1
            && (place == 0 || place + 1 == chosen.len())
            && chosen
                .iter()
                .all(|other| std::ptr::eq(other, split) || other.mark != Some('-') && other.run.0 > split.run.1)
            && entry.text.split_once(split.key).is_some_and(|(_, rest)| rest.starts_with("- "));
        vec![Cell::plain(if is_open { format!("{}-", split.key) } else { split.key.to_owned() }, entry.span), words]
    };
    let rows: Vec<Vec<Cell>> = chosen.iter().enumerate().map(row).collect();
    let is_in_order =
        are_consecutive(rows.iter().map(|row| &row[0])) || (rows.len() > 2 + slips.min(1) && slips * 3 < rows.len());
    let is_unmarked = chosen.iter().all(|split| split.mark.is_none());
    // `1 success`, `2 successes`
    let unit =
        |split: &Split<'_>| words::of(split.words).next().map(|word| word.trim_end_matches(['e', 's']).to_owned());
    let has_one_unit = is_unmarked
        && unit(&chosen[0]).is_some_and(|unit| unit.len() > 2 && !unit.contains(char::is_numeric))
        && chosen.iter().all(|split| unit(split) == unit(&chosen[0]));
    let may_be_amounts =
        has_one_unit || (is_unmarked && rows.len() < 4 && chosen.iter().all(|split| split.run.0 == split.run.1));
    (is_in_order && rows.iter().any(|row| !row[1].is_empty())).then_some(Sequence { members, rows, may_be_amounts })
}

/// A cell in which an entry with this number runs on, as `4` does in `Ash 4. Oak`: what is before it, and its words.
pub fn cut_at(cell: &Cell, number: i64) -> Option<(Cell, Cell)> {
    let (text, digits) = (cell.text.as_str(), number.to_string());
    text.match_indices(&digits).find_map(|(at, _)| {
        let after = &text[at + digits.len()..];
        let words = after.strip_prefix(['.', ')', ':']).unwrap_or(after).strip_prefix(' ')?.trim_start();
        let before = cell.before(text[..at].trim_end_matches([' ', ',', ';']).len());
        ((at == 0 || text[..at].ends_with(' ')) && !words.is_empty())
            .then(|| (before, cell.after(text.len() - words.len())))
    })
}

/// The rows of a cell that holds a whole numbered list: `1. Ash 2. Oak 3. Elm 4. Yew`.
pub fn numbered_in(cell: &Cell) -> Option<Vec<Vec<Cell>>> {
    const MOST: i64 = 100;
    let mut rest = cut_at(cell, 1).filter(|_| cell.text.starts_with("1.") || cell.text.starts_with("1)"))?.1;
    let mut rows = Vec::new();
    for number in 1..=MOST {
        let key = Cell::plain(number.to_string(), cell.span);
        let Some((words, next)) = cut_at(&rest, number + 1) else {
            rows.push(vec![key, rest]);
            return (number > 3).then_some(rows);
        };
        rows.push(vec![key, words]);
        rest = next;
    }
    None
}

/// The rows of entries that end in their rolls, as `Rats (1–3)` and `Rats: 1–3` do, if some are ranges.
pub fn keyed_at_end(entries: &[Cell]) -> Option<Vec<Vec<Cell>>> {
    let row = |entry: &Cell| {
        let text = entry.text.trim_end_matches('.');
        let bracketed = text.strip_suffix([')', ']']).and_then(|rest| rest.rsplit_once(['(', '[']));
        let (words, key) =
            bracketed.or_else(|| [": ", " — ", " – ", " - "].iter().find_map(|mark| text.split_once(mark)))?;
        let key = rolls::without_opening(key.trim());
        Key::bands_of(key).map(|_| vec![Cell::plain(key, entry.span), entry.before(words.trim_end().len())])
    };
    let rows: Vec<Vec<Cell>> = entries.iter().map(row).collect::<Option<_>>()?;
    let keys = || rows.iter().map(|row| &row[0]);
    (are_consecutive(keys()) && super::grid::has_ranges(keys())).then_some(rows)
}
