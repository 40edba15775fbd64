//! Row keys in every spelling: `3`, `1–3`, `91–00`, `11,12`, `12+`, `2 or less`, `up to 300`.

use std::fmt;
use std::ops::Bound::{self, Excluded, Included, Unbounded};
use std::ops::RangeBounds;

use super::number::{self, DASHES};
use super::{Band, Key};
use crate::formula::Formula;
use crate::value::{Text, Value};

type MakeBand = fn(Value) -> Band;

const AT_MOST: MakeBand = |end| Band { low: Unbounded, high: Included(end) };
const UNDER: MakeBand = |end| Band { low: Unbounded, high: Excluded(end) };
const AT_LEAST: MakeBand = |end| Band { low: Included(end), high: Unbounded };
const OVER: MakeBand = |end| Band { low: Excluded(end), high: Unbounded };

const BEFORE: [(&[&str], MakeBand); 4] = [
    (&["<=", "=<", "≤", "up to", "at most"], AT_MOST),
    (&[">=", "=>", "≥", "at least"], AT_LEAST),
    (&["<", "under", "below", "less than", "fewer than"], UNDER),
    (&[">", "over", "above", "more than", "greater than"], OVER),
];
const AFTER: [(&str, MakeBand); 2] = [
    (
        "less lower fewer under below worse down weniger niedriger moins menos meno mniej minder mindre меньше менее ниже",
        AT_MOST,
    ),
    (
        "more higher greater over above up better mehr höher plus más mais più więcej meer mer больше более выше",
        AT_LEAST,
    ),
];
/// What stands before a word of `AFTER`.
const JOINTS: [&str; 13] = ["or", "and", "of", "eller", "&", "oder", "ou", "et", "o", "y", "lub", "или", "и"];
const RANGE_JOINTS: [&str; 13] =
    ["to", "through", "thru", "...", "..", "…", "~", "〜", "～", "bis", " à ", " a ", " al "];

impl Key {
    /// Bands such as `up to 700` are left open.
    pub fn read(text: &Text) -> Key {
        Key::bands_of(text).map_or_else(|| Key::Text(text.clone()), Key::Numbers)
    }

    /// The numbers that a text spells, if it does.
    pub fn bands_of(text: &str) -> Option<Vec<Band>> {
        if let Some((low, high)) = plain_run(text) {
            return Some(vec![Band::whole(low, high)]);
        }
        if !could_be_numbers(text) {
            return None;
        }
        // Obsidian sets `$2-4$` as mathematics.
        let text = text.strip_prefix('$').and_then(|rest| rest.strip_suffix('$')).unwrap_or(text);
        if let Some(number) = end(text) {
            return Some(match two_in_a_row(text) {
                Some((first, second)) => vec![Band::whole(first, second)],
                None => vec![Band::only(number)],
            });
        }
        let text = number::without_footnote(text).trim_end_matches([':', '.']).to_lowercase();
        let text = text.strip_suffix(')').map_or(&*text, |inside| inside.trim_start_matches('(')).trim();
        if let Some(band) = band(text) {
            return Some(vec![band]);
        }
        let parts =
            text.split([',', ';', '&']).flat_map(|part| part.split(" or ")).flat_map(|part| part.split(" and "));
        parts.map(|part| band(part.trim())).collect()
    }

    pub fn covers(&self, value: &Value) -> bool {
        match (self, value) {
            (Key::Numbers(bands), Value::Int(_) | Value::Big(_)) => bands.iter().any(|band| band.contains(value)),
            // A key's own spelling finds its row.
            (Key::Numbers(bands), Value::Text(text)) => Key::bands_of(text).is_some_and(|spelt| {
                let agree = |spelt: &Bound<Value>, closed: &Bound<Value>| *spelt == Unbounded || spelt == closed;
                spelt.len() == bands.len()
                    && spelt.iter().zip(bands).all(|(a, b)| agree(&a.low, &b.low) && agree(&a.high, &b.high))
            }),
            (Key::Text(key), Value::Text(text)) => same_words(key, text),
            (Key::Text(key), Value::Bool(_)) => same_words(key, &value.to_string()),
            (Key::Text(key), Value::Formula(formula)) => Formula::parse(key).is_ok_and(|key| key == **formula),
            (Key::Text(key), Value::None) => key.chars().all(|letter| DASHES.contains(&letter)),
            _ => false,
        }
    }

    /// Empty for a text key.
    pub fn bands(&self) -> &[Band] {
        match self {
            Key::Numbers(bands) => bands,
            Key::Text(_) => &[],
        }
    }

    /// Its number, if it is just one.
    pub fn single(&self) -> Option<&Value> {
        match self.bands() {
            [Band { low: Included(low), high: Included(high) }] if low == high => Some(low),
            _ => None,
        }
    }

