//! Exact distributions: sums, pools and absorbing chains. Weights are whole numbers over one denominator.

mod budget;
mod chain;
mod combine;
mod dist;
mod everyday;
mod keep;
mod limbs;
mod rows;
mod series;
mod sum;
mod tally;
#[cfg(test)]
mod twins;

pub use budget::{Budget, TooBig, rationed};
pub use chain::{Absorbed, Chain, Onward, Repeated, SplitId, Target};
pub use combine::Operator;
pub use dist::Dist;
pub use sum::Runs;
