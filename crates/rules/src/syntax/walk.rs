//! Visiting every part of a tree, for analyses that do not care about scope.

use super::ast::{Addressee, Block, Call, Clause, Expr, ExprKind, Statement, StatementKind};

#[derive(Clone, Copy)]
pub enum Node<'a> {
    Expr(&'a Expr),
    Statement(&'a Statement),
}

impl<'a> Node<'a> {
    /// Whether `test` holds for this node or any beneath it.
    pub fn any(self, test: &mut dyn FnMut(Node<'a>) -> bool) -> bool {
        let mut pending = vec![self];
        while let Some(node) = pending.pop() {
            if test(node) {
                return true;
            }
            node.push_children(&mut pending);
        }
        false
    }

    /// Adds the nodes directly beneath this one, in the order written.
    pub fn push_children(self, out: &mut Vec<Node<'a>>) {
        let block =
            |out: &mut Vec<Node<'a>>, block: &'a Block| out.extend(block.statements.iter().map(Node::Statement));
        let arguments = |out: &mut Vec<Node<'a>>, call: &'a Call| {
            out.extend(call.arguments.iter().map(|argument| Node::Expr(&argument.value)))
        };
        match self {
            Node::Expr(expr) => match &expr.kind {
                ExprKind::Literal(_) | ExprKind::Blank | ExprKind::Name(_) | ExprKind::Base(_) | ExprKind::Tag(_) => {}
                ExprKind::Template(items) | ExprKind::List(items) => out.extend(items.iter().map(Node::Expr)),
                ExprKind::Dice(dice) => out.extend(
                    dice.count
                        .iter()
                        .chain(&dice.sides)
                        .chain(dice.amounts.iter().map(|(_, amount)| amount))
                        .map(Node::Expr),
                ),
                ExprKind::Record(fields) => out.extend(fields.iter().map(|(_, value)| Node::Expr(value))),
                ExprKind::Comprehension { item, clauses } => {
                    out.push(Node::Expr(item));
                    out.extend(clauses.iter().map(|(Clause::For(_, part) | Clause::If(part))| Node::Expr(part)));
                }
                ExprKind::Repeat { count: a, item: b }
                | ExprKind::Range(a, b)
                | ExprKind::Arithmetic(_, a, b)
                | ExprKind::Compare(_, a, b)
                | ExprKind::In(a, b)
                | ExprKind::And(a, b)
                | ExprKind::Or(a, b) => out.extend([Node::Expr(a), Node::Expr(b)]),
                ExprKind::Negate(a)
                | ExprKind::Is(a, _)
                | ExprKind::Not(a)
                | ExprKind::Field(a, _)
                | ExprKind::Secret(a)
                | ExprKind::Decoy(a) => out.push(Node::Expr(a)),
                ExprKind::Index(target, keys) => out.extend(std::iter::once(&**target).chain(keys).map(Node::Expr)),
                ExprKind::Call(call) => arguments(out, call),
                ExprKind::If { condition, then, otherwise } => {
                    out.push(Node::Expr(condition));
                    std::iter::once(then).chain(otherwise).for_each(|branch| block(out, branch));
                }
                ExprKind::Ask(ask) => {
                    out.push(Node::Expr(&ask.prompt));
                    if let Addressee::PlayerOf(sheet) = &ask.to {
                        out.push(Node::Expr(sheet));
                    }
                    out.extend(ask.choices.iter().chain(&ask.default).map(Node::Expr));
                }
            },
            Node::Statement(statement) => match &statement.kind {
                StatementKind::Break | StatementKind::Continue | StatementKind::Return(None) => {}
                StatementKind::Expr(a)
                | StatementKind::Let { value: a, .. }
                | StatementKind::Return(Some(a))
                | StatementKind::Fail(a)
                | StatementKind::Say { text: a, .. }
                | StatementKind::Remove(a)
                | StatementKind::Advance(a)
                | StatementKind::Expect(a) => out.push(Node::Expr(a)),
                StatementKind::Assign { target, value, .. } => out.extend([Node::Expr(target), Node::Expr(value)]),
                StatementKind::For { source: head, body, .. } | StatementKind::While { condition: head, body } => {
                    out.push(Node::Expr(head));
                    block(out, body);
                }
                StatementKind::RepeatUntil { body, condition } => {
                    block(out, body);
                    out.push(Node::Expr(condition));
                }
                StatementKind::After { delay, call } => {
                    out.push(Node::Expr(delay));
                    arguments(out, call);
                }
                StatementKind::Cancel(call) => arguments(out, call),
            },
        }
    }
}
