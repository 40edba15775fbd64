//! The faces of one die.

use super::{Die, FaceTest};
use crate::value::Comparison;

impl Die {
    pub(super) fn lowest(self) -> i64 {
        self.face(0)
    }

    pub(super) fn highest(self) -> i64 {
        self.face(self.face_count() - 1)
    }

    pub(super) fn face_count(self) -> u32 {
        match self {
            Die::Sides(sides) => sides,
            Die::Fudge => 3,
            Die::Digits(digits) => 6u32.saturating_pow(digits.into()),
        }
    }

    /// The faces are numbered from 0, lowest first.
    #[inline]
    pub(super) fn face(self, index: u32) -> i64 {
        match self {
            Die::Sides(_) => i64::from(index) + 1,
            Die::Fudge => i64::from(index) - 1,
            Die::Digits(digits) => (0..u32::from(digits))
                .rev()
                .fold(0, |face, place| face * 10 + i64::from(index / 6u32.pow(place) % 6 + 1)),
        }
    }

    #[cfg(test)]
    pub(super) fn faces(self) -> impl Iterator<Item = i64> {
        (0..self.face_count()).map(move |index| self.face(index))
    }

    /// An explosion with no test of its own is on the top face.
    pub(super) fn explodes_on(self, test: Option<FaceTest>) -> FaceTest {
        test.unwrap_or_else(|| FaceTest { comparison: Comparison::Equal, face: self.highest() })
    }

    /// The unbroken runs of faces for which the test gives `wanted`, lowest first, each as its first and last face.
    pub(super) fn runs_where(self, test: FaceTest, wanted: bool) -> Vec<(i64, i64)> {
        let count = self.face_count();
        let (below, up_to) = (self.count_while(|face| face < test.face), self.count_while(|face| face <= test.face));
        let mut runs: Vec<(u32, u32)> = Vec::new();
        for (start, end) in [(0, below), (below, up_to), (up_to, count)] {
            if start < end && test.holds(self.face(start)) == wanted {
                match runs.last_mut() {
                    Some(run) if run.1 == start => run.1 = end,
                    _ => runs.push((start, end)),
                }
            }
        }
        runs.into_iter().map(|(start, end)| (self.face(start), self.face(end - 1))).collect()
    }

    /// The least and greatest faces for which the test gives `wanted`.
    pub(super) fn extent_where(self, test: FaceTest, wanted: bool) -> Option<(i64, i64)> {
        let runs = self.runs_where(test, wanted);
        Some((runs.first()?.0, runs.last()?.1))
    }

    /// How many of the lowest faces meet a condition that, once false, stays so.
    fn count_while(self, condition: impl Fn(i64) -> bool) -> u32 {
        let (mut low, mut high) = (0, self.face_count());
        while low < high {
            let middle = low + (high - low) / 2;
            if condition(self.face(middle)) { low = middle + 1 } else { high = middle }
        }
        low
    }
}
