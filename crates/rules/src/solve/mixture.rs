//! Tasks that fork and then end in a roll, as `(4d10)d12` does. Each such roll is kept whole until the end.

use dashu_int::UBig;
use dashu_int::ops::Gcd;
use houserule_odds::{Dist, Operator};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::source::{Ending, Listed, Source, SourceId, Writes};
use super::spread::Spread;
use super::unsettled::{Kind, kind_of};
use super::{Solver, Stop};
use crate::value::{Arithmetic, Value};

/// The source that an ending is a draw from, if it is one, and the number added to it.
fn draw_of(ending: &Ending) -> Option<(SourceId, i64)> {
    match ending {
        Ending::Value(value, _) if let Some(Kind::Sum(sum)) = kind_of(value) => {
            Some((sum.parts.first()?.0, sum.offset))
        }
        _ => None,
    }
}

impl Solver<'_> {
    fn sources_drawn<'s>(&'s self, listed: &'s Listed) -> impl Iterator<Item = &'s Source> {
        listed.endings.iter().filter_map(|(ending, _)| Some(&*self.sources[draw_of(ending)?.0.0 as usize]))
    }

    /// A source for endings of which some may be draws.
    pub(super) fn mixed(&mut self, listed: Listed) -> Result<SourceId, Stop> {
        let outcomes: usize = self.sources_drawn(&listed).map(Source::ending_count).sum();
        if outcomes == 0 {
            return self.add_listed(listed);
        }
        match self.mixture(&listed)? {
            Some(dist) => self.add(Spread::from(dist).into()),
            None => {
                self.budget.spend(20 * outcomes as u64)?;
                self.add_listed(self.drawn(listed))
            }
        }
    }

    /// `None` unless every ending is a whole number, or a draw of one with no tail. All the offsets of one source are added to it at once.
    fn mixture(&self, listed: &Listed) -> Result<Option<Dist>, Stop> {
        let mut offsets: IndexMap<Option<SourceId>, Vec<(i64, UBig)>, FxBuildHasher> = IndexMap::default();
        for (ending, weight) in &listed.endings {
            let (source, offset) = match (ending, draw_of(ending)) {
                (_, Some((source, offset))) => (Some(source), offset),
                (Ending::Value(Value::Int(number), Writes::NONE), _) => (None, *number),
                _ => return Ok(None),
            };
            offsets.entry(source).or_default().push((offset, weight.clone()));
        }
        let mut parts = Vec::with_capacity(offsets.len());
        for (source, offsets) in offsets {
            let weight: UBig = offsets.iter().map(|(_, weight)| weight).sum();
            let offsets = Dist::from_weights(offsets, weight.clone()).reduced();
            let part = match source.map(|source| self.sources[source.0 as usize].numbers()) {
                None => offsets,
                Some(Some(spread)) if !spread.has_tail() => spread.dist.combine(Operator::Add, &offsets)?,
                Some(_) => return Ok(None),
            };
            parts.push((weight, part));
        }
        Ok(Some(Dist::mixture(&parts, &listed.denominator)?))
    }

    /// The same endings, with each draw's own in its place.
    pub(super) fn drawn(&self, listed: Listed) -> Listed {
        let denominators = self.sources_drawn(&listed).map(|source| &source.listed().denominator);
        let common = denominators.fold(UBig::ONE, |common, own| own / (&common).gcd(own) * common);
        let mut endings = Vec::new();
        for (ending, weight) in listed.endings {
            let Some((source, offset)) = draw_of(&ending) else {
                endings.push((ending, weight * &common));
                continue;
            };
            let inner = self.sources[source.0 as usize].listed();
            let factor = &common / &inner.denominator * weight;
            let moved = |ending: &Ending| match ending {
                Ending::Value(value, _) => Arithmetic::Add.apply(value, &offset.into()).into(),
                stopped => stopped.clone(),
            };
            endings.extend(inner.endings.iter().map(|(ending, weight)| (moved(ending), weight * &factor)));
        }
        Listed::gathered(endings, listed.denominator * common)
    }
}
