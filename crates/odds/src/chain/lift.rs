//! Large cycles, by Dixon's lifting.
//!
//! Eliminating with whole numbers makes every entry as long as the answer. Here the cycle is eliminated once, modulo a prime.
//! Each solve with that gives one more digit of the answer in base prime, and enough digits pin down its fractions.

use dashu_int::ops::{DivRem, RemEuclid};
use dashu_int::{IBig, UBig};

use super::components::Component;
use super::reduction::{Failure, Field, MERGE_WORK, Reduction};
use super::{Chain, Split};
use crate::budget::{self, TooBig};

const PRIME_BITS: u32 = 61;
/// Weights below this are summed in machine arithmetic.
const SMALL_WEIGHT: u64 = 1 << 32;

/// A number modulo the prime 2^61 − `GAP`.
#[derive(Clone, Copy)]
struct Residue<const GAP: u64>(u64);

impl<const GAP: u64> Residue<GAP> {
    const PRIME: u64 = (1 << PRIME_BITS) - GAP;

    #[inline]
    fn reduce(number: u128) -> Self {
        let fold = |number: u128| (number & ((1 << PRIME_BITS) - 1)) + (number >> PRIME_BITS) * u128::from(GAP);
        Residue(fold(fold(number)) as u64).plus(Residue(0))
    }
}

impl<const GAP: u64> Field for Residue<GAP> {
    const ZERO: Self = Residue(0);

    fn weight(weight: &UBig, _: &Split) -> Self {
        Residue(weight % Self::PRIME)
    }

    #[inline]
    fn plus(self, other: Self) -> Self {
        let sum = self.0 + other.0;
        Residue(sum.min(sum.wrapping_sub(Self::PRIME)))
    }

    #[inline]
    fn times(self, other: Self) -> Self {
        Self::reduce(u128::from(self.0) * u128::from(other.0))
    }

    /// By Fermat's little theorem.
    fn inverse(self) -> Option<Self> {
        let step = |power: Self, bit: u32| {
            let square = power.times(power);
            if (Self::PRIME - 2) >> bit & 1 == 1 { square.times(self) } else { square }
        };
        (self.0 != 0).then(|| (0..PRIME_BITS).rev().fold(Residue(1), step))
    }

    #[inline]
    fn plus_products(self, factors: &[(u32, Self)], values: &[Self]) -> Self {
        let product = |&(place, factor): &(u32, Self)| u128::from(factor.0) * u128::from(values[place as usize].0);
        // So many products add up without overflow.
        factors
            .chunks(32)
            .fold(self, |sum, some| Self::reduce(some.iter().map(product).sum::<u128>() + u128::from(sum.0)))
    }
}

/// One member's balance: its inflow, plus each weight times a member's unit, is zero.
#[derive(Default)]
struct Equation {
    small: Vec<(u32, i64)>,
    large: Vec<(u32, IBig)>,
}

struct System<'a> {
    chain: &'a Chain,
    component: Component<'a>,
    equations: Vec<Equation>,
    wanted: &'a [usize],
    /// No unit's numerator is larger, over the determinant.
    numerator_bits: usize,
    digits: usize,
}

/// The units of the wanted members, and the factor by which their denominator is greater than the inflows'.
pub(super) fn solve(
    chain: &Chain,
    component: Component<'_>,
    inflows: Vec<UBig>,
    wanted: &[usize],
    work: &mut f64,
) -> Result<(Vec<UBig>, UBig), TooBig> {
    let system = System::new(chain, component, &inflows, wanted);
    let spent = *work + system.fixed_work(&inflows);
    budget::allow_work(spent)?;
    budget::allow_words(wanted.len() as f64 * system.digits as f64)?;
    *work = spent;
    // A pivot is a multiple of the prime about once in 2^61 times, unless the weights were made to be.
    let solved = match system.lift::<1>(&inflows, work) {
        Err(Failure::ZeroPivot) => system.lift::<31>(&inflows, work),
        solved => solved,
    };
    solved.map_err(|_| TooBig)
}

