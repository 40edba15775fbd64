//! Drawing a whole term's total at once.

use dashu_int::UBig;
use dashu_int::ops::DivRem;
use houserule_odds::Dist;

use super::{Explosion, Modifier, Rng, Term, dropped};

/// Up to this denominator, a table lists each total as often as its weight.
const LOOKUP_ENTRIES: u32 = 2048;
const MOST_COLUMNS: usize = 1 << 16;
const MOST_WORDS: usize = 1 << 20;

/// Draws whole totals from a distribution, exactly and in constant time.
#[derive(Debug)]
pub struct Sampler(Table);

#[derive(Debug)]
enum Table {
    Lookup(Vec<i64>),
    Alias(Alias),
}

/// Walker's alias method: each column is as likely as the next, and is shared by two totals.
///
/// The choice within a column compares a random fraction with the first total's share, 32 bits at a time. The first 32 nearly
/// always decide, so a draw takes one word however fine the weights are.
#[derive(Debug)]
struct Alias {
    columns: Vec<Column>,
    /// What the first 32 bits leave of each share, over `height`.
    rests: Vec<UBig>,
    height: UBig,
}

#[derive(Clone, Copy, Debug)]
struct Column {
    leading_bits: u32,
    totals: [i64; 2],
}

impl Sampler {
    /// A tail cut at so many digits can be left out: no number of trials that could ever be run would land in it.
    pub const TAIL_DIGITS: u32 = 30;

    /// About how many totals a term's table has; `None` if its odds may take longer to find than many trials do.
    pub fn totals_of(term: &Term) -> Option<u64> {
        let (count, faces) = (u64::from(term.count), u64::from(term.die.face_count()));
        let is_reroll = |modifier: &&Modifier| matches!(modifier, Modifier::RerollOnce(_) | Modifier::Reroll(_));
        let after_rerolls = &term.modifiers[term.modifiers.iter().take_while(is_reroll).count()..];
        let depth = match dropped(term.count, after_rerolls) {
            (
                (0, 0),
                [Modifier::Explode(_, None)] | [Modifier::Explode(Explosion::NewDie, None), Modifier::Count(_)],
            ) => 30,
            ((0, _) | (_, 0), []) => 0,
            ((low, high), [] | [Modifier::Count(_)]) if low + high == 0 || count * faces <= 400 => 0,
            _ => return None,
        };
        let (lowest, highest) = (term.die.lowest(), term.die.highest());
        Some((count + depth) * (highest.abs_diff(lowest) + 1))
    }

    /// `None` if the distribution has more cut than [`Sampler::TAIL_DIGITS`] allows, or is too large for a table.
    pub fn new(dist: &Dist) -> Option<Sampler> {
        if !dist.cut().is_zero() {
            // A formula's terms may each have cut so much.
            let is_negligible =
                dist.cut() * UBig::from(10u8).pow(Sampler::TAIL_DIGITS as usize - 3) < dist.denominator();
            return is_negligible
                .then(|| Sampler::new(&Dist::from_weights(dist.iter(), dist.denominator() - dist.cut())))?;
        }
        if dist.outcome_count() > MOST_COLUMNS || dist.size() > MOST_WORDS {
            return None;
        }
        if dist.denominator() > UBig::from(LOOKUP_ENTRIES) {
            return Some(Sampler(Table::Alias(Alias::new(dist))));
        }
        let copies = |(total, weight): (i64, UBig)| std::iter::repeat_n(total, usize::try_from(weight).unwrap_or(0));
        Some(Sampler(Table::Lookup(dist.iter().flat_map(copies).collect())))
    }

    #[inline]
    pub fn draw(&self, rng: &mut Rng) -> i64 {
        match &self.0 {
            Table::Lookup(totals) => totals[rng.below(totals.len() as u32) as usize],
            Table::Alias(alias) => {
                let place = rng.below(alias.columns.len() as u32) as usize;
                let (column, bits) = (&alias.columns[place], rng.bits());
                let is_second =
                    if bits == column.leading_bits { alias.break_tie(place, rng) } else { bits > column.leading_bits };
                column.totals[usize::from(is_second)]
            }
        }
    }
}

impl Alias {
    fn new(dist: &Dist) -> Alias {
        let mut alias = Alias { columns: Vec::new(), rests: Vec::new(), height: dist.denominator() };
        let scaled = dist.iter().map(|(total, weight)| (total, weight * dist.outcome_count()));
        let (mut short, mut tall): (Vec<_>, Vec<_>) = scaled.partition(|(_, amount)| *amount < alias.height);
        while let Some((donor, amount)) = tall.pop() {
            let (total, share) = short.pop().unwrap_or((donor, UBig::ZERO));
            let amount = amount + &share - &alias.height;
            let (leading_bits, rest) = alias.next_bits(&share);
            alias.columns.push(Column { leading_bits, totals: [total, donor] });
            alias.rests.push(rest);
            if !amount.is_zero() {
                if amount < alias.height { &mut short } else { &mut tall }.push((donor, amount));
            }
        }
        alias
    }

    /// The first 32 bits of a share that is under the height, and what they leave.
    fn next_bits(&self, share: &UBig) -> (u32, UBig) {
        let (bits, rest) = (share << 32).div_rem(&self.height);
        (u32::try_from(bits).unwrap_or(u32::MAX), rest)
    }

    #[cold]
    fn break_tie(&self, place: usize, rng: &mut Rng) -> bool {
        let mut share = self.rests[place].clone();
        loop {
            let ((bits, rest), drawn) = (self.next_bits(&share), rng.bits());
            if drawn != bits {
                return drawn > bits;
            }
            share = rest;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn the_columns_hold_exactly_each_weight() {
        for (count, sides) in [(1, 3000), (8, 6), (70, 4)] {
            let dist = Term::plain(count, sides).odds(12).unwrap().dist;
            let (alias, mut held) = (Alias::new(&dist), BTreeMap::<i64, UBig>::new());
            for (column, rest) in alias.columns.iter().zip(&alias.rests) {
                let share = (&alias.height * column.leading_bits + rest) >> 32;
                *held.entry(column.totals[1]).or_default() += &alias.height - &share;
                *held.entry(column.totals[0]).or_default() += share;
            }
            assert!(held.into_iter().eq(dist.iter().map(|(total, weight)| (total, weight * alias.columns.len()))));
        }
    }

    #[test]
    fn a_tie_is_broken_by_the_rest_of_the_share() {
        let alias = Alias { columns: Vec::new(), rests: vec![UBig::ONE], height: 4u8.into() };
        let mut rng = Rng::from_seed(1);
        assert!((2850..3150).contains(&(0..4000).filter(|_| alias.break_tie(0, &mut rng)).count()));
    }
}
