//! A record that is only ever used field by field is kept as so many variables, which odds can then follow one by one.

use super::Compiler;
use super::scope::{Known, Type};
use crate::syntax::{Expr, ExprKind, Name, Node, Statement, StatementKind};
use crate::value::Text;

/// Looking ahead from each record of a longer block would be slow.
const MOST_STATEMENTS: usize = 200;

/// No name that can be typed has a full stop in it.
fn part_name(record: &str, field: &str) -> Text {
    format!("{record}.{field}").into()
}

/// The variable that an assignment goes down from, and how many steps down it goes.
fn root(mut target: &Expr) -> (Option<&Text>, usize) {
    let mut depth = 0;
    while let ExprKind::Field(from, _) | ExprKind::Index(from, _) = &target.kind {
        (target, depth) = (from, depth + 1);
    }
    (if let ExprKind::Name(name) = &target.kind { Some(name) } else { None }, depth)
}

fn is_used_by_field(name: &Text, is_mutable: bool, fields: &[(Name, Expr)], scope: &[Statement]) -> bool {
    let is_record = |expr: &Expr| matches!(&expr.kind, ExprKind::Name(used) if used == name);
    let is_field = |field: &Name| fields.iter().filter(|(known, _)| known.text == field.text).count() == 1;
    let (mut uses, mut field_uses) = (0, 0);
    let mut is_unfit = |node: Node<'_>| {
        match node {
            Node::Expr(Expr { kind: ExprKind::Field(from, field), .. }) => {
                field_uses += usize::from(is_record(from) && is_field(field));
            }
            Node::Expr(expr) => uses += usize::from(is_record(expr)),
            // A field is read after its change has been worked out, and a variable before.
            Node::Statement(Statement { kind: StatementKind::Assign { target, value, .. }, .. })
                if let (Some(changed), depth) = root(target) =>
            {
                return changed == name && (!is_mutable || depth != 1 || super::statement::assigns(value));
            }
            Node::Statement(_) => {}
        }
        false
    };
    !scope.iter().any(|statement| Node::Statement(statement).any(&mut is_unfit)) && uses == field_uses
}

impl Compiler<'_> {
    /// Compiles the statement if it declares such a record, given the statements in its scope.
    pub(super) fn loosen(&mut self, statement: &Statement, scope: &[Statement]) -> bool {
        let StatementKind::Let { name, mutable, value } = &statement.kind else { return false };
        let ExprKind::Record(fields) = &value.kind else { return false };
        let is_short = scope.len() <= MOST_STATEMENTS && fields.len() <= MOST_STATEMENTS;
        if !is_short || super::statement::assigns(value) || !is_used_by_field(&name.text, *mutable, fields, scope) {
            return false;
        }
        let part = |(field, value): &(Name, Expr)| {
            let register = self.register();
            self.nested(|compiler| compiler.value_into(value, register));
            (part_name(&name.text, &field.text), Known::new(register, Type::Any))
        };
        let parts: Vec<_> = fields.iter().map(part).collect();
        parts.into_iter().for_each(|(name, value)| self.declare(&name, value, *mutable));
        true
    }

    /// The variable that stands for a field of such a record, unless a later variable has taken the record's name.
    pub(super) fn loose_part(&self, expr: &Expr) -> Option<Text> {
        let ExprKind::Field(from, field) = &expr.kind else { return None };
        let ExprKind::Name(record) = &from.kind else { return None };
        let is_part = |name: &Text| {
            name.strip_prefix(record.as_str()).and_then(|rest| rest.strip_prefix('.')) == Some(field.text.as_str())
        };
        let latest = self.scope.variables.iter().rev().find(|known| known.name == *record || is_part(&known.name))?;
        (latest.name != *record).then(|| latest.name.clone())
    }
}
