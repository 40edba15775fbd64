//! The sum of two independent rolls.

use dashu_int::UBig;

use super::Shape;
use crate::budget::{self, TooBig};
use crate::combine::{every_pair, pair_work};
use crate::dist::{Dist, Total};
use crate::everyday;
use crate::rows::Rows;
use crate::series::Kernel;

#[derive(Clone, Copy, Debug)]
enum Method {
    /// One pass over the longer roll for each term of the shorter.
    Passes,
    /// Kronecker substitution: each roll is packed into one huge number, and the two are multiplied.
    Packed,
    /// For outcomes that lie far apart.
    Pairs,
}

pub(crate) fn convolve(left: &Dist, right: &Dist) -> Result<Dist, TooBig> {
    match (left.as_constant(), right.as_constant()) {
        (Some(offset), _) => right.linear(1, offset),
        (_, Some(offset)) => left.linear(1, offset),
        _ => everyday::sum(&[(1, left), (1, right)]).map_or_else(|| by_cheapest(left, right), Ok),
    }
}

#[inline(never)]
fn by_cheapest(left: &Dist, right: &Dist) -> Result<Dist, TooBig> {
    let sum = Sum::new(left, right)?;
    sum.by(budget::cheapest(&sum.methods())?)
}

struct Sum<'a> {
    long: &'a Dist,
    short: &'a Dist,
    shape: Shape,
    /// Of the shorter roll. `None` if the grid has too many points.
    kernel: Option<Kernel>,
}

impl<'a> Sum<'a> {
    fn new(left: &'a Dist, right: &'a Dist) -> Result<Sum<'a>, TooBig> {
        let shape = Shape::of(&[(1, left), (1, right)])?;
        let (mut long, mut short) = if left.size() >= right.size() { (left, right) } else { (right, left) };
        // A plain die takes two terms, however many sides it has.
        if long.total.mass == UBig::from(long.outcomes.len()) && long.span() < long.outcomes.len() as u64 {
            (long, short) = (short, long);
        }
        let step = shape.grid.step;
        let fits = budget::allow_table(shape.points, budget::width(shape.bits)).is_ok();
        let kernel = fits.then(|| Kernel::new(short.on_grid(step), (short.step() / step).max(1) as usize));
        Ok(Sum { long, short, shape, kernel })
    }

    fn methods(&self) -> [(Method, f64); 3] {
        let width = budget::width(self.shape.bits);
        let words = |dist: &Dist| ((dist.span() / self.shape.grid.step) as f64 + 1.0) * width;
        let (passes, packed) = self.kernel.as_ref().map_or((f64::INFINITY, f64::INFINITY), |kernel| {
            let table = self.shape.points * width;
            let packed = budget::product_work(words(self.long), words(self.short));
            (kernel.passes() * words(self.long) + 4.0 * table, packed + 8.0 * table)
        });
        let pairs = pair_work(self.long, self.short, self.long.span() + self.short.span());
        [(Method::Passes, passes), (Method::Packed, packed), (Method::Pairs, pairs + 400.0)]
    }

    fn by(&self, method: Method) -> Result<Dist, TooBig> {
        let (grid, points) = (self.shape.grid, self.shape.points as usize);
        let total = Total::of(&[(1, self.long), (1, self.short)]);
        let width = total.width();
        let spread = |dist: &Dist| {
            let mut rows = Rows::zeroed((dist.span() / grid.step) as usize + 1, width);
            dist.on_grid(grid.step).for_each(|(index, weight)| rows.set(index, weight));
            rows
        };
        let mut sums = Rows::zeroed(0, width);
        match (method, &self.kernel) {
            (Method::Passes, Some(kernel)) => sums.set_product(&spread(self.long), kernel),
            (Method::Packed, Some(_)) => {
                let pack = |dist| UBig::from_words(&spread(dist).words);
                let is_square = std::ptr::eq(self.long, self.short);
                let product = if is_square { pack(self.long).sqr() } else { pack(self.long) * pack(self.short) };
                sums.words.reserve_exact(points * width);
                sums.words.extend(product.as_words());
                sums.words.resize(points * width, 0);
            }
            _ => {
                let highest = grid.lowest.wrapping_add_unsigned(self.long.span() + self.short.span());
                return every_pair(self.long, self.short, (grid.lowest, highest), |a, b| a + b);
            }
        }
        Ok(Dist::from_grid(grid, points, sums, total))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::twins::{self, Slow};

    proptest! {
        #![proptest_config(twins::config(300))]

        #[test]
        fn every_method_equals_listing_the_pairs(left in twins::die(), right in twins::die()) {
            for right in [&left, &right] {
                let (sum, expected) = (Sum::new(&left, right).unwrap(), Slow::sum(&[(1, &left), (1, right)]));
                for (method, _) in sum.methods() {
                    expected.check(&sum.by(method).unwrap());
                }
            }
        }
    }
}
