//! Assignments to variables, to their parts, and to sheets.

use super::Compiler;
use super::scope::{Known, Type};
use crate::code::{Op, Operand, Permits, Primitive, Reg, Rolled, Side};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::{Expr, ExprKind};
use crate::value::{Arithmetic, Value};

/// One step down from a container, as in `.hp` or `[3]`.
struct Step {
    container: Reg,
    key: Operand,
    /// The container is a `var`, or a copy that will be stored back.
    is_changeable: bool,
}

impl Compiler<'_> {
    pub(super) fn assign(&mut self, target: &Expr, operator: Option<Arithmetic>, value: &Expr, span: Span) {
        match &target.kind {
            ExprKind::Name(name) => self.assign_variable(name, target.span, operator, value, span),
            _ if let Some(part) = self.loose_part(target) => {
                self.assign_variable(&part, target.span, operator, value, span)
            }
            _ => self.assign_part(target, operator, value, span),
        }
    }

    fn assign_variable(&mut self, name: &str, place: Span, operator: Option<Arithmetic>, value: &Expr, span: Span) {
        let found = self.scope.variable(name).map(|index| (index, &self.scope.variables[index]));
        let Some((index, old)) =
            found.filter(|(_, variable)| variable.is_mutable).map(|(index, variable)| (index, variable.value))
        else {
            let fault = match found {
                Some(_) => Diagnostic::error(place, format!("`{name}` cannot be changed."))
                    .hint(format!("Only a `var` can. Declare it with `var {name} = …`.")),
                None => Diagnostic::error(place, format!("There is no variable called `{name}`."))
                    .hint(format!("Declare it first, with `var {name} = …`. To compare, write `==`.")),
            };
            self.fault(fault);
            self.value(value, None);
            return;
        };
        let Some(register) = old.operand.register() else { return };
        let new = match operator {
            None => self.value_into(value, register),
            Some(operator) => {
                let left = self.name(&name.into(), place, None);
                self.update(operator, left, place, value, register, span)
            }
        };
        if let Type::Flow(flow) = old.kind {
            self.flow_into(flow, new);
        }
        if old.rolled != Rolled::Yes && new.rolled != Rolled::No {
            self.scope.variables[index].value.rolled = new.rolled;
        }
    }

    fn update(&mut self, operator: Arithmetic, old: Known, place: Span, value: &Expr, to: Reg, span: Span) -> Known {
        let change = self.value(value, None);
        // What is being added to is never shown as a modifier.
        let sides = [
            (old, Side { span: place, rolled: old.rolled, is_sum: true }),
            (change, Side { span: value.span, rolled: change.rolled, is_sum: false }),
        ];
        self.calculate(operator, sides, Some(to), false, span)
    }

    fn assign_part(&mut self, target: &Expr, operator: Option<Arithmetic>, value: &Expr, span: Span) {
        let mut path = Vec::new();
        self.descend(target, true, &mut path);
        let (Some(root), Some(last)) = (path.first(), path.last()) else { return };
        if !root.is_changeable {
            self.require_action("change a sheet, or anything but a `var`", span);
        }
        let mut stored = match operator {
            None => self.value(value, None).operand,
            Some(operator) => {
                // The change comes first, as an action in it may itself change this field.
                let change = self.value(value, None).operand;
                let old = self.read_step(last, true, target.span);
                self.emit(Op::Arithmetic { operator, to: old, left: old.into(), right: change }, span);
                old.into()
            }
        };
        let mut done = Vec::new();
        for step in path.iter().rev() {
            let permits = Permits { sheet: self.scope.may_act, variable: step.is_changeable };
            done.push(
                self.emit(
                    Op::Store { container: step.container, key: step.key, value: stored, permits, target: 0 },
                    span,
                ),
            );
            stored = step.container.into();
        }
        self.land(done);
    }

    /// Adds the steps from the outermost container down to `target`.
    fn descend(&mut self, target: &Expr, is_last: bool, path: &mut Vec<Step>) {
        let (ExprKind::Field(from, _) | ExprKind::Index(from, _)) = &target.kind else { return };
        let (container, is_changeable, kind) = match &from.kind {
            ExprKind::Field(..) | ExprKind::Index(..) => {
                crate::with_stack(|| self.descend(from, false, path));
                let Some(step) = path.last() else { return };
                (self.read_step(step, false, from.span), true, Type::Any)
            }
            ExprKind::Name(name)
                if let Some(variable) = self.scope.variable(name).map(|index| &self.scope.variables[index])
                    && let Some(register) = variable.value.operand.register() =>
            {
                (register, variable.is_mutable, variable.value.kind)
            }
            _ => {
                let register = self.register();
                (register, false, self.value_into(from, register).kind)
            }
        };
        let key = match &target.kind {
            ExprKind::Field(_, name) => {
                if let (Type::Sheet(kind), true) = (kind, is_last) {
                    self.check_settable(kind, name);
                } else if !is_changeable {
                    self.type_of_field(kind, name);
                }
                self.constant(Value::Text(name.text.clone())).operand
            }
            ExprKind::Index(_, keys) if keys.len() == 1 => self.value(&keys[0], None).operand,
            _ => self.fault(Diagnostic::error(target.span, "A table cannot be changed by a rule.")).operand,
        };
        path.push(Step { container, key, is_changeable });
    }

    /// If `may_be_new`, a key that a record lacks reads as `none`.
    fn read_step(&mut self, step: &Step, may_be_new: bool, span: Span) -> Reg {
        let (to, from, keys) = (self.register(), step.container.into(), self.operands(&[step.key]));
        let skip = may_be_new.then(|| {
            let lacks = self.apply(Primitive::Lacks, &[from, step.key], None, span);
            self.copy(Operand::NONE, to, span);
            self.emit(Op::Branch { condition: lacks.operand, when: true, target: 0 }, span)
        });
        self.emit(Op::Index { to, from, keys, column: None, is_tail: false }, span);
        self.land(skip);
        to
    }
}
