//! A product of powers of short polynomials, each coefficient from the few before it.
//!
//! This extends J. C. P. Miller's recurrence to several factors. If P is the product of each f to its power e, then
//! P′ = Σ e·f′·(P/f). Keeping the latest coefficients of each P/f gives the next one of P. A plain die is
//! (1 − x^sides)/(1 − x), two factors of two terms each, so its size costs nothing.

use dashu_int::{IBig, Sign, UBig, Word};

use super::Shape;
use crate::budget::{self, TooBig};
use crate::dist::{Dist, Grid, Total};
use crate::limbs::{self, ExactDivisor};
use crate::rows::Rows;
use crate::series::Kernel;

pub(super) struct Recurrence {
    factors: Vec<Factor>,
    grid: Grid,
    points: usize,
    /// The points to compute: half of them, if the rest mirror those.
    computed: usize,
    width: usize,
}

/// A polynomial to a power.
pub(super) struct Factor {
    pub constant: Word,
    power: i64,
    terms: Vec<Term>,
}

struct Term {
    exponent: usize,
    size: Word,
    sign: Sign,
    /// The size of its term in e·x·f′, low word first.
    slope: [Word; 2],
}

impl Factor {
    /// The first term is the constant. `None` if a coefficient is more than a word.
    pub fn new<'a>(terms: impl Iterator<Item = (usize, &'a IBig)>, power: i64) -> Option<Factor> {
        let mut terms = terms.map(|(exponent, coefficient)| {
            let (sign, &[size]) = coefficient.as_sign_words() else { return None };
            let multiple = Word::try_from(power.unsigned_abs().checked_mul(exponent as u64)?).ok()?;
            let (low, high) = multiple.carrying_mul(size, 0);
            Some(Term { exponent, size, sign, slope: [low, high] })
        });
        Some(Factor { constant: terms.next()??.size, power, terms: terms.collect::<Option<_>>()? })
    }

    /// 1 − x^`exponent`, to a power.
    pub fn one_less(exponent: usize, power: i64) -> Option<Factor> {
        Factor::new([(0, &IBig::ONE), (exponent, &IBig::NEG_ONE)].into_iter(), power)
    }

    /// How many coefficients of P/f to keep: a power of two, for a ring.
    fn memory(&self, computed: usize) -> usize {
        self.terms.last().map_or(1, |term| term.exponent.min(computed)).next_power_of_two()
    }
}

impl Recurrence {
    /// `None` if a weight is more than a word, or the table too large.
    pub fn new(parts: &[(u32, &Dist)], shape: &Shape) -> Option<Recurrence> {
        budget::allow_table(shape.points, 1.0).ok()?;
        let (step, points) = (shape.grid.step, shape.points as usize);
        let mut factors = Vec::with_capacity(parts.len() + 1);
        let mut strides: Vec<(usize, i64)> = Vec::new();
        for &(count, part) in parts {
            let kernel = Kernel::new(part.on_grid(step), (part.step() / step).max(1) as usize);
            factors.push(Factor::new(
                kernel.terms.iter().map(|(exponent, coefficient)| (*exponent, coefficient)),
                count.into(),
            )?);
            if let Some(stride) = kernel.stride {
                match strides.iter_mut().find(|known| known.0 == stride) {
                    Some(known) => known.1 += i64::from(count),
                    None => strides.push((stride, count.into())),
                }
            }
        }
        for (stride, count) in strides {
            factors.push(Factor::one_less(stride, -count)?);
        }
        let computed = if parts.iter().all(|(_, part)| part.is_symmetric()) { points.div_ceil(2) } else { points };
        Recurrence::of_factors(factors, shape.grid, points, computed, shape.bits)
    }

    /// `None` if the table is too large.
    pub fn of_factors(
        factors: Vec<Factor>,
        grid: Grid,
        points: usize,
        computed: usize,
        bits: f64,
    ) -> Option<Recurrence> {
        // A coefficient is found as a multiple of its exponent.
        let width = budget::width(bits + f64::from(computed.ilog2() + 1));
        let remembered: usize = factors.iter().map(|factor| factor.memory(computed)).sum();
        budget::allow_words(computed.max(remembered) as f64 * width).ok()?;
        Some(Recurrence { factors, grid, points, computed, width: width as usize })
    }

    pub fn work(&self) -> f64 {
        let passes: usize = self.factors.iter().map(|factor| 2 * factor.terms.len() + 2).sum();
        self.computed as f64 * (passes + 4) as f64 * (self.width + 2) as f64
    }

    pub fn run(&self, total: Total) -> Result<Dist, TooBig> {
        budget::allow_work(self.work())?;
        let powers = self.factors.iter().filter(|factor| factor.constant > 1);
        let first: UBig = powers.map(|factor| UBig::from_word(factor.constant).pow(factor.power as usize)).product();
        Ok(Dist::from_grid(self.grid, self.points, self.rows(&first), total))
    }

    /// The coefficients, given the first.
    pub fn rows(&self, first: &UBig) -> Rows {
        let mut rows = Rows::zeroed(self.computed, self.width);
        rows.set(0, first.as_words());
        limbs::unrolled(
            self.width,
            #[inline(always)]
            |width| self.fill(&mut rows.words, width),
        );
        rows
    }

    #[inline(always)]
    fn fill(&self, words: &mut [Word], width: usize) {
        let ring = |factor: &Factor| {
            let memory = factor.memory(self.computed);
            (vec![0; memory * width], memory - 1, ExactDivisor::new(factor.constant))
        };
        let mut quotients: Vec<_> = self.factors.iter().map(ring).collect();
        let mut scratch = vec![0; 2 * width];
        let (next, rest) = scratch.split_at_mut(width);
        let rest = &mut rest[..width];
        for (exponent, coefficient) in words.chunks_exact_mut(width).enumerate() {
            if exponent > 0 {
                ExactDivisor::new(exponent as Word).divide(next, coefficient);
                next.fill(0);
            }
            for (factor, (quotient, mask, constant)) in self.factors.iter().zip(&mut quotients) {
                let place = |exponent: usize| (exponent & *mask) * width;
                rest.copy_from_slice(coefficient);
                for term in factor.terms.iter().take_while(|term| term.exponent <= exponent) {
                    limbs::add_signed(
                        rest,
                        &quotient[place(exponent - term.exponent)..][..width],
                        term.size,
                        -term.sign,
                    );
                }
                let newest = &mut quotient[place(exponent)..][..width];
                if factor.constant == 1 {
                    newest.copy_from_slice(rest);
                } else {
                    constant.divide(rest, newest);
                }
                let direction = Sign::from(factor.power < 0);
                for term in factor.terms.iter().take_while(|term| term.exponent <= exponent + 1) {
                    let earlier = &quotient[place(exponent + 1 - term.exponent)..][..width];
                    limbs::add_signed(next, earlier, term.slope[0], term.sign * direction);
                    if term.slope[1] != 0 {
                        limbs::add_signed(&mut next[1..], earlier, term.slope[1], term.sign * direction);
                    }
                }
            }
        }
    }
}
