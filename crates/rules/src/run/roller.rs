//! The driver for play: it draws or takes real dice, asks people, and keeps a record.

use std::sync::Arc;

use super::trace::Tracer;
use super::{Asked, Outcome, Question, Run, Said, Script, StepKind};
use crate::code::{Code, FunctionId, Primitive};
use crate::dice::{DieRoll, Faces, Rng};
use crate::fault::{Cause, Fault};
use crate::formula::Formula;
use crate::limits;
use crate::machine::{Arguments, Base, Driver, Halt, Machine, Sheets, Sight, event_of};
use crate::names::listed;
use crate::solve::Estimator;
use crate::source::Span;
use crate::value::{Arithmetic, Blank, Text, Value, Work};
use crate::world::{Event, World};

pub(super) struct Roller<'s> {
    hand: Hand<'s>,
    answers: std::slice::Iter<'s, Value>,
    unattended: bool,
    for_player: bool,
    /// The referee's, until the first roll takes it.
    modifier: i64,
    /// How many `secret`s are open.
    secrecy: u32,
    touched_secret: bool,
    dice: Vec<DieRoll>,
    work: Work,
    tracer: Tracer,
    said: Vec<Said>,
    assumed: Vec<Text>,
    question: Option<Question>,
    filled: Vec<(Arc<Blank>, Value)>,
    /// The outermost scheduled call that is running, and how deep its caller is.
    event: Option<(Event, usize)>,
}

/// The script's faces, and then its generator's.
struct Hand<'s> {
    given: std::slice::Iter<'s, i64>,
    rng: Option<&'s mut Rng>,
    drawn: u64,
}

impl Faces for Hand<'_> {
    #[inline]
    fn draw(&mut self, lowest: i64, sides: u32) -> Result<i64, Fault> {
        self.drawn += 1;
        let highest = lowest + i64::from(sides) - 1;
        match (self.given.next(), &mut self.rng) {
            (None, Some(rng)) => rng.draw(lowest, sides),
            (Some(face), _) if (lowest..=highest).contains(face) => Ok(*face),
            // A d10 shows 0 for 10, and percentile dice 00 for 100.
            (Some(0), _) if matches!(sides, 10 | 100) => Ok(highest),
            (Some(face), _) => Err(Fault::new(format!("Die {} is a d{sides}, which cannot show {face}.", self.drawn))
                .hint(format!("Give a face from {lowest} to {highest}."))),
            (None, None) => {
                Err(Fault::new(format!("This needs more dice than the {} given: next is a d{sides}.", self.drawn - 1)))
            }
        }
    }
}

