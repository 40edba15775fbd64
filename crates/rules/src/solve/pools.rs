//! Lists of independent rolls, whose sums and highest few can be found without listing them.

use super::lazy::draw;
use super::ranked::Ranked;
use super::source::{Ending, Listed, Source, SourceId, Writes};
use super::spread::Spread;
use super::unsettled::{Kind, Parts, Pool, Sum, kind_of};
use super::{Solver, Stop};
use crate::code::Primitive;
use crate::value::{Arithmetic, Value};

/// How one source is made from another, or from a lazy value.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Mapping {
    Negated,
    Combined(Arithmetic, SourceId),
    /// The one item of each list.
    Item,
    /// Each outcome as a list of one.
    Wrapped,
    Sum,
    Len,
    /// A pool with its item at this place turned face up.
    Turned(u32),
    Lists {
        is_sorted: bool,
    },
}

impl Pool {
    pub(super) fn add(&mut self, source: SourceId, count: u32) {
        match self.parts.last_mut() {
            Some((last, times)) if *last == source => *times = times.saturating_add(count),
            _ => self.parts.push((source, count)),
        }
    }

    pub(super) fn draws(&self) -> u32 {
        self.parts.iter().fold(0, |draws, (_, count)| draws.saturating_add(*count))
    }

    /// The parts that give the draws at these places, counted from 0.
    pub(super) fn at(&self, places: std::ops::Range<u32>) -> Parts {
        let mut start = 0_u32;
        let within = self.parts.iter().map(|(source, count)| {
            let (first, end) = (start, start.saturating_add(*count));
            start = end;
            (*source, end.min(places.end).saturating_sub(first.max(places.start)))
        });
        within.filter(|(_, count)| *count > 0).collect()
    }

    fn keeping(&self, ranked: Ranked) -> Pool {
        Pool { parts: self.parts.clone(), ranked: Some(ranked) }
    }

    /// Where each part gives one item.
    pub(super) fn len(&self) -> u32 {
        self.ranked.unwrap_or_default().len(self.draws())
    }
}

impl<'a> Solver<'a> {
    /// The source that `make` gives, made once.
    pub(super) fn remembered(
        &mut self,
        from: Kind,
        mapping: Mapping,
        make: impl FnOnce(&mut Self) -> Result<Option<Source>, Stop>,
    ) -> Result<Option<SourceId>, Stop> {
        let key = (from, mapping);
        if let Some(known) = self.mappings.get(&key) {
            return Ok(*known);
        }
        let made = make(self)?.map(|source| self.add(source)).transpose()?;
        self.mappings.insert(key, made);
        Ok(made)
    }

    /// `None` if some ending does not allow it.
    pub(super) fn mapped(&mut self, id: SourceId, mapping: Mapping) -> Result<Option<SourceId>, Stop> {
        self.remembered(draw(id), mapping.clone(), |solver| {
            let source = solver.source(id);
            if mapping == Mapping::Negated {
                return Ok(source.numbers().map(Spread::negated).transpose()?.map(Source::from));
            }
            let map = |value: &Value| match (&mapping, value.as_list()) {
                (Mapping::Wrapped, _) => Some(Value::list(vec![value.clone()])),
                (Mapping::Item, Some([only])) => Some(only.clone()),
                (Mapping::Len, Some(items)) => Some(Value::Int(items.len() as i64)),
                (Mapping::Sum, Some(items)) => {
                    items.iter().try_fold(Value::Int(0), |total, item| Arithmetic::Add.apply(&total, item).ok())
                }
                _ => None,
            };
            let Listed { endings, denominator } = source.listed();
            let mapped = endings.iter().map(|(ending, weight)| match ending {
                Ending::Value(value, Writes::NONE) => Some((Ok(map(value)?).into(), weight.clone())),
                _ => None,
            });
            Ok(mapped.collect::<Option<Vec<_>>>().map(|endings| Listed::gathered(endings, denominator.clone()).into()))
        })
    }

