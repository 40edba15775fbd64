//! The one evaluator. A [`Driver`] decides what happens at dice and in talk with people, and nothing else differs between rolling, simulating and solving.

mod access;
mod arguments;
mod calls;
mod changes;
mod clock;
mod overlay;
mod primitives;
mod pure;
mod sheets;

use std::sync::Arc;

pub(crate) use access::not_random;
pub(crate) use arguments::Arguments;
pub(crate) use calls::Caller;
use calls::{Entry, Watched};
pub(crate) use clock::event_of;
pub(crate) use overlay::{Key, Overlay};
pub(crate) use pure::apply_pure;
use rustc_hash::FxHashMap;
pub(crate) use sheets::{Base, Reading, Sheets, only_sheet};

use crate::code::{Code, FunctionId, Op, Operand, Operands, Pc, Primitive, Reg};
use crate::fault::Fault;
use crate::formula::Formula;
use crate::limits;
use crate::names::with_commas;
use crate::value::{Arithmetic, Comparison, Value, Work};

pub(crate) trait Driver {
    /// Whether a person sees the run: what is said, asked and traced.
    const IS_WATCHED: bool = false;
    /// Whether to halt at each call that rolls dice.
    const HALTS_AT_CALLS: bool = false;

    /// Asked before each op.
    #[inline]
    fn pauses(&mut self, _machine: &Machine<'_>) -> bool {
        false
    }

    /// The total, or `None` to halt. `constant` is the formula's place among the constants, if it has one.
    fn roll(
        &mut self,
        formula: &Arc<Formula>,
        constant: Option<usize>,
        machine: &Machine<'_>,
    ) -> Result<Option<Value>, Fault>;

    /// The steps that rolling has taken since this was last asked.
    #[inline]
    fn take_work(&mut self) -> u64 {
        0
    }

    /// Carries out `say`, `secret` and `ask`.
    fn converse(&mut self, primitive: Primitive, arguments: Arguments<'_>, sheets: &Sheets<'_>)
    -> Result<Value, Fault>;

    /// Only called if the run is watched.
    fn observe(&mut self, _sight: Sight<'_>, _machine: &Machine<'_>) {}
}

