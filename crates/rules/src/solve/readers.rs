//! What the code ahead may ask of the value in a register, which decides how much of it a state must keep.

use std::ops::Range;

use super::flow::Flows;
use crate::code::{Op, Pc, Primitive, Reg};
use crate::value::Arithmetic;

/// What will be asked of a list.
#[derive(Clone, Copy)]
pub(super) struct Uses {
    /// Its length, sum, least or greatest, if that is the one thing asked, and all else only adds to it.
    pub only: Option<Primitive>,
    /// Nothing is asked but its length and single items.
    pub is_only_indexed: bool,
    /// Nothing can tell what order it is in.
    pub ignores_order: bool,
}

impl Flows<'_> {
    /// For the list in a register, from an op on.
    #[inline]
    pub fn uses(&self, pc: Pc, list: Reg) -> Uses {
        *self.uses.borrow_mut().entry((pc, list)).or_insert_with(|| Uses {
            only: self.only_use(pc, list),
            is_only_indexed: self.is_only_indexed(pc, list),
            ignores_order: self.ignores_order(pc, list),
        })
    }

    /// Whether `allows` holds for each op that may read the register's value from here on. It adds the copies that the op makes.
    fn all_readers(&self, pc: Pc, register: Reg, mut allows: impl FnMut(Pc, Reg, &mut Vec<(Pc, Reg)>) -> bool) -> bool {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut pending = vec![(pc, register)];
        while let Some((pc, register)) = pending.pop() {
            if !self.is_live(pc, register) || !seen.insert((pc, register)) {
                continue;
            }
            let op = self.op(pc);
            if !op.outputs().contains(&register) {
                pending.extend(op.successors(pc).map(|next| (next, register)));
            }
            match *op {
                _ if !self.inputs(pc).contains(&register) => {}
                Op::Move { to, .. } => pending.push((pc + 1, to)),
                _ if allows(pc, register, &mut pending) => {}
                _ => return false,
            }
        }
        true
    }

    fn only_use(&self, pc: Pc, register: Reg) -> Option<Primitive> {
        let mut asked = None;
        let is_only_use = self.all_readers(pc, register, |pc, register, copies| match *self.op(pc) {
            Op::Push { list, item } if item != register.into() => {
                copies.push((pc + 1, list));
                true
            }
            Op::Apply {
                primitive: primitive @ (Primitive::Len | Primitive::Sum | Primitive::Min | Primitive::Max),
                ..
            } => *asked.get_or_insert(primitive) == primitive,
            _ => false,
        });
        asked.filter(|_| is_only_use)
    }

    /// For a count that is only added to and taken `mod` something: the step between counts that cannot be told apart. It is 1 if nothing looks.
    pub fn period(&self, pc: Pc, register: Reg) -> Option<i64> {
        let mut period = 1_i64;
        let is_periodic = self.all_readers(pc, register, |pc, register, copies| match *self.op(pc) {
            Op::Arithmetic { operator: Arithmetic::Add | Arithmetic::Subtract, to, .. } if to == register => {
                copies.push((pc + 1, to));
                true
            }
            Op::Arithmetic { operator: Arithmetic::Modulo, right, .. }
                if let Some(divisor @ 1..=1_000) =
                    right.constant().and_then(|index| self.code.constants[index].as_int()) =>
            {
                period *= (1..divisor).find(|times| period * times % divisor == 0).unwrap_or(divisor);
                period <= 1_000_000
            }
            _ => false,
        });
        is_periodic.then_some(period)
    }

    fn is_only_indexed(&self, pc: Pc, register: Reg) -> bool {
        self.all_readers(pc, register, |pc, register, _| match *self.op(pc) {
            Op::Index { keys, .. } => !self.code.operands(keys).contains(&register.into()),
            op => matches!(op, Op::Apply { primitive: Primitive::Len, .. }),
        })
    }

    fn ignores_order(&self, pc: Pc, register: Reg) -> bool {
        self.all_readers(pc, register, |pc, register, copies| {
            match *self.op(pc) {
                Op::Apply { primitive: Primitive::Items, to, .. } => copies.push((pc + 1, to)),
                Op::Apply { primitive: Primitive::In, arguments, .. }
                    if self.code.operands(arguments)[0] != register.into() => {}
                Op::Apply { primitive, .. } if primitive.ignores_order() => {}
                Op::Check { .. } => {}
                Op::Call { function, arguments, .. } => {
                    let places =
                        (0..).zip(self.code.operands(arguments)).filter(|(_, operand)| **operand == register.into());
                    copies.extend(places.map(|(place, _)| (self.code.function(function).ops.start, place)));
                }
                Op::Next { target, .. } if let Some(gathering) = self.gathering(pc).filter(|found| found.only_adds) => {
                    let lists = gathering.totals.iter().filter(|total| !self.counts(pc + 1..target, **total));
                    copies.extend(lists.map(|list| (target, *list)));
                }
                _ => return false,
            }
            true
        })
    }

    /// Whether these ops add a constant number to the register, which shows that it is no list.
    fn counts(&self, ops: Range<Pc>, register: Reg) -> bool {
        self.reached(ops).any(|pc| match self.op(pc) {
            Op::Arithmetic { to, right, .. } => {
                *to == register && right.constant().is_some_and(|index| self.code.constants[index].is_number())
            }
            _ => false,
        })
    }
}
