//! Dice named among words, and the totals that they can give.

use std::ops::Range;

use super::{Key, number, words};
use crate::dice::{Die, Term};
use crate::formula::Formula;
use crate::value::{Arithmetic, Value};

/// Whole numbers from the first to the second. An open end is `i64::MIN` or `i64::MAX`.
pub type Run = (i64, i64);

#[derive(Clone, Debug)]
pub struct Mention {
    pub formula: Formula,
    pub bytes: Range<usize>,
}

pub fn is_mentioned(text: &str) -> bool {
    (0..text.len()).any(|at| is_die_letter(text.as_bytes(), at))
}

fn is_die_letter(text: &[u8], at: usize) -> bool {
    match text[at..] {
        [b'd' | b'D', b'0'..=b'9' | b'%' | b'F' | b'(', ..] => true,
        // A bare `K20` is as often a room, so other letters need a count or a bracket. The others are `к`, `д` and `ק`.
        [b'w' | b'W' | b'k' | b'K' | b'T', b'0'..=b'9', ..]
        | [0xd0, 0xba | 0xb4, b'0'..=b'9', ..]
        | [0xd7, 0xa7, b'0'..=b'9', ..] => {
            matches!(text[..at], [.., b'0'..=b'9' | b'('])
        }
        [b'D', ..] => matches!(text[..at], [.., b'(', b'1'..=b'3'] | [.., b'o', b'l', b'l', b' ', b'1'..=b'3']),
        _ => false,
    }
}

/// `2W6` in German, `k20` in Polish, `T8` in Swedish, and `2D` where every die has six sides. `word` is in lower case.
fn foreign(word: &str) -> Option<Formula> {
    let (count, sides) = word.split_once(['w', 'k', 't', 'к', 'д', 'ק', 'n', 'd'])?;
    let sides = match sides {
        "" if !count.is_empty() && count.len() < 2 && word.ends_with(['d', 'w']) => "6",
        "00" => "100",
        sides => sides.trim_end_matches('s'),
    };
    // `K3` and `T5` are too often something else.
    let is_rare_die = word.contains('w') && ["2", "3", "5", "7", "30"].contains(&sides);
    let is_die = (is_rare_die || ["4", "6", "8", "10", "12", "20", "66", "100"].contains(&sides))
        && count.bytes().all(|byte| byte.is_ascii_digit());
    is_die.then(|| Formula::parse(&format!("{count}d{sides}")).ok())?
}

fn foreign_at(text: &str, start: usize) -> Option<Mention> {
    let word = text[start..].split(|letter: char| !letter.is_alphanumeric()).next()?;
    Some(Mention { formula: foreign(&word.to_lowercase())?, bytes: start..start + word.len() })
}

/// The dice in a heading or sentence, in order: `d6`, `2D6+1`, `d%`, `d8 + d12`.
pub fn mentions(text: &str) -> impl Iterator<Item = Mention> + '_ {
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            let letter = (from..text.len()).find(|&at| is_die_letter(text.as_bytes(), at))?;
            from = letter + 1;
            let start = text[..letter].trim_end_matches(|digit: char| digit.is_ascii_digit()).len();
            // Chinese and Japanese put no space before a die.
            if !text[..start].ends_with(|last: char| last.is_alphanumeric() && !words::is_unspaced(last))
                && let Some(mention) = mention_at(text, start).or_else(|| foreign_at(text, start))
            {
                from = mention.bytes.end;
                return Some(mention);
            }
        }
    })
}

