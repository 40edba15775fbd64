//! Numbers as tables print them: `1,200`, `1 000`, `+1`, `−2`, `12%`, `1/2`, `1½`, `2.5`.

use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use crate::value::Value;

pub const DASHES: [char; 7] = ['-', '–', '—', '−', '‑', '‒', '‐'];
const LONGEST: usize = 200;
const FRACTIONS: [(char, u8, u8); 10] = [
    ('½', 1, 2),
    ('⅓', 1, 3),
    ('⅔', 2, 3),
    ('¼', 1, 4),
    ('¾', 3, 4),
    ('⅕', 1, 5),
    ('⅙', 1, 6),
    ('⅛', 1, 8),
    ('⅜', 3, 8),
    ('⅝', 5, 8),
];

pub fn read(text: &str) -> Option<Value> {
    if let Ok(whole) = text.parse::<i64>() {
        return Some(Value::Int(whole));
    }
    let (negative, text) = match text.strip_prefix(DASHES) {
        Some(rest) => (true, rest),
        None => (false, text.strip_prefix('+').unwrap_or(text)),
    };
    if text.len() > LONGEST || !text.starts_with(|first: char| first.is_numeric() || first == '.') {
        return None;
    }
    let size = match text.strip_suffix('%') {
        Some(percent) => unsigned(percent.trim_end())? / RBig::from(100),
        None => unsigned(text)?,
    };
    Some(if negative { -size } else { size }.into())
}

/// Without the stars, daggers and raised digits that point to a footnote.
pub fn without_footnote(text: &str) -> &str {
    text.trim_end_matches(|last| "*†‡⁰¹²³⁴⁵⁶⁷⁸⁹".contains(last)).trim_end()
}

fn unsigned(text: &str) -> Option<RBig> {
    if let Some(&(sign, above, below)) = FRACTIONS.iter().find(|(sign, ..)| text.ends_with(*sign)) {
        let units = text[..text.len() - sign.len_utf8()].trim_end();
        let units = if units.is_empty() { IBig::ZERO } else { whole(units)? };
        return Some(RBig::from(units) + RBig::from_parts(above.into(), below.into()));
    }
    if let Some((above, below)) = text.split_once(['/', '⁄']) {
        let (units, above) = above.split_once(' ').unwrap_or(("0", above));
        return Some(RBig::from(whole(units)?) + fraction(digits(above)?, digits(below)?)?);
    }
    let Some((units, decimals)) = text.split_once('.') else { return whole(text).map(RBig::from) };
    let units = if units.is_empty() { IBig::ZERO } else { whole(units)? };
    Some(RBig::from(units) + RBig::from_parts(digits(decimals)?.into(), UBig::from(10u8).pow(decimals.len())))
}

/// `2/6` is a chance, but `20/60` is a pair of ranges, which must not turn into a third.
fn fraction(above: UBig, below: UBig) -> Option<RBig> {
    if below == UBig::ZERO {
        return None;
    }
    let of_a_die = above <= below && matches!(u8::try_from(&below), Ok(..=12 | 20 | 36 | 100));
    let value = RBig::from_parts(above.into(), below.clone());
    (of_a_die || *value.denominator() == below).then_some(value)
}

fn whole(text: &str) -> Option<IBig> {
    let groups: Vec<&str> = text.split([',', ' ', '\u{a0}', '\u{2009}', '\u{202f}']).collect();
    let in_thousands = (1..=3).contains(&groups[0].len()) && groups[1..].iter().all(|group| group.len() == 3);
    (groups.len() == 1 || in_thousands).then(|| digits(&groups.concat()).map(IBig::from))?
}

fn digits(text: &str) -> Option<UBig> {
    text.bytes().all(|byte| byte.is_ascii_digit()).then(|| text.parse().ok())?
}