    /// The whole numbers covered, as inclusive runs. An open end is `i64::MIN` or `i64::MAX`.
    pub fn runs(&self) -> impl Iterator<Item = (i64, i64)> + '_ {
        self.bands().iter().filter_map(Band::run)
    }
}

/// `7` or `4-6`. Nearly every key is so, and every cell of every table is tried as one.
pub(super) fn plain_run(text: &str) -> Option<(i64, i64)> {
    let whole = |digits: &str| {
        digits.parse::<u32>().ok().filter(|&number| number > 0 && !digits.starts_with('+')).map(i64::from)
    };
    if text.len() > 12 {
        return None;
    }
    let (low, high) = text.split_once(['-', '–']).unwrap_or((text, text));
    Some((whole(low)?, whole(high)?)).filter(|(low, high)| low <= high)
}

/// Rules out most words and dice at a glance.
fn could_be_numbers(text: &str) -> bool {
    let is_opening =
        |opening: &&str| text.get(..opening.len()).is_some_and(|start| start.eq_ignore_ascii_case(opening));
    text.len() <= 200
        && (!text.starts_with(char::is_alphabetic)
            || BEFORE.iter().any(|(openings, _)| openings.iter().any(is_opening)))
        && text.contains(char::is_numeric)
        && !text.as_bytes().windows(2).any(|pair| matches!(pair, [b'd' | b'D', b'0'..=b'9']))
}

pub(super) fn same_words(a: &str, b: &str) -> bool {
    a.eq_ignore_ascii_case(b) || (!a.is_ascii() && a.to_lowercase() == b.to_lowercase())
}

/// `111,112` lists two rolls of a d666, though it looks like thousands.
fn two_in_a_row(text: &str) -> Option<(i64, i64)> {
    let (first, second) = text.split_once(',')?;
    let (first, second) = (first.parse::<i64>().ok()?, second.parse::<i64>().ok()?);
    (first > 100 && second - 1 == first).then_some((first, second))
}

fn band(text: &str) -> Option<Band> {
    if let Some(number) = end(text) {
        return Some(Band::only(number));
    }
    for (words, make) in BEFORE {
        if let Some(rest) = words.iter().find_map(|word| text.strip_prefix(word)) {
            return end(rest.trim()).map(make);
        }
    }
    for (words, make) in AFTER.into_iter().filter(|_| text.ends_with(char::is_alphabetic)) {
        if let Some(rest) = words.split(' ').find_map(|word| text.strip_suffix(word)) {
            let rest = JOINTS.iter().find_map(|joint| rest.trim_end().strip_suffix(joint))?;
            return end(rest.trim()).map(make);
        }
    }
    if let Some(rest) = text
        .strip_suffix(['+', '~', '〜', '～'])
        .or_else(|| text.strip_suffix("以上"))
        .or_else(|| text.strip_suffix("이상"))
    {
        let start = end(rest.trim()).map(AT_LEAST);
        return start.or_else(|| Some(Band { high: Unbounded, ..range(rest)? }));
    }
    if let Some(rest) =
        text.strip_suffix(DASHES).or_else(|| text.strip_suffix("以下")).or_else(|| text.strip_suffix("이하"))
    {
        return end(rest.trim()).map(AT_MOST);
    }
    range(text)
}

fn range(text: &str) -> Option<Band> {
    // The first character may be a sign.
    let after_sign = text.chars().next()?.len_utf8();
    // Setting up a search costs more than ruling it out.
    let could_hold = |joint: &&&str| joint.bytes().all(|byte| text.as_bytes().contains(&byte));
    let (low, high) =
        RANGE_JOINTS.iter().filter(could_hold).find_map(|joint| text.split_once(joint)).or_else(|| {
            let at = after_sign + text[after_sign..].find(DASHES)?;
            let high = text[at..].strip_prefix(DASHES)?;
            // `4--5` is a typed en dash, but `-5--4` ends below zero.
            let high = if text.starts_with(DASHES) { high } else { high.trim_start_matches('-') };
            Some((&text[..at], high))
        })?;
    let (low, high) = (low.trim(), high.trim());

    let in_percent = high.ends_with('%') && !low.ends_with('%');
    let first = if in_percent { number::read(&format!("{low}%"))? } else { number::read(without_ordinal(low))? };
    let last = end(high)?;
    let (low, high) = if first <= last { (first, last) } else { (last, first) };
    Some(Band { low: Included(low), high: Included(high) })
}

/// One number of a key. Percentile dice show 100 as `00`.
fn end(text: &str) -> Option<Value> {
    match text {
        "00" => Some(Value::Int(100)),
        "000" => Some(Value::Int(1000)),
        _ => number::read(without_ordinal(text)),
    }
}

fn without_ordinal(text: &str) -> &str {
    ["st", "nd", "rd", "th"].iter().find_map(|ending| text.strip_suffix(ending)).unwrap_or(text)
}

