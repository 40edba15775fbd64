//! How much one operation may do. Work is counted in multiply-adds of machine words, so that no answer depends on a clock.

use std::cell::Cell;

use dashu_int::ops::BitTest;
use dashu_int::{UBig, Word};

/// About ten seconds.
const WORK: f64 = 1.5e10;
/// The words in one table of weights. An operation holds up to three such tables.
const WORDS: f64 = 4e7;
const OUTCOMES: f64 = 1.2e7;

/// About a tenth of a second.
const RATION: f64 = 1.5e8;

thread_local! {
    /// What all the operations of a rationed job may still do.
    static RATION_LEFT: Cell<f64> = const { Cell::new(f64::INFINITY) };
}

/// Runs a job. If it is rationed, its operations on this thread share one small budget.
#[inline]
pub fn rationed<T>(is_rationed: bool, job: impl FnOnce() -> T) -> T {
    struct Restore(f64);
    impl Drop for Restore {
        fn drop(&mut self) {
            RATION_LEFT.set(self.0);
        }
    }
    let _restore = is_rationed.then(|| Restore(RATION_LEFT.replace(RATION)));
    job()
}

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
        require(self.spent <= WORK).and_then(|()| allow_work(work))
    }
}

pub(crate) fn require(holds: bool) -> Result<(), TooBig> {
    if holds { Ok(()) } else { Err(TooBig) }
}

pub(crate) fn allow_work(work: f64) -> Result<(), TooBig> {
    foresee_work(work).map(|()| RATION_LEFT.set(RATION_LEFT.get() - work))
}

/// For a forecast that is made again and again, and so must not use up a ration.
pub(crate) fn foresee_work(work: f64) -> Result<(), TooBig> {
    require(work <= WORK.min(RATION_LEFT.get()))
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

/// The number's base-2 logarithm, or a hair more. Found by squaring, which is quicker than loading the system's maths library.
pub(crate) fn bits(number: &UBig) -> f64 {
    const PLACES: i32 = 20;
    let Some(whole) = number.bit_len().checked_sub(1) else { return 0.0 };
    let base = Word::MAX as f64 + 1.0;
    let leading = number.as_words().iter().rev().take(2).rev().fold(0.0, |lower, &word| lower / base + word as f64);
    let mut rest = leading / ((1 as Word) << (whole % Word::BITS as usize)) as f64;
    let mut fraction = 0;
    for _ in 0..PLACES {
        rest *= rest;
        fraction = 2 * fraction + i32::from(rest >= 2.0);
        rest /= if rest >= 2.0 { 2.0 } else { 1.0 };
    }
    whole as f64 + f64::from(fraction + 2) / f64::from(1 << PLACES)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bits_are_never_too_few() {
        for (base, power) in
            [1u64, 2, 3, 6, 20, u64::MAX].into_iter().flat_map(|base| (0..200).map(move |power| (base, power)))
        {
            let spare = bits(&UBig::from(base).pow(power)) - power as f64 * (base as f64).log2();
            assert!((0.0..1e-5).contains(&spare), "{base}^{power}");
        }
    }
}
