//! How much one operation may do. Work is counted in multiply-adds of machine words, so that no answer depends on a clock.

use dashu_int::ops::EstimatedLog2;
use dashu_int::{UBig, Word};

/// About ten seconds.
const WORK: f64 = 1.5e10;
/// The words in one table of weights. An operation holds up to three such tables.
const WORDS: f64 = 4e7;
const OUTCOMES: f64 = 1.2e7;

/// The work or the result would pass the budget, or an outcome would not fit an `i64`. Found before the work is done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("too large to solve exactly")]
pub struct TooBig;

/// For a caller that makes one answer from many operations.
#[derive(Debug, Default)]
pub struct Budget {
    spent: f64,
}

impl Budget {
    pub fn spend(&mut self, work: f64) -> Result<(), TooBig> {
        self.spent += work;
        allow_work(self.spent)
    }
}

pub(crate) fn require(holds: bool) -> Result<(), TooBig> {
    if holds { Ok(()) } else { Err(TooBig) }
}

pub(crate) fn allow_work(work: f64) -> Result<(), TooBig> {
    require(work <= WORK)
}

pub(crate) fn allow_words(words: f64) -> Result<(), TooBig> {
    require(words <= WORDS)
}

pub(crate) fn allow_table(rows: f64, width: f64) -> Result<(), TooBig> {
    require(rows <= OUTCOMES).and(allow_words(rows * width))
}

/// The method with the least work, if that is within the budget. A method that cannot be used has endless work.
pub(crate) fn cheapest<M: Copy>(methods: &[(M, f64)]) -> Result<M, TooBig> {
    let &(method, work) = methods.iter().min_by(|a, b| a.1.total_cmp(&b.1)).ok_or(TooBig)?;
    allow_work(work).map(|()| method)
}

/// `work`, or endless work if its table would be too large.
pub(crate) fn with_table(work: f64, rows: f64, width: f64) -> f64 {
    allow_table(rows, width).map_or(f64::INFINITY, |()| work)
}

/// No less than the number's base-2 logarithm.
pub(crate) fn bits(number: &UBig) -> f64 {
    f64::from(number.log2_bounds().1).max(0.0)
}

/// The words that hold a number of so many bits.
pub(crate) fn width(bits: f64) -> f64 {
    (bits / f64::from(Word::BITS)) as u64 as f64 + 1.0
}

/// The work of multiplying two numbers of these widths: by hand, by splitting, or by transform.
pub(crate) fn product_work(left: f64, right: f64) -> f64 {
    let shorter = left.min(right);
    left.max(right) * shorter.min(7.0 * shorter.sqrt()).min(1200.0)
}
