//! A trace in words.

use super::{Line, Program, Run, StepKind};
use crate::book::Rulebook;
use crate::dice::DieRoll;
use crate::formula::Formula;
use crate::source::Span;
use crate::value::Value;
use crate::world::World;

/// The faces shown of one roll.
const MOST_FACES: usize = 100;
/// The bytes shown of one value.
const LONGEST: usize = 160;

impl Program<'_> {
    /// A run's trace in words.
    pub fn explain(&self, run: &Run) -> Vec<Line> {
        self.book.lines(run, self.world, self.typed)
    }
}

impl Rulebook {
    pub(super) fn lines(&self, run: &Run, before: &World, typed: &str) -> Vec<Line> {
        let after = std::cell::LazyCell::new(|| before.after(&run.changes));
        let show = |value: &Value| {
            let name_of = |id| if before.sheets.contains_key(&id) { before } else { &after }.name_of(id);
            shortened(&value.show_start(LONGEST, &name_of))
        };
        let words = |kind: &StepKind, span: Span| match kind {
            StepKind::Roll { formula, dice, total } => roll(formula, &run.dice[dice.clone()], total),
            StepKind::Row { table, key, row } => format!("{table}, row {}: {}", show(key), show(row)),
            StepKind::Modifier { amount } => {
                let sign = if *amount > Value::Int(0) { "+" } else { "" };
                let source = shortened(self.sources.excerpt(span, typed));
                match source.as_str() {
                    _ if span == Span::NOWHERE => format!("{sign}{amount} from the referee"),
                    source if crate::table::read_number(source).is_some() => format!("{sign}{amount}"),
                    source => format!("{sign}{amount} from {source}"),
                }
            }
            StepKind::Call { name, arguments, result } => {
                let arguments: Vec<String> = arguments.iter().map(&show).collect();
                let call =
                    if arguments.is_empty() { name.to_string() } else { format!("{name}({})", arguments.join(", ")) };
                match result {
                    None | Some(Value::None) => call,
                    Some(result) => format!("{call} = {}", show(result)),
                }
            }
            StepKind::Answer { prompt, answer, is_default } => {
                format!("{prompt} {}{}", show(answer), if *is_default { " (the default)" } else { "" })
            }
        };
        let line = |step: &super::Step| Line {
            depth: step.depth,
            text: words(&step.kind, step.span),
            place: self.sources.locate(step.span),
        };
        run.trace.iter().map(line).collect()
    }
}

/// On one line, and not too long for it.
fn shortened(text: &str) -> String {
    let mut short = text[..text.floor_char_boundary(LONGEST)].split_whitespace().collect::<Vec<_>>().join(" ");
    if text.len() > LONGEST {
        short.push('…');
    }
    short
}

fn roll(formula: &Value, dice: &[DieRoll], total: &Value) -> String {
    let mut faces = dice.iter().take(MOST_FACES).map(DieRoll::to_string).collect::<Vec<_>>().join(", ");
    if dice.len() > MOST_FACES {
        faces += ", …";
    }
    let mut line = if dice.is_empty() || faces == total.to_string() {
        format!("{formula}: {total}")
    } else {
        format!("{formula}: {faces} = {total}")
    };
    if let Value::Formula(formula) = formula {
        note_tests(formula, &mut line);
    }
    line
}

/// Dialects disagree on whether `>` includes its number, so the faces meant are spelt out.
fn note_tests(formula: &Formula, line: &mut String) {
    match formula {
        Formula::Number(_) => {}
        Formula::Dice(term) => term.faces_affected().iter().for_each(|note| *line += &format!(" ({note})")),
        Formula::Combined(_, sides) => [&sides.0, &sides.1].into_iter().for_each(|side| note_tests(side, line)),
    }
}
