//! Tables that run on in a paragraph: `Roll d6: 1-2 rats, 3-5 bats, 6 cats`, or `Birds (d4): owl, crow, wren, gull`.

use std::ops::Range;

use super::{Source, lines, lists};
use crate::table::draw::{chance, is_common, unkeyed};
use crate::table::entries::{self, Split};
use crate::table::grid::{Grid, Origin, end_of, follows, start_of};
use crate::table::{Cell, die};

const LONGEST_PARAGRAPH: usize = 6_000;
const SEPARATORS: [char; 8] = [',', ';', '|', '·', '•', '/', '、', '，'];

pub fn grids(source: Source<'_>, bytes: Range<usize>) -> Vec<Grid> {
    let paragraphs = paragraphs(source, bytes).into_iter().filter(|paragraph| paragraph.len() < LONGEST_PARAGRAPH);
    let grids_in = |paragraph| {
        let mut grids = keyed(source, paragraph);
        let otherwise = || with_chances(source, paragraph).or_else(|| unkeyed(source, paragraph));
        grids.extend(grids.is_empty().then(otherwise).flatten());
        grids
    };
    paragraphs.flat_map(grids_in).collect()
}

fn paragraphs(source: Source<'_>, bytes: Range<usize>) -> Vec<&str> {
    let mut paragraphs: Vec<Range<usize>> = Vec::new();
    let mut is_open = false;
    for line in lines::of(&source.text[bytes]).map(lines::content) {
        let own = source.span_of(lines::without_bullet(line)).bytes();
        let is_label = line.starts_with("**") && !line[2..].starts_with(char::is_numeric);
        match paragraphs.last_mut() {
            _ if line.is_empty() => {}
            Some(last) if is_open && own.len() == line.len() && !is_label => last.end = own.end,
            _ => paragraphs.push(own),
        }
        is_open = !line.is_empty();
    }
    paragraphs.into_iter().map(|bytes| &source.text[bytes]).collect()
}

/// A number that could start an entry.
struct Start<'a> {
    /// With any bracket or emphasis that opens before it.
    at: usize,
    splits: Vec<Split<'a>>,
    /// Punctuation comes before it, or a mark after.
    is_set_off: bool,
    starts_line: bool,
}

fn starts(paragraph: &str) -> Vec<Start<'_>> {
    let start = |(digit, _): (usize, &str)| {
        let before = paragraph[..digit].trim_end_matches(['*', '_', '(', '[']);
        let is_word_start = before.is_empty()
            || before.ends_with(|last: char| last.is_whitespace() || last == '>' || ";|、，：".contains(last));
        let splits = if is_word_start { entries::splits(&paragraph[digit..]) } else { Vec::new() };
        let last = before.trim_end_matches(' ').chars().next_back();
        let is_set_off = before.ends_with("n a ")
            || last.is_none_or(|last| !last.is_alphanumeric() && !"-–+".contains(last))
            || before.ends_with("  ")
            || splits.iter().any(|split| {
                split.mark.is_some_and(|mark| mark != '.' || split.words.starts_with(char::is_alphabetic))
            });
        let starts_line = last.is_none_or(|last| last == '\n');
        (!splits.is_empty()).then_some(Start { at: before.len(), splits, is_set_off, starts_line })
    };
    paragraph.match_indices(|digit: char| digit.is_ascii_digit()).filter_map(start).collect()
}

fn keyed<'a>(source: Source<'a>, paragraph: &'a str) -> Vec<Grid> {
    let is_number = |part: &&str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let numbers_in = |line: &str| line.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(is_number).count();
    if !lines::of(paragraph).any(|line| numbers_in(line) > 1) {
        return Vec::new();
    }
    let starts = starts(paragraph);
    // A table out of a PDF keeps only its header: `d6 Find 1 rope 2 lamp`.
    let is_headed = die::mentions(paragraph).next().is_some_and(|first| first.bytes.start == 0);
    let mut grids = Vec::new();
    let mut first = 0;
    while first < starts.len() {
        let chain = chain_from(first, &starts);
        let is_range = |&index: &usize| starts[index].splits.iter().any(|split| split.run.0 < split.run.1);
        let is_table = (chain.len() > 2 || chain.len() == 2 && chain.iter().any(is_range))
            && chain.iter().filter(|&&index| !starts[index].starts_line).count() * 3 >= chain.len()
            && (chain.iter().filter(|&&index| starts[index].is_set_off).count() * 4 >= chain.len() * 3
                || is_headed && chain.len() > 3);
        let places: Vec<usize> = chain.iter().map(|&index| starts[index].at).collect();
        let grid = is_table.then(|| grid(source, paragraph, &places)).flatten();
        first = if grid.is_some() { chain[chain.len() - 1] } else { first } + 1;
        grids.extend(grid);
    }
    grids
}