/// Dice that only their setting shows to be dice: `W20`, `2D`, `two dice`, `a twenty-sided die`, `percentile dice`.
pub fn spelt_out(text: &str) -> impl Iterator<Item = Mention> + '_ {
    const DICE: [&str; 9] = ["dice", "dés", "würfel", "würfeln", "dados", "dadi", "кубика", "kostki", "kośćmi"];
    const NUMBERS: [(&str, u32); 9] = [
        ("one", 1),
        ("two pair deux zwei dos dois due два dwie dwiema", 2),
        ("three trois drei tres três tre три", 3),
        ("four", 4),
        ("six", 6),
        ("eight", 8),
        ("ten", 10),
        ("twelve", 12),
        ("twenty", 20),
    ];
    let number = |word: &str| {
        NUMBERS
            .iter()
            .find(|(names, _)| names.split(' ').any(|name| name.eq_ignore_ascii_case(word)))
            .map(|(_, number)| *number)
            .or_else(|| word.parse().ok())
    };
    let mut before = ["", ""];
    words::of(text).filter_map(move |word| {
        let [further, last] = std::mem::replace(&mut before, ["", word]);
        before[0] = last;
        let count = |word: &str| number(word).filter(|count| (1..=4).contains(count));
        let is = |name: &str| word.eq_ignore_ascii_case(name);
        let formula = if is("percentile") || is("percentiles") {
            plain(100)?
        } else if is("sided") {
            Formula::Dice(Term::plain(
                count(further).unwrap_or(1),
                number(last).filter(|sides| (2..=100).contains(sides))?,
            ))
        } else if DICE.into_iter().any(is) {
            Formula::Dice(Term::plain(count(if last == "of" { further } else { last })?, 6))
        } else if word.len() < 19 && word.contains(['Ｄ', 'ｄ']) {
            let narrow = |letter: char| char::from_u32((letter as u32).checked_sub(0xfee0)?);
            foreign(&word.chars().map(narrow).collect::<Option<String>>()?.to_lowercase())?
        } else if word.len() > 6 || !word.contains(|digit: char| digit.is_ascii_digit()) {
            return None;
        } else if word.starts_with(['d', 'D']) {
            foreign(&format!("{}{}", count(last).filter(|count| *count > 1)?, word.to_lowercase()))?
        } else {
            foreign(&word.to_lowercase()).filter(|_| !is_mentioned(word))?
        };
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        Some(Mention { formula, bytes: start..start + word.len() })
    })
}

/// The dice in the words around a table, however they are written. A bare `K20` is as often a room.
pub fn named(text: &str) -> impl Iterator<Item = Mention> + '_ {
    let is_die = |mention: &Mention| {
        let word = &text[mention.bytes.clone()];
        !word.starts_with(['K', 'T', 'N', 'W', 'n', 't']) || word.len() > 4 || words::ROLLING.is_in(text)
    };
    mentions(text).chain(spelt_out(text).filter(is_die))
}

pub fn first_in(text: &str) -> Option<Formula> {
    mentions(text).next().map(|mention| mention.formula)
}

/// The longest formula that starts here.
fn mention_at(text: &str, start: usize) -> Option<Mention> {
    const MOST_TERMS: usize = 6;
    let word_end = |from: usize| {
        let word = text[from..].split(|letter: char| !letter.is_ascii_alphanumeric() && !"%!".contains(letter)).next();
        let word = word.unwrap_or_default();
        if let Some(sides) = text[from + word.len()..].strip_prefix('(').filter(|_| word.ends_with(['d', 'D'])) {
            return sides.find(')').map_or(from, |close| from + word.len() + close + 2);
        }
        from + word.len()
    };
    let mut ends = vec![word_end(start)];
    while let Some(&end) = ends.last().filter(|_| ends.len() < MOST_TERMS) {
        // A dash with spaces round it is punctuation.
        let rest = &text[end..];
        let next = rest
            .strip_prefix(['-', '−', '–'])
            .or_else(|| rest.trim_start().strip_prefix(['+', '*', '×']).map(str::trim_start));
        let Some(next) =
            next.filter(|next| next.starts_with(|first: char| first.is_ascii_digit() || "dD".contains(first)))
        else {
            break;
        };
        ends.push(word_end(text.len() - next.len()));
    }
    ends.into_iter().rev().find_map(|end| {
        // A `!` with no more to come ends a sentence, unless the die stands alone.
        let alone = start == 0 && end == text.len();
        let written = if alone { text } else { text[start..end].trim_end_matches('!') };
        // The `s` of `two d6s` is no modifier.
        let formula =
            Formula::parse(written.trim_end_matches('s')).ok().filter(|formula| formula.first_term().is_some())?;
        Some(Mention { formula, bytes: start..start + written.len() })
    })
}

pub fn plain(sides: i64) -> Option<Formula> {
    let sides = u32::try_from(sides).ok().filter(|sides| (1..=crate::limits::SIDES).contains(sides))?;
    Some(Formula::Dice(Term::plain(1, sides)))
}

pub fn digits(count: u8) -> Formula {
    Formula::Dice(Term { die: Die::Digits(count), ..Term::plain(1, 6) })
}