/// Something that a trace may show.
pub(crate) enum Sight<'a> {
    /// The arguments are in the new frame. `from` is the op that made the call.
    Call {
        function: FunctionId,
        from: Pc,
        is_tail: bool,
    },
    Return(&'a Value),
    Row {
        table: usize,
        row: usize,
        key: &'a Value,
    },
    Sum {
        operator: Arithmetic,
        sides: [&'a Value; 2],
    },
    Event(&'a Value),
}

pub(crate) enum Halt {
    Done(Value),
    /// The driver asked for it, before the op at `pc`.
    Paused,
    /// The run goes on once a total is in the register.
    Rolls(Arc<Formula>, Reg),
    /// At the first op of a call that rolls dice.
    Entered,
    /// At an [`Op::Estimate`].
    Estimates,
}

pub(crate) struct Machine<'a> {
    pub code: &'a Code,
    pub pc: Pc,
    /// Where the running call's registers start in the stack.
    pub base: usize,
    pub stack: Vec<Value>,
    pub callers: Vec<Caller>,
    pub sheets: Sheets<'a>,
    pub steps: u64,
    pub step_limit: u64,
    /// Whether calls may be skipped for their remembered results, which would leave gaps in a trace.
    pub remembers: bool,
    watched: Vec<Watched>,
    /// Set while no sheet can change: the result and steps of each call that took one sheet and met no secret.
    pub viewed: Option<FxHashMap<(FunctionId, crate::SheetId), (Value, u64)>>,
    /// Scheduled calls since the clock was last told to advance.
    events: u64,
    constants: FxHashMap<FunctionId, Value>,
}

impl<'a> Machine<'a> {
    pub fn new(sheets: Sheets<'a>, for_player: bool) -> Machine<'a> {
        Machine {
            code: sheets.code,
            pc: 0,
            base: 0,
            stack: Vec::new(),
            callers: Vec::new(),
            sheets,
            steps: 0,
            step_limit: if for_player { limits::PLAYER_STEPS } else { limits::STEPS },
            remembers: false,
            watched: Vec::new(),
            viewed: None,
            events: 0,
            constants: FxHashMap::default(),
        }
    }

    /// Makes ready to run a function afresh, in the world as it now is.
    pub fn start(&mut self, function: FunctionId, arguments: &[Value]) {
        let function = self.code.function(function);
        self.callers.clear();
        self.watched.clear();
        self.stack.clear();
        self.stack.extend_from_slice(arguments);
        self.stack.resize(function.registers as usize, Value::None);
        (self.pc, self.base, self.steps) = (function.ops.start, 0, 0);
    }

    #[inline]
    pub fn get(&self, operand: Operand) -> &Value {
        match operand.register() {
            Some(register) => &self.stack[self.base + register as usize],
            None => &self.code.constants[operand.index()],
        }
    }

    #[inline]
    pub fn set(&mut self, register: Reg, value: Value) {
        match (&mut self.stack[self.base + register as usize], value) {
            // Most registers hold small numbers, which need no dropping.
            (Value::Int(old), Value::Int(new)) => *old = new,
            (place, value) => *place = value,
        }
    }

    pub fn registers(&self) -> &[Value] {
        &self.stack[self.base..]
    }

    pub fn arguments(&self, operands: Operands) -> Arguments<'_> {
        Arguments::new(self.code.operands(operands), &self.code.constants, self.registers())
    }

    /// What a `for` over `source` gives its variable when its cursor is at `place`.
    #[inline]
    pub fn item_at(&self, source: Operand, place: i64) -> Option<Value> {
        match self.get(source) {
            Value::Int(last) => (place <= *last).then_some(Value::Int(place)),
            list => list.parts().get(place as usize).cloned(),
        }
    }

    /// The rounds that a `for` has not begun. `None` if what it runs over is not settled.
    pub fn rounds_left(&self, cursor: Reg, source: Operand) -> Option<i64> {
        let place = self.get(cursor.into()).as_int()?;
        match self.get(source) {
            Value::Int(last) => Some(last.saturating_sub(place).saturating_add(1)),
            list => Some(list.as_list()?.len() as i64 - place),
        }
    }

    /// After a fault, `pc` is at the op that failed.
    pub fn run<D: Driver>(&mut self, driver: &mut D) -> Result<Halt, Fault> {
        self.sheets.note_contact();
        self.run_ops(driver).map_err(|fault| fault.at(self.span()))
    }

    /// The place of the running op or, if it has none, of the nearest call that has.
    pub fn span(&self) -> crate::Span {
        let calls = self.callers.iter().rev().map(|caller| caller.resume.saturating_sub(1));
        let mut spans = std::iter::once(self.pc).chain(calls).map(|pc| self.code.span(pc));
        spans.find(|span| *span != crate::Span::NOWHERE).unwrap_or(crate::Span::NOWHERE)
    }

    fn run_ops<D: Driver>(&mut self, driver: &mut D) -> Result<Halt, Fault> {
        let code = self.code;
        loop {
            if driver.pauses(self) {
                return Ok(Halt::Paused);
            }
            self.steps += 1;
            let mut next = self.pc + 1;
            let mut call = None;
            match code.ops[self.pc as usize] {
                Op::Move { to, from } => self.set(to, self.get(from).clone()),
                Op::Arithmetic { operator, to, left, right } => {
                    let sides = [self.get(left), self.get(right)];
                    if let [Value::Int(a), Value::Int(b)] = sides
                        && let Some(result) = operator.on_words(*a, *b)
                    {
                        if D::IS_WATCHED {
                            driver.observe(Sight::Sum { operator, sides }, self);
                        }
                        self.set(to, Value::Int(result));
                    } else {
                        self.calculate(driver, operator, to, left, right)?;
                    }
                }
                Op::Apply { primitive, to, arguments } => {
                    let value = match primitive {
                        Primitive::Say { .. } | Primitive::Secrecy(_) | Primitive::Ask { .. } => {
                            self.charge(self.arguments(arguments).iter().map(Value::effort).sum())?;
                            self.sheets.note_contact();
                            driver.converse(primitive, self.arguments(arguments), &self.sheets)?
                        }
                        _ => self.apply(primitive, arguments)?,
                    };
                    self.set(to, value);
                }
                Op::Push { list, item } => self.push(list, item)?,
                Op::Jump { target } => {
                    self.check_steps()?;
                    next = target;
                }
                Op::Branch { condition, when, target } => match self.get(condition) {
                    Value::Bool(holds) => next = if *holds == when { target } else { next },
                    other => return Err(not_a_condition(other)),
                },
                Op::BranchOn { comparison, left, right, when, target } => {
                    let holds = match (self.get(left), self.get(right)) {
                        (Value::Int(a), Value::Int(b)) => comparison.holds(a.cmp(b)),
                        _ => self.compare(comparison, left, right)?,
                    };
                    if holds == when {
                        next = target;
                    }
                }
                Op::Next { item, cursor, source, target } => {
                    let place = self.get(cursor.into()).as_int().unwrap_or(i64::MAX);
                    match self.item_at(source, place) {
                        Some(found) => {
                            self.set(item, found);
                            self.set(cursor, Value::Int(place.saturating_add(1)));
                        }
                        None => next = target,
                    }
                }
                Op::Given { mask, parameter, target } => {
                    if self.get(mask.into()).as_int().is_some_and(|mask| mask >> parameter & 1 == 1) {
                        next = target;
                    }
                }
                Op::Unwatched { target } => next = if D::IS_WATCHED { next } else { target },
                Op::Check { register, check } => self.check_argument(register, check)?,
                Op::Call { function, to, arguments, is_tail } => {
                    for operand in code.operands(arguments) {
                        self.stack.push(self.get(*operand).clone());
                    }
                    call = Some(Entry { is_tail, ..self.entry(function, arguments.count as usize, to) });
                }
                Op::Return { value } => {
                    let value = match value.register() {
                        Some(register) => std::mem::take(&mut self.stack[self.base + register as usize]),
                        None => self.get(value).clone(),
                    };
                    match self.leave(driver, value) {
                        Some(result) => return Ok(Halt::Done(result)),
                        None => continue,
                    }
                }
                Op::Recall => {
                    if let Some(value) = self.constants.get(&code.owner(self.pc)).cloned() {
                        match self.leave(driver, value) {
                            Some(result) => return Ok(Halt::Done(result)),
                            None => continue,
                        }
                    }
                }
                Op::Fail { message } => return Err(Fault::new(self.sheets.show(self.get(message)))),
                Op::Broken { fault } => return Err(code.faults[fault as usize].clone()),
                Op::Roll { to, subject, modifier, is_lenient } => match self.get(subject) {
                    Value::Formula(formula) => match self.throw(driver, formula, subject.constant())? {
                        Some(total) => {
                            self.steps += driver.take_work();
                            self.set(to, total);
                        }
                        None => return Ok(self.halt_for(formula.clone(), to)),
                    },
                    // A cell such as `2-8` names dice by their range.
                    Value::Text(range) if !is_lenient && let Some(formula) = crate::table::range_as_dice(range) => {
                        let formula = Arc::new(formula);
                        match self.throw(driver, &formula, None)? {
                            Some(total) => self.set(to, total),
                            None => return Ok(self.halt_for(formula, to)),
                        }
                    }
                    _ => call = self.roll_other(to, subject, modifier, is_lenient)?,
                },
                Op::Field { to, from, name } => call = self.read_field(to, from, name)?,
                Op::Index { to, from, keys, column, is_tail } => {
                    call = self.index(driver, to, from, keys, column)?.map(|entry| Entry { is_tail, ..entry });
                }
                Op::Store { container, key, value, permits, target } => {
                    if self.store(container, key, value, permits)? {
                        next = target;
                    }
                }
                Op::Estimate { .. } => return Ok(Halt::Estimates),
                Op::RunEvent { deadline, to } => call = self.run_event(driver, deadline, to)?,
            }
            match call {
                None => self.pc = next,
                Some(entry) if self.recall(entry) => self.pc = entry.resume,
                Some(entry) => {
                    self.enter(driver, entry)?;
                    if D::HALTS_AT_CALLS && !entry.is_tail && code.function(entry.function).is_random {
                        return Ok(Halt::Entered);
                    }
                }
            }
        }
    }

    #[inline]
    fn throw<D: Driver>(
        &self,
        driver: &mut D,
        formula: &Arc<Formula>,
        constant: Option<usize>,
    ) -> Result<Option<Value>, Fault> {
        self.sheets.note_contact();
        driver.roll(formula, constant, self)
    }

    fn halt_for(&mut self, formula: Arc<Formula>, to: Reg) -> Halt {
        self.pc += 1;
        Halt::Rolls(formula, to)
    }

    #[inline]
    fn check_steps(&self) -> Result<(), Fault> {
        if self.steps > self.step_limit { Err(too_long(self.step_limit)) } else { Ok(()) }
    }

    /// Counts the making or reading of a large value as the steps that it is worth.
    #[inline]
    fn charge(&mut self, size: usize) -> Result<(), Fault> {
        self.steps += size as u64;
        self.check_steps()
    }

    #[inline(never)]
    fn calculate<D: Driver>(
        &mut self,
        driver: &mut D,
        operator: Arithmetic,
        to: Reg,
        left: Operand,
        right: Operand,
    ) -> Result<(), Fault> {
        let (operand, mut work) = (self.get(right).clone(), Work::default());
        if left.register() == Some(to) && matches!(self.get(left), Value::List(_)) {
            work.assign(operator, &mut self.stack[self.base + to as usize], &operand)?;
            return self.charge(work.take() as usize);
        }
        let result = work.calculate(operator, self.get(left), &operand)?;
        if D::IS_WATCHED {
            driver.observe(Sight::Sum { operator, sides: [self.get(left), &operand] }, self);
        }
        self.charge(work.take() as usize)?;
        self.set(to, result);
        Ok(())
    }

    #[inline(never)]
    fn compare(&mut self, comparison: Comparison, left: Operand, right: Operand) -> Result<bool, Fault> {
        self.charge(match (self.get(left), self.get(right)) {
            (Value::None, _) | (_, Value::None) => 0,
            (a, b) => a.effort().max(b.effort()) - 1,
        })?;
        comparison.apply(self.get(left), self.get(right))
    }

    fn push(&mut self, list: Reg, item: Operand) -> Result<(), Fault> {
        let item = self.get(item).clone();
        let list = &mut self.stack[self.base + list as usize];
        if let Value::List(items) = list {
            Arc::make_mut(items).push(item);
        }
        list.check_size()
    }
}

#[cold]
fn not_a_condition(value: &Value) -> Fault {
    Fault::expected("yes or no", value).hint("Compare it with something, as in `x > 0` or `x != none`.")
}

#[cold]
pub(crate) fn too_deep() -> Fault {
    Fault::limit(format_args!("A call depth of more than {}", limits::CALL_DEPTH))
        .hint("Does a rule or table call itself with no way to stop?")
}

#[cold]
pub(crate) fn too_long(limit: u64) -> Fault {
    Fault::limit(format_args!("A run of more than {} steps", with_commas(limit)))
        .hint("Is there a loop with no way out, or a rule that calls itself without end?")
}
