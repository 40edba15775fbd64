//! The driver for runs that nobody watches: dice with no record, and every question's default.

use std::cell::OnceCell;
use std::sync::Arc;

use crate::code::{FunctionId, Primitive, Slot};
use crate::dice::{Rng, Sampler};
use crate::fault::{Cause, Fault};
use crate::formula::Formula;
use crate::machine::{Arguments, Driver, Halt, Machine, Reading, Sheets};
use crate::solve::{Estimator, Spread};
use crate::value::{Arithmetic, Record, SheetId, Text, Value, Work};

/// What an unwatched run took for granted.
#[derive(Clone, Debug, Default)]
pub(crate) struct Assumptions {
    pub questions: Vec<Text>,
    pub rolled_in_secret: bool,
}

impl Assumptions {
    pub fn converse(&mut self, primitive: Primitive, arguments: Arguments<'_>) -> Value {
        match primitive {
            Primitive::Ask { .. } => {
                if let Value::Text(written) = arguments.get(0) {
                    self.note(written);
                }
                return arguments.get(2).clone();
            }
            Primitive::Secrecy(_) => self.rolled_in_secret = true,
            _ => {}
        }
        Value::None
    }

    pub fn note(&mut self, question: &Text) {
        if !self.questions.contains(question) {
            self.questions.push(question.clone());
        }
    }
}

pub(crate) struct Simulator<'a> {
    /// `None` where no dice belong.
    pub rng: Option<Rng>,
    pub assumptions: Assumptions,
    /// By constant.
    samplers: Vec<OnceCell<Option<Sampler>>>,
    scratch: Vec<i64>,
    pub(super) drawn: u64,
    work: Work,
    estimator: Estimator<'a>,
}

/// A table of a formula's totals, if one is quick to make.
pub(super) fn sampler_for(formula: &Formula) -> Option<Sampler> {
    fn width(formula: &Formula) -> u64 {
        match formula {
            Formula::Number(_) => 0,
            Formula::Dice(term) => Sampler::totals_of(term).unwrap_or(u64::MAX),
            Formula::Combined(Arithmetic::Multiply, sides) => {
                width(&sides.0).max(1).saturating_mul(width(&sides.1).max(1))
            }
            Formula::Combined(_, sides) => width(&sides.0).saturating_add(width(&sides.1)),
        }
    }
    (width(formula) <= 2_000).then(|| Sampler::new(&Spread::of(formula, Sampler::TAIL_DIGITS).ok()??.dist))?
}

impl<'a> Simulator<'a> {
    pub fn without_dice() -> Simulator<'a> {
        Simulator {
            rng: None,
            assumptions: Assumptions::default(),
            samplers: Vec::new(),
            scratch: Vec::new(),
            drawn: 0,
            work: Work::default(),
            estimator: Estimator::default(),
        }
    }

    pub fn call(
        &mut self,
        machine: &mut Machine<'a>,
        function: FunctionId,
        arguments: &[Value],
    ) -> Result<Value, Fault> {
        machine.remembers = true;
        machine.start(function, arguments);
        self.drawn = 0;
        loop {
            match machine.run(self)? {
                Halt::Done(value) => return Ok(value),
                _ => self.estimator.estimate(machine)?,
            }
        }
    }

    /// A derived field that needs a blank is itself one.
    pub fn field(&mut self, machine: &mut Machine<'a>, sheet: SheetId, slot: &Slot) -> Result<Value, Fault> {
        match machine.sheets.read(sheet, Some(slot.id), &Value::None)? {
            Reading::Value(value) => Ok(value),
            Reading::Computed(function) => {
                self.call(machine, function, &[Value::Sheet(sheet)]).or_else(|fault| match fault.cause() {
                    Cause::Blank(blank) => Ok(Value::Blank(blank.clone())),
                    _ => Err(fault),
                })
            }
        }
    }

    /// A run's result as odds list it: a sheet that the run made is the record of its fields, and other sheets go by name.
    pub fn outcome(&mut self, machine: &mut Machine<'a>, result: Value) -> Result<Value, Fault> {
        let code = machine.code;
        if code.fallbacks.is_empty() || result.is_number() {
            return result.require_known().map(|()| result);
        }
        let made = result.as_sheet().filter(|id| !machine.sheets.base.world.sheets.contains_key(id));
        let result = match made.and_then(|id| Some((id, machine.sheets.kind_of(id)?))) {
            Some((id, kind)) => {
                let shown = code.layout.kind(kind).slots.iter().filter(|slot| !slot.field.is_helper);
                let fields = shown.map(|slot| Ok((slot.field.name.clone(), self.field(machine, id, slot)?)));
                fields.collect::<Result<Record, Fault>>()?.into()
            }
            None => result.require_known().map(|()| result)?,
        };
        if !result.holds_sheet() {
            return Ok(result);
        }
        Ok(result.replaced(&|part| part.as_sheet().map(|id| Value::text(machine.sheets.name_of(id)))))
    }

    #[inline]
    pub(super) fn sample(&mut self, formula: &Formula) -> Result<Value, Fault> {
        let rng = self.rng.as_mut().ok_or_else(|| Fault::new("A derived field cannot roll dice."))?;
        formula
            .evaluate(&mut self.work, &mut |term| term.sample(rng, &mut self.scratch, &mut self.drawn).map(Value::Int))
    }

    pub(super) fn sample_alone(&mut self, formula: &Formula) -> Result<Value, Fault> {
        self.drawn = 0;
        self.sample(formula)
    }
}

impl Driver for Simulator<'_> {
    #[inline]
    fn roll(
        &mut self,
        formula: &Arc<Formula>,
        constant: Option<usize>,
        machine: &Machine<'_>,
    ) -> Result<Option<Value>, Fault> {
        if let (Some(constant), Some(rng)) = (constant, &mut self.rng) {
            if self.samplers.is_empty() {
                self.samplers.resize_with(machine.code.constants.len(), OnceCell::new);
            }
            if let Some(sampler) = self.samplers[constant].get_or_init(|| sampler_for(formula)) {
                return Ok(Some(Value::Int(sampler.draw(rng))));
            }
        }
        self.sample(formula).map(Some)
    }

    #[inline]
    fn take_work(&mut self) -> u64 {
        self.work.take()
    }

    fn converse(&mut self, primitive: Primitive, arguments: Arguments<'_>, _: &Sheets<'_>) -> Result<Value, Fault> {
        Ok(self.assumptions.converse(primitive, arguments))
    }
}