impl<'s> Roller<'s> {
    pub fn new(script: Script<'s>) -> Roller<'s> {
        Roller {
            hand: Hand { given: script.faces.iter(), rng: script.rng, drawn: 0 },
            answers: script.answers.iter(),
            unattended: script.unattended,
            for_player: script.for_player,
            modifier: script.modifier,
            secrecy: 0,
            touched_secret: false,
            dice: Vec::new(),
            work: Work::default(),
            tracer: Tracer::new(!script.untraced),
            said: Vec::new(),
            assumed: Vec::new(),
            question: None,
            filled: Vec::new(),
            event: None,
        }
    }

    pub fn run_formula(mut self, formula: &Arc<Formula>, span: Span) -> Run {
        let total = self.throw(formula, span).map_err(|fault| fault.at(span));
        self.finish(total)
    }

    pub fn run_code(mut self, code: &Code, world: &World, function: FunctionId, arguments: &[Value]) -> Run {
        let mut machine = Machine::new(Sheets::new(code, Base::new(world)), self.for_player);
        machine.remembers = !self.tracer.is_on();
        machine.start(function, arguments);
        let mut estimator = Estimator::default();
        let result = loop {
            let halt = match machine.run(&mut self) {
                Ok(Halt::Done(Value::Blank(blank))) if function == crate::code::GOAL => {
                    break self.answer_for(&blank, &mut machine);
                }
                Ok(Halt::Done(value)) => break Ok(value),
                Ok(_) => estimator.estimate(&mut machine),
                Err(fault) => Err(fault),
            };
            if let Err(fault) = halt.or_else(|fault| self.fill_blank(fault, &mut machine)) {
                break Err(fault);
            }
        };
        self.touched_secret |= machine.sheets.base.touched_secret.get();
        let changes = if result.is_ok() { machine.sheets.changes() } else { Vec::new() };
        Run { changes, is_approximate: estimator.is_approximate, ..self.finish(result) }
    }

    fn finish(self, result: Result<Value, Fault>) -> Run {
        let outcome = match (result, self.question) {
            (Ok(value), _) => Outcome::Done(value),
            (Err(_), Some(question)) => Outcome::Asks(question),
            (Err(fault), None) => Outcome::Failed(fault.into_diagnostic(Span::NOWHERE)),
        };
        Run {
            failed_event: self.event.filter(|_| matches!(outcome, Outcome::Failed(_))).map(|(event, _)| event),
            outcome,
            dice: self.dice,
            trace: self.tracer.finish(),
            said: self.said,
            changes: Vec::new(),
            touched_secret: self.touched_secret,
            assumed: self.assumed,
            is_approximate: false,
        }
    }

    fn throw(&mut self, formula: &Arc<Formula>, span: Span) -> Result<Value, Fault> {
        let first = self.dice.len();
        let total =
            formula.evaluate(&mut self.work, &mut |term| term.roll(&mut self.hand, &mut self.dice).map(Value::Int));
        if self.secrecy > 0 {
            self.touched_secret = true;
            self.dice[first..].iter_mut().for_each(|die| die.secret = true);
        }
        let total = total?;
        let dice = first..self.dice.len();
        self.tracer.record(span, || StepKind::Roll {
            formula: Value::Formula(formula.clone()),
            dice,
            total: total.clone(),
        });
        if self.modifier == 0 {
            return Ok(total);
        }
        let amount = Value::Int(std::mem::take(&mut self.modifier));
        self.tracer.record(Span::NOWHERE, || StepKind::Modifier { amount: amount.clone() });
        Arithmetic::Add.apply(&total, &amount)
    }

    /// The script's next answer, or else a stop for this question.
    fn take_answer(
        &mut self,
        question: Question,
        refusal: impl FnOnce(&Value) -> Option<String>,
    ) -> Result<Value, Fault> {
        let refusal = match self.answers.next() {
            Some(answer) => match refusal(answer) {
                None => {
                    let (prompt, given) = (question.prompt, answer.clone());
                    self.tracer.record(Span::NOWHERE, || StepKind::Answer { prompt, answer: given, is_default: false });
                    return Ok(answer.clone());
                }
                Some(refusal) if self.unattended => return Err(Fault::new(refusal)),
                refusal => refusal,
            },
            None => None,
        };
        self.question = Some(Question { refusal, ..question });
        Err(Cause::Question.into())
    }

    /// Puts the referee's answer where the blank was, so that the op can be tried again. Any other fault stands.
    fn fill_blank(&mut self, fault: Fault, machine: &mut Machine<'_>) -> Result<(), Fault> {
        let Cause::Blank(blank) = fault.cause() else { return Err(fault) };
        let is_it = |value: &Value| matches!(value, Value::Blank(other) if other == blank);
        let mut holders = machine.stack[machine.base..].iter().filter(|value| value.holds(&is_it));
        if holders.next().is_none() {
            return Err(fault);
        }
        let answer = self.answer_for(blank, machine).map_err(|why| why.at(machine.span()))?;
        for value in machine.stack.iter_mut().filter(|value| value.holds(&is_it)) {
            *value = value.replaced(&|part| is_it(part).then(|| answer.clone()));
        }
        Ok(())
    }

    fn answer_for(&mut self, blank: &Arc<Blank>, machine: &mut Machine<'_>) -> Result<Value, Fault> {
        if let Some((_, answer)) = self.filled.iter().find(|(filled, _)| filled == blank) {
            return Ok(answer.clone());
        }
        if self.unattended && self.answers.len() == 0 {
            return Err(Cause::Blank(blank.clone()).into());
        }
        let state = if blank.field.is_some() { "is not set" } else { "is blank" };
        let prompt = format!("{} {state}. What is it?", blank.what).into();
        let question = Question { prompt, to: Asked::Referee, choices: Vec::new(), default: None, refusal: None };
        let answer = self.take_answer(question, |answer| match (&blank.field, answer) {
            (_, Value::Blank(_)) => Some("That is a blank too.".to_owned()),
            (Some((sheet, name)), _) => {
                let field = machine.code.layout.ids.get(name).copied();
                machine
                    .sheets
                    .write(*sheet, field, &Value::Text(name.clone()), answer.clone())
                    .err()
                    .map(|why| why.to_string())
            }
            (None, _) => None,
        })?;
        self.filled.push((blank.clone(), answer.clone()));
        Ok(answer)
    }

    fn ask(&mut self, for_referee: bool, arguments: Arguments<'_>, sheets: &Sheets<'_>) -> Result<Value, Fault> {
        let [written, prompt, default, choices, whom] = [0, 1, 2, 3, 4].map(|index| arguments.get(index));
        let prompt: Text = sheets.show(prompt).into();
        let has_no_choice = choices.as_list().is_some_and(<[Value]>::is_empty);
        if has_no_choice || (self.unattended && self.answers.len() == 0) {
            let written = Text::from(written.to_string());
            if !has_no_choice && !self.assumed.contains(&written) {
                self.assumed.push(written);
            }
            self.tracer.record(Span::NOWHERE, || StepKind::Answer {
                prompt,
                answer: default.clone(),
                is_default: true,
            });
            return Ok(default.clone());
        }
        let to = whom.as_sheet().map_or(if for_referee { Asked::Referee } else { Asked::Actor }, Asked::PlayerOf);
        let known_default = default.require_known().is_ok().then(|| default.clone());
        let question =
            Question { prompt, to, choices: choices.parts().to_vec(), default: known_default, refusal: None };
        self.take_answer(question, |answer| {
            let wanted = match choices.parts() {
                _ if answer == default => return None,
                [] if is_like(answer, default) => return None,
                [] => format!("something like {}", default.describe()),
                choices if choices.contains(answer) => return None,
                choices => listed(choices.iter().map(|choice| sheets.show(choice)), "or"),
            };
            Some(format!("The answer must be {wanted}, but this is {}.", sheets.describe(answer)))
        })
    }
}

fn is_like(answer: &Value, default: &Value) -> bool {
    match default {
        Value::None | Value::Blank(_) => true,
        Value::Int(_) | Value::Big(_) => answer.is_number(),
        Value::Formula(_) => Formula::of_value(answer).is_some(),
        _ => std::mem::discriminant(answer) == std::mem::discriminant(default),
    }
}

impl Driver for Roller<'_> {
    const IS_WATCHED: bool = true;

