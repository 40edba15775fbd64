//! Holds each player to a steady number of requests.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::lock;

pub(crate) const REQUESTS_A_SECOND: u32 = 20;
const SECOND: Duration = Duration::from_secs(1);

/// For each player, the time by which their requests so far are paid for.
pub(crate) struct Rates<K>(Mutex<HashMap<K, Instant>>);

impl<K> Default for Rates<K> {
    fn default() -> Self {
        Rates(Mutex::default())
    }
}

impl<K: Eq + Hash> Rates<K> {
    pub fn allows(&self, player: K, now: Instant) -> bool {
        let mut paid = lock(&self.0);
        let paid = paid.entry(player).or_insert(now);
        let next = (*paid).max(now) + SECOND / REQUESTS_A_SECOND;
        let is_allowed = next <= now + SECOND;
        if is_allowed {
            *paid = next;
        }
        is_allowed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_player_has_twenty_requests_a_second() {
        let (rates, start) = (Rates::default(), Instant::now());
        let allowed = |player, at| (0..100).filter(|_| rates.allows(player, at)).count();
        assert_eq!(allowed("Ann", start), 20);
        assert_eq!(allowed("Ben", start), 20);
        assert_eq!(allowed("Ann", start + SECOND / 2), 10);
        assert_eq!(allowed("Ann", start + 60 * SECOND), 20);
    }
}
