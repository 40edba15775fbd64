//! Adding up weights whose outcomes come in no order. The outcomes are listed first, so that only those that occur take room.

use dashu_int::Word;
use rustc_hash::FxHashMap;

use crate::budget::{self, TooBig};
use crate::dist::{Dist, Total};
use crate::rows::Rows;

/// Beyond this many possible outcomes for each one reported, a map is smaller and quicker than a bit for each.
const MOST_BITS_EACH: u64 = 256;
const MOST_BITS: u64 = 1 << 29;
const CACHED_WORDS: usize = 1 << 15;
/// The work of finding an outcome's row.
const BITMAP_WORK: f64 = 16.0;
const MAP_WORK: f64 = 200.0;

pub(crate) struct Tally {
    places: Places,
    outcomes: Vec<i64>,
    weights: Rows,
    total: Total,
}

enum Places {
    /// A bit for each outcome in range, and for each 64 of them, how many bits are set before.
    Bitmap {
        lowest: i64,
        blocks: Vec<(u64, u32)>,
    },
    Map(FxHashMap<i64, u32>),
}

fn suits_bitmap(reports: f64, span: u64) -> bool {
    span <= MOST_BITS.min((reports as u64).saturating_mul(MOST_BITS_EACH))
}

impl Tally {
    /// The work of a tally, apart from the arithmetic.
    pub fn work(reports: f64, span: u64) -> f64 {
        reports * if suits_bitmap(reports, span) { BITMAP_WORK } else { MAP_WORK }
    }

    /// `reported` gives about `reports` outcomes, which may repeat, all within the bounds.
    pub fn new(
        mut reported: impl Iterator<Item = i64>,
        reports: usize,
        (lowest, highest): (i64, i64),
        total: Total,
    ) -> Result<Tally, TooBig> {
        let (span, width) = (highest.abs_diff(lowest), total.width());
        let allow = |count: usize| budget::allow_table(count as f64, width as f64);
        let mut outcomes = Vec::new();
        let places = if suits_bitmap(reports as f64, span) {
            let mut blocks = vec![(0u64, 0u32); span as usize / 64 + 1];
            reported
                .map(|outcome| outcome.abs_diff(lowest))
                .for_each(|bit| blocks[bit as usize / 64].0 |= 1 << (bit % 64));
            let count = blocks.iter().map(|block| block.0.count_ones() as usize).sum();
            allow(count)?;
            outcomes.reserve_exact(count);
            for (index, (bits, before)) in blocks.iter_mut().enumerate() {
                *before = outcomes.len() as u32;
                let mut left = *bits;
                while left != 0 {
                    outcomes.push(lowest + index as i64 * 64 + i64::from(left.trailing_zeros()));
                    left &= left - 1;
                }
            }
            Places::Bitmap { lowest, blocks }
        } else {
            let mut map = FxHashMap::default();
            reported.try_for_each(|outcome| {
                map.insert(outcome, 0);
                allow(map.len())
            })?;
            outcomes.extend(map.keys());
            outcomes.sort_unstable();
            map.extend(outcomes.iter().copied().zip(0..));
            Places::Map(map)
        };
        Ok(Tally { places, weights: Rows::zeroed(outcomes.len(), width), outcomes, total })
    }

    /// The last outcome of each of at most `most` stretches. Filling them one at a time keeps the weights in the processor's cache.
    pub fn stretches(&self, most: usize) -> Vec<i64> {
        let length = (CACHED_WORDS / self.weights.width).max(self.outcomes.len() / most) + 1;
        self.outcomes.chunks(length).map(|stretch| stretch[stretch.len() - 1]).collect()
    }

    /// The weight so far of an outcome that was reported.
    #[inline(always)]
    pub fn weight(&mut self, outcome: i64) -> &mut [Word] {
        let place = match &self.places {
            Places::Bitmap { lowest, blocks } => {
                let bit = outcome.wrapping_sub(*lowest) as usize;
                let (bits, before) = blocks[bit / 64];
                before + (bits & ((1 << (bit % 64)) - 1)).count_ones()
            }
            Places::Map(map) => map[&outcome],
        };
        &mut self.weights[place as usize]
    }

    pub fn finish(self) -> Dist {
        Dist::new(self.outcomes, self.weights, self.total)
    }
}
