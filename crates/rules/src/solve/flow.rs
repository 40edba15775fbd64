//! What can be seen from a function's code alone: which registers matter where, and what its loops do.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::readers::Uses;
use super::steady::Steady;
use crate::code::{Code, FunctionId, Op, Pc, Primitive, Reg};
use crate::value::Arithmetic;

/// Each function is analysed when it is first met.
pub(super) struct Flows<'a> {
    pub code: &'a Code,
    functions: Vec<OnceCell<Flow>>,
    pub uses: RefCell<FxHashMap<(Pc, Reg), Uses>>,
}

pub(super) struct Flow {
    start: Pc,
    /// By op: the registers whose values may still be read, in order.
    live: Vec<Vec<Reg>>,
    /// By op: the registers that it reads.
    inputs: Vec<SmallVec<[Reg; 4]>>,
    /// Inner loops come first.
    loops: Vec<Loop>,
}

struct Loop {
    /// From its head to its jump back.
    ops: Range<Pc>,
    gathering: OnceCell<Option<Rc<Gathering>>>,
    carried: OnceCell<Option<Rc<Carried>>>,
    steady: OnceCell<Option<Rc<Steady>>>,
}

/// A `for` that changes nothing but its totals, and leaves only by its end.
pub(super) struct Gathering {
    pub totals: SmallVec<[Reg; 2]>,
    /// So its rounds are independent. If not, it has one total.
    pub only_adds: bool,
    /// The other registers that its body reads and does not set.
    pub captured: Vec<Reg>,
    pub reads_item: bool,
    /// A list that it reads or sets only at the place that its variable gives, if that has no other use.
    pub indexed: Option<Reg>,
}

/// The variables that a loop changes.
#[derive(Default)]
pub(super) struct Carried {
    /// Those that it only adds to.
    pub totals: Vec<Reg>,
    pub others: Vec<Reg>,
}

/// A variable that an open loop only adds to.
pub(super) struct Counter {
    pub register: Reg,
    /// The ops from which the loop can go round again.
    pub inside: FixedBitSet,
}

impl<'a> Flows<'a> {
    pub fn new(code: &'a Code) -> Flows<'a> {
        let functions = std::iter::repeat_with(OnceCell::new).take(code.functions.len()).collect();
        Flows { code, functions, uses: RefCell::default() }
    }

    #[inline]
    fn of(&self, pc: Pc) -> &Flow {
        let function = self.code.owner(pc);
        self.functions[function as usize].get_or_init(|| Flow::of(self.code, function))
    }

    #[inline]
    pub fn live(&self, pc: Pc) -> &[Reg] {
        let flow = self.of(pc);
        &flow.live[(pc - flow.start) as usize]
    }

    #[inline]
    pub fn inputs(&self, pc: Pc) -> &[Reg] {
        let flow = self.of(pc);
        &flow.inputs[(pc - flow.start) as usize]
    }

    pub fn is_live(&self, pc: Pc, register: Reg) -> bool {
        self.live(pc).binary_search(&register).is_ok()
    }

    pub fn op(&self, pc: Pc) -> &'a Op {
        &self.code.ops[pc as usize]
    }

    /// Whether this op is the last to read the register's value, and reads it once.
    pub fn consumes(&self, pc: Pc, register: Reg) -> bool {
        let op = self.op(pc);
        self.inputs(pc).iter().filter(|input| **input == register).count() == 1
            && (op.outputs().contains(&register) || op.successors(pc).all(|next| !self.is_live(next, register)))
    }

    /// The loops around an op, innermost first.
    pub fn loops_around(&self, pc: Pc) -> impl Iterator<Item = &Range<Pc>> {
        self.loops_of(pc).filter(move |ops| ops.contains(&pc))
    }

    /// Those of the op's function.
    fn loops_of(&self, pc: Pc) -> impl DoubleEndedIterator<Item = &Range<Pc>> {
        self.of(pc).loops.iter().map(|each| &each.ops)
    }

    /// Those around an op, innermost first.
    pub fn steady_loops(&self, pc: Pc) -> impl Iterator<Item = (&Range<Pc>, &Rc<Steady>)> {
        self.of(pc).loops.iter().filter(move |each| each.ops.contains(&pc)).filter_map(
            |Loop { ops, steady, .. }| Some((ops, steady.get_or_init(|| Steady::of(self, ops).map(Rc::new)).as_ref()?)),
        )
    }

    /// The ops of a loop from which it can go round again.
    pub fn going_round(&self, ops: &Range<Pc>) -> FixedBitSet {
        let mut inside = FixedBitSet::with_capacity(ops.end as usize);
        inside.insert(ops.end as usize - 1);
        let mut is_growing = true;
        while std::mem::take(&mut is_growing) {
            for pc in ops.clone().rev() {
                if self.op(pc).successors(pc).any(|next| inside.contains(next as usize)) {
                    is_growing |= !inside.put(pc as usize);
                }
            }
        }
        inside
    }

