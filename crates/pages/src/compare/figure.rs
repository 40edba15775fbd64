//! One number in a comparison, and how far it can be trusted.

use houserule_rules::{Method, Odds, RBig, UBig};

use crate::words::{decimal, percent};

/// A longer fraction would bury the page.
const MOST_DIGITS: usize = 400;

/// A chance or a mean, or the difference between two.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    pub value: f64,
    /// `None` if it was simulated, or depends on a tail that was cut.
    pub exact: Option<RBig>,
    /// The 95% interval of what was simulated.
    pub interval: Option<(f64, f64)>,
    pub is_chance: bool,
    pub is_difference: bool,
}

pub(super) fn ratio(weight: UBig, odds: &Odds) -> RBig {
    RBig::from_parts(weight.into(), odds.denominator())
}

impl Figure {
    pub(super) fn chance(weight: UBig, odds: &Odds) -> Figure {
        let chance = ratio(weight, odds);
        let value = chance.to_f64().value();
        let exact = (odds.method == Method::Exact && odds.cut().is_zero()).then_some(chance);
        Figure { value, exact, interval: odds.interval(value), is_chance: true, is_difference: false }
    }

    pub(super) fn mean(odds: &Odds) -> Option<Figure> {
        let mean = odds.mean()?;
        let value = mean.value.to_f64().value();
        let interval = odds.mean_margin().map(|margin| (value - margin, value + margin));
        let exact = mean.is_exact.then_some(mean.value);
        Some(Figure { value, exact, interval, is_chance: false, is_difference: false })
    }

    /// Its interval holds 0 just when the two figures' intervals overlap.
    pub(super) fn minus(&self, other: &Figure) -> Figure {
        let ends = |figure: &Figure| figure.interval.unwrap_or((figure.value, figure.value));
        let (own, others) = (ends(self), ends(other));
        let exact = self.exact.as_ref().zip(other.exact.as_ref()).map(|(own, other)| own - other);
        Figure {
            value: exact.as_ref().map_or(self.value - other.value, |exact| exact.to_f64().value()),
            exact,
            interval: self.interval.or(other.interval).map(|_| (own.0 - others.1, own.1 - others.0)),
            is_chance: self.is_chance,
            is_difference: true,
        }
    }

    /// A difference that the luck of a simulation could account for.
    pub fn is_unclear(&self) -> bool {
        self.is_difference && self.interval.is_some_and(|(low, high)| low <= 0.0 && 0.0 <= high)
    }

    /// The value alone: `16.67%`, `+1.5`, `unclear`.
    pub fn rounded(&self) -> String {
        let size = self.value.abs();
        let sign = match self.value {
            ..0.0 => "−",
            _ if self.is_difference => "+",
            _ => "",
        };
        match size {
            _ if self.is_unclear() => "unclear".into(),
            0.0 if self.is_chance && !self.is_difference => if self.interval.is_some() { "0%" } else { "–" }.into(),
            0.0 => "0".into(),
            _ if self.is_chance => {
                let is_certain =
                    self.exact.as_ref().map_or(size == 1.0, |exact| *exact == RBig::ONE || *exact == RBig::NEG_ONE);
                format!("{sign}{}", percent(size, is_certain))
            }
            _ => format!("{sign}{}", decimal(size, 3)),
        }
    }

    /// `± 0.31`, for what was simulated.
    pub fn margin(&self) -> Option<String> {
        let (low, high) = self.interval.filter(|_| !self.is_unclear())?;
        let half = (high - low) / 2.0;
        Some(if self.is_chance { format!("± {:.2}", half * 100.0) } else { format!("± {}", decimal(half, 3)) })
    }

    /// `1/6`, where that says more than the rounded figure.
    pub fn fraction(&self) -> Option<String> {
        let fraction = self.exact.as_ref().filter(|exact| !exact.is_int())?.to_string().replace('-', "−");
        Some(if fraction.len() > MOST_DIGITS { "too long to show".into() } else { fraction })
    }

    /// With its margin, or on request its fraction.
    pub fn in_words(&self, with_fraction: bool) -> String {
        let fraction = self.fraction().filter(|_| with_fraction).map(|fraction| format!("({fraction})"));
        self.margin().or(fraction).map_or_else(|| self.rounded(), |more| format!("{} {more}", self.rounded()))
    }
}
