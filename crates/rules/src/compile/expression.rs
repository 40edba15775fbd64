//! Expressions. A register that is offered for the result is only written by the last op on each path.

use std::sync::Arc;

use super::Compiler;
use super::scope::{Known, Sink, Type};
use crate::code::{Op, Operand, Primitive, Reg};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::{Addressee, Ask, Block, Clause, Expr, ExprKind, Name, TypeName};
use crate::value::{Blank, Shape, Text, Value};

impl Compiler<'_> {
    /// The result is in `to` only if that saves an op.
    pub(super) fn value(&mut self, expr: &Expr, to: Option<Reg>) -> Known {
        crate::with_stack(|| self.value_on_this_stack(expr, to))
    }

    fn value_on_this_stack(&mut self, expr: &Expr, to: Option<Reg>) -> Known {
        let span = expr.span;
        if let Some(known) = self.arithmetic(expr, to, false) {
            return known;
        }
        match &expr.kind {
            ExprKind::Literal(value) => self.constant(value.clone()),
            ExprKind::Blank => {
                let remedy = Some("Write a value in place of the `?`.".to_owned());
                let what =
                    self.scope.def.map_or("This value".into(), |id| format!("A value in `{}`", self.book.def(id).name));
                let blank = self.constant(Blank { span: Some(span), remedy, ..Blank::new(what) });
                // An answer takes a blank's place in the registers, so it is never used as a constant.
                let to = self.target(to);
                Known::new(self.copy(blank.operand, to, span), Type::Any)
            }
            ExprKind::Template(pieces) => {
                let pieces: Vec<Operand> = pieces.iter().map(|piece| self.piece_of_text(piece)).collect();
                self.apply(Primitive::Text, &pieces, to, span)
            }
            ExprKind::Name(name) => self.name(name, span, to),
            ExprKind::Base(name) => self.base_name(name, to),
            ExprKind::Tag(tag) => {
                self.fault(Diagnostic::error(span, format!("A tag only makes sense in `on([{tag}])`.")))
            }
            ExprKind::List(items) => {
                let items = self.values(items);
                self.apply(Primitive::List, &items, to, span)
            }
            ExprKind::Record(fields) => self.record(fields, to, span),
            ExprKind::Comprehension { item, clauses } => {
                self.gather(span, |compiler, list| compiler.clauses(clauses, item, list))
            }
            ExprKind::Repeat { count, item } => self.repeat(count, item, span),
            ExprKind::Range(first, last) => {
                let ends = self.values([&**first, last]);
                self.apply(Primitive::Range, &ends, to, span)
            }
            ExprKind::In(item, container) => self.contains(item, container, to, span),
            ExprKind::Is(subject, kind) => self.is(subject, kind, to),
            ExprKind::Field(..) if let Some(part) = self.loose_part(expr) => self.name(&part, span, to),
            ExprKind::Field(from, name) => self.field(from, name, to, span),
            ExprKind::Index(from, keys) => {
                let from = self.indexed(from);
                self.index(from, keys, None, to, span)
            }
            ExprKind::Call(call) => self.call(call, to, span),
            ExprKind::If { condition, then, otherwise } => {
                let (to, flow) = (self.target(to), self.words.flow());
                self.branches(condition, then, otherwise.as_ref(), Sink::Into(to, flow));
                Known::new(to, Type::Flow(flow))
            }
            ExprKind::Ask(ask) => self.ask(ask, to, span),
            ExprKind::Secret(inner) => self.secretly(span, |compiler| compiler.value(inner, None)),
            ExprKind::Decoy(inner) => {
                self.for_watchers(inner, |compiler| {
                    compiler.secretly(span, |compiler| compiler.value(inner, None));
                });
                Known::NONE
            }
            _ => self.truth(expr, to),
        }
    }

    pub(super) fn values<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Vec<Operand> {
        exprs.into_iter().map(|expr| self.value(expr, None).operand).collect()
    }

    pub(super) fn value_into(&mut self, expr: &Expr, to: Reg) -> Known {
        let value = self.nested(|compiler| compiler.value(expr, Some(to)));
        Known { operand: self.copy(value.operand, to, expr.span).into(), ..value }
    }

    pub(super) fn deliver(&mut self, expr: &Expr, sink: Sink) {
        self.nested(|compiler| match (&expr.kind, sink) {
            (ExprKind::If { condition, then, otherwise }, _) => {
                compiler.branches(condition, then, otherwise.as_ref(), sink)
            }
            (_, Sink::Nowhere) => drop(compiler.value(expr, None)),
            (_, Sink::Into(to, _)) => {
                let value = compiler.value(expr, Some(to));
                compiler.send(value, sink, expr.span);
            }
            (_, Sink::Return) => {
                let value = compiler.arithmetic(expr, None, true).unwrap_or_else(|| compiler.value(expr, None));
                compiler.send(value, sink, expr.span);
            }
            (_, Sink::Rolled) => {
                let value = compiler.rolled(expr, None);
                compiler.send(value, sink, expr.span);
            }
        });
    }

    pub(super) fn send(&mut self, value: Known, sink: Sink, span: Span) {
        match sink {
            Sink::Nowhere => {}
            Sink::Into(to, flow) => {
                self.flow_into(flow, value);
                self.copy(value.operand, to, span);
            }
            Sink::Return | Sink::Rolled => {
                let result = self.words.result_of(self.scope.function);
                self.flow_into(result, value);
                self.emit(Op::Return { value: value.operand }, span);
            }
        }
    }

    fn branches(&mut self, condition: &Expr, then: &Block, otherwise: Option<&Block>, sink: Sink) {
        let second = |compiler: &mut Self| match otherwise {
            Some(block) => compiler.block(block, sink),
            None => compiler.send(Known::NONE, sink, condition.span),
        };
        match self.book.fold(condition, self.scope.home) {
            Some(true) => self.block(then, sink),
            Some(false) => second(self),
            None => {
                let to_second = self.jump_if(condition, false);
                self.block(then, sink);
                let goes_on = matches!(sink, Sink::Into(..)) || (sink == Sink::Nowhere && otherwise.is_some());
                let to_end = goes_on.then(|| self.jump(condition.span));
                self.land(to_second);
                second(self);
                self.land(to_end);
            }
        }
    }

    /// A random table in braces is rolled, as it is in a cell.
    fn piece_of_text(&mut self, piece: &Expr) -> Operand {
        let value = self.value(piece, None);
        match value.kind {
            Type::Table(table) if self.code.tables[table as usize].roll.is_some() => {
                self.roll(value, None, false, None, piece.span).operand
            }
            _ => value.operand,
        }
    }

    fn record(&mut self, fields: &[(Name, Expr)], to: Option<Reg>, span: Span) -> Known {
        let values = self.values(fields.iter().map(|(_, value)| value));
        self.record_of(
            Arc::new(Shape::new(fields.iter().map(|(name, _)| name.text.clone()).collect())),
            &values,
            to,
            span,
        )
    }

    pub(super) fn record_of(&mut self, shape: Arc<Shape>, values: &[Operand], to: Option<Reg>, span: Span) -> Known {
        self.code.shapes.push(shape);
        self.apply(Primitive::Record(self.code.shapes.len() as u32 - 1), values, to, span)
    }

    /// A list that `fill` pushes to.
    pub(super) fn gather(&mut self, span: Span, fill: impl FnOnce(&mut Self, Reg)) -> Known {
        let (list, empty) = (self.register(), self.constant(Value::list(Vec::new())));
        self.copy(empty.operand, list, span);
        self.sealed("a list", |compiler| compiler.nested(|compiler| fill(compiler, list)));
        Known::new(list, Type::Any)
    }

    fn clauses(&mut self, clauses: &[Clause], item: &Expr, list: Reg) {
        match clauses.split_first() {
            None => {
                let value = self.value(item, None);
                self.emit(Op::Push { list, item: value.operand }, item.span);
            }
            Some((Clause::For(name, source), rest)) => {
                self.each(name, source, |compiler| compiler.clauses(rest, item, list))
            }
            Some((Clause::If(condition), _)) if self.book.fold(condition, self.scope.home) == Some(false) => {}
            Some((Clause::If(condition), rest)) => {
                let skips = self.jump_if(condition, false);
                self.nested(|compiler| compiler.clauses(rest, item, list));
                self.land(skips);
            }
        }
    }

    fn repeat(&mut self, count: &Expr, item: &Expr, span: Span) -> Known {
        self.gather(span, |compiler, list| {
            let times = compiler.value(count, None);
            let last = compiler.apply(Primitive::Times, &[times.operand], None, count.span);
            let first = compiler.constant(1);
            compiler.counted_loop(first.operand, last.operand, span, |compiler, _| {
                let value = compiler.rolled(item, None);
                compiler.emit(Op::Push { list, item: value.operand }, item.span);
            });
        })
    }

    fn contains(&mut self, item: &Expr, container: &Expr, to: Option<Reg>, span: Span) -> Known {
        let value = self.value(item, None);
        if let ExprKind::Range(first, last) = &container.kind {
            let ends = self.values([&**first, last]);
            return self.apply(Primitive::InRange, &[value.operand, ends[0], ends[1]], to, span);
        }
        if let ExprKind::List(candidates) = &container.kind {
            candidates.iter().for_each(|candidate| self.compared_with(value, candidate));
        }
        let container = self.indexed(container);
        self.apply(Primitive::In, &[value.operand, container.operand], to, span)
    }

    fn is(&mut self, subject: &Expr, kind: &Name, to: Option<Reg>) -> Known {
        let (value, check) = (self.value(subject, None), self.check(&TypeName::of(kind.clone()), &kind.text));
        self.apply(Primitive::Is(check), &[value.operand], to, subject.span.to(kind.span))
    }

    pub(super) fn secretly<T>(&mut self, span: Span, inner: impl FnOnce(&mut Self) -> T) -> T {
        self.apply(Primitive::Secrecy(true), &[], None, span);
        let result = self.sealed("`secret`", inner);
        self.apply(Primitive::Secrecy(false), &[], None, span);
        result
    }

    /// Compiles what odds and simulations can skip, unless `shown` has an effect of its own.
    pub(super) fn for_watchers(&mut self, shown: &Expr, inner: impl FnOnce(&mut Self)) {
        let skip = self.emit(Op::Unwatched { target: 0 }, shown.span);
        self.sealed("what is said or asked", inner);
        let acts = self.code.ops[skip as usize..].iter().any(|op| self.code.acts(op));
        if acts || super::statement::assigns(shown) {
            self.code.ops[skip as usize] = Op::Jump { target: skip + 1 };
        } else {
            self.land([skip]);
        }
    }

    fn ask(&mut self, ask: &Ask, to: Option<Reg>, span: Span) -> Known {
        let written = self.constant(Value::Text(as_written(&ask.prompt)));
        let prompt = self.register();
        self.copy(written.operand, prompt, span);
        self.for_watchers(&ask.prompt, |compiler| _ = compiler.value_into(&ask.prompt, prompt));
        let whom = match &ask.to {
            Addressee::PlayerOf(sheet) => self.value(sheet, None).operand,
            _ => Operand::NONE,
        };
        let choices = ask.choices.as_ref().map_or(Operand::NONE, |choices| {
            let source = self.value(choices, None);
            self.apply(Primitive::Items, &[source.operand], None, choices.span).operand
        });
        let default = match &ask.default {
            Some(default) => self.value(default, None).operand,
            None => {
                let (to, first) = (self.register(), self.constant(1));
                let keys = self.operands(&[first.operand]);
                self.emit(Op::Index { to, from: choices, keys, column: None, is_tail: false }, span);
                to.into()
            }
        };
        let primitive = Primitive::Ask { for_referee: ask.to == Addressee::Referee };
        self.apply(primitive, &[written.operand, prompt.into(), default, choices, whom], to, span)
    }
}

/// A prompt with `…` for what is filled in.
fn as_written(prompt: &Expr) -> Text {
    match &prompt.kind {
        ExprKind::Literal(text) => text.to_string().into(),
        ExprKind::Template(pieces) => {
            pieces.iter().map(|piece| as_written(piece).to_string()).collect::<String>().into()
        }
        _ => arcstr::literal!("…"),
    }
}
