//! The least and greatest totals of a term, found without its odds.

use super::{Die, Explosion, FaceTest, Modifier, Term};

/// Stands for no bound. Sums saturate at it.
const ENDLESS: i64 = i64::MAX;

/// What is known of a pool: how many dice it has, and what each can show.
#[derive(Clone, Copy)]
struct Reach {
    fewest: i64,
    most: i64,
    low: i64,
    high: i64,
}

impl Term {
    /// The least and greatest totals; `None` where there is no bound. After a mix of explosions and other modifiers, a bound may be out of reach.
    pub fn bounds(&self) -> (Option<i64>, Option<i64>) {
        let count = i64::from(self.count);
        let mut reach = Reach { fewest: count, most: count, low: self.die.lowest(), high: self.die.highest() };
        for (place, &modifier) in self.modifiers.iter().enumerate() {
            reach = reach.after(modifier, self.die, place + 1 == self.modifiers.len());
        }
        let total = |each: i64, count: i64| {
            Some(each.saturating_mul(count)).filter(|total| total.unsigned_abs() < ENDLESS as u64)
        };
        let Reach { fewest, most, low, high } = reach;
        (total(low, if low < 0 { most } else { fewest }), total(high, if high > 0 { most } else { fewest }))
    }
}

impl Reach {
    fn after(self, modifier: Modifier, die: Die, is_last: bool) -> Reach {
        match modifier {
            Modifier::RerollOnce(test) => self.replacing(test, die, (die.lowest(), die.highest())),
            Modifier::Reroll(test) => self.replacing(test, die, die.extent_where(test, false).unwrap_or_default()),
            Modifier::Explode(explosion, test) => self.exploded(explosion, die.explodes_on(test), die, is_last),
            Modifier::Count(test) => Reach {
                low: i64::from(self.extent_where(test, false, die).is_none()),
                high: i64::from(self.extent_where(test, true, die).is_some()),
                ..self
            },
            _ => Reach { fewest: left_after(modifier, self.fewest), most: left_after(modifier, self.most), ..self },
        }
    }

    /// Dice that meet the test give way to others within `fresh`.
    fn replacing(self, test: FaceTest, die: Die, fresh: (i64, i64)) -> Reach {
        if self.extent_where(test, true, die).is_none() {
            return self;
        }
        let standing = self.extent_where(test, false, die).unwrap_or(fresh);
        Reach { low: standing.0.min(fresh.0), high: standing.1.max(fresh.1), ..self }
    }

    fn exploded(self, explosion: Explosion, test: FaceTest, die: Die, is_last: bool) -> Reach {
        let Some(first) = self.extent_where(test, true, die).filter(|_| self.most > 0) else { return self };
        let penalty = explosion.penalty();
        if explosion != Explosion::SameDie && !is_last {
            let (low, high) = (self.low.min(die.lowest() - penalty), self.high.max(die.highest() - penalty));
            return Reach { most: ENDLESS, low, high, ..self };
        }
        // Only the total matters, so a die and its extra rolls count as one.
        let last = die.extent_where(test, false).unwrap_or_default();
        let again = die.extent_where(test, true).unwrap_or((penalty, penalty));
        let low = if again.0 < penalty { -ENDLESS } else { first.0.saturating_add(last.0 - penalty) };
        let high = if again.1 > penalty { ENDLESS } else { first.1.saturating_add(last.1 - penalty) };
        self.replacing(test, die, (low, high))
    }

    /// The least and greatest values for which the test gives `wanted`.
    fn extent_where(self, test: FaceTest, wanted: bool, die: Die) -> Option<(i64, i64)> {
        if (self.low, self.high) == (die.lowest(), die.highest())
            && self.fewest == self.most
            && matches!(die, Die::Digits(_))
        {
            return die.extent_where(test, wanted);
        }
        let edges = [self.low, test.face.saturating_sub(1), test.face, test.face.saturating_add(1), self.high];
        let values =
            edges.into_iter().filter(|value| (self.low..=self.high).contains(value) && test.holds(*value) == wanted);
        values.clone().min().zip(values.max())
    }
}

fn left_after(modifier: Modifier, count: i64) -> i64 {
    match modifier {
        Modifier::KeepHighest(kept) | Modifier::KeepLowest(kept) => count.min(kept.into()),
        Modifier::DropHighest(dropped) | Modifier::DropLowest(dropped) if count != ENDLESS => {
            (count - i64::from(dropped)).max(0)
        }
        _ => count,
    }
}
