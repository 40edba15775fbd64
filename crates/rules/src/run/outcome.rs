//! What goes into a run, and what comes out.

use serde::{Deserialize, Serialize};

use crate::diagnostic::Diagnostic;
use crate::dice::{DieRoll, Rng};
use crate::source::Span;
use crate::value::{SheetId, Text, Value};
use crate::world::{Change, Event};

/// The dice and answers of one run. The same script on the same world gives the same run, so a run that stopped
/// at a question is resumed by running it again with its faces and one more answer.
#[derive(Debug, Default)]
pub struct Script<'a> {
    /// Used first, in order.
    pub faces: &'a [i64],
    /// Gives the faces after those. Without it, running out of faces is an error.
    pub rng: Option<&'a mut Rng>,
    /// For questions and blanks, in the order met.
    pub answers: &'a [Value],
    /// Past the answers, take each question's default and fail on a blank, instead of stopping to ask.
    pub unattended: bool,
    /// The referee's own modifier, added to the first roll.
    pub modifier: i64,
    /// Holds the run to a player's limit of steps.
    pub for_player: bool,
    /// Leaves out the trace, for bulk work.
    pub untraced: bool,
}

#[derive(Clone, Debug)]
pub struct Run {
    pub outcome: Outcome,
    /// Every die, in the order drawn, however the run ended.
    pub dice: Vec<DieRoll>,
    pub trace: Vec<Step>,
    /// What was said so far. It only stands once the run is done.
    pub said: Vec<Said>,
    /// Empty unless the run is done.
    pub changes: Vec<Change>,
    /// It read or wrote a secret field, or rolled in secret. Players may then see no trace or error detail.
    pub touched_secret: bool,
    /// The questions whose defaults were taken.
    pub assumed: Vec<Text>,
    /// The scheduled call that was running when the run failed.
    pub failed_event: Option<Event>,
    /// A `chance_of` or `mean_of` left out an endless tail.
    pub is_approximate: bool,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    Done(Value),
    Asks(Question),
    Failed(Diagnostic),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub prompt: Text,
    pub to: Asked,
    /// Empty when any value of the default's kind will do.
    pub choices: Vec<Value>,
    /// `None` for a blank, which is never guessed.
    pub default: Option<Value>,
    /// Why the last answer of the script was not accepted. Drop that answer, and ask again.
    pub refusal: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Asked {
    /// Whoever ran the action.
    Actor,
    Referee,
    PlayerOf(SheetId),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Said {
    pub text: Text,
    pub secret: bool,
}

/// One line of a run's explanation.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// Steps inside a call follow it, one deeper.
    pub depth: u16,
    pub span: Span,
    pub kind: StepKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StepKind {
    /// A formula was rolled. `dice` indexes [`Run::dice`].
    Roll {
        formula: Value,
        dice: std::ops::Range<usize>,
        total: Value,
    },
    /// A table's row was hit or looked up. The step's span is the row's.
    Row {
        table: Text,
        key: Value,
        row: Value,
    },
    /// Something added to a roll or a derived field. The step's span is its source text; the referee's own modifier has none.
    Modifier {
        amount: Value,
    },
    /// A rule, action or derived field. `result` is `None` if the run stopped inside it.
    Call {
        name: Text,
        arguments: Vec<Value>,
        result: Option<Value>,
    },
    Answer {
        prompt: Text,
        answer: Value,
        is_default: bool,
    },
}

/// A step in words, for the terminal, the journal and the browser alike.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub depth: u16,
    /// As in `4d6kh3: 5, 2, 6, (1) = 13`, where a dropped die is in brackets.
    pub text: String,
    pub place: Option<crate::source::Location>,
}
