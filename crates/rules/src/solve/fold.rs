//! Recursion that only adds a constant to its result or negates it, as `1 + rounds(…)` and `-fight(…)` do.
//!
//! What the waiting calls will do is kept as one number in the state, so the recursion is explored as a loop would be.

use super::advance::Step;
use super::flow::Flows;
use super::graph::{Graph, Purpose};
use super::unsettled::{Kind, kind_of};
use super::{Caution, Solver, Stop};
use crate::code::{Op, Operand, Pc, Reg};
use crate::fault::Cause;
use crate::limits;
use crate::value::{Arithmetic, Value};

/// A result is negated or not, and then has the offset added.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Fold {
    negates: bool,
    offset: i64,
    /// The calls that added something. Those that only negate are not counted, as that would keep states apart.
    depth: usize,
}

impl Fold {
    fn after(self, inner: Fold) -> Fold {
        Fold {
            negates: self.negates != inner.negates,
            offset: self.offset + if self.negates { -inner.offset } else { inner.offset },
            depth: self.depth + inner.depth,
        }
    }

    /// All that the ops from `pc` on do to the value in `result`, before they return it.
    fn at(flows: &Flows<'_>, mut pc: Pc, mut result: Reg) -> Option<Fold> {
        let small = |operand: Operand| i32::try_from(flows.code.constants[operand.constant()?].as_int()?).ok();
        let mut fold = None;
        loop {
            match *flows.op(pc) {
                Op::Return { value } if value == result.into() => {
                    return fold.map(|fold: Fold| Fold { depth: (fold.offset != 0).into(), ..fold });
                }
                Op::Jump { target } if target > pc => pc = target - 1,
                Op::Move { to, from } if from == result.into() => result = to,
                Op::Arithmetic { operator: operator @ (Arithmetic::Add | Arithmetic::Subtract), to, left, right } => {
                    let subtracts = operator == Arithmetic::Subtract;
                    let (negates, offset) = match [left, right].map(|side| side == result.into()) {
                        [true, _] => (false, i64::from(small(right)?) * if subtracts { -1 } else { 1 }),
                        [_, true] => (subtracts, small(left)?.into()),
                        _ => return None,
                    };
                    fold = Some(Fold { negates, offset, depth: 0 }.after(fold.unwrap_or_default()));
                    result = to;
                }
                _ => return None,
            }
            pc += 1;
        }
    }

    /// For the call that comes back to `resume`, if every recursive call of its function is folded or is a jump.
    fn of_call(flows: &Flows<'_>, resume: Pc, result: Reg) -> Option<Fold> {
        let code = flows.code;
        let function = code.function(code.owner(resume));
        let leaves_no_frame = |pc: Pc| match *flows.op(pc) {
            Op::Call { function, to, is_tail: false, .. } if code.function(function).is_recursive => {
                Fold::at(flows, pc + 1, to).is_some()
            }
            _ => true,
        };
        // With no arguments there is one task, which is quicker solved by deepening.
        let has_states = !flows.live(function.ops.start).is_empty();
        let fits = function.is_recursive && has_states && flows.reached(function.ops.clone()).all(leaves_no_frame);
        Fold::at(flows, resume, result).filter(|_| fits)
    }

    pub fn apply(self, result: &Value) -> Result<Value, Stop> {
        let operator = if self.negates { Arithmetic::Subtract } else { Arithmetic::Add };
        let is_number = result.is_number() || matches!(kind_of(result), Some(Kind::Tail(_)));
        operator.apply(&self.offset.into(), result).ok().filter(|_| is_number).ok_or(Stop::Hasty)
    }
}

impl<'a> Graph<'a> {
    /// The machine has just entered a call. If that can be folded, it takes its caller's place.
    #[inline]
    pub(super) fn fold(&mut self, solver: &mut Solver<'a>) -> Option<Step> {
        let (code, machine) = (solver.code, &mut self.machine);
        let &[caller] = &machine.callers[..] else { return None };
        let may_fold = self.purpose == Purpose::Call && solver.caution < Caution::Full;
        if !may_fold || !code.function(code.owner(machine.pc)).is_recursive {
            return None;
        }
        let of_call = || Fold::of_call(&solver.flows, caller.resume, caller.result);
        let inner = (*solver.folds.entry(caller.resume).or_insert_with(of_call))?;
        let fold = self.states.fold().unwrap_or_default().after(inner);
        if fold.depth >= limits::CALL_DEPTH {
            solver.tasks.went_too_deep = true;
            return Some(Step::End(Err(Cause::Unsettled.into())));
        }
        self.states.set_fold(fold);
        machine.callers.clear();
        machine.stack.drain(..std::mem::take(&mut machine.base));
        Some(Step::Run)
    }
}