fn value_of(bound: &Bound<Value>) -> Option<&Value> {
    match bound {
        Included(value) | Excluded(value) => Some(value),
        Unbounded => None,
    }
}

/// The end of the band that starts where this end stops.
pub(super) fn beyond(bound: &Bound<Value>) -> Bound<Value> {
    match bound.clone() {
        Included(value) => Excluded(value),
        Excluded(value) => Included(value),
        Unbounded => Unbounded,
    }
}

/// Makes `up to 700` start where `up to 300` stops, and `10+` stop where `15+` starts.
pub(super) fn close_bands<'a>(keys: impl IntoIterator<Item = &'a mut Key>) {
    let mut bands: Vec<&mut Band> = Vec::new();
    for key in keys {
        if let Key::Numbers(of_key) = key {
            bands.extend(of_key);
        }
    }
    if bands.iter().all(|band| band.low != Unbounded && band.high != Unbounded) {
        return;
    }
    let sorted = |end: fn(&Band) -> &Bound<Value>| {
        let mut ends: Vec<_> = bands.iter().map(|band| end(band).clone()).filter(|end| *end != Unbounded).collect();
        ends.sort_by(|a, b| value_of(a).cmp(&value_of(b)));
        ends
    };
    let (lows, highs) = (sorted(|band| &band.low), sorted(|band| &band.high));
    for band in bands {
        if band.low == Unbounded {
            let below = highs.partition_point(|high| value_of(high) < value_of(&band.high));
            band.low = highs[..below].last().map_or(Unbounded, beyond);
        } else if band.high == Unbounded {
            let above = lows.partition_point(|low| value_of(low) <= value_of(&band.low));
            band.high = lows.get(above).map_or(Unbounded, beyond);
        }
    }
}

impl RangeBounds<Value> for Band {
    fn start_bound(&self) -> Bound<&Value> {
        self.low.as_ref()
    }

    fn end_bound(&self) -> Bound<&Value> {
        self.high.as_ref()
    }
}

impl Band {
    pub fn only(number: Value) -> Band {
        Band { low: Included(number.clone()), high: Included(number) }
    }

    /// `i64::MIN` and `i64::MAX` leave an end open.
    pub fn whole(low: i64, high: i64) -> Band {
        let end = |number: i64, open: i64| if number == open { Unbounded } else { Included(Value::Int(number)) };
        Band { low: end(low, i64::MIN), high: end(high, i64::MAX) }
    }

    /// The whole numbers in it, if there are any.
    pub fn run(&self) -> Option<(i64, i64)> {
        let floor = |value: &Value| value.as_int().or_else(|| i64::try_from(value.as_ratio()?.floor()).ok());
        let ceil = |value: &Value| value.as_int().or_else(|| i64::try_from(value.as_ratio()?.ceil()).ok());
        let low = match &self.low {
            Included(value) => ceil(value)?,
            Excluded(value) => floor(value)?.checked_add(1)?,
            Unbounded => i64::MIN,
        };
        let high = match &self.high {
            Included(value) => floor(value)?,
            Excluded(value) => ceil(value)?.checked_sub(1)?,
            Unbounded => i64::MAX,
        };
        (low <= high).then_some((low, high))
    }

    /// What two bands have in common.
    pub(super) fn meet(&self, other: &Band) -> Option<Band> {
        let is_open = |end: &Bound<Value>| matches!(end, Excluded(_));
        let low = [&self.low, &other.low].into_iter().max_by_key(|end| (value_of(end), is_open(end)))?;
        let highs = [&self.high, &other.high].into_iter();
        let high = highs.min_by_key(|end| (**end == Unbounded, value_of(end), !is_open(end)))?;
        let is_empty = match (value_of(low), value_of(high)) {
            (Some(first), Some(last)) => first > last || (first == last && (is_open(low) || is_open(high))),
            _ => false,
        };
        (!is_empty).then(|| Band { low: low.clone(), high: high.clone() })
    }
}

/// A spelling that reads back the same among the same neighbours.
impl fmt::Display for Band {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.low, &self.high) {
            (Included(low), Included(high)) if low == high => write!(f, "{low}"),
            (Included(low), Included(high)) if *low < Value::Int(0) => write!(f, "{low} to {high}"),
            (Included(low), Included(high)) => write!(f, "{low}–{high}"),
            (Unbounded, Included(high)) => write!(f, "{high} or less"),
            (Included(low), Unbounded) => write!(f, "{low} or more"),
            (_, Included(high)) => write!(f, "up to {high}"),
            (Included(low), _) => write!(f, "at least {low}"),
            (_, Excluded(high)) => write!(f, "under {high}"),
            (Excluded(low), _) => write!(f, "over {low}"),
            (Unbounded, Unbounded) => f.write_str("any"),
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Key::Text(text) => f.write_str(text),
            Key::Numbers(bands) => f.write_str(&bands.iter().map(Band::to_string).collect::<Vec<_>>().join(", ")),
        }
    }
}
