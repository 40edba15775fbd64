//! Putting off forks. A roll that only one op will read can stay whole, and be added to others by `houserule-odds`.

use super::advance::Step;
use super::graph::Graph;
use super::hand::held;
use super::pools::Mapping;
use super::source::SourceId;
use super::spread::Spread;
use super::unsettled::{Kind, Pool, Sum, is_lazy, kind_of};
use super::{Solver, Stop};
use crate::code::{Op, Operand, Primitive, Reg, Wanted};
use crate::value::{Arithmetic, Value};

/// Forking on fewer outcomes than this costs less than handling them whole.
const WORTH_PUTTING_OFF: usize = 24;
/// What a lazy op costs, in steps.
const LAZY_STEPS: u64 = 30;

pub(super) fn draw(source: SourceId) -> Kind {
    Kind::Sum(Sum { parts: vec![(source, 1)], offset: 0 })
}

impl Sum {
    /// A whole number is a sum of no parts.
    pub(super) fn of(value: &Value) -> Option<Sum> {
        match kind_of(value) {
            Some(Kind::Sum(sum)) => Some(sum.clone()),
            _ => value.as_int().map(|offset| Sum { parts: Vec::new(), offset }),
        }
    }

    pub(super) fn add(&mut self, source: SourceId, count: u32) -> Option<()> {
        match self.parts.binary_search_by_key(&source, |(source, _)| *source) {
            Ok(place) => self.parts[place].1 = self.parts[place].1.checked_add(count)?,
            Err(place) => self.parts.insert(place, (source, count)),
        }
        Some(())
    }
}

impl<'a> Solver<'a> {
    pub(super) fn sum(&mut self, sum: &Sum) -> Result<SourceId, Stop> {
        if let ([(only, 1)], 0) = (&sum.parts[..], sum.offset) {
            return Ok(*only);
        }
        self.remembered(Kind::Sum(sum.clone()), Mapping::Sum, |solver| {
            Ok(Some(Spread::sum_of(&solver.spreads(&sum.parts), sum.offset)?.into()))
        })?
        .ok_or(Stop::TOO_WIDE)
    }

    /// `None` if it takes going through the outcomes.
    fn calculate(&mut self, operator: Arithmetic, left: &Value, right: &Value) -> Result<Option<Kind>, Stop> {
        let (Some(mut left), Some(right)) = (Sum::of(left), Sum::of(right)) else { return Ok(None) };
        if let Arithmetic::Add | Arithmetic::Subtract = operator {
            // A spread only keeps a lower bound on its tail, and `hp - d6!` needs an upper one.
            if operator == Arithmetic::Subtract
                && left.parts.is_empty()
                && self.spreads(&right.parts).iter().any(|(_, part)| part.has_tail())
            {
                return Ok(None);
            }
            for (source, count) in right.parts {
                let source =
                    if operator == Arithmetic::Add { Some(source) } else { self.mapped(source, Mapping::Negated)? };
                if source.and_then(|source| left.add(source, count)).is_none() {
                    return Ok(None);
                }
            }
            return Ok(operator.on_words(left.offset, right.offset).map(|offset| Kind::Sum(Sum { offset, ..left })));
        }
        let (left, right) = (self.sum(&left)?, self.sum(&right)?);
        let combined = self.remembered(draw(left), Mapping::Combined(operator, right), |solver| {
            let (left, right) = (solver.source(left), solver.source(right));
            let Some((left, right)) = left.numbers().zip(right.numbers()) else { return Ok(None) };
            // Too big may only mean that an outcome needs more than a machine word.
            Ok(left.combine(operator, right).ok().flatten().map(Into::into))
        })?;
        Ok(combined.map(draw))
    }
}

impl<'a> Graph<'a> {
    /// In a loop that has begun to fork, forks are what let states merge.
    pub(super) fn may_be_lazy(&self, solver: &Solver<'a>) -> bool {
        let loops = || solver.flows.loops_around(self.machine.pc);
        self.counting.is_none()
            && self.steady.is_none()
            && (self.nodes.is_empty() || !loops().any(|ops| self.goes_round(ops)))
    }

    /// For a loop around the running op. The one that this task is a round of does not go round within it.
    pub(super) fn goes_round(&self, ops: &std::ops::Range<u32>) -> bool {
        ops.end <= self.until[0] || !self.machine.callers.is_empty()
    }

