//! Tasks that fork and then end in a roll, as `(4d10)d12` does. Each such roll is kept whole until the end.

use dashu_int::UBig;
use dashu_int::ops::Gcd;
use houserule_odds::Dist;

use super::source::{Ending, Listed, Source, SourceId, Writes};
use super::spread::Spread;
use super::unsettled::{Kind, kind_of};
use super::{Solver, Stop};
use crate::value::Value;

impl Solver<'_> {
    /// The source that an ending is a draw from, if it is one.
    fn drawn_from(&self, ending: &Ending) -> Option<&Source> {
        match ending {
            Ending::Value(value, _) if let Some(Kind::Sum(sum)) = kind_of(value) => {
                Some(&self.sources[sum.parts.first()?.0.0 as usize])
            }
            _ => None,
        }
    }

    /// A source for endings of which some may be draws.
    pub(super) fn mixed(&mut self, listed: Listed) -> Result<SourceId, Stop> {
        let draws = listed.endings.iter().filter_map(|(ending, _)| self.drawn_from(ending));
        let outcomes: usize = draws.map(Source::ending_count).sum();
        if outcomes == 0 {
            return self.add_listed(listed);
        }
        let parts = listed.endings.iter().map(|(ending, weight)| match ending {
            Ending::Value(Value::Int(number), Writes::NONE) => Some((weight.clone(), Dist::constant(*number))),
            other => self
                .drawn_from(other)?
                .numbers()
                .filter(|spread| !spread.has_tail())
                .map(|spread| (weight.clone(), spread.dist.clone())),
        });
        match parts.collect::<Option<Vec<_>>>() {
            Some(parts) => self.add(Spread::from(Dist::mixture(&parts, &listed.denominator)?).into()),
            None => {
                self.budget.spend(20 * outcomes as u64)?;
                self.add_listed(self.drawn(listed))
            }
        }
    }

    /// The same endings, with each draw's own in its place.
    pub(super) fn drawn(&self, listed: Listed) -> Listed {
        let draws = listed
            .endings
            .iter()
            .filter_map(|(ending, _)| self.drawn_from(ending))
            .map(|source| &source.listed().denominator);
        let common = draws.fold(UBig::ONE, |common, own| own / (&common).gcd(own) * common);
        let mut endings = Vec::new();
        for (ending, weight) in listed.endings {
            match self.drawn_from(&ending).map(Source::listed) {
                Some(inner) => {
                    let factor = &common / &inner.denominator * weight;
                    endings.extend(inner.endings.iter().map(|(ending, weight)| (ending.clone(), weight * &factor)));
                }
                None => endings.push((ending, weight * &common)),
            }
        }
        Listed::gathered(endings, listed.denominator * common)
    }
}
