//! The names that a piece of code cannot run without, once its `on(…)` tests are folded.

use super::{BookId, Meaning, Rulebook};
use crate::syntax::{Block, Call, Clause, Expr, ExprKind, Node, OddsLine, Routine, StatementKind, TypeName};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Need<'a> {
    /// No variable, so a field of `self` or a definition.
    Name(&'a str),
    Callee(&'a str),
    Base(&'a str),
    Sheet(&'a str),
    /// `of` is the kind of sheet, where a parameter's type or a call tells it.
    Field {
        of: Option<&'a str>,
        name: &'a str,
    },
    /// A name that is given to a call, and is a field if the callee is a sheet.
    Argument {
        callee: &'a str,
        name: &'a str,
    },
    /// No need, but a sign that `x.name` may not be a sheet's field.
    RecordKey(&'a str),
}

pub(super) struct Needs<'a, 'b> {
    book: &'b Rulebook,
    from: BookId,
    /// Innermost last, each with its kind of sheet if that is known.
    variables: Vec<(&'a str, Option<&'a str>)>,
    /// The children of the nodes being visited, kept in one list to save allocating.
    pending: Vec<Node<'a>>,
    pub found: Vec<Need<'a>>,
}

impl<'a, 'b> Needs<'a, 'b> {
    pub fn new(book: &'b Rulebook, from: BookId) -> Needs<'a, 'b> {
        Needs { book, from, variables: Vec::new(), pending: Vec::new(), found: Vec::with_capacity(32) }
    }

    pub fn bind(&mut self, variable: &'a str, sheet: Option<&'a str>) {
        self.variables.push((variable, sheet));
    }

    pub fn routine(&mut self, routine: &'a Routine) {
        for parameter in &routine.parameters {
            parameter.choices.iter().chain(&parameter.default).for_each(|expr| self.expr(expr));
            parameter.kind.iter().for_each(|kind| self.type_name(kind));
            let sheet = if let Some(TypeName::Sheet(name)) = &parameter.kind { Some(name.text.as_str()) } else { None };
            self.bind(&parameter.name.text, sheet);
        }
        self.block(&routine.body);
    }

    pub fn type_name(&mut self, kind: &'a TypeName) {
        match kind {
            TypeName::List(item) => self.type_name(item),
            TypeName::Sheet(name) => self.found.push(Need::Sheet(&name.text)),
            _ => {}
        }
    }

    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = self.variables.len();
        visit(self);
        self.variables.truncate(outer);
    }

    pub fn block(&mut self, block: &'a Block) {
        self.scoped(|needs| needs.statements(block));
    }

    fn statements(&mut self, block: &'a Block) {
        for statement in &block.statements {
            match &statement.kind {
                StatementKind::Let { name, value, .. } => {
                    self.expr(value);
                    self.bind(&name.text, self.sheet_of(value));
                }
                StatementKind::For { name, source, body } => self.scoped(|needs| {
                    needs.expr(source);
                    needs.bind(&name.text, None);
                    needs.statements(body);
                }),
                StatementKind::While { condition, body } => {
                    self.expr(condition);
                    self.block(body);
                }
                StatementKind::RepeatUntil { body, condition } => self.scoped(|needs| {
                    needs.statements(body);
                    needs.expr(condition);
                }),
                StatementKind::After { delay, call } => {
                    self.expr(delay);
                    self.call(call);
                }
                StatementKind::Cancel(call) => self.call(call),
                StatementKind::Expr(expr) => self.expr(expr),
                _ => self.children(Node::Statement(statement)),
            }
        }
    }

    fn children(&mut self, node: Node<'a>) {
        let first = self.pending.len();
        node.push_children(&mut self.pending);
        for index in first..self.pending.len() {
            if let Node::Expr(expr) = self.pending[index] {
                self.expr(expr);
            }
        }
        self.pending.truncate(first);
    }

    fn variable(&self, name: &str) -> Option<Option<&'a str>> {
        self.variables.iter().rfind(|(variable, _)| *variable == name).map(|(_, sheet)| *sheet)
    }

    /// A name that may be the kind of sheet that this gives.
    fn sheet_of(&self, expr: &'a Expr) -> Option<&'a str> {
        match &expr.kind {
            ExprKind::Name(name) => self.variable(name).unwrap_or(Some(name)),
            ExprKind::Call(call) => Some(&call.name.text),
            _ => None,
        }
    }

    pub fn expr(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Literal(_) => {}
            ExprKind::Name(name) if self.variable(name).is_some() => {}
            ExprKind::Name(name) => self.found.push(Need::Name(name)),
            ExprKind::Base(name) => self.found.push(Need::Base(&name.text)),
            _ => crate::with_stack(|| self.compound(expr)),
        }
    }

    fn compound(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Call(call) => self.call(call),
            ExprKind::Field(target, name) => {
                self.found.push(Need::Field { of: self.sheet_of(target), name: &name.text });
                self.expr(target);
            }
            ExprKind::Is(operand, kind) => {
                self.found.push(Need::Sheet(&kind.text));
                self.expr(operand);
            }
            ExprKind::Record(fields) => fields.iter().for_each(|(name, value)| {
                self.found.push(Need::RecordKey(&name.text));
                self.expr(value);
            }),
            ExprKind::And(left, right) | ExprKind::Or(left, right) => {
                self.expr(left);
                if self.book.fold(left, self.from) != Some(matches!(expr.kind, ExprKind::Or(..))) {
                    self.expr(right);
                }
            }
            ExprKind::If { condition, then, otherwise } => {
                self.expr(condition);
                let holds = self.book.fold(condition, self.from);
                let branches = [(Some(then), true), (otherwise.as_ref(), false)];
                for (branch, _) in branches.into_iter().filter(|(_, when)| holds != Some(!when)) {
                    branch.into_iter().for_each(|branch| self.block(branch));
                }
            }
            ExprKind::Comprehension { item, clauses } => self.scoped(|needs| {
                for clause in clauses {
                    let (Clause::For(_, part) | Clause::If(part)) = clause;
                    needs.expr(part);
                    if let Clause::For(name, _) = clause {
                        needs.bind(&name.text, None);
                    }
                }
                needs.expr(item);
            }),
            _ => self.children(Node::Expr(expr)),
        }
    }

    fn call(&mut self, call: &'a Call) {
        let callee = call.name.text.as_str();
        if callee == "on" {
            return;
        }
        self.found.push(if call.base { Need::Base(callee) } else { Need::Callee(callee) });
        for argument in &call.arguments {
            self.found.extend(argument.name.iter().map(|name| Need::Argument { callee, name: &name.text }));
            self.expr(&argument.value);
        }
    }
}

impl Rulebook {
    /// Why a line of an `odds` block is left out: it needs a name that is switched off.
    pub fn odds_line_off(&self, line: &OddsLine, from: BookId) -> Option<String> {
        let mut needs = Needs::new(self, from);
        for (name, source) in &line.sweeps {
            needs.expr(source);
            needs.bind(&name.text, None);
        }
        needs.expr(&line.expr);
        needs.found.into_iter().find_map(|need| match need {
            Need::Name(name) | Need::Callee(name) if let Meaning::Off(why) = self.resolve(name, from) => {
                Some(because(name, &why))
            }
            Need::Field { of: Some(kind), name } | Need::Argument { callee: kind, name }
                if self.kind_named(kind).is_some() =>
            {
                self.field_off(name).map(|why| because(name, why))
            }
            _ => None,
        })
    }
}

/// `cause` is a sentence.
pub(super) fn because(needed: &str, cause: &str) -> String {
    format!("It needs `{needed}`. {cause}")
}