impl<'a> System<'a> {
    fn new(chain: &'a Chain, component: Component<'a>, inflows: &[UBig], wanted: &'a [usize]) -> System<'a> {
        let mut equations: Vec<Equation> = inflows.iter().map(|_| Equation::default()).collect();
        // By the matrix-tree theorem, the product of the weights that leave each node bounds the determinant and every cofactor.
        let mut determinant_bits = 1.0;
        for (from, &node) in component.members.iter().enumerate() {
            let mut enter = |to: usize, weight: IBig| match i64::try_from(&weight) {
                Ok(small) if small.unsigned_abs() < SMALL_WEIGHT => equations[to].small.push((from as u32, small)),
                _ => equations[to].large.push((from as u32, weight)),
            };
            let (split, targets) = chain.edges(node);
            let mut leaving = UBig::ZERO;
            for (weight, &target) in split.weights.iter().zip(targets).filter(|(_, target)| **target != node) {
                leaving += weight;
                component.place(target).into_iter().for_each(|to| enter(to, weight.clone().into()));
            }
            determinant_bits += budget::bits(&leaving);
            enter(from, -IBig::from(leaving));
        }
        let numerator_bits = (determinant_bits + budget::bits(&inflows.iter().sum())) as usize + 1;
        let digits = (numerator_bits + determinant_bits as usize + 3).div_ceil(PRIME_BITS as usize - 1);
        System { chain, component, equations, wanted, numerator_bits, digits }
    }

    /// All but the elimination and the solves with it.
    fn fixed_work(&self, inflows: &[UBig]) -> f64 {
        let digits = self.digits as f64;
        let large = |(_, weight): &(u32, IBig)| 60 + 2 * weight.as_sign_words().1.len();
        let each_digit = self
            .equations
            .iter()
            .map(|equation| 100 + equation.small.len() + equation.large.iter().map(large).sum::<usize>());
        let inflow_work: f64 = inflows.iter().map(|inflow| 8.0 * (inflow.as_words().len() as f64).powi(2)).sum();
        let euclid = 60.0 * digits * (digits - self.numerator_bits as f64 / f64::from(PRIME_BITS));
        let fractions = self.wanted.len() as f64 * 4.0 * budget::product_work(digits, digits);
        digits * each_digit.sum::<usize>() as f64 + inflow_work + euclid + fractions
    }

    fn lift<const GAP: u64>(&self, inflows: &[UBig], work: &mut f64) -> Result<(Vec<UBig>, UBig), Failure> {
        let spent = |entries: usize, merges: usize| {
            *work + 2.0 * entries as f64 * self.digits as f64 + merges as f64 * MERGE_WORK
        };
        let may_go_on = |entries, merges| {
            budget::allow_work(spent(entries, merges)).and(budget::allow_words(entries as f64 * 2.0)).is_ok()
        };
        let reduction = Reduction::<Residue<GAP>>::new(self.chain, self.component, may_go_on)?;
        *work = spent(reduction.entries, reduction.merges);
        let prime = Residue::<GAP>::PRIME;
        let mut rests: Vec<IBig> = inflows.iter().cloned().map(IBig::from).collect();
        let mut units = vec![Residue::<GAP>::ZERO; rests.len()];
        let mut digits = vec![Vec::with_capacity(self.digits); self.wanted.len()];
        for _ in 0..self.digits {
            for (unit, rest) in units.iter_mut().zip(&rests) {
                *unit = match i64::try_from(rest) {
                    Ok(small) => Residue(small.rem_euclid(prime as i64) as u64),
                    Err(_) => Residue(u64::try_from(rest.rem_euclid(IBig::from(prime))).unwrap_or_default()),
                };
            }
            reduction.solve(&mut units);
            digits.iter_mut().zip(self.wanted).for_each(|(digits, &place)| digits.push(units[place].0));
            for (rest, equation) in rests.iter_mut().zip(&self.equations) {
                let unit = |place: u32| units[place as usize].0;
                *rest += equation
                    .small
                    .iter()
                    .map(|&(place, weight)| i128::from(weight) * i128::from(unit(place)))
                    .sum::<i128>();
                equation.large.iter().for_each(|(place, weight)| *rest += weight * unit(*place));
                *rest /= prime;
            }
        }
        Ok(self.fractions(digits, prime))
    }

    fn fractions(&self, digits: Vec<Vec<u64>>, prime: u64) -> (Vec<UBig>, UBig) {
        let modulus = UBig::from(prime).pow(self.digits);
        let reducer = dashu_int::fast_div::ConstDivisor::new(modulus.clone());
        let bound = UBig::ONE << self.numerator_bits;
        let squares = std::iter::successors(Some(UBig::from(prime)), |power| Some(power.sqr()));
        let squares: Vec<UBig> = squares.take(self.digits.ilog2() as usize + 1).collect();
        let (mut numerators, mut denominator) = (Vec::<UBig>::new(), UBig::ONE);
        for digits in digits {
            // The denominators divide the determinant, so after the first few this is a whole number already.
            let (numerator, factor) =
                fraction(from_digits(&digits, &squares) * &denominator % &reducer, &modulus, &bound);
            if !factor.is_one() {
                numerators.iter_mut().for_each(|earlier| *earlier *= &factor);
                denominator *= factor;
            }
            numerators.push(numerator);
        }
        (numerators, denominator)
    }
}

/// `squares` holds the base, its square, the square of that, and so on.
fn from_digits(digits: &[u64], squares: &[UBig]) -> UBig {
    if digits.len() <= 16 {
        return digits.iter().rev().fold(UBig::ZERO, |number, &digit| number * &squares[0] + digit);
    }
    let level = (digits.len() - 1).ilog2() as usize;
    let (low, high) = digits.split_at(1 << level);
    from_digits(high, squares) * &squares[level] + from_digits(low, squares)
}

/// The positive fraction with a numerator under `bound` that equals `residue`, by Euclid's algorithm stopped half way.
fn fraction(residue: UBig, modulus: &UBig, bound: &UBig) -> (UBig, UBig) {
    if residue < *bound {
        return (residue, UBig::ONE);
    }
    let (mut before, mut now) = ((modulus.clone(), UBig::ZERO), (residue, UBig::ONE));
    while now.0 >= *bound {
        let (quotient, rest) = before.0.div_rem(&now.0);
        let next = (rest, before.1 + quotient * &now.1);
        before = std::mem::replace(&mut now, next);
    }
    now
}
