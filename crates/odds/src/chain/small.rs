//! Small cycles. A chain tends to have thousands of them in a few shapes, so each shape is inverted once.

use dashu_int::ops::{Gcd, UnsignedAbs};
use dashu_int::{IBig, UBig};
use rustc_hash::FxHashMap;

use super::Chain;
use super::components::Component;
use super::masses::Divisor;
use crate::budget;
use crate::rows::width_of;

/// Past this many shapes, they are not repeating.
const MOST_SHAPES: usize = 1 << 12;

#[derive(Default)]
pub(super) struct Inverses {
    places: FxHashMap<Vec<u32>, usize>,
    inverses: Vec<Inverse>,
    shape: Vec<u32>,
}

pub(super) struct Inverse {
    /// For each member, what each member's inflow adds to its unit.
    pub columns: Vec<Vec<UBig>>,
    pub denominator: Divisor,
    /// Of the largest entry.
    pub width: usize,
}

impl Inverses {
    pub fn of(&mut self, chain: &Chain, component: Component<'_>, work: &mut f64) -> &Inverse {
        self.shape.clear();
        for &node in component.members {
            self.shape.push(chain.nodes[node as usize].split);
            for (edge, &target) in chain.edges(node).1.iter().enumerate() {
                self.shape.extend(component.place(target).into_iter().flat_map(|place| [edge as u32, place as u32]));
            }
            self.shape.push(u32::MAX);
        }
        if let Some(&place) = self.places.get(&self.shape) {
            return &self.inverses[place];
        }
        if self.inverses.len() == MOST_SHAPES {
            self.inverses.clear();
            self.places.clear();
        }
        let inverse = Inverse::new(chain, component);
        let width = inverse.width as f64;
        *work += component.members.len().pow(3) as f64 * (200.0 + 4.0 * budget::product_work(width, width));
        self.places.insert(self.shape.clone(), self.inverses.len());
        self.inverses.push(inverse);
        &self.inverses[self.inverses.len() - 1]
    }
}

impl Inverse {
    /// Gauss–Jordan elimination, free of fractions as in Bareiss's method. A cycle with a way out has no zero pivot.
    fn new(chain: &Chain, component: Component<'_>) -> Inverse {
        let size = component.members.len();
        // Each member's equation, and beside it a row of the identity.
        let mut rows = vec![vec![IBig::ZERO; 2 * size]; size];
        for (from, &node) in component.members.iter().enumerate() {
            let (split, targets) = chain.edges(node);
            rows[from][from] += &split.denominator.value;
            rows[from][size + from] = IBig::ONE;
            for (weight, &target) in split.weights.iter().zip(targets) {
                if let Some(to) = component.place(target) {
                    rows[to][from] -= weight;
                }
            }
        }
        let mut determinant = IBig::ONE;
        for step in 0..size {
            let pivot_row = std::mem::take(&mut rows[step]);
            for row in rows.iter_mut().filter(|row| !row.is_empty()) {
                let factor = row[step].clone();
                for (entry, above) in row.iter_mut().zip(&pivot_row).skip(step) {
                    *entry = (&*entry * &pivot_row[step] - &factor * above) / &determinant;
                }
            }
            determinant = pivot_row[step].clone();
            rows[step] = pivot_row;
        }
        let determinant = determinant.unsigned_abs();
        let common =
            rows.iter().flat_map(|row| &row[size..]).fold(determinant.clone(), |common, entry| common.gcd(entry));
        let column = |row: &Vec<IBig>| row[size..].iter().map(|entry| entry.unsigned_abs() / &common).collect();
        let columns: Vec<Vec<UBig>> = rows.iter().map(column).collect();
        let width = columns.iter().flatten().map(width_of).max().unwrap_or(1);
        Inverse { columns, denominator: Divisor::new(determinant / common), width }
    }
}
