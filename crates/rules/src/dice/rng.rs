//! Seeded dice. Journals replay them, so how words become faces must never change.

use chacha20::ChaCha8Rng;
use chacha20::rand_core::{Rng as _, SeedableRng};

use super::Faces;
use crate::fault::Fault;

/// How much of a word one batch of dice may use. The rest makes a rejection rare.
const BATCH_BITS: u32 = 58;

/// A seeded stream of dice that is the same in every release.
#[derive(Debug)]
pub struct Rng(ChaCha8Rng);

impl Clone for Rng {
    fn clone(&self) -> Rng {
        Rng(ChaCha8Rng::deserialize_state(&self.0.serialize_state()))
    }
}

impl Rng {
    pub fn from_key(key: [u8; 32]) -> Rng {
        Rng(ChaCha8Rng::from_seed(key))
    }

    pub fn from_seed(seed: u64) -> Rng {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        Rng::from_key(key)
    }

    /// An independent stream under the same key.
    pub fn stream(&self, index: u64) -> Rng {
        let mut stream = Rng::from_key(self.0.get_seed());
        // Stream 0 is the key's own.
        stream.0.set_stream(index.wrapping_add(1));
        stream
    }

    /// Uniform in `0..bound`, by Lemire's multiply-and-reject.
    #[inline]
    pub fn below(&mut self, bound: u32) -> u32 {
        loop {
            let product = u64::from(self.0.next_u32()) * u64::from(bound);
            let fraction = product as u32;
            if fraction >= bound || fraction >= bound.wrapping_neg() % bound {
                return (product >> 32) as u32;
            }
        }
    }

    #[inline]
    pub(super) fn bits(&mut self) -> u32 {
        self.0.next_u32()
    }

    /// Hands `count` numbers, each uniform in `0..bound`, to `each`. They are the leading digits, in that base, of a few words.
    #[inline]
    pub(super) fn many_below(&mut self, count: u32, bound: u32, mut each: impl FnMut(u32)) {
        let per_word = BATCH_BITS / (u32::BITS - (bound | 1).leading_zeros());
        let mut left = count;
        while left > 0 {
            let batch = left.min(per_word);
            let mut word = self.fair_word(u64::from(bound).pow(batch));
            for _ in 0..batch {
                let product = u128::from(word) * u128::from(bound);
                each((product >> 64) as u32);
                word = product as u64;
            }
            left -= batch;
        }
    }

    /// A word whose product with `bound` has a uniform upper half.
    #[inline]
    fn fair_word(&mut self, bound: u64) -> u64 {
        loop {
            let word = self.0.next_u64();
            let fraction = word.wrapping_mul(bound);
            if fraction >= bound || fraction >= bound.wrapping_neg() % bound {
                return word;
            }
        }
    }
}

impl Faces for Rng {
    #[inline]
    fn draw(&mut self, lowest: i64, sides: u32) -> Result<i64, Fault> {
        Ok(lowest + i64::from(self.below(sides)))
    }
}
