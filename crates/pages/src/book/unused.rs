//! Finding what later books have left with nothing to do.

use std::collections::{HashMap, HashSet};

use houserule_rules::Rulebook;
use houserule_rules::book::{BookId, DefBody, DefId, Meaning};
use houserule_rules::syntax::{ExprKind, Node};

/// What some code uses.
#[derive(Default)]
struct Uses {
    defs: Vec<DefId>,
    has_base: bool,
}

fn uses<'a>(book: &Rulebook, home: BookId, nodes: impl Iterator<Item = Node<'a>>) -> Uses {
    let mut uses = Uses::default();
    let mut pending: Vec<Node<'a>> = nodes.collect();
    while let Some(node) = pending.pop() {
        node.push_children(&mut pending);
        let Node::Expr(expr) = node else { continue };
        let (name, is_base) = match &expr.kind {
            ExprKind::Name(name) => (name, false),
            ExprKind::Base(name) => (&name.text, true),
            ExprKind::Call(call) => (&call.name.text, call.base),
            _ => continue,
        };
        uses.has_base |= is_base;
        if let Meaning::Def(id) = book.resolve(name, home) {
            uses.defs.push(id);
        }
    }
    uses
}

/// The rules that are replaced outright, and the rules and tables that only those used. A table that no rule ever
/// used is for people, so it is not among them.
pub(super) fn unused(book: &Rulebook, above: &HashMap<DefId, DefId>) -> HashSet<DefId> {
    let mut all: HashMap<DefId, Uses> = HashMap::new();
    for (id, def) in book.each_def().filter(|(_, def)| def.off.is_none()) {
        let nodes: Vec<Node<'_>> = match &def.body {
            DefBody::Constant(value) => vec![Node::Expr(value)],
            DefBody::Routine { routine, .. } => {
                let parameters = routine.parameters.iter().flat_map(|each| each.default.iter().chain(&each.choices));
                parameters.map(Node::Expr).chain(routine.body.statements.iter().map(Node::Statement)).collect()
            }
            _ => continue,
        };
        all.insert(id, uses(book, def.book, nodes.into_iter()));
    }
    // `None` stands for a field, which is always in use.
    let mut users: HashMap<DefId, Vec<Option<DefId>>> = HashMap::new();
    for (user, uses) in &all {
        uses.defs.iter().filter(|id| *id != user).for_each(|id| users.entry(*id).or_default().push(Some(*user)));
    }
    let fields = book.kinds.iter().flat_map(|kind| &kind.fields);
    for field in fields.flat_map(|field| std::iter::successors(Some(field), |field| field.beneath.as_ref())) {
        let code = field.value.iter().chain(field.choices.iter().chain(&field.rolls).map(|(expr, _)| expr));
        let used = uses(book, field.book, code.map(|expr| Node::Expr(expr))).defs;
        used.into_iter().for_each(|id| users.entry(id).or_default().push(None));
    }
    let is_passed_over = |upper: &DefId| all.get(upper).is_some_and(|uses| !uses.has_base);
    let is_replaced = |id: &DefId| std::iter::successors(above.get(id), |id| above.get(id)).any(is_passed_over);
    let mut unused: HashSet<DefId> = all.keys().copied().filter(is_replaced).collect();
    users.retain(|id, _| book.def(*id).body.noun() != "action");
    loop {
        let known = unused.len();
        for (id, users) in &users {
            if users.iter().all(|user| user.is_some_and(|user| unused.contains(&user))) {
                unused.insert(*id);
            }
        }
        if unused.len() == known {
            return unused;
        }
    }
}