/// The dice for a range such as `2-8`: several alike if they fit (2d4), else one die and a constant (1d6+1).
pub fn range_as_dice(text: &str) -> Option<Formula> {
    let bands = Key::bands_of(number::without_footnote(text))?;
    let [band] = &bands[..] else { return None };
    let (low, high) = band.run().filter(|&(low, high)| 0 <= low && low < high && high < 1_000_000)?;
    let is_common = |sides: i64| [2, 3, 4, 6, 8, 10, 12, 20, 100].contains(&sides);
    if low > 0 && high % low == 0 && (low == 1 || is_common(high / low)) {
        return Some(Formula::Dice(Term::plain(low as u32, (high / low) as u32)));
    }
    let die = plain(high - low + 1).filter(|_| is_common(high - low + 1))?;
    Formula::combine(Arithmetic::Add, die, Formula::Number(Value::Int(low - 1))).ok()
}

/// Every total that a formula can give, in order. `None` if they are not whole numbers, or are too scattered to list.
pub fn totals(formula: &Formula) -> Option<Vec<Run>> {
    const MOST: usize = 20_000;
    let (operator, sides) = match formula {
        Formula::Number(number) => return number.as_int().map(|number| vec![(number, number)]),
        Formula::Dice(term) => return term_totals(term),
        Formula::Combined(operator, sides) => (*operator, sides),
    };
    let (left, right) = (totals(&sides.0)?, totals(&sides.1)?);
    if let (Arithmetic::Add | Arithmetic::Subtract, &[(a, b)], &[(c, d)]) = (operator, &left[..], &right[..]) {
        let (c, d) = if operator == Arithmetic::Add { (c, d) } else { (d.checked_neg()?, c.checked_neg()?) };
        return Some(vec![(a.checked_add(c)?, if b == i64::MAX { b } else { b.checked_add(d)? })]);
    }
    let each = |runs: &[Run]| runs.iter().flat_map(|&(low, high)| low..=high).take(MOST + 1).collect::<Vec<_>>();
    let (left, right) = (each(&left), each(&right));
    if left.len() * right.len() > MOST {
        return None;
    }
    let pairs = left.iter().flat_map(|a| right.iter().map(move |b| (Value::Int(*a), Value::Int(*b))));
    let totals = pairs.map(|(a, b)| operator.apply(&a, &b).ok()?.as_int().map(|total| (total, total)));
    totals.collect::<Option<_>>().map(merged)
}

fn term_totals(term: &Term) -> Option<Vec<Run>> {
    if let (Die::Digits(digits), 1) = (term.die, term.count) {
        let tens =
            |starts: Vec<i64>| starts.iter().flat_map(|start| (1..=6).map(move |face| (start + face) * 10)).collect();
        let starts = (1..digits).fold(vec![0], |starts, _| tens(starts));
        return Some(starts.into_iter().map(|start| (start + 1, start + 6)).collect());
    }
    let (low, high) = term.bounds();
    Some(vec![(low.unwrap_or(i64::MIN), high.unwrap_or(i64::MAX))])
}

/// In order, with runs that touch or overlap joined.
pub fn merged(mut runs: Vec<Run>) -> Vec<Run> {
    runs.sort_unstable();
    runs.dedup_by(|next, run| {
        let touches = next.0 <= run.1.saturating_add(1);
        if touches {
            run.1 = run.1.max(next.1);
        }
        touches
    });
    runs
}

/// The numbers of `wanted` that are not in `covered`. Both are merged.
pub fn missing(wanted: &[Run], covered: &[Run]) -> Vec<Run> {
    let mut gaps = Vec::new();
    for &(low, high) in wanted {
        let mut next = Some(low);
        let first = covered.partition_point(|run| run.1 < low);
        for &(start, end) in covered[first..].iter().take_while(|run| run.0 <= high) {
            gaps.extend(next.filter(|&next| next < start).map(|next| (next, start - 1)));
            next = end.checked_add(1);
        }
        gaps.extend(next.filter(|&next| next <= high).map(|next| (next, high)));
    }
    gaps
}

/// The lowest and highest of merged runs.
pub fn extent(runs: &[Run]) -> Option<Run> {
    Some((runs.first()?.0, runs.last()?.1))
}

/// How many numbers there are in merged runs.
pub fn size(runs: &[Run]) -> i64 {
    runs.iter().map(|run| run.1.saturating_sub(run.0).saturating_add(1)).fold(0, i64::saturating_add)
}