    pub fn rolls(&self, pc: Pc) -> bool {
        match self.op(pc) {
            Op::Roll { is_lenient, .. } => !is_lenient,
            Op::Call { function, .. } => self.code.function(*function).is_random,
            _ => false,
        }
    }

    /// Whether `ops` do nothing with the register but add to it.
    pub fn only_adds(&self, register: Reg, mut ops: impl Iterator<Item = Pc>) -> bool {
        ops.all(|pc| match *self.op(pc) {
            Op::Arithmetic { operator: Arithmetic::Add | Arithmetic::Subtract, to, left, right } if to == register => {
                left == to.into() && right != left
            }
            Op::Push { list, item } if list == register => item != list.into(),
            ref op => !op.inputs(self.code).contains(&register) && !op.outputs().contains(&register),
        })
    }

    /// The ops of a stretch that an unwatched run can reach from its start.
    pub fn reached(&self, ops: Range<Pc>) -> impl Iterator<Item = Pc> + Clone + '_ {
        let within = move |pc: Pc| (pc < ops.end).then_some(pc);
        let next = move |pc: &Pc| within(if let Op::Unwatched { target } = self.op(*pc) { *target } else { pc + 1 });
        std::iter::successors(within(ops.start), next)
    }

    /// Whether the run will roll again or branch before it reads the register.
    pub fn is_read_later(&self, mut pc: Pc, register: Reg) -> bool {
        loop {
            match *self.op(pc) {
                _ if !self.is_live(pc, register) || self.inputs(pc).contains(&register) => return false,
                Op::Jump { target } | Op::Unwatched { target } if target > pc => pc = target,
                Op::Branch { .. } | Op::BranchOn { .. } => return true,
                _ if self.rolls(pc) => return true,
                op if op.successors(pc).eq([pc + 1]) => pc += 1,
                _ => return false,
            }
        }
    }

    /// Whether the next op to read the register puts it in a list.
    pub fn feeds_list(&self, pc: Pc, register: Reg) -> bool {
        let ahead = self.code.ops[pc as usize..].iter().take_while(|op| !matches!(op, Op::Return { .. })).take(200);
        let reader = ahead.into_iter().find(|op| op.inputs(self.code).contains(&register));
        matches!(reader, Some(Op::Apply { primitive: Primitive::List, arguments, .. }) if arguments.count > 2)
    }

    /// `head` is an [`Op::Next`].
    pub fn gathering(&self, head: Pc) -> Option<Rc<Gathering>> {
        let found = self.of(head).loops.iter().find(|each| each.ops.start == head)?;
        found.gathering.get_or_init(|| self.find_gathering(head).map(Rc::new)).clone()
    }

    fn find_gathering(&self, head: Pc) -> Option<Gathering> {
        let Op::Next { item, cursor, target: exit, .. } = *self.op(head) else { return None };
        let body = self.reached(head + 1..exit - 1);
        let stays_inside = |pc: Pc| {
            !matches!(self.op(pc), Op::Return { .. })
                && self.op(pc).successors(pc).all(|next| next > head && next < exit)
        };
        if !body.clone().all(stays_inside) {
            return None;
        }
        let mut totals: SmallVec<[Reg; 2]> = body
            .clone()
            .flat_map(|pc| self.op(pc).outputs())
            .filter(|register| self.is_live(head, *register))
            .collect();
        totals.sort_unstable();
        totals.dedup();
        let only_adds = totals.iter().all(|total| self.only_adds(*total, body.clone()));
        if totals.is_empty() || (!only_adds && totals.len() > 1) {
            return None;
        }
        let readers = |register: Reg| body.clone().filter(move |pc| self.inputs(*pc).contains(&register));
        let is_captured = |register: &Reg| {
            ![item, cursor].contains(register) && !totals.contains(register) && readers(*register).next().is_some()
        };
        let captured: Vec<Reg> = self.live(head + 1).iter().copied().filter(is_captured).collect();
        let is_indexed = |list: &Reg| {
            let writers = body.clone().filter(|pc| self.op(*pc).outputs().contains(list));
            readers(*list).chain(readers(item)).chain(writers).all(|pc| match *self.op(pc) {
                Op::Index { to, from, keys, .. } => {
                    to != *list && from == (*list).into() && self.code.operands(keys) == [item.into()]
                }
                Op::Apply { primitive: Primitive::Lacks, to, arguments } => {
                    to != *list && self.code.operands(arguments) == [(*list).into(), item.into()]
                }
                Op::Store { container, key, value, .. } => {
                    container == *list && key == item.into() && ![key, container.into()].contains(&value)
                }
                _ => false,
            })
        };
        let indexed = if only_adds { &captured[..] } else { &totals[..] }.iter().copied().find(is_indexed);
        // A store could be to a sheet, but the solver sees for itself that what it indexes is a list.
        let is_to_list =
            |op: &Op| matches!(op, Op::Store { container, .. } if !only_adds && indexed == Some(*container));
        if body.clone().map(|pc| self.op(pc)).any(|op| self.code.acts(op) && !is_to_list(op)) {
            return None;
        }
        Some(Gathering { totals, only_adds, captured, reads_item: self.is_live(head + 1, item), indexed })
    }

    /// The ops of the loop that starts here.
    pub fn loop_at(&self, head: Pc) -> Range<Pc> {
        self.loops_of(head).rev().find(|ops| ops.start == head).cloned().unwrap_or(head..head)
    }

    /// `None` unless the loop rolls, changes no sheet and leaves only by its end.
    pub fn carried(&self, head: Pc) -> Option<Rc<Carried>> {
        let found = self.of(head).loops.iter().rev().find(|each| each.ops.start == head)?;
        found.carried.get_or_init(|| self.find_carried(&found.ops).map(Rc::new)).clone()
    }

    fn find_carried(&self, ops: &Range<Pc>) -> Option<Carried> {
        let body = self.reached(ops.clone());
        let is_contained = |pc: Pc| {
            let op = self.op(pc);
            !matches!(op, Op::Return { .. })
                && !self.code.acts(op)
                && op.successors(pc).all(|next| (ops.start..=ops.end).contains(&next))
        };
        if !body.clone().all(is_contained) || !body.clone().any(|pc| self.rolls(pc)) {
            return None;
        }
        let mut changed: Vec<Reg> = body.clone().flat_map(|pc| self.op(pc).outputs()).collect();
        changed.retain(|register| self.is_live(ops.start, *register) || self.is_live(ops.end, *register));
        changed.sort_unstable();
        changed.dedup();
        let (totals, others): (Vec<Reg>, _) =
            changed.into_iter().partition(|register| self.only_adds(*register, body.clone()));
        (!totals.is_empty()).then_some(Carried { totals, others })
    }

    /// The counters of the outermost loops that a run from `start` can enter only once.
    pub fn counters(&self, start: Pc) -> Vec<Counter> {
        let function = self.code.function(self.code.owner(start));
        let mut counters = Vec::new();
        let is_outermost = |ops: &&Range<Pc>| {
            ops.start >= start
                && self.loops_of(start).all(|other| {
                    other == *ops || other.start < start || !other.contains(&ops.start) || other.end < ops.end
                })
        };
        for ops in self.loops_of(start).filter(is_outermost).filter(|_| !function.is_recursive) {
            let inside = self.going_round(ops);
            let looping = || self.reached(ops.clone()).filter(|pc| inside.contains(*pc as usize));
            let is_added_to =
                |register: Reg| looping().any(|pc| matches!(self.op(pc), Op::Arithmetic { to, .. } if *to == register));
            let registers = self
                .live(ops.start)
                .iter()
                .copied()
                .filter(|register| is_added_to(*register) && self.only_adds(*register, looping()))
                .filter(|register| self.period(ops.start, *register).is_none());
            counters.extend(registers.map(|register| Counter { register, inside: inside.clone() }));
        }
        counters
    }
}