/// The starts that count on from one that could be a table's first.
fn chain_from(first: usize, starts: &[Start<'_>]) -> Vec<usize> {
    const MOST_BETWEEN: usize = 8;
    let mut chain = vec![first];
    let opens = |start: &Start<'_>| start.splits.iter().any(|split| split.run.0 <= 3 || split.run.0 == 11);
    while let Some(&last) = chain.last().filter(|_| opens(&starts[first])) {
        // The longest key is tried first, so that the 3 of `1-3` starts nothing.
        let next = starts[last].splits.iter().rev().find_map(|split| {
            let listed = starts[last].splits.iter().rfind(|longer| longer.key.contains(" or "));
            let key_end = starts[last].at + split.key.len().max(listed.map_or(0, |listed| listed.key.len()));
            let ahead = (last + 1..starts.len()).take(MOST_BETWEEN).filter(|&next| starts[next].at > key_end);
            let mut following =
                ahead.filter(|&next| starts[next].splits.iter().any(|next| follows(split.run.1, next.run.0)));
            following.clone().find(|&next| starts[next].is_set_off).or_else(|| following.next())
        });
        let Some(next) = next else { break };
        chain.push(next);
    }
    chain
}

fn grid<'a>(source: Source<'a>, paragraph: &'a str, places: &[usize]) -> Option<Grid> {
    let last = places[places.len() - 1];
    let (before, entries) = (&paragraph[..places[0]], &paragraph[places[0]..last]);
    let mut rest = paragraph[last..].lines().next()?;
    // An aside in brackets is left to its sentence, unless it names its own die.
    if paragraph[..last].matches('(').count() > paragraph[..last].matches(')').count() {
        before.rsplit_once('(').filter(|(_, aside)| die::is_mentioned(aside))?;
        rest = rest.split_once(')')?.0;
    }
    // The last entry ends with its sentence, unless the others run to several.
    let full_stop = |text: &str| {
        text.match_indices(". ").map(|(at, _)| at + 1).find(|&at| text[..at].contains(char::is_alphabetic))
    };
    let are_long = entries.trim_end().ends_with('.')
        && places.windows(2).any(|ends| full_stop(paragraph[ends[0]..ends[1]].trim_end()).is_some());
    let end = last + full_stop(rest).filter(|_| !are_long).unwrap_or(rest.len());
    let entry = |(index, &at): (usize, &usize)| {
        let mut words = paragraph[at..places.get(index + 1).copied().unwrap_or(end)].trim_end();
        for joint in ["<br>", "<br/>", "<br />", " on a", " On a", " on", " or", " and"] {
            words = words.strip_suffix(joint).unwrap_or(words).trim_end();
        }
        source.cell(words.trim_end_matches(SEPARATORS))
    };
    let cells: Vec<Cell> = places.iter().enumerate().map(entry).collect();
    let rows = entries::one_sequence(&cells).filter(|rows| rows.iter().all(|row| !row[1].is_empty()))?;
    // A line that holds nothing else, with a colon after each key or the keys of a common die, needs no die.
    let start = before.trim_end().strip_suffix("On a").map_or(before.len(), str::len);
    let is_common_die = start_of(&rows[0][0]) == Some(1)
        && end_of(&rows[rows.len() - 1][0]).is_some_and(|top| top > 4 && is_common(top));
    let opens_line = places[0] == 0 || before.trim_end_matches(' ').ends_with('\n');
    let is_alone = rows.len() > 2
        && (opens_line && is_common_die || places[0] == 0 && cells.iter().all(|cell| cell.text.contains(": ")));
    let origin = if is_alone { Origin::KeyedList } else { Origin::Sentence };
    Some(Grid { is_doubtful: !is_alone, ..Grid::new(source.span_of(&paragraph[start..end]), origin, None, rows) })
}

/// `Hoard: 2d6 sp; 50%: a gem; 5%: a map`
fn with_chances(source: Source<'_>, paragraph: &str) -> Option<Grid> {
    (paragraph.matches('%').nth(1).is_some() && paragraph.contains(';')).then_some(())?;
    let labelled = paragraph
        .split_once(':')
        .filter(|(label, _)| !label.contains(';') && chance(label.trim_matches('*')).is_none());
    let list = labelled.map_or(paragraph, |(_, list)| list.trim_start_matches(['*', '_'])).trim();
    let cells: Vec<Cell> = list.split(';').map(|entry| source.cell(entry.trim_end_matches('.'))).collect();
    Some(Grid::new(source.span_of(list), Origin::Sentence, None, lists::with_chances(&cells)?))
}

/// Short results parted by commas, which are a table only if there is one for each face of the die named before them.
fn unkeyed<'a>(source: Source<'a>, paragraph: &'a str) -> Option<Grid> {
    const LONGEST_RESULT: usize = 60;
    let in_bold = || Some(paragraph.split_at(paragraph.strip_prefix("**")?.find("**")? + 4));
    let (label, list) = paragraph
        .split_once([':', '\n'])
        .filter(|(label, _)| die::is_mentioned(label) || label.len() < 40 && !label.contains(','))
        .or_else(in_bold)
        .unwrap_or(("", paragraph));
    let list = list.trim_start_matches(['*', '_', ':']).trim().trim_end_matches('.');
    let cell = |result: &'a str| {
        let result = result.trim();
        source.cell(result.strip_prefix("or ").or(result.strip_prefix("and ")).unwrap_or(result))
    };
    let doubtful = |rows| Grid { is_doubtful: true, ..Grid::new(source.span_of(list), Origin::Sentence, None, rows) };
    // `rats (1-3), bats (4-5) or cats (6)`
    if list.ends_with(')') && die::is_mentioned(label) {
        let results = list.split_inclusive(')').map(|result| cell(result.trim_start_matches(SEPARATORS)));
        if let Some(rows) = entries::keyed_at_end(&results.collect::<Vec<_>>()) {
            return Some(doubtful(rows));
        }
    }
    let separator =
        [';', '|', '·', '•', ',', '/', '、'].into_iter().find(|&separator| list.matches(separator).count() > 2)?;
    let results: Vec<&str> = list.split(separator).map(str::trim).collect();
    let is_named = die::mentions(label).any(|mention| unkeyed::faces(&mention.formula, results.len()).is_some());
    if results.iter().any(|result| result.is_empty() || result.len() > LONGEST_RESULT)
        || !(is_named || results.len() > 5)
    {
        return None;
    }
    Some(doubtful(results.into_iter().map(|result| vec![cell(result)]).collect()))
}