    /// The parts as sources of whole numbers, if all of them are after this mapping.
    pub(super) fn numbers_of(&mut self, pool: &Pool, mapping: &Mapping) -> Result<Option<Parts>, Stop> {
        let mut sum = Sum::default();
        for (source, count) in &pool.parts {
            let mapped =
                self.mapped(*source, mapping.clone())?.filter(|mapped| self.source(*mapped).numbers().is_some());
            if mapped.and_then(|mapped| sum.add(mapped, *count)).is_none() {
                return Ok(None);
            }
        }
        Ok(Some(sum.parts))
    }

    /// The sources of a pool's items from `place` on, if each is one independent draw.
    pub(super) fn draws_of(&mut self, pool: &Pool, place: u32) -> Result<Option<Parts>, Stop> {
        if pool.ranked.is_some() {
            return Ok(None);
        }
        let items = |(lists, count)| Ok(self.mapped(lists, Mapping::Item)?.map(|items| (items, count)));
        pool.at(place..u32::MAX).into_iter().map(items).collect()
    }

    pub(super) fn spreads(&self, parts: &Parts) -> Vec<(u32, &Spread)> {
        parts.iter().filter_map(|(source, count)| Some((*count, self.sources[source.0 as usize].numbers()?))).collect()
    }

    /// A list, settled or not, as a pool that more can be added to.
    pub(super) fn as_pool(&mut self, list: &Value) -> Option<Pool> {
        match (kind_of(list), list.as_list()) {
            (Some(Kind::Pool(pool)), _) if pool.ranked.is_none() => Some(pool.clone()),
            (_, Some(items)) if items.len() <= 1_000 => {
                let mut pool = Pool::default();
                for item in items {
                    pool.add(self.add_listed(Listed::certain(Ok(Value::list(vec![item.clone()])))).ok()?, 1);
                }
                Some(pool)
            }
            _ => None,
        }
    }

    pub(super) fn joined(&mut self, operator: Arithmetic, left: &Value, right: &Value) -> Option<Kind> {
        let mut joined = self.as_pool(left).filter(|_| operator == Arithmetic::Add)?;
        self.as_pool(right)?.parts.into_iter().for_each(|(source, count)| joined.add(source, count));
        (joined.draws() as usize <= crate::limits::LIST_ITEMS).then_some(Kind::Pool(joined))
    }

