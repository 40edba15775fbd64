//! Outcomes gathered into as many bars as a chart has room for.

use super::Odds;
use crate::names::with_commas;
use crate::value::{Arithmetic, Value};

/// Where there are too many outcomes, each end is gathered up to this chance.
const THIN_END: f64 = 0.0005;

#[derive(Clone, Debug, PartialEq)]
pub struct Bar {
    /// `7`, `10–14` or `accepts`.
    pub label: String,
    pub share: f64,
    /// The chances of this bar or a higher one, and of this or a lower; `None` unless every outcome is a number.
    pub at_least_and_most: Option<(f64, f64)>,
}

type Shares<'a> = &'a [(Value, f64)];

impl Odds {
    /// The outcomes in at most `most` bars, for any chart: long runs of numbers are binned, and of other outcomes the rarest are gathered in one bar.
    pub fn bars(&self, most: usize) -> Vec<Bar> {
        let (shares, most) = (self.shares(), most.max(4));
        if !self.is_numeric() {
            return commonest(&shares, most);
        }
        let groups = if shares.len() <= most { shares.chunks(1).collect() } else { binned(&shares, most) };
        let mut bars: Vec<Bar> = groups.into_iter().map(|group| bar(span_label(group), group)).collect();
        // Each is summed from its own end, so that a tiny chance is not lost in a subtraction.
        let mut at_least = 0.0;
        for bar in bars.iter_mut().rev() {
            at_least += bar.share;
            bar.at_least_and_most = Some((at_least.min(1.0), 0.0));
        }
        let mut at_most = 0.0;
        for bar in &mut bars {
            at_most += bar.share;
            bar.at_least_and_most.iter_mut().for_each(|both| both.1 = at_most.min(1.0));
        }
        bars
    }
}

fn bar(label: String, group: Shares<'_>) -> Bar {
    Bar { label, share: group.iter().map(|(_, share)| share).sum(), at_least_and_most: None }
}

/// `7` or `10–14`.
pub fn span_label(group: Shares<'_>) -> String {
    match group {
        [(first, _), .., (last, _)] if *first < Value::Int(0) => format!("{first} to {last}"),
        [(first, _), .., (last, _)] => format!("{first}–{last}"),
        _ => group.iter().map(|(only, _)| only.to_string()).collect(),
    }
}

fn commonest(shares: Shares<'_>, most: usize) -> Vec<Bar> {
    let mut places: Vec<usize> = (0..shares.len()).collect();
    places.sort_by(|a, b| shares[*b].1.total_cmp(&shares[*a].1));
    let rare = places.split_off(if shares.len() <= most { shares.len() } else { most - 1 });
    places.sort_unstable();
    let mut bars: Vec<Bar> =
        places.into_iter().map(|place| bar(shares[place].0.to_string(), &shares[place..=place])).collect();
    if !rare.is_empty() {
        let share = rare.iter().map(|place| shares[*place].1).sum();
        bars.push(Bar { label: format!("{} others", with_commas(rare.len())), share, at_least_and_most: None });
    }
    bars
}

/// Numbers in order, in at most `most` (4 or more) groups: the two thin ends, and between them bins of one round width.
pub fn binned(shares: Shares<'_>, most: usize) -> Vec<Shares<'_>> {
    let thin = |ends: &mut dyn Iterator<Item = &(Value, f64)>| {
        let mut total = 0.0;
        let is_thin = |(_, share): &&(Value, f64)| {
            total += share;
            total < THIN_END
        };
        ends.take_while(is_thin).count()
    };
    let (low, rest) = shares.split_at(thin(&mut shares.iter()).min(shares.len() - 1));
    let (middle, high) = rest.split_at(rest.len() - thin(&mut rest.iter().rev()).min(rest.len() - 1));
    let room = most - usize::from(!low.is_empty()) - usize::from(!high.is_empty());
    let bins: Vec<Shares<'_>> = if middle.len() <= room {
        middle.chunks(1).collect()
    } else {
        let bin_of = |value: &Value, width: &Value| Arithmetic::FloorDivide.apply(value, width).unwrap_or_default();
        let (first, last) = (&middle[0].0, &middle[middle.len() - 1].0);
        let fits = |width: &Value| {
            let bins = Arithmetic::Subtract.apply(&bin_of(last, width), &bin_of(first, width));
            bins.is_ok_and(|bins| bins < Value::Int(room as i64))
        };
        let powers =
            std::iter::successors(Some(Value::Int(1)), |power| Arithmetic::Multiply.apply(power, &10.into()).ok());
        let parts = [(1, 100), (1, 50), (1, 20)]
            .map(|(above, below)| Arithmetic::Divide.apply(&above.into(), &below.into()).unwrap_or_default());
        let mut widths = powers
            .take(60)
            .flat_map(|power| parts.clone().map(|part| Arithmetic::Multiply.apply(&part, &power).unwrap_or_default()));
        match widths.find(fits) {
            Some(width) => middle.chunk_by(|a, b| bin_of(&a.0, &width) == bin_of(&b.0, &width)).collect(),
            None => middle.chunks(middle.len().div_ceil(room)).collect(),
        }
    };
    std::iter::once(low).chain(bins).chain([high]).filter(|group| !group.is_empty()).collect()
}
