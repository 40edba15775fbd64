//! Calls to the primitives.

use super::Compiler;
use super::scope::{Known, Type};
use crate::code::{Op, Operand, Primitive, Reg};
use crate::diagnostic::Diagnostic;
use crate::dice::Term;
use crate::source::Span;
use crate::syntax::{Call, Expr, ExprKind, Name};
use crate::value::{Arithmetic, Comparison};

/// Each with how it is written, and the fewest and most arguments that it takes.
pub(super) const NAMES: &[(&str, &str, usize, usize)] = &[
    ("roll", "roll(table or dice, modifier)", 1, 2),
    ("chance", "chance(25%)", 1, 1),
    ("chance_of", "chance_of(condition)", 1, 1),
    ("mean_of", "mean_of(number)", 1, 1),
    ("dice", "dice(1d6 + 2)", 1, 1),
    ("on", "on(section)", 1, 1),
    ("all", "all(kind)", 1, 1),
    ("sheet", "sheet(name or number)", 1, 1),
    ("exists", "exists(sheet)", 1, 1),
    ("len", "len(list)", 1, 1),
    ("sum", "sum(list)", 1, 1),
    ("min", "min(list)` or `min(a, b)", 1, usize::MAX),
    ("max", "max(list)` or `max(a, b)", 1, usize::MAX),
    ("sides", "sides(dice)", 1, 1),
    ("sort", "sort(list)", 1, 1),
    ("highest", "highest(list, how many)", 2, 2),
    ("lowest", "lowest(list, how many)", 2, 2),
    ("floor", "floor(number)", 1, 1),
    ("ceil", "ceil(number)", 1, 1),
    ("mod", "mod(a, b)", 2, 2),
    ("keys", "keys(record or table)", 1, 1),
    ("split", "split(text, by)", 2, 2),
    ("join", "join(list, by)", 2, 2),
    ("lower", "lower(text)", 1, 1),
    ("number", "number(text)", 1, 1),
    ("known", "known(value)", 1, 1),
];

impl Compiler<'_> {
    /// `None` if there is no primitive of that name. Those that are arithmetic have been dealt with.
    pub(super) fn primitive(&mut self, call: &Call, to: Option<Reg>, span: Span) -> Option<Known> {
        let &(name, written, fewest, most) = NAMES.iter().find(|(name, ..)| call.name.text == *name)?;
        let is_named = call.arguments.iter().any(|argument| argument.name.is_some());
        if is_named || !(fewest..=most).contains(&call.arguments.len()) {
            let trouble = if is_named { "takes no named arguments" } else { "has the wrong number of arguments" };
            return Some(self.fault(
                Diagnostic::error(span, format!("`{name}` {trouble}.")).hint(format!("It is written `{written}`.")),
            ));
        }
        let first = &call.arguments[0].value;
        let primitive = match name {
            "roll" => {
                let subject = self.value(first, None);
                let modifier =
                    call.arguments.get(1).map(|modifier| (self.value(&modifier.value, None), modifier.value.span));
                return Some(self.roll(subject, modifier, false, to, span));
            }
            "chance" => {
                let chance = self.value(first, None);
                return Some(self.chance(chance.operand, to, span));
            }
            "chance_of" | "mean_of" => return Some(self.estimate(name == "mean_of", first, span)),
            "dice" => {
                let formula = self.unrolled(first);
                return Some(self.apply(Primitive::Formula, &[formula.operand], to, span));
            }
            "on" => {
                return Some(match self.book.is_on(first, self.scope.home) {
                    Ok(is_on) => self.constant(is_on),
                    Err(fault) => self.fault(fault),
                });
            }
            "all" => return Some(self.all(first, to, span)),
            "sheet" => {
                self.uses_sheets = true;
                Primitive::SheetNamed
            }
            "exists" => Primitive::Exists,
            "len" => Primitive::Len,
            "sum" => Primitive::Sum,
            "min" => Primitive::Min,
            "max" => Primitive::Max,
            "sides" => Primitive::Sides,
            "sort" => Primitive::Sort,
            "highest" => Primitive::Highest,
            "lowest" => Primitive::Lowest,
            "keys" => Primitive::Keys,
            "split" => Primitive::Split,
            "join" => Primitive::Join,
            "lower" => Primitive::Lower,
            "number" => Primitive::Number,
            _ => Primitive::Known,
        };
        let mut arguments = self.values(call.arguments.iter().map(|argument| &argument.value));
        if matches!(primitive, Primitive::Min | Primitive::Max) && arguments.len() > 1 {
            arguments = vec![self.apply(Primitive::List, &arguments, None, span).operand];
        }
        Some(self.apply(primitive, &arguments, to, span))
    }

    fn all(&mut self, kind: &Expr, to: Option<Reg>, span: Span) -> Known {
        self.uses_sheets = true;
        let ExprKind::Name(text) = &kind.kind else {
            return self.fault(Diagnostic::error(kind.span, "`all` takes a kind of sheet, as in `all(character)`."));
        };
        match self.kind_called(&Name { text: text.clone(), span: kind.span }) {
            Some(kind) => self.apply(Primitive::All(kind), &[], to, span),
            None => self.apply(Primitive::List, &[], to, span),
        }
    }

    pub(super) fn chance(&mut self, chance: Operand, to: Option<Reg>, span: Span) -> Known {
        let (one, sides) = (self.constant(1).operand, self.apply(Primitive::ChanceDie, &[chance], None, span).operand);
        self.code.terms.push((Term::plain(1, 100), Vec::new()));
        let die = self.apply(Primitive::Term(self.code.terms.len() as u32 - 1), &[one, sides], None, span);
        let needed = self.register();
        self.emit(Op::Arithmetic { operator: Arithmetic::Multiply, to: needed, left: chance, right: sides }, span);
        let face = self.roll(die, None, false, None, span).operand;
        let test =
            Op::BranchOn { comparison: Comparison::AtMost, left: face, right: needed.into(), when: false, target: 0 };
        let fails = self.emit(test, span);
        self.yes_unless(vec![fails], to, span)
    }

    fn estimate(&mut self, is_mean: bool, subject: &Expr, span: Span) -> Known {
        let to = self.register();
        let start = self.emit(Op::Estimate { is_mean, to, resume: 0 }, span);
        let outer = (std::mem::replace(&mut self.scope.may_act, true), self.scope.has_open_loop);
        self.sealed("`chance_of` or `mean_of`", |compiler| {
            let value = compiler.nested(|compiler| compiler.rolled(subject, None)).operand;
            compiler.emit(Op::Return { value }, subject.span);
        });
        (self.scope.may_act, self.scope.has_open_loop) = outer;
        self.land([start]);
        Known::new(to, Type::Any)
    }
}