    /// In the running call, or in any of its callers.
    pub(super) fn is_in_loop(&self, solver: &Solver<'a>) -> bool {
        let mut frames = self.machine.callers.iter().map(|caller| caller.resume).chain([self.machine.pc]);
        frames.any(|pc| solver.flows.loops_around(pc).any(|ops| self.goes_round(ops)))
    }

    #[inline]
    pub(super) fn stays_lazy(&self, solver: &mut Solver<'a>, id: SourceId, to: Reg) -> bool {
        let (source, pc) = (&solver.sources[id.0 as usize], self.machine.pc);
        let count = source.ending_count();
        count > 1
            && self.may_be_lazy(solver)
            && (self.nodes.is_empty() || count >= WORTH_PUTTING_OFF || solver.flows.feeds_list(pc, to))
            && source.numbers().is_some()
    }

    pub(super) fn can_wait(&self, solver: &Solver<'a>, id: SourceId) -> bool {
        self.counting.is_none() && solver.sources[id.0 as usize].numbers().is_some()
    }

    pub(super) fn put(&mut self, to: Reg, value: Value) -> Step {
        self.machine.set(to, value);
        Step::Run
    }

    pub(super) fn put_lazy(&mut self, to: Reg, kind: Kind) -> Step {
        self.has_lazy = true;
        self.machine.steps += LAZY_STEPS;
        self.put(to, kind.into())
    }

    pub(super) fn first_lazy(&self, mut registers: impl Iterator<Item = Reg>) -> Option<Reg> {
        registers.find(|register| self.has_lazy && is_lazy(self.machine.get((*register).into())))
    }

    /// Forks on a lazy register, and comes back to the same op.
    pub(super) fn force(&mut self, solver: &mut Solver<'a>, register: Reg) -> Result<Step, Stop> {
        let source = match kind_of(self.machine.get(register.into())) {
            Some(Kind::Sum(sum)) => solver.sum(sum)?,
            Some(Kind::Pool(pool)) => {
                let ignores_order = solver.flows.uses(self.machine.pc, register).ignores_order;
                solver.lists(pool, ignores_order)?
            }
            Some(Kind::Held(view)) => return self.force_held(solver, register, *view),
            Some(Kind::Dealt(_)) => return Err(Stop::Hasty),
            _ => return Ok(Step::RunPast),
        };
        Ok(Step::Fork(source, register))
    }

    /// Makes a lazy register fit to be read more than once, and comes back to the same op.
    fn share(&mut self, solver: &mut Solver<'a>, register: Reg) -> Result<Step, Stop> {
        let value = self.machine.get(register.into()).clone();
        if let Some(Kind::Pool(pool)) = kind_of(&value)
            && let Some(step) = self.pick_up(solver, register, pool)?
        {
            return Ok(step);
        }
        self.force(solver, register)
    }

