//! Conditions, which become jumps.

use super::Compiler;
use super::scope::{Known, Type};
use crate::code::{Op, Operand, Pc, Primitive, Reg};
use crate::syntax::{Expr, ExprKind};
use crate::value::{Comparison, Value};

impl Compiler<'_> {
    /// Gives the jumps that are taken when the condition comes out as `when`. Otherwise the run goes on.
    pub(super) fn jump_if(&mut self, condition: &Expr, when: bool) -> Vec<Pc> {
        let span = condition.span;
        if let Some(holds) = self.book.fold(condition, self.scope.home) {
            return (holds == when).then(|| self.jump(span)).into_iter().collect();
        }
        self.nested(|compiler| match &condition.kind {
            ExprKind::Not(inner) => compiler.jump_if(inner, !when),
            ExprKind::And(first, second) | ExprKind::Or(first, second) => {
                let decisive = matches!(condition.kind, ExprKind::Or(..));
                let mut decided = compiler.jump_if(first, decisive);
                let mut jumps = compiler.jump_if(second, when);
                if decisive == when {
                    decided.append(&mut jumps);
                    return decided;
                }
                compiler.land(decided);
                jumps
            }
            ExprKind::Compare(comparison, left, right)
                if let Some(subject) = tested_for_blank(*comparison, left, right) =>
            {
                let value = compiler.value(subject, None);
                let known = compiler.apply(Primitive::Known, &[value.operand], None, span);
                compiler.branch(known.operand, when == (*comparison == Comparison::NotEqual), condition)
            }
            ExprKind::Compare(comparison, left, right) => {
                let [left, right] = compiler.compared(*comparison, left, right);
                vec![compiler.emit(Op::BranchOn { comparison: *comparison, left, right, when, target: 0 }, span)]
            }
            _ => {
                let value = compiler.value(condition, None);
                compiler.branch(value.operand, when, condition)
            }
        })
    }

    fn branch(&mut self, condition: Operand, when: bool, source: &Expr) -> Vec<Pc> {
        match self.constant_of(condition) {
            Some(Value::Bool(holds)) if *holds == when => vec![self.jump(source.span)],
            Some(Value::Bool(_)) => Vec::new(),
            _ => vec![self.emit(Op::Branch { condition, when, target: 0 }, source.span)],
        }
    }

    fn compared(&mut self, comparison: Comparison, left: &Expr, right: &Expr) -> [Operand; 2] {
        let (a, b) = (self.value(left, None), self.value(right, None));
        if matches!(comparison, Comparison::Equal | Comparison::NotEqual) {
            self.compared_with(a, right);
            self.compared_with(b, left);
        }
        [a.operand, b.operand]
    }

    /// A condition as a yes or a no.
    pub(super) fn truth(&mut self, condition: &Expr, to: Option<Reg>) -> Known {
        if let Some(holds) = self.book.fold(condition, self.scope.home) {
            return self.constant(holds);
        }
        let fails = self.jump_if(condition, false);
        self.yes_unless(fails, to, condition.span)
    }

    pub(super) fn yes_unless(&mut self, fails: Vec<Pc>, to: Option<Reg>, span: crate::Span) -> Known {
        let (to, yes, no) = (self.target(to), self.constant(true), self.constant(false));
        self.copy(yes.operand, to, span);
        let end = self.jump(span);
        self.land(fails);
        self.copy(no.operand, to, span);
        self.land([end]);
        Known::new(to, Type::Any)
    }

    /// A failed comparison says what each side was.
    pub(super) fn expect(&mut self, condition: &Expr) {
        let span = condition.span;
        let (holds, message) = match &condition.kind {
            ExprKind::Compare(comparison, left, right) if tested_for_blank(*comparison, left, right).is_none() => {
                let [left, right] = match comparison {
                    // Saying that a table never gives some text is a fair expectation.
                    Comparison::NotEqual => [left, right].map(|side| self.value(side, None).operand),
                    _ => self.compared(*comparison, left, right),
                };
                let holds =
                    self.emit(Op::BranchOn { comparison: *comparison, left, right, when: true, target: 0 }, span);
                let [left, right] =
                    [left, right].map(|side| self.apply(Primitive::Quoted, &[side], None, span).operand);
                let opening = self.constant("This expectation fails: the left side is ").operand;
                let (joint, stop) = (self.constant(", and the right is ").operand, self.constant(".").operand);
                (vec![holds], self.apply(Primitive::Text, &[opening, left, joint, right, stop], None, span))
            }
            _ => (self.jump_if(condition, true), self.constant("This expectation fails.")),
        };
        self.emit(Op::Fail { message: message.operand }, span);
        self.land(holds);
    }
}

/// The `x` of `x == ?` or `? != x`.
fn tested_for_blank<'e>(comparison: Comparison, left: &'e Expr, right: &'e Expr) -> Option<&'e Expr> {
    let subject = match (&left.kind, &right.kind) {
        (_, ExprKind::Blank) => left,
        (ExprKind::Blank, _) => right,
        _ => return None,
    };
    matches!(comparison, Comparison::Equal | Comparison::NotEqual).then_some(subject)
}
