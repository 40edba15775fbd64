//! Compiling something to run, and running it.

mod cache;
mod explain;
mod input;
mod outcome;
mod program;
mod roller;
mod trace;
mod view;

use std::sync::Arc;

pub(crate) use cache::Cache;
pub use outcome::*;
pub(crate) use program::Body;
pub use program::Program;
pub use view::FieldView;

use crate::book::{BookId, DefId, Meaning, Rulebook};
use crate::compile::{self, Request, Start};
use crate::diagnostic::Diagnostic;
use crate::formula::Formula;
use crate::names::listed;
use crate::source::{FileId, Span};
use crate::syntax::{self, Block, Expr, StatementKind};
use crate::value::{Text, Value};
use crate::world::World;

/// What to run.
#[derive(Clone, Copy, Debug)]
pub enum Goal<'a> {
    /// Dice notation, a table's whole heading, or code, in which sheets go by name. A table, formula or rule left as the result is rolled.
    Typed { text: &'a str, bindings: &'a [(Text, Value)] },
    /// Parsed code, read as `home` reads it. A binding named `self` that holds a sheet brings its fields into scope.
    /// With `rolled`, a table, formula or rule left as the result is rolled.
    Code { expr: &'a Expr, home: BookId, bindings: &'a [(Text, Value)], rolled: bool },
    /// A rule or action, with arguments by name.
    Call { name: &'a str, arguments: &'a [(Text, Value)] },
    /// A roll on a random table.
    Table(DefId),
    /// The body of an `expect`.
    Expectation { body: &'a Block, home: BookId },
}

impl Rulebook {
    /// Gives every error in what the goal can reach, or those of the books themselves.
    pub fn compile<'a>(&'a self, goal: Goal<'a>, world: &'a World) -> Result<Program<'a>, Vec<Diagnostic>> {
        if self.has_errors() {
            return Err(self.faults.iter().filter(|fault| fault.is_error()).cloned().collect());
        }
        let (start, bindings) = match goal {
            Goal::Typed { text, bindings } => return self.compile_typed(text, bindings, world),
            Goal::Code { expr, home, bindings, rolled } => (Start::Expr { expr, home, rolled }, bindings),
            Goal::Call { name, arguments } => (Start::Call(name), arguments),
            Goal::Table(def) => (Start::Table(def), &[][..]),
            Goal::Expectation { body, home } => (Start::Expectation { body, home }, &[][..]),
        };
        self.program(Request { book: self, world, start, bindings }, world)
    }

    fn program<'a>(&'a self, request: Request<'_>, world: &'a World) -> Result<Program<'a>, Vec<Diagnostic>> {
        let (code, warnings) = self.cache.compile(request)?;
        let arguments = request.bindings.iter().map(|(_, value)| value.clone()).collect();
        Ok(Program { book: self, world, typed: "", body: Body::Code { code, arguments }, warnings })
    }

    fn compile_typed<'a>(
        &'a self,
        text: &'a str,
        bindings: &[(Text, Value)],
        world: &'a World,
    ) -> Result<Program<'a>, Vec<Diagnostic>> {
        let mut warnings = Vec::new();
        let parsed = syntax::parse_typed(text, &mut warnings);
        let is_primitive = |name: &str| matches!(self.resolve(name, self.top()), Meaning::Unknown);
        if let Ok([statement]) = parsed.as_ref().map(|block| &block.statements[..])
            && let StatementKind::Expr(expr) = &statement.kind
            && let Some(formula) = Formula::of_expr(expr, &is_primitive)
        {
            return Ok(Program {
                book: self,
                world,
                typed: text,
                body: Body::Formula(Arc::new(formula), expr.span),
                warnings,
            });
        }
        let start = match (self.table_by_heading(text.trim()), &parsed) {
            (Meaning::Def(table), _) if bindings.iter().all(|(name, _)| name != text) => {
                warnings.clear();
                Start::Table(table)
            }
            (Meaning::Ambiguous(names), _) => {
                let fault = Diagnostic::error(
                    Span::new(FileId::TYPED, 0..text.len()),
                    format!("More than one table is headed {text}."),
                );
                return Err(vec![
                    fault.hint(format!("Write {}.", listed(names.iter().map(|name| format!("`{name}`")), "or"))),
                ]);
            }
            (_, Ok(block)) => Start::Typed(block),
            (Meaning::Off(why), Err(_)) => {
                return Err(vec![
                    Diagnostic::error(Span::NOWHERE, format!("The table {text} is switched off.")).hint(why),
                ]);
            }
            (_, Err(error)) => return Err(vec![self.mistyped(text).unwrap_or_else(|| error.clone())]),
        };
        let mut program = self.program(Request { book: self, world, start, bindings }, world)?;
        program.typed = text;
        program.warnings.splice(0..0, warnings);
        Ok(program)
    }

    /// Compiles every definition that is on, and gives all errors and warnings: names, arguments, columns and fields.
    pub fn compile_faults(&self) -> Vec<Diagnostic> {
        compile::all_faults(self)
    }
}