    /// The list of these items, some of which are lazy numbers.
    pub(super) fn pool_of<'v>(&mut self, items: impl Iterator<Item = &'v Value>) -> Result<Option<Kind>, Stop> {
        let mut pool = Pool::default();
        for item in items {
            let Some(sum) = Sum::of(item) else { return Ok(None) };
            let source = self.sum(&sum)?;
            let Some(wrapped) = self.mapped(source, Mapping::Wrapped)? else { return Ok(None) };
            pool.add(wrapped, 1);
        }
        Ok(Some(Kind::Pool(pool)))
    }

    /// `count` is the primitive's second argument.
    pub(super) fn apply_to_pool(
        &mut self,
        primitive: Primitive,
        pool: &Pool,
        count: Option<i64>,
    ) -> Result<Option<Kind>, Stop> {
        match (primitive, pool.ranked) {
            (Primitive::Items, _) => return Ok(Some(Kind::Pool(pool.clone()))),
            (Primitive::Len, Some(_)) => {
                return Ok(Some(Kind::Sum(Sum { parts: Vec::new(), offset: pool.len().into() })));
            }
            (Primitive::Sum, Some(_)) => return self.kept(pool),
            (Primitive::Len | Primitive::Sum, None) => {
                let mapping = if primitive == Primitive::Len { Mapping::Len } else { Mapping::Sum };
                return Ok(self.numbers_of(pool, &mapping)?.map(|parts| Kind::Sum(Sum { parts, offset: 0 })));
            }
            _ if self.numbers_of(pool, &Mapping::Item)?.is_none() => return Ok(None),
            _ => {}
        }
        let picked = pool.ranked.unwrap_or_default().picked(pool.draws(), primitive, count);
        match picked.map(|picked| pool.keeping(picked)) {
            Some(item) if matches!(primitive, Primitive::Min | Primitive::Max) => self.kept(&item),
            picked => Ok(picked.map(Kind::Pool)),
        }
    }

    pub(super) fn item_of(&mut self, pool: &Pool, place: &Value) -> Result<Option<Kind>, Stop> {
        let item = pool.ranked.and_then(|ranked| ranked.item(pool.draws(), place));
        item.map_or(Ok(None), |item| self.kept(&pool.keeping(item)))
    }

    /// The total of a ranked pool.
    fn kept(&mut self, pool: &Pool) -> Result<Option<Kind>, Stop> {
        let (Some(parts), Some(ranked)) = (self.numbers_of(pool, &Mapping::Item)?, pool.ranked) else {
            return Ok(None);
        };
        if ranked.keeps_all() {
            return Ok(Some(Kind::Sum(Sum { parts, offset: 0 })));
        }
        let total = |solver: &mut Self| {
            Ok(Some(Spread::sum_of_kept(&solver.spreads(&parts), ranked.drop_lowest, ranked.drop_highest)?.into()))
        };
        Ok(self.remembered(Kind::Pool(pool.clone()), Mapping::Sum, total)?.map(draw))
    }

    /// Every list that a pool can be. Where their order cannot matter they are sorted, which leaves far fewer.
    pub(super) fn lists(&mut self, pool: &Pool, ignores_order: bool) -> Result<SourceId, Stop> {
        let is_sorted = pool.ranked.is_some() || (ignores_order && self.numbers_of(pool, &Mapping::Sum)?.is_some());
        let listing = |solver: &mut Self| solver.list_out(pool, is_sorted).map(|lists| Some(lists.into()));
        self.remembered(Kind::Pool(pool.clone()), Mapping::Lists { is_sorted }, listing)?.ok_or(Stop::TOO_WIDE)
    }

    fn list_out(&mut self, pool: &Pool, is_sorted: bool) -> Result<Listed, Stop> {
        let ranked = pool.ranked.unwrap_or_default();
        let (most, draws) = ((pool.draws() - ranked.drop_lowest) as usize, pool.draws() as usize);
        // The count is known beforehand where nothing merges, and bounded from below where lists are sorted.
        let ways =
            pool.parts.iter().map(|(source, count)| (self.source(*source).ending_count() as f64, f64::from(*count)));
        let sorted_ways = |(endings, count): (f64, f64)| {
            (1..=count.min(f64::from(pool.len())) as u32)
                .map(|draw| ((endings - 1.0) / f64::from(draw) + 1.0).ln())
                .sum()
        };
        let lists: f64 = if is_sorted {
            ways.map(sorted_ways).fold(0.0, f64::max)
        } else {
            ways.map(|(endings, count)| count * endings.ln()).sum()
        };
        self.budget.expect_states(lists.exp())?;

        let mut lists = Listed::certain(Ok(Value::list(Vec::new())));
        for (source, count) in &pool.parts {
            let source = self.source(*source);
            for _ in 0..*count {
                self.budget.spend((lists.endings.len() * source.ending_count() * (10 + draws.min(most))) as u64)?;
                lists = lists.pairs(source.listed(), |list, more| {
                    let mut items = [list.parts(), more.parts()].concat();
                    if is_sorted {
                        items.iter().try_for_each(Value::require_known)?;
                        items.sort();
                        // What is too low or too high by now always will be.
                        items.drain(
                            ..if ranked.drop_highest == 0 {
                                items.len().saturating_sub(most.max(1)) * usize::from(pool.ranked.is_some())
                            } else {
                                0
                            },
                        );
                        items.truncate(if pool.ranked.is_some() {
                            draws - ranked.drop_highest as usize
                        } else {
                            usize::MAX
                        });
                    }
                    Value::list(items).checked()
                });
                self.budget.expect_states(lists.endings.len() as f64)?;
            }
        }
        if pool.ranked.is_none() {
            return Ok(lists);
        }
        Ok(lists.pairs(&Listed::certain(Ok(Value::None)), |list, _| {
            let kept = list.parts()[list.parts().len() - pool.len() as usize..].iter().cloned();
            Ok(Value::list(if ranked.is_descending { kept.rev().collect() } else { kept.collect() }))
        }))
    }
}
