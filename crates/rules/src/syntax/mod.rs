//! From the text of a rule to its tree.

mod ast;
mod walk;

pub use ast::*;
pub use walk::Node;

use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// One expression. `text` starts at `span.start`; it may differ from the file's bytes, so no span made passes `span.end`.
pub fn parse_expression(_text: &str, _span: Span, _warnings: &mut Vec<Diagnostic>) -> Result<Expr, Diagnostic> {
    todo!()
}

/// What someone typed: one or more statements, with spans in [`crate::FileId::TYPED`].
pub fn parse_typed(_text: &str, _warnings: &mut Vec<Diagnostic>) -> Result<Block, Diagnostic> {
    todo!()
}