    /// Carries out an op that reads a lazy register, or else forks on that.
    pub(super) fn lazily(&mut self, solver: &mut Solver<'a>) -> Result<Step, Stop> {
        let (code, pc) = (solver.code, self.machine.pc);
        let op = code.ops[pc as usize];
        let mut inputs = smallvec::SmallVec::<[Reg; 4]>::new();
        for register in solver.flows.inputs(pc).iter().filter(|register| is_lazy(self.machine.get((**register).into())))
        {
            inputs.push(*register);
        }
        let Some(&first) = inputs.first() else { return Ok(Step::RunPast) };
        solver.budget.spend(LAZY_STEPS)?;
        if let (1, Some(view)) = (inputs.len(), held(self.machine.get(first.into()))) {
            return self.with_hand(solver, first, view);
        }
        if let Some(step) = self.deal(solver)? {
            return Ok(step);
        }
        let get = |operand: Operand| self.machine.get(operand);
        if inputs.iter().any(|register| matches!(kind_of(get((*register).into())), Some(Kind::Dealt(_)))) {
            return Err(Stop::Hasty);
        }
        let mut views = inputs.iter().filter_map(|register| Some((*register, held(get((*register).into()))?)));
        if let Some((register, view)) = views.next() {
            // Only an op that copies its inputs can take other lazy values along, and only if it is the last to read them.
            let is_shared = |other: &Reg| held(get((*other).into())).is_none() && !solver.flows.consumes(pc, *other);
            return match self.first_lazy(inputs.iter().copied().filter(is_shared)) {
                Some(shared) => self.share(solver, shared),
                None => self.with_hand(solver, register, view),
            };
        }
        if let Op::Check { check, .. } = op {
            match (&code.checks[check as usize].0, kind_of(get(first.into()))) {
                (Wanted::Number | Wanted::Formula, Some(Kind::Sum(_))) => return Ok(Step::RunPast),
                (Wanted::List(item), Some(Kind::Pool(_))) if **item == Wanted::Any => {
                    self.machine.pc += 1;
                    return Ok(Step::Run);
                }
                _ => {}
            }
        }
        if let Some(shared) =
            self.first_lazy(inputs.iter().copied().filter(|register| !solver.flows.consumes(pc, *register)))
        {
            return self.share(solver, shared);
        }
        let result = match op {
            Op::Return { .. } if self.machine.callers.is_empty() => return self.end_with(solver, first),
            Op::Move { .. } | Op::Return { .. } | Op::Call { .. } => return Ok(Step::RunPast),
            Op::Roll { subject, modifier: Operand::NONE, is_lenient, .. }
                if is_lenient || Sum::of(get(subject)).is_some() =>
            {
                return Ok(Step::RunPast);
            }
            Op::Arithmetic { operator: Arithmetic::Add, to, left, right }
                if let Some(whole) = self.unpicked(solver, get(left), to)
                    && let Some(joined) = solver.joined(Arithmetic::Add, &whole, get(right)) =>
            {
                Some((to, joined))
            }
            Op::Arithmetic { operator, to, left, right } => match solver.joined(operator, get(left), get(right)) {
                None if inputs.len() == 2 || self.may_be_lazy(solver) => {
                    solver.calculate(operator, get(left), get(right))?
                }
                joined => joined,
            }
            .map(|kind| (to, kind)),
            // Two rolls are compared by their difference.
            Op::BranchOn { left, right, .. }
                if let (Some(a), Some(b), true) =
                    (left.register(), right.register(), is_lazy(get(left)) && is_lazy(get(right))) =>
            {
                if let Some(difference) = solver.calculate(Arithmetic::Subtract, get(left), get(right))? {
                    self.machine.set(b, Value::Int(0));
                    self.put_lazy(a, difference);
                }
                None
            }
            Op::Apply { primitive: Primitive::List, to, arguments } => {
                solver.pool_of(self.machine.arguments(arguments).iter())?.map(|kind| (to, kind))
            }
            Op::Apply { primitive, to, arguments }
                if let Some(Kind::Pool(pool)) = kind_of(self.machine.arguments(arguments).get(0)) =>
            {
                let count = self.machine.arguments(arguments).iter().nth(1).and_then(Value::as_int);
                solver.apply_to_pool(primitive, pool, count)?.map(|kind| (to, kind))
            }
            Op::Index { to, from, keys, .. }
                if let (Some(Kind::Pool(pool)), [place]) = (kind_of(get(from)), code.operands(keys)) =>
            {
                solver.item_of(pool, get(*place))?.map(|kind| (to, kind))
            }
            _ => None,
        };
        let Some((to, kind)) = result else { return self.force(solver, first) };
        self.machine.pc += 1;
        self.settle(solver, to, kind)
    }

    /// The whole of a pool that was picked from, if the next op picks from `to` no more than was kept, as `highest(best + [d20], 3)` does.
    fn unpicked(&self, solver: &Solver<'a>, list: &Value, to: Reg) -> Option<Value> {
        let (Some(Kind::Pool(pool)), next) = (kind_of(list), self.machine.pc + 1) else { return None };
        let Op::Apply { primitive, arguments, .. } = *solver.flows.op(next) else { return None };
        let &[picked, count] = solver.code.operands(arguments) else { return None };
        let is_picked = picked == to.into() && solver.flows.consumes(next, to);
        let count = self.machine.get(count).as_int();
        let whole = Pool { parts: pool.parts.clone(), ranked: None };
        (is_picked && pool.ranked?.holds_pick(pool.draws(), primitive, count)).then(|| Kind::Pool(whole).into())
    }

    /// Puts a lazy result in its register, and forks on it at once if it is a number that should not wait.
    pub(super) fn settle(&mut self, solver: &mut Solver<'a>, to: Reg, kind: Kind) -> Result<Step, Stop> {
        match &kind {
            Kind::Sum(sum) if !self.may_be_lazy(solver) => Ok(Step::Fork(solver.sum(sum)?, to)),
            _ => Ok(self.put_lazy(to, kind)),
        }
    }
}
