//! Dice and arithmetic. Whatever holds only dice and numbers is rolled or solved as one formula.

use super::Compiler;
use super::scope::{Known, Type};
use crate::code::{Op, Operand, Primitive, Reg, Rolled, Side, Sum};
use crate::dice::Die;
use crate::formula::Formula;
use crate::source::Span;
use crate::syntax::{DiceExpr, Expr, ExprKind};
use crate::value::Arithmetic;

impl Compiler<'_> {
    /// `None` if the expression is neither dice nor arithmetic. `is_result` says that it is its rule's value.
    pub(super) fn arithmetic(&mut self, expr: &Expr, to: Option<Reg>, is_result: bool) -> Option<Known> {
        if let ExprKind::Dice(dice) = &expr.kind {
            let formula = self.term(dice, expr.span);
            return Some(self.roll(formula, None, false, to, expr.span));
        }
        let (operator, left, right) = expr.as_arithmetic(&|name| self.is_primitive(name))?;
        if let Some(formula) = Formula::of_expr(expr, &|name| self.is_primitive(name)) {
            let formula = self.constant(formula.into_value());
            return Some(self.roll(formula, None, false, to, expr.span));
        }
        let is_sum = matches!(operator, Arithmetic::Add | Arithmetic::Subtract);
        let registers = self.scope.next_register;
        let sides = [&*left, &*right].map(|side| {
            let inner = is_sum && matches!(side.kind, ExprKind::Arithmetic(Arithmetic::Add | Arithmetic::Subtract, ..));
            let known = crate::with_stack(|| self.arithmetic(side, None, is_result && inner));
            let known = known.unwrap_or_else(|| self.value(side, None));
            (known, Side { span: side.span, rolled: known.rolled, is_sum: inner && known.operand.register().is_some() })
        });
        // A long chain needs no more registers than one step of it.
        self.scope.next_register = registers;
        Some(self.calculate(operator, sides, to, is_result, expr.span))
    }

    pub(super) fn calculate(
        &mut self,
        operator: Arithmetic,
        [(left, left_side), (right, right_side)]: [(Known, Side); 2],
        to: Option<Reg>,
        is_result: bool,
        span: Span,
    ) -> Known {
        if let (Some(a), Some(b)) = (self.constant_of(left.operand), self.constant_of(right.operand))
            && a.is_slight()
            && b.is_slight()
            && let Ok(value) = operator.apply(a, b)
            && value.is_slight()
        {
            return self.constant(value);
        }
        let to = self.target(to);
        let pc = self.emit(Op::Arithmetic { operator, to, left: left.operand, right: right.operand }, span);
        let rolled = if left.rolled == Rolled::No || right.rolled == Rolled::Yes { right.rolled } else { left.rolled };
        if matches!(operator, Arithmetic::Add | Arithmetic::Subtract) && (is_result || rolled != Rolled::No) {
            self.code.sums.push(Sum { pc, sides: [left_side, right_side], is_result });
        }
        Known { rolled, ..Known::new(to, Type::Any) }
    }

    /// The term as an unrolled formula.
    fn term(&mut self, dice: &DiceExpr, span: Span) -> Known {
        if dice.is_fixed() {
            return self.constant(Formula::Dice(dice.term.clone()));
        }
        let sides = if let Die::Sides(sides) = dice.term.die { sides } else { 0 };
        let mut parts: Vec<Operand> = [(&dice.count, dice.term.count), (&dice.sides, sides)]
            .into_iter()
            .map(|(computed, fixed)| match computed {
                Some(computed) => self.value(computed, None).operand,
                None => self.constant(i64::from(fixed)).operand,
            })
            .collect();
        parts.extend(self.values(dice.amounts.iter().map(|(_, amount)| amount)));
        self.code.terms.push((dice.term.clone(), dice.amounts.iter().map(|(modifier, _)| *modifier).collect()));
        self.apply(Primitive::Term(self.code.terms.len() as u32 - 1), &parts, None, span)
    }

    /// The argument of `dice(…)`: its dice stay unrolled, and the rest is worked out.
    pub(super) fn unrolled(&mut self, expr: &Expr) -> Known {
        if let ExprKind::Dice(dice) = &expr.kind {
            return self.term(dice, expr.span);
        }
        let Some((operator, left, right)) = expr.as_arithmetic(&|name| self.is_primitive(name)) else {
            return self.value(expr, None);
        };
        let sides = [&*left, &*right].map(|side| {
            let known = crate::with_stack(|| self.unrolled(side));
            (Known { rolled: Rolled::No, ..known }, Side { span: side.span, rolled: Rolled::No, is_sum: false })
        });
        self.calculate(operator, sides, None, false, expr.span)
    }

    /// `roll(subject, modifier)`. If lenient, what cannot be rolled is left as it is.
    pub(super) fn roll(
        &mut self,
        subject: Known,
        modifier: Option<(Known, Span)>,
        is_lenient: bool,
        to: Option<Reg>,
        span: Span,
    ) -> Known {
        let bonus = modifier.map_or(Operand::NONE, |(modifier, _)| modifier.operand);
        if let Type::Table(table) = subject.kind {
            return self.roll_table(table, bonus, to, span);
        }
        let constant = self.constant_of(subject.operand);
        let is_plain =
            constant.is_some_and(|value| value.is_number() || (is_lenient && Formula::of_value(value).is_none()));
        if modifier.is_none() && (is_plain || (is_lenient && matches!(subject.kind, Type::Row(_) | Type::Sheet(_)))) {
            return subject;
        }
        let Some((modifier, modifier_span)) = modifier else {
            let to = self.target(to);
            self.emit(Op::Roll { to, subject: subject.operand, modifier: bonus, is_lenient }, span);
            return if is_lenient {
                Known { operand: to.into(), ..subject }
            } else {
                Known { rolled: Rolled::Yes, ..Known::new(to, Type::Any) }
            };
        };
        // A table takes the modifier on its die and gives a row; dice take it on their total.
        let total = self.register();
        self.emit(Op::Roll { to: total, subject: subject.operand, modifier: bonus, is_lenient }, span);
        let check = self.check(&crate::syntax::TypeName::Number, &arcstr::literal!("number"));
        let is_number = self.apply(Primitive::Is(check), &[total.into()], None, span);
        let skip = self.emit(Op::Branch { condition: is_number.operand, when: false, target: 0 }, span);
        let sum = self.add_modifier(total, modifier, modifier_span);
        self.land([skip]);
        sum
    }

    pub(super) fn add_modifier(&mut self, total: Reg, modifier: Known, span: Span) -> Known {
        let rolled = Known { rolled: Rolled::Yes, ..Known::new(total, Type::Any) };
        let sides = [rolled, modifier].map(|known| (known, Side { span, rolled: known.rolled, is_sum: false }));
        self.calculate(Arithmetic::Add, sides, Some(total), false, span)
    }

    /// The value of an expression, rolled if it is a table, a formula or a rule. `dice(…)` in a list stays unrolled only by name.
    pub(super) fn rolled(&mut self, expr: &Expr, to: Option<Reg>) -> Known {
        let value = match &expr.kind {
            ExprKind::Name(name) if let Some(call) = self.bare_call(name, expr.span) => {
                self.call(&call, None, expr.span)
            }
            _ => self.value(expr, None),
        };
        let is_settled = value.rolled == Rolled::Yes
            || matches!(expr.kind, ExprKind::List(_) | ExprKind::Record(_) | ExprKind::Template(_))
            || matches!(expr.kind, ExprKind::Compare(..) | ExprKind::Comprehension { .. } | ExprKind::Repeat { .. });
        if is_settled { value } else { self.roll(value, None, true, to, expr.span) }
    }
}
