//! Distributions of whole numbers, with what is known of their tails. The work is done in `houserule-odds`.

use dashu_ratio::RBig;
use houserule_odds::{Dist, Operator, TooBig};

use crate::dice::{Die, TermOdds};
use crate::formula::Formula;
use crate::value::{Arithmetic, Value};

pub(crate) type Spread = TermOdds;

impl From<Dist> for Spread {
    fn from(dist: Dist) -> Spread {
        Spread { dist, mean: None, tail_at_least: None }
    }
}

impl Spread {
    /// `None` if a total may be no whole number, or the formula does more to a tail than add it.
    pub(crate) fn of(formula: &Formula, tail_digits: u32) -> Result<Option<Spread>, TooBig> {
        let side = |side: &Formula| crate::with_stack(|| Spread::of(side, tail_digits));
        match formula {
            Formula::Number(number) => Ok(number.as_int().map(|number| Dist::constant(number).into())),
            Formula::Dice(term) => term.odds(tail_digits).map(Some),
            Formula::Combined(Arithmetic::Add | Arithmetic::Subtract, _) => Spread::of_sum(formula, tail_digits),
            Formula::Combined(operator, sides) if operator_of(*operator).is_some() => {
                let Some(left) = side(&sides.0)? else { return Ok(None) };
                let right = if sides.0 == sides.1 { Some(left.clone()) } else { side(&sides.1)? };
                right.map_or(Ok(None), |right| left.combine(*operator, &right))
            }
            Formula::Combined(..) => Ok(None),
        }
    }

    /// All the terms go into one sum, which is much quicker than adding them one by one.
    fn of_sum(formula: &Formula, tail_digits: u32) -> Result<Option<Spread>, TooBig> {
        let (mut parts, mut offset, mut pending) = (Vec::new(), 0_i64, vec![(formula, false)]);
        while let Some((formula, is_negated)) = pending.pop() {
            let (count, part) = match formula {
                Formula::Combined(operator @ (Arithmetic::Add | Arithmetic::Subtract), sides) => {
                    pending.extend([
                        (&sides.1, is_negated != (*operator == Arithmetic::Subtract)),
                        (&sides.0, is_negated),
                    ]);
                    continue;
                }
                Formula::Number(Value::Int(number)) => {
                    offset = if is_negated { offset.checked_sub(*number) } else { offset.checked_add(*number) }
                        .ok_or(TooBig)?;
                    continue;
                }
                Formula::Dice(term) if let (Die::Sides(sides), []) = (term.die, &term.modifiers[..]) => {
                    (term.count, Dist::uniform(1, sides.into())?.into())
                }
                other => match Spread::of(other, tail_digits)? {
                    Some(part) => (1, part),
                    None => return Ok(None),
                },
            };
            parts.push((count, if is_negated { part.negated()? } else { part }));
        }
        Spread::sum_of(&parts.iter().map(|(count, part)| (*count, part)).collect::<Vec<_>>(), offset).map(Some)
    }

    pub(super) fn has_tail(&self) -> bool {
        !self.dist.cut().is_zero()
    }

    pub(super) fn negated(&self) -> Result<Spread, TooBig> {
        let dist = self.dist.combine(Operator::Multiply, &Dist::constant(-1))?;
        Ok(Spread { dist, mean: self.mean.as_ref().map(|mean| -mean), tail_at_least: None })
    }

    /// The total of so many draws from each, and `offset`.
    pub(super) fn sum_of(parts: &[(u32, &Spread)], offset: i64) -> Result<Spread, TooBig> {
        let mut dist = match parts {
            [(1, only)] => only.dist.clone(),
            _ => Dist::sum_of(&dists(parts))?,
        };
        if offset != 0 {
            dist = dist.combine(Operator::Add, &Dist::constant(offset))?;
        }
        if !parts.iter().any(|(_, part)| part.has_tail()) {
            return Ok(dist.into());
        }
        let mean = parts
            .iter()
            .try_fold(RBig::from(offset), |total, (count, part)| Some(total + part.whole_mean()? * RBig::from(*count)));
        Ok(Spread { dist, mean, tail_at_least: least_in_tail(parts, offset) })
    }

    /// The same pool, without its lowest and highest few.
    pub(super) fn sum_of_kept(parts: &[(u32, &Spread)], drop_lowest: u32, drop_highest: u32) -> Result<Spread, TooBig> {
        Dist::sum_of_kept(&dists(parts), drop_lowest, drop_highest).map(Spread::from)
    }

    pub(super) fn whole_mean(&self) -> Option<RBig> {
        if self.has_tail() {
            self.mean.clone()
        } else {
            Some(RBig::from_parts(self.dist.weighted_sum(), self.dist.denominator()))
        }
    }

    /// `None` where the outcomes have to be gone through one by one.
    pub(super) fn combine(&self, operator: Arithmetic, other: &Spread) -> Result<Option<Spread>, TooBig> {
        let divides = matches!(operator, Arithmetic::FloorDivide | Arithmetic::CeilDivide);
        match operator_of(operator) {
            Some(_) if self.has_tail() || other.has_tail() || (divides && other.dist.contains(0)) => Ok(None),
            Some(operator) => self.dist.combine(operator, &other.dist).map(|dist| Some(dist.into())),
            None => Ok(None),
        }
    }
}

fn dists<'a>(parts: &[(u32, &'a Spread)]) -> Vec<(u32, &'a Dist)> {
    parts.iter().map(|(count, part)| (*count, &part.dist)).collect()
}

fn operator_of(operator: Arithmetic) -> Option<Operator> {
    Some(match operator {
        Arithmetic::Multiply => Operator::Multiply,
        Arithmetic::FloorDivide => Operator::FloorDivide,
        Arithmetic::CeilDivide => Operator::CeilDivide,
        Arithmetic::Min => Operator::Min,
        Arithmetic::Max => Operator::Max,
        _ => return None,
    })
}

/// One draw is in its tail, and the others are as low as can be.
fn least_in_tail(parts: &[(u32, &Spread)], offset: i64) -> Option<i64> {
    let (mut lowest_total, mut least_rise) = (offset, i64::MAX);
    for (count, part) in parts {
        let mut lowest = part.dist.bounds()?.0;
        if part.has_tail() {
            lowest = lowest.min(part.tail_at_least?);
            least_rise = least_rise.min(part.tail_at_least?.checked_sub(lowest)?);
        }
        lowest_total = lowest_total.checked_add(lowest.checked_mul((*count).into())?)?;
    }
    lowest_total.checked_add(least_rise)
}
