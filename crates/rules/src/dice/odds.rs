use houserule_odds::TooBig;

use super::{Term, TermOdds};

impl Term {
    /// An endless tail is cut where less than `10^-tail_digits` remains.
    pub fn odds(&self, _tail_digits: u32) -> Result<TermOdds, TooBig> {
        todo!()
    }
}