    fn roll(
        &mut self,
        formula: &Arc<Formula>,
        _: Option<usize>,
        machine: &Machine<'_>,
    ) -> Result<Option<Value>, Fault> {
        self.throw(formula, machine.code.span(machine.pc)).map(Some)
    }

    fn take_work(&mut self) -> u64 {
        self.work.take()
    }

    fn converse(
        &mut self,
        primitive: Primitive,
        arguments: Arguments<'_>,
        sheets: &Sheets<'_>,
    ) -> Result<Value, Fault> {
        match primitive {
            Primitive::Ask { for_referee } => return self.ask(for_referee, arguments, sheets),
            Primitive::Say { is_secret } => {
                if self.said.len() >= limits::LINES_SAID {
                    return Err(Fault::limit("Saying more than 100,000 lines in one run"));
                }
                self.said
                    .push(Said { text: sheets.show(arguments.get(0)).into(), secret: is_secret || self.secrecy > 0 });
            }
            Primitive::Secrecy(true) => {
                self.secrecy += 1;
                self.touched_secret = true;
            }
            _ => self.secrecy -= 1,
        }
        Ok(Value::None)
    }

    #[inline]
    fn observe(&mut self, sight: Sight<'_>, machine: &Machine<'_>) {
        let depth = machine.callers.len();
        match sight {
            Sight::Event(event) if self.event.is_none() => self.event = event_of(event).map(|event| (event, depth)),
            Sight::Return(_) if self.event.as_ref().is_some_and(|(_, caller)| caller + 1 == depth) => self.event = None,
            _ => {}
        }
        if self.tracer.is_on() {
            self.tracer.observe(sight, machine);
        }
    }
}
