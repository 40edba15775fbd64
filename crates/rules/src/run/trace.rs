//! Keeping the steps that explain a run, and dropping the bookkeeping between them.

use super::{Step, StepKind};
use crate::code::{Code, Rolled};
use crate::machine::{Machine, Sight};
use crate::source::Span;
use crate::value::{Arithmetic, Value};

/// A longer trace would not be read.
const MOST_STEPS: usize = 5_000;
const MOST_STEPS_WITHOUT_DICE: usize = 40;

pub(super) struct Tracer {
    is_on: bool,
    steps: Vec<Step>,
    /// The calls that are running, the goal aside.
    open: Vec<Open>,
    depth: u16,
    /// How many rolls and answers there have been.
    events: usize,
}

struct Open {
    /// Where its steps start. The first is the call itself, if it has a name.
    first: usize,
    is_shown: bool,
    events: usize,
    /// The call, for steps that have no place of their own.
    from: Span,
}

fn contains(outer: Span, inner: Span) -> bool {
    outer.file == inner.file && outer.start <= inner.start && inner.end <= outer.end
}

impl Tracer {
    pub fn new(is_on: bool) -> Tracer {
        Tracer { is_on, steps: Vec::new(), open: Vec::new(), depth: 0, events: 0 }
    }

    pub fn is_on(&self) -> bool {
        self.is_on
    }

    #[inline]
    pub fn record(&mut self, span: Span, kind: impl FnOnce() -> StepKind) {
        if self.is_on && self.steps.len() < MOST_STEPS {
            let kind = kind();
            self.events += usize::from(matches!(kind, StepKind::Roll { .. } | StepKind::Answer { .. }));
            self.steps.push(Step { depth: self.depth, span, kind });
        }
    }

    pub fn finish(mut self) -> Vec<Step> {
        if self.events > 0 && self.steps.len() > 1 {
            self.drop_bookkeeping(0, 0);
        }
        self.steps
    }

    pub fn observe(&mut self, sight: Sight<'_>, machine: &Machine<'_>) {
        let code = machine.code;
        match sight {
            Sight::Call { is_tail: true, .. } | Sight::Event(_) => {}
            Sight::Call { function, from, .. } => {
                // A roll and the rule that it replaces read as one.
                let caller = code.owner(from);
                let is_layer = caller != function && code.function(caller).name == code.function(function).name;
                let (function, first, from) = (code.function(function), self.steps.len(), code.span(from));
                if let Some(name) = function.name.as_ref().filter(|_| !is_layer || !function.is_random) {
                    let arguments = machine.registers().iter().take(function.parameters.len());
                    let arguments = arguments
                        .filter(|argument| !matches!(argument, Value::None | Value::Record(_)))
                        .cloned()
                        .collect();
                    self.record(from, || StepKind::Call { name: name.clone(), arguments, result: None });
                }
                let is_shown = self.steps.len() > first;
                self.depth += u16::from(is_shown);
                self.open.push(Open { first, is_shown, events: self.events, from });
            }
            Sight::Return(value) => self.leave(value),
            Sight::Row { table, row, key } => {
                let table = &code.tables[table];
                let (title, written) = (table.table.title.clone(), table.rows.parts()[row].clone());
                let step = || StepKind::Row { table: title, key: key.clone(), row: written };
                self.record(table.table.rows[row].span, step);
            }
            Sight::Sum { operator, sides } => self.sum(operator, sides, machine),
        }
    }

    fn leave(&mut self, value: &Value) {
        let Some(call) = self.open.pop().filter(|call| call.is_shown) else { return };
        self.depth -= 1;
        if let StepKind::Call { result, .. } = &mut self.steps[call.first].kind {
            *result = Some(value.clone());
        }
        let has_row = || self.steps[call.first..].iter().any(|step| matches!(step.kind, StepKind::Row { .. }));
        let is_telling = match value {
            Value::Int(0) => false,
            Value::Int(_) | Value::Big(_) | Value::Formula(_) => true,
            _ => has_row(),
        };
        if self.events > call.events {
            self.drop_bookkeeping(call.first + 1, self.depth + 1);
        } else if !is_telling {
            return self.steps.truncate(call.first);
        } else if self.steps.len() > call.first + MOST_STEPS_WITHOUT_DICE {
            self.steps.truncate(call.first + 1);
        }
        self.flatten(call.first);
    }

