//! From the text of a rule to its tree.
//!
//! There is no separate lexer, because what a character means depends on where it stands: `1,000`, `d6!=3`, `x10` and
//! the code inside a text. Dice notation is a part of the language, so the two never read differently.

mod ast;
mod constant;
mod cursor;
mod definition;
mod literal;
mod mistakes;
mod notation;
mod operand;
mod operator;
mod sheet;
mod statement;
#[cfg(test)]
mod tests;
mod walk;

pub use ast::*;
pub use definition::Definitions;
pub use walk::Node;

use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};
use cursor::{Parser, Surroundings};

/// One expression. `text` starts at `span.start`; it may differ from the file's bytes, so no span made passes `span.end`.
pub fn parse_expression(text: &str, span: Span, warnings: &mut Vec<Diagnostic>) -> Result<Expr, Diagnostic> {
    let mut parser = Parser::new(text, span, warnings);
    parser.surroundings = Surroundings::Brackets;
    let expr = parser.expression().map_err(|fault| *fault)?;
    if parser.peek().is_some() { Err(*parser.leftover()) } else { Ok(expr) }
}

/// What someone typed: one or more statements, with spans in [`FileId::TYPED`].
pub fn parse_typed(text: &str, warnings: &mut Vec<Diagnostic>) -> Result<Block, Diagnostic> {
    let span = Span::new(FileId::TYPED, 0..text.len());
    let mut parser = Parser::new(text, span, warnings);
    let statements = parser.statements().map_err(|fault| *fault)?;
    if parser.peek().is_some() {
        return Err(*parser.leftover());
    }
    if statements.is_empty() {
        return Err(Diagnostic::error(span, "There is nothing to roll.").hint("Try dice such as `3d6`."));
    }
    Ok(Block { statements, span })
}

/// The inside of a `rule` block. After a mistake, reading goes on at the next definition.
pub fn parse_rules(text: &str, span: Span, faults: &mut Vec<Diagnostic>) -> Definitions {
    Parser::new(text, span, faults).definitions()
}

/// The inside of an `odds` block. After a mistake, reading goes on at the next line.
pub fn parse_odds(text: &str, span: Span, faults: &mut Vec<Diagnostic>) -> Vec<OddsLine> {
    Parser::new(text, span, faults).odds_lines()
}
