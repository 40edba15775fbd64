//! A place where runs fork, and the stretch after it that reads only a few registers.
//!
//! That stretch is run once for each value of those *core* registers, whatever the rest of the state holds. It is also where
//! twenty faces of a die become a hit and a miss.

use std::cell::OnceCell;

use fixedbitset::FixedBitSet;

use super::detour::Detour;
use super::flow::Flows;
use crate::code::{Code, Op, Pc, Primitive, Reg};
use crate::machine::Machine;
use crate::value::{Arithmetic, Value};

/// In place of `to`, for a fork that gives no value and so has no stretch.
pub(super) const NO_REGISTER: Reg = Reg::MAX;

pub(super) struct Site {
    /// Where the run goes on, once the outcome is in `to`.
    pub pc: Pc,
    pub to: Reg,
    /// The other live registers that the stretch may touch, and those that it does not.
    pub core: Vec<Reg>,
    pub passengers: Vec<Reg>,
    pub touched: FixedBitSet,
    /// The lists that a loop is gathering for one primitive alone.
    digests: Vec<(Reg, Primitive)>,
    /// The numbers that a loop counts, if only their remainders matter, each with its period.
    periods: Vec<(Reg, i64)>,
    /// The cursor and last number of each `for` around it that does not read its variable.
    ranges: Vec<(Reg, Reg)>,
    /// A draw here is not needed yet, and may never be.
    pub is_early: bool,
    pub is_in_steady_loop: bool,
    pub detour: OnceCell<Option<Detour>>,
    first: Pc,
    /// Counted from the function's first op.
    stretch: FixedBitSet,
}

impl Site {
    pub fn new(code: &Code, flows: &Flows<'_>, pc: Pc, to: Reg) -> Site {
        let function = code.function(code.owner(pc));
        let first = function.ops.start;
        let mut touched = FixedBitSet::with_capacity(function.registers as usize);
        let mut stretch = FixedBitSet::with_capacity(function.ops.len());
        let mut pending = Vec::new();
        if to != NO_REGISTER {
            touched.insert(to as usize);
            pending.push(pc);
        }
        while let Some(pc) = pending.pop() {
            let op = &code.ops[pc as usize];
            let inputs = op.inputs(code);
            let follows = inputs.is_empty() || inputs.iter().any(|input| touched.contains(*input as usize));
            if is_local(op, pc) && follows && !stretch.put((pc - first) as usize) {
                inputs.iter().chain(&op.outputs()).for_each(|register| touched.insert(*register as usize));
                pending.extend(op.successors(pc));
            }
        }
        let others = flows.live(pc).iter().filter(|register| **register != to);
        let (core, passengers) = others.partition(|register| touched.contains(**register as usize));
        let looped = flows.loops_around(pc).last().into_iter().flat_map(|ops| flows.reached(ops.clone()));
        let counts = looped.clone().filter_map(|pc| match *flows.op(pc) {
            Op::Arithmetic { to, left, .. } if left == to.into() => Some(to),
            _ => None,
        });
        let counts = counts.filter(|count| flows.is_live(pc, *count));
        let periods = counts.filter_map(|count| Some((count, flows.period(pc, count)?))).collect();
        let lists = looped.filter_map(|pc| if let Op::Push { list, .. } = flows.op(pc) { Some(*list) } else { None });
        let digests = lists.filter_map(|list| Some((list, flows.uses(pc, list).only?))).collect();
        let range = |ops: &std::ops::Range<Pc>| match *flows.op(ops.start) {
            Op::Next { item, cursor, source, .. } if !flows.is_live(ops.start + 1, item) => {
                Some((cursor, source.register()?))
            }
            _ => None,
        };
        let ranges = flows.loops_around(pc).filter_map(range).collect();
        let is_in_steady_loop = flows.steady_loops(pc).next().is_some();
        Site {
            pc,
            to,
            core,
            passengers,
            touched,
            digests,
            periods,
            ranges,
            is_early: flows.is_read_later(pc, to),
            is_in_steady_loop,
            detour: OnceCell::new(),
            first,
            stretch,
        }
    }

    /// Swaps each list that is being gathered, and each periodic count, for the plainest that will give the same in the end, so that states merge.
    #[inline]
    pub fn simplify(&self, machine: &mut Machine<'_>) {
        for (register, period) in &self.periods {
            if let Some(count) = machine.get((*register).into()).as_int() {
                machine.set(*register, Value::Int(count.rem_euclid(*period)));
            }
        }
        for (register, primitive) in &self.digests {
            if let Some(digest) = machine.get((*register).into()).as_list().and_then(|list| digest(list, *primitive)) {
                machine.set(*register, Value::list(digest));
            }
        }
    }

    /// Only the rounds left matter in these loops, however many they began with.
    #[inline]
    pub fn count_down(&self, machine: &mut Machine<'_>) {
        for &(cursor, last) in &self.ranges {
            if let (Value::Int(_), Some(left)) = (machine.get(last.into()), machine.rounds_left(cursor, last.into())) {
                machine.set(cursor, Value::Int(1));
                machine.set(last, Value::Int(left));
            }
        }
    }

    pub fn simplifies(&self) -> bool {
        !(self.digests.is_empty() && self.periods.is_empty())
    }

    #[inline]
    pub fn covers(&self, pc: Pc) -> bool {
        self.stretch.contains((pc - self.first) as usize)
    }
}

/// `None` if the list is to stay as it is.
fn digest(list: &[Value], primitive: Primitive) -> Option<Vec<Value>> {
    let operator = match primitive {
        Primitive::Len => return list.iter().any(|item| *item != Value::None).then(|| vec![Value::None; list.len()]),
        Primitive::Min => Arithmetic::Min,
        Primitive::Max => Arithmetic::Max,
        _ => Arithmetic::Add,
    };
    let (first, others) = list.split_first().filter(|(_, others)| !others.is_empty())?;
    Some(vec![others.iter().try_fold(first.as_int()?, |all, item| operator.on_words(all, item.as_int()?))?.into()])
}

/// Whether the op needs nothing but its registers, and goes forwards.
fn is_local(op: &Op, pc: Pc) -> bool {
    match op {
        Op::Apply { primitive, .. } => primitive.is_pure(),
        Op::Jump { target } => *target > pc,
        Op::Move { .. }
        | Op::Arithmetic { .. }
        | Op::Push { .. }
        | Op::Branch { .. }
        | Op::BranchOn { .. }
        | Op::Unwatched { .. } => true,
        _ => false,
    }
}
