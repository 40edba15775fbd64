//! Blocks, statements and loops.

use super::Compiler;
use super::scope::{Known, Loop, Sink, Type};
use crate::code::{Op, Operand, Primitive, Reg};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::{Block, Expr, ExprKind, Name, Node, Statement, StatementKind};

/// Whether running this could change a variable.
pub(super) fn assigns(expr: &Expr) -> bool {
    Node::Expr(expr)
        .any(&mut |node| matches!(node, Node::Statement(Statement { kind: StatementKind::Assign { .. }, .. })))
}

impl Compiler<'_> {
    pub(super) fn block(&mut self, block: &Block, sink: Sink) {
        self.nested(|compiler| compiler.statements(block, sink, false));
    }

    /// Leaves the block's variables in scope. It `is_open` if something after it may read them.
    fn statements(&mut self, block: &Block, sink: Sink, is_open: bool) {
        let Some((last, before)) = block.statements.split_last() else {
            return self.send(Known::NONE, sink, block.span);
        };
        for (place, statement) in before.iter().enumerate() {
            if is_open || !self.loosen(statement, &block.statements[place + 1..]) {
                self.statement(statement, Sink::Nowhere);
            }
        }
        self.statement(last, sink);
        if !matches!(last.kind, StatementKind::Expr(_) | StatementKind::Return(_) | StatementKind::Fail(_)) {
            self.send(Known::NONE, sink, last.span);
        }
    }

    fn statement(&mut self, statement: &Statement, sink: Sink) {
        let outer = self.scope.copies_variables;
        self.scope.copies_variables |= self.scope.variables.iter().any(|variable| variable.is_mutable)
            && match &statement.kind {
                StatementKind::Expr(Expr { kind: ExprKind::If { .. }, .. }) => false,
                StatementKind::Expr(value)
                | StatementKind::Let { value, .. }
                | StatementKind::Assign { value, .. }
                | StatementKind::Return(Some(value)) => assigns(value),
                _ => false,
            };
        match &statement.kind {
            StatementKind::Expr(expr) => self.deliver(expr, sink),
            StatementKind::Let { name, mutable, value } => self.variable(name, *mutable, value),
            _ => self.nested(|compiler| compiler.command(statement)),
        }
        self.scope.copies_variables = outer;
    }

    fn variable(&mut self, name: &Name, is_mutable: bool, value: &Expr) {
        let register = self.register();
        let mut known = self.nested(|compiler| compiler.value(value, Some(register)));
        if is_mutable || known.operand.register().is_some() {
            known.operand = self.copy(known.operand, register, value.span).into();
        }
        if is_mutable {
            let flow = self.words.flow();
            self.flow_into(flow, known);
            known.kind = Type::Flow(flow);
        }
        self.declare(&name.text, known, is_mutable);
    }

    fn command(&mut self, statement: &Statement) {
        let span = statement.span;
        match &statement.kind {
            StatementKind::Expr(_) | StatementKind::Let { .. } => {}
            StatementKind::Assign { target, operator, value } => self.assign(target, *operator, value, span),
            StatementKind::For { name, source, body } => {
                self.each(name, source, |compiler| compiler.block(body, Sink::Nowhere))
            }
            StatementKind::While { condition, .. } if self.book.fold(condition, self.scope.home) == Some(false) => {}
            StatementKind::While { condition, body } => {
                self.scope.has_open_loop = true;
                let head = self.here();
                let exits = self.jump_if(condition, false);
                let jumps = self.loop_body(|compiler| compiler.block(body, Sink::Nowhere));
                self.land(jumps.continues);
                self.emit(Op::Jump { target: head }, span);
                self.land(exits.into_iter().chain(jumps.breaks));
            }
            StatementKind::RepeatUntil { body, condition } => {
                self.scope.has_open_loop = true;
                let head = self.here();
                let jumps = self.loop_body(|compiler| compiler.statements(body, Sink::Nowhere, true));
                // A `continue` may have skipped the names that the condition reads.
                let has_names = body.statements.iter().any(|each| matches!(each.kind, StatementKind::Let { .. }));
                let (to_condition, to_head) =
                    if has_names { (Vec::new(), jumps.continues) } else { (jumps.continues, Vec::new()) };
                self.land(to_condition);
                let exits = self.jump_if(condition, true);
                self.land(to_head);
                self.emit(Op::Jump { target: head }, span);
                self.land(exits.into_iter().chain(jumps.breaks));
            }
            StatementKind::Break | StatementKind::Continue => {
                let (jump, is_break) = (self.jump(span), statement.kind == StatementKind::Break);
                match self.scope.loops.last_mut() {
                    Some(inner) if is_break => inner.breaks.push(jump),
                    Some(inner) => inner.continues.push(jump),
                    None => {
                        let word = if is_break { "break" } else { "continue" };
                        self.fault(Diagnostic::error(
                            span,
                            format!("`{word}` only makes sense directly inside a loop."),
                        ));
                    }
                }
            }
            StatementKind::Return(value) => match (self.scope.sealed_by, value) {
                (Some(inside), _) => {
                    self.report(Diagnostic::error(span, format!("A rule cannot `return` from inside {inside}.")))
                }
                (None, Some(value)) => self.deliver(value, Sink::Return),
                (None, None) => self.send(Known::NONE, Sink::Return, span),
            },
            StatementKind::Fail(message) => {
                let message = self.value(message, None).operand;
                self.emit(Op::Fail { message }, span);
            }
            StatementKind::Expect(condition) => self.expect(condition),
            StatementKind::Say { text, secret } => {
                self.require_action("`say` anything", span);
                self.for_watchers(text, |compiler| {
                    let words = |compiler: &mut Self| {
                        let value = compiler.value(text, None).operand;
                        compiler.apply(Primitive::Text, &[value], None, text.span).operand
                    };
                    let words = if *secret { compiler.secretly(span, words) } else { words(compiler) };
                    compiler.apply(Primitive::Say { is_secret: *secret }, &[words], None, span);
                });
            }
            StatementKind::Remove(sheet) => {
                self.require_action("remove a sheet", span);
                let sheet = self.value(sheet, None);
                self.apply(Primitive::Remove, &[sheet.operand], None, span);
            }
            StatementKind::Advance(time) => {
                self.require_action("move the clock", span);
                (self.advances, self.uses_sheets) = (true, true);
                let (time, deadline, to) = (self.value(time, None), self.register(), self.register());
                self.apply(Primitive::Deadline, &[time.operand], Some(deadline), span);
                self.emit(Op::RunEvent { deadline, to }, span);
            }
            StatementKind::After { delay, call } => self.schedule(call, Some(delay), span),
            StatementKind::Cancel(call) => self.schedule(call, None, span),
        }
    }

    /// `deed` completes "A rule cannot …".
    pub(super) fn require_action(&mut self, deed: &str, span: Span) {
        if !self.scope.may_act {
            let fault = match (&self.scope.field, self.scope.def) {
                (Some(_), _) => Diagnostic::error(span, format!("A field cannot {deed}.")),
                (None, Some(_)) => {
                    Diagnostic::error(span, format!("A rule cannot {deed}.")).hint("Make it an `action`.")
                }
                (None, None) => Diagnostic::error(span, format!("A table's cell cannot {deed}.")),
            };
            self.fault(fault);
        }
    }

    fn loop_body(&mut self, body: impl FnOnce(&mut Self)) -> Loop {
        self.scope.loops.push(Loop::default());
        body(self);
        self.scope.loops.pop().unwrap_or_default()
    }

    pub(super) fn each(&mut self, name: &Name, source: &Expr, body: impl FnOnce(&mut Self)) {
        let (first, items, kind) = if let ExprKind::Range(first, last) = &source.kind {
            let [first, last] = [first, last].map(|end| {
                let value = self.value(end, None);
                self.apply(Primitive::Whole, &[value.operand], None, end.span).operand
            });
            (first, last, Type::Any)
        } else {
            let value = self.indexed(source);
            let kind = if let Type::Table(table) = value.kind { Type::Row(table) } else { Type::Any };
            (self.constant(0).operand, self.apply(Primitive::Items, &[value.operand], None, source.span).operand, kind)
        };
        self.counted_loop(first, items, source.span, |compiler, item| {
            compiler.declare(&name.text, Known::new(item, kind), false);
            body(compiler);
        });
    }

    /// `source` is a list, or the last number of a range.
    pub(super) fn counted_loop(
        &mut self,
        first: Operand,
        source: Operand,
        span: Span,
        body: impl FnOnce(&mut Self, Reg),
    ) {
        let (cursor, item) = (self.register(), self.register());
        self.copy(first, cursor, span);
        let head = self.emit(Op::Next { item, cursor, source, target: 0 }, span);
        let jumps = self.loop_body(|compiler| compiler.nested(|compiler| body(compiler, item)));
        self.land(jumps.continues);
        self.emit(Op::Jump { target: head }, span);
        self.land(jumps.breaks.into_iter().chain([head]));
    }
}
