//! Something to run, in a form that can be stored while it waits at a question.

use houserule_rules::book::{DefBody, Meaning};
use houserule_rules::names::as_words;
use houserule_rules::{Goal, Program, Rulebook, SheetId, Text, Value, World};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    /// Dice, a table's heading or code. A player's runs on the players' world, and may change nothing.
    Typed(String),
    /// A rule or action, with arguments by name. A player may call player actions, on their own sheets.
    Call { name: String, arguments: Vec<(Text, Value)> },
    /// A random table, by its name.
    Table(String),
    /// What a click on a field runs: its `rolls`, or else the formula that it holds.
    Field { sheet: SheetId, field: Text },
}

/// A task, and how to run it. Only the referee may give dice, a modifier or `secret`.
#[derive(Clone, Debug)]
pub struct Request {
    pub task: Task,
    /// Real dice, used first. Any more that are needed are rolled.
    pub dice: Vec<i64>,
    /// Added to the first roll.
    pub modifier: i64,
    /// Behind the screen: players see neither the dice nor what is said.
    pub secret: bool,
    /// Takes the default of each question that the actor could answer. A blank is still asked.
    pub take_defaults: bool,
}

impl From<Task> for Request {
    fn from(task: Task) -> Request {
        Request { task, dice: Vec::new(), modifier: 0, secret: false, take_defaults: false }
    }
}

impl Request {
    pub fn typed(text: impl Into<String>) -> Request {
        Task::Typed(text.into()).into()
    }
}

impl Task {
    pub(crate) fn typed_text(&self) -> &str {
        if let Task::Typed(text) = self { text } else { "" }
    }

    pub(crate) fn title(&self, world: &World) -> String {
        match self {
            Task::Typed(text) => text.trim().to_owned(),
            Task::Table(name) => as_words(name),
            Task::Field { sheet, field } => format!("{}: {}", as_words(field), world.name_of(*sheet)),
            Task::Call { name, arguments } => crate::words::call(name, arguments, &|id| world.name_of(id)),
        }
    }

    /// The sheets that it names.
    pub(crate) fn sheets(&self) -> Vec<SheetId> {
        let mut sheets = Vec::new();
        match self {
            Task::Typed(_) | Task::Table(_) => {}
            Task::Field { sheet, .. } => sheets.push(*sheet),
            Task::Call { arguments, .. } => {
                arguments.iter().for_each(|(_, value)| crate::screen::sheets_in(value, &mut sheets));
            }
        }
        sheets
    }

    pub(crate) fn with_program<T>(
        &self,
        book: &Rulebook,
        world: &World,
        work: impl FnOnce(&Program<'_>) -> Result<T>,
    ) -> Result<T> {
        let compiled = |goal: Goal<'_>| {
            work(&book.compile(goal, world).map_err(|faults| Error::rules(&faults, book, self.typed_text()))?)
        };
        match self {
            Task::Typed(text) => compiled(Goal::Typed { text, bindings: &[] }),
            Task::Call { name, arguments } => compiled(Goal::Call { name, arguments }),
            Task::Table(name) => match book.resolve(name, book.top()) {
                Meaning::Def(id) if matches!(book.def(id).body, DefBody::Table(_)) => compiled(Goal::Table(id)),
                _ => Err(Error::refused(format!("The books have no table called `{name}`."))),
            },
            Task::Field { sheet, field } => {
                let view = book.view_field(world, *sheet, field).ok_or_else(|| no_field(world, *sheet, field))?;
                match (&view.field.rolls, view.value) {
                    (Some((expr, home)), _) => {
                        let bindings = &[("self".into(), Value::Sheet(*sheet))];
                        compiled(Goal::Code { expr, home: *home, bindings, rolled: true })
                    }
                    (None, Ok(formula @ Value::Formula(_))) => {
                        compiled(Goal::Typed { text: &formula.to_string(), bindings: &[] })
                    }
                    _ => Err(Error::refused(format!("{} has nothing to roll.", as_words(field)))),
                }
            }
        }
    }
}

pub(crate) fn no_field(world: &World, sheet: SheetId, field: &str) -> Error {
    Error::refused(format!("{} has no field called `{field}`.", world.name_of(sheet)))
}