    /// A helper that only rolls dice reads as that roll.
    fn flatten(&mut self, call: usize) {
        if let [Step { kind: StepKind::Call { result, .. }, .. }, Step { kind: StepKind::Roll { total, .. }, .. }] =
            &self.steps[call..]
            && result.as_ref() == Some(total)
            && self.depth > 0
        {
            self.steps.remove(call);
            self.steps[call].depth -= 1;
        }
    }

    /// Beside dice, a call without any is only worth showing as a modifier, which it would have become by now.
    fn drop_bookkeeping(&mut self, first: usize, depth: u16) {
        let steps = self.steps.split_off(first);
        for group in steps.chunk_by(|_, next| next.depth > depth) {
            let is_event = |step: &Step| matches!(step.kind, StepKind::Roll { .. } | StepKind::Answer { .. });
            if !matches!(group[0].kind, StepKind::Call { result: Some(_), .. }) || group.iter().any(is_event) {
                self.steps.extend_from_slice(group);
            }
        }
    }

    fn sum(&mut self, operator: Arithmetic, values: [&Value; 2], machine: &Machine<'_>) {
        let code = machine.code;
        let Ok(found) = code.sums.binary_search_by_key(&machine.pc, |sum| sum.pc) else { return };
        let sum = &code.sums[found];
        let rolled = sum.sides.map(|side| is_rolled(side.rolled, code));
        let is_breakdown = sum.is_result && !code.function(code.owner(machine.pc)).is_random;
        for (index, (side, value)) in sum.sides.iter().zip(values).enumerate() {
            let is_shown = if is_breakdown {
                !side.is_sum
            } else {
                rolled[1 - index] && !rolled[index] && (index == 1 || !side.is_sum)
            };
            if is_shown && value.is_number() && *value != Value::Int(0) {
                let sign = if index == 0 { Arithmetic::Add } else { operator };
                let amount = sign.apply(&Value::Int(0), value).unwrap_or_default();
                let whole = sum.sides[0].span.to(sum.sides[1].span);
                let span = if side.span == Span::NOWHERE {
                    self.open.last().map_or(side.span, |call| call.from)
                } else {
                    side.span
                };
                self.modifier(amount, span, whole);
            }
        }
    }

    /// The steps that worked the modifier out go beneath it.
    fn modifier(&mut self, amount: Value, span: Span, whole: Span) {
        if self.steps.len() >= MOST_STEPS {
            return;
        }
        let (depth, floor) = (self.depth, self.open.last().map_or(0, |call| call.first + usize::from(call.is_shown)));
        let mut own: Option<std::ops::Range<usize>> = None;
        let mut end = self.steps.len();
        for (place, step) in self.steps.iter().enumerate().skip(floor).rev().filter(|(_, step)| step.depth == depth) {
            match step.kind {
                StepKind::Call { .. } if contains(span, step.span) => own = Some(place..own.map_or(end, |own| own.end)),
                StepKind::Call { .. } | StepKind::Roll { .. } if contains(whole, step.span) && own.is_none() => {}
                StepKind::Row { .. } if own.is_none() => {}
                _ => break,
            }
            end = place;
        }
        let mut beneath: Vec<Step> = self.steps.drain(own.unwrap_or_default()).collect();
        if beneath.first().is_some_and(|call| call.span == span) {
            beneath.remove(0);
        } else {
            beneath.iter_mut().for_each(|step| step.depth += 1);
        }
        self.steps.push(Step { depth, span, kind: StepKind::Modifier { amount } });
        self.steps.append(&mut beneath);
    }
}

fn is_rolled(rolled: Rolled, code: &Code) -> bool {
    match rolled {
        Rolled::No => false,
        Rolled::Yes => true,
        Rolled::IfRandom(function) => code.function(function).is_random,
    }
}