impl Flow {
    fn of(code: &Code, function: FunctionId) -> Flow {
        let (ops, registers) = (code.function(function).ops.clone(), code.function(function).registers as usize);
        let effects: Vec<_> =
            ops.clone().map(|pc| &code.ops[pc as usize]).map(|op| (op, op.inputs(code), op.outputs())).collect();
        let loops: Vec<Loop> = (ops.clone().zip(&effects))
            .filter_map(|(pc, (op, ..))| match op {
                Op::Jump { target } if *target <= pc => Some(Loop {
                    ops: *target..pc + 1,
                    gathering: OnceCell::new(),
                    carried: OnceCell::new(),
                    steady: OnceCell::new(),
                }),
                _ => None,
            })
            .collect();
        let mut live: Vec<Vec<Reg>> = vec![Vec::new(); ops.len()];
        let mut after = FixedBitSet::with_capacity(registers);
        let mut is_changing = true;
        while std::mem::take(&mut is_changing) {
            for (index, (op, inputs, outputs)) in effects.iter().enumerate().rev() {
                after.clear();
                for next in op.successors(ops.start + index as Pc).filter(|next| ops.contains(next)) {
                    live[(next - ops.start) as usize].iter().for_each(|register| after.insert(*register as usize));
                }
                outputs.iter().for_each(|register| after.remove(*register as usize));
                inputs.iter().for_each(|register| after.insert(*register as usize));
                if after.count_ones(..) != live[index].len() {
                    live[index] = after.ones().map(|register| register as Reg).collect();
                    is_changing = !loops.is_empty();
                }
            }
        }
        Flow { start: ops.start, live, inputs: effects.into_iter().map(|(_, inputs, _)| inputs).collect(), loops }
    }
}
