//! Drawing a whole term's total at once.

use houserule_odds::Dist;

use super::Rng;

/// Up to this denominator, a table lists each total as often as its weight.
const LOOKUP_ENTRIES: u64 = 2048;
const MOST_COLUMNS: usize = 1 << 16;

/// Draws whole totals from a distribution, exactly and in constant time.
#[derive(Debug)]
pub struct Sampler(Table);

#[derive(Debug)]
enum Table {
    Lookup(Vec<i64>),
    /// Walker's alias method: each column is as likely as the next, and is shared by two totals.
    Alias {
        columns: Vec<Column>,
        height: u64,
    },
}

#[derive(Clone, Copy, Debug)]
struct Column {
    /// How much of the column's height belongs to the first total.
    share: u64,
    totals: [i64; 2],
}

impl Sampler {
    /// `None` if the distribution has a cut, or is too fine or too wide for a table.
    pub fn new(dist: &Dist) -> Option<Sampler> {
        let height = u64::try_from(dist.denominator()).ok()?;
        if !dist.cut().is_zero() || dist.outcome_count() > MOST_COLUMNS {
            return None;
        }
        let weights = dist.iter().map(|(total, weight)| Some((total, u64::try_from(weight).ok()?)));
        let weights: Vec<(i64, u64)> = weights.collect::<Option<_>>()?;
        Some(Sampler(if height <= LOOKUP_ENTRIES {
            Table::Lookup(
                weights.iter().flat_map(|&(total, weight)| std::iter::repeat_n(total, weight as usize)).collect(),
            )
        } else {
            Table::Alias { columns: alias_columns(&weights, height), height }
        }))
    }

    #[inline]
    pub fn draw(&self, rng: &mut Rng) -> i64 {
        match &self.0 {
            Table::Lookup(totals) => totals[rng.below(totals.len() as u32) as usize],
            Table::Alias { columns, height } => {
                let column = &columns[rng.below(columns.len() as u32) as usize];
                column.totals[usize::from(rng.below_wide(*height) >= column.share)]
            }
        }
    }
}

fn alias_columns(weights: &[(i64, u64)], height: u64) -> Vec<Column> {
    let full = u128::from(height);
    let scaled = weights.iter().map(|&(total, weight)| (total, u128::from(weight) * weights.len() as u128));
    let (mut short, mut tall): (Vec<_>, Vec<_>) = scaled.partition(|&(_, amount)| amount < full);
    let mut columns = Vec::with_capacity(weights.len());
    while let Some((donor, mut amount)) = tall.pop() {
        while amount >= full
            && let Some((total, share)) = short.pop()
        {
            columns.push(Column { share: share as u64, totals: [total, donor] });
            amount -= full - share;
        }
        if amount < full {
            short.push((donor, amount));
        } else {
            columns.push(Column { share: height, totals: [donor; 2] });
        }
    }
    columns
}
