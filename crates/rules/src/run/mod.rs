//! Compiling something to run, and running it.
#![allow(unused_variables)]

mod outcome;

use std::sync::Arc;

pub use outcome::*;

use crate::book::{BookId, DefId, Field, Rulebook};
use crate::diagnostic::Diagnostic;
use crate::dice::Rng;
use crate::odds::{Odds, OddsRequest};
use crate::syntax::{Block, Expr};
use crate::value::{SheetId, Text, Value};
use crate::world::World;

#[derive(Debug, Default)]
pub(crate) struct Cache {}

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

/// A goal with all that it can reach, compiled against one world.
pub struct Program<'a> {
    _book: &'a Rulebook,
}

/// A field as a sheet shows it.
#[derive(Clone, Debug)]
pub struct FieldView {
    pub field: Arc<Field>,
    /// A blank is "not set", as is a derived field that needs one.
    pub value: Result<Value, Diagnostic>,
    /// Declared secret, or derived from something that is.
    pub is_secret: bool,
}

impl Rulebook {
    /// Gives every error in what the goal can reach, or those of the books themselves.
    pub fn compile<'a>(&'a self, goal: Goal<'a>, world: &'a World) -> Result<Program<'a>, Vec<Diagnostic>> {
        todo!()
    }

    /// Compiles every definition that is on, and gives all errors and warnings: names, arguments, columns and fields.
    pub fn compile_faults(&self) -> Vec<Diagnostic> {
        todo!()
    }

    /// Every field of a sheet, derived ones computed. Empty if there is no such sheet, or its kind is off.
    pub fn view(&self, world: &World, sheet: SheetId) -> Vec<FieldView> {
        todo!()
    }

    pub fn view_field(&self, world: &World, sheet: SheetId, name: &str) -> Option<FieldView> {
        todo!()
    }

    /// How the rules arrive at a derived field.
    pub fn explain_field(&self, world: &World, sheet: SheetId, name: &str) -> Vec<Line> {
        todo!()
    }

    /// A value as `--json` gives it: a sheet is an object with `id`, `kind` and a key for each field, and the sheets that it refers to go by name.
    pub fn to_json(&self, value: &Value, world: &World) -> serde_json::Value {
        todo!()
    }

    /// Whether a value may be kept in a field or passed to a parameter of this type.
    pub fn fits(&self, value: &Value, kind: &crate::syntax::TypeName, world: &World) -> bool {
        todo!()
    }

    /// What a person typed into a form or at a prompt, as a value of this type (`Any` for a blank's answer). Text stays text, and nothing is run.
    pub fn read_input(&self, typed: &str, kind: &crate::syntax::TypeName, world: &World) -> Result<Value, String> {
        todo!()
    }

    /// A person's answer to a question: one of its choices (by its words), or a value of the default's kind.
    pub fn read_answer(&self, typed: &str, question: &Question, world: &World) -> Result<Value, String> {
        todo!()
    }
}

impl Program<'_> {
    /// Warnings about the typed text.
    pub fn warnings(&self) -> &[Diagnostic] {
        todo!()
    }

    /// Whether a run could make, change or remove a sheet, move the clock or schedule a call.
    pub fn may_change_world(&self) -> bool {
        todo!()
    }

    pub fn run(&self, script: Script<'_>) -> Run {
        todo!()
    }

    /// One unattended run on fresh dice.
    pub fn roll(&self, rng: &mut Rng) -> Run {
        todo!()
    }

    /// A run's trace in words.
    pub fn explain(&self, run: &Run) -> Vec<Line> {
        todo!()
    }

    /// Changes nothing. A result that is a sheet is taken as the record of its fields.
    pub fn odds(&self, request: &OddsRequest<'_>) -> Result<Odds, Diagnostic> {
        todo!()
    }
}
