//! Odds skip what is there only for people to see: a `say`, a `decoy` and the words of an `ask`. A roll may fail in those, and still have odds.

use houserule::rules::book::DefBody;
use houserule::rules::syntax::{Block, ExprKind, Node, StatementKind, parse_typed};
use houserule::rules::{Diagnostic, Rulebook, Run, Span, StepKind};

/// Whether the fault is in such a place, or in a call that was made from one.
pub fn is_unwatched(fault: &Diagnostic, run: &Run, book: &Rulebook, typed: &str) -> bool {
    let open_calls = run.trace.iter().filter(|step| matches!(step.kind, StepKind::Call { result: None, .. }));
    let places: Vec<Span> = open_calls.map(|call| call.span).chain([fault.span]).collect();
    let holds = |outer: Span| {
        places.iter().any(|place| place.file == outer.file && outer.start <= place.start && place.end <= outer.end)
    };
    let typed = parse_typed(typed, &mut Vec::new());
    let mut roots: Vec<Node<'_>> = typed.iter().flat_map(statements).collect();
    roots.extend(book.expectations.iter().flat_map(|expected| statements(&expected.expectation.body)));
    for def in &book.defs {
        if let DefBody::Routine { routine, .. } = &def.body {
            roots.extend(statements(&routine.body));
        }
    }
    roots.into_iter().any(|root| root.any(&mut |node| skipped(node).is_some_and(holds)))
}

fn statements(block: &Block) -> impl Iterator<Item = Node<'_>> {
    block.statements.iter().map(Node::Statement)
}

fn skipped(node: Node<'_>) -> Option<Span> {
    match node {
        Node::Statement(statement) => matches!(statement.kind, StatementKind::Say { .. }).then_some(statement.span),
        Node::Expr(expr) => match &expr.kind {
            ExprKind::Decoy(_) => Some(expr.span),
            ExprKind::Ask(ask) => Some(ask.prompt.span),
            _ => None,
        },
    }
}
