//! From a goal and the definitions that it reaches to [`Code`]. Names, arguments, columns and fields are checked on the way.

mod arithmetic;
mod assign;
mod call;
mod condition;
mod detours;
mod effects;
mod emit;
mod expression;
mod fields;
mod loose;
mod names;
mod primitives;
mod scope;
mod statement;
mod tables;
mod words;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use scope::{Known, Scope, Sink, Type};

use crate::book::{BookId, DefBody, DefId, Field, KindId, Rulebook};
use crate::code::{Code, Function, FunctionId, GOAL, Layout, Op, Operand, Pc};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::{Block, Expr};
use crate::value::{Text, Value};
use crate::world::World;

/// What the first function does. Its arguments are the values of [`Request::bindings`].
#[derive(Clone, Copy)]
pub(crate) enum Start<'a> {
    /// What someone typed, in which sheets go by name.
    Typed(&'a Block),
    Expr {
        expr: &'a Expr,
        home: BookId,
        rolled: bool,
    },
    Expectation {
        body: &'a Block,
        home: BookId,
    },
    /// The bindings are the arguments.
    Call(&'a str),
    Table(DefId),
    /// Nothing: only the fields of sheets are wanted.
    Fields,
}

#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub book: &'a Rulebook,
    pub world: &'a World,
    pub start: Start<'a>,
    pub bindings: &'a [(Text, Value)],
}

/// What one function is compiled from.
#[derive(Clone)]
enum Unit {
    Definition(DefId),
    Field(Arc<Field>),
    /// Rolls the defaults of a new sheet.
    Filling(KindId),
    Table(u32, tables::Part),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum UnitKey {
    Definition(DefId),
    Field(*const Field),
    Filling(KindId),
    Table(u32, tables::Part),
}

struct Compiler<'a> {
    book: &'a Rulebook,
    world: &'a World,
    layout: Arc<Layout>,
    code: Code,
    scope: Scope,
    functions: FxHashMap<UnitKey, FunctionId>,
    units: Vec<Option<Unit>>,
    tables: FxHashMap<DefId, u32>,
    /// `None` for one that has to be computed.
    constants: FxHashMap<DefId, Option<Known>>,
    words: words::Words,
    /// Fields read from something whose kind is not known here.
    loose_fields: Vec<(FunctionId, Text, Span)>,
    uses_sheets: bool,
    advances: bool,
    faults: Vec<(FunctionId, Diagnostic)>,
}

/// The code with the warnings about the goal itself, or every error in what it calls.
/// A fault in a cell or field that may never be read only stops the run that reads it.
pub(crate) fn compile(request: Request<'_>) -> Result<(Code, Vec<Diagnostic>), Vec<Diagnostic>> {
    let mut compiler = Compiler::new(request.book, request.world);
    compiler.goal(request);
    compiler.finish(false);
    let needed = effects::reachable(&compiler.code, GOAL);
    let (errors, warnings): (Vec<_>, Vec<_>) = compiler.faults.into_iter().partition(|(_, fault)| fault.is_error());
    let mut code = compiler.code;
    let fatal = errors.iter().filter(|(function, _)| needed[*function as usize]).map(|(_, fault)| fault.clone());
    let fatal = in_order(fatal.collect());
    if !fatal.is_empty() {
        return Err(fatal);
    }
    for (function, error) in errors.into_iter().rev() {
        let start = code.function(function).ops.start;
        code.ops[start as usize] = Op::Broken { fault: code.faults.len() as u32 };
        code.faults.push(error.into());
    }
    Ok((code, warnings.into_iter().filter(|(function, _)| *function == GOAL).map(|(_, warning)| warning).collect()))
}

/// The errors and warnings of every definition that is on.
pub(crate) fn all_faults(book: &Rulebook) -> Vec<Diagnostic> {
    let world = World::default();
    let mut compiler = Compiler::new(book, &world);
    compiler.goal(Request { book, world: &world, start: Start::Fields, bindings: &[] });
    for (id, def) in book.each_def().filter(|(_, def)| def.off.is_none()) {
        match &def.body {
            DefBody::Table(_) => drop(compiler.table(id)),
            DefBody::Routine { .. } | DefBody::Constant(_) => drop(compiler.function(Unit::Definition(id))),
            DefBody::Option { .. } | DefBody::Sheet(_) => {}
        }
    }
    compiler.finish(true);
    in_order(compiler.faults.into_iter().map(|(_, fault)| fault).collect())
}

fn in_order(mut faults: Vec<Diagnostic>) -> Vec<Diagnostic> {
    faults.sort_by(|a, b| (a.span, &a.message).cmp(&(b.span, &b.message)));
    faults.dedup();
    faults
}

impl<'a> Compiler<'a> {
    fn new(book: &'a Rulebook, world: &'a World) -> Compiler<'a> {
        let mut compiler = Compiler {
            book,
            world,
            layout: book.cache.layout(book),
            code: Code { functions: vec![Function::default()], ..Code::default() },
            scope: Scope::new(GOAL, book.top()),
            functions: FxHashMap::default(),
            units: vec![None],
            tables: FxHashMap::default(),
            constants: FxHashMap::default(),
            words: words::Words::default(),
            loose_fields: Vec::new(),
            uses_sheets: false,
            advances: false,
            faults: Vec::new(),
        };
        compiler.constant(Value::None);
        compiler
    }

    fn goal(&mut self, request: Request<'_>) {
        if let Start::Expr { home, .. } | Start::Expectation { home, .. } = request.start {
            self.scope.home = home;
        }
        self.scope.may_act = true;
        self.scope.names_sheets = matches!(request.start, Start::Typed(_));
        for (name, value) in request.bindings {
            let register = self.register();
            let kind = value.as_sheet().and_then(|id| self.book.kind_named(&self.world.sheets.get(&id)?.kind));
            self.uses_sheets |= value.holds_sheet();
            self.declare(name, Known::new(register, kind.map_or(Type::Any, Type::Sheet)), false);
            if name == "self" {
                self.scope.sheet = kind.map(|kind| (register.into(), kind));
            }
        }
        match request.start {
            Start::Typed(block) => self.block(block, Sink::Rolled),
            Start::Expr { expr, rolled, .. } => self.deliver(expr, if rolled { Sink::Rolled } else { Sink::Return }),
            Start::Expectation { body, .. } => self.block(body, Sink::Return),
            Start::Call(name) => self.call_by_name(name, request.bindings),
            Start::Table(def) => {
                let table = self.table_value(def, Span::NOWHERE);
                let row = self.roll(table, None, false, None, Span::NOWHERE);
                self.emit(Op::Return { value: row.operand }, Span::NOWHERE);
            }
            Start::Fields => self.uses_sheets = true,
        }
        self.close_function(0);
    }

    /// The function for a unit, which is compiled later if it is new.
    fn function(&mut self, unit: Unit) -> FunctionId {
        let key = match &unit {
            Unit::Definition(def) => UnitKey::Definition(*def),
            Unit::Field(field) => UnitKey::Field(Arc::as_ptr(field)),
            Unit::Filling(kind) => UnitKey::Filling(*kind),
            Unit::Table(table, part) => UnitKey::Table(*table, *part),
        };
        *self.functions.entry(key).or_insert_with(|| {
            let mut function = Function::default();
            match &unit {
                Unit::Definition(def) if let DefBody::Routine { routine, .. } = &self.book.def(*def).body => {
                    function.name = Some(routine.name.text.clone());
                    function.is_action = routine.is_action;
                    function.parameters = routine
                        .parameters
                        .iter()
                        .map(|each| (each.name.text.clone(), each.default.is_some()))
                        .collect();
                }
                Unit::Field(field) => function.name = Some(field.name.clone()),
                Unit::Filling(_) => function.is_action = true,
                _ => {}
            }
            self.code.functions.push(function);
            self.units.push(Some(unit));
            self.code.functions.len() as FunctionId - 1
        })
    }

    /// Compiles all that has been asked for. When `checking`, also what only pages would run.
    fn finish(&mut self, checking: bool) {
        let mut next = 1;
        let mut has_events = false;
        loop {
            if let Some(Some(unit)) = self.units.get(next).cloned() {
                self.scope = Scope::new(next as FunctionId, self.book.top());
                let start = self.here();
                match unit {
                    Unit::Definition(def) => self.definition(def, checking),
                    Unit::Field(field) => self.field_function(&field),
                    Unit::Filling(kind) => self.filling(kind),
                    Unit::Table(table, part) => self.table_part(table, part),
                }
                self.close_function(start);
                next += 1;
            } else if self.advances && !has_events {
                has_events = true;
                self.pending_events();
            } else if self.uses_sheets && self.code.fallbacks.is_empty() && !self.book.kinds.is_empty() {
                self.all_fields(checking);
            } else {
                break;
            }
        }
        effects::mark(&mut self.code);
        self.refuse_dice_where_none_belong();
        self.check_loose_fields();
        self.check_words(checking);
    }

    fn close_function(&mut self, start: Pc) {
        self.emit(Op::Return { value: Operand::NONE }, Span::NOWHERE);
        let end = self.here();
        let function = &mut self.code.functions[self.scope.function as usize];
        (function.ops, function.registers) = (start..end, self.scope.most_registers);
        function.has_open_loop = self.scope.has_open_loop;
    }

    fn refuse_dice_where_none_belong(&mut self) {
        for (unit, function) in self.units.iter().zip(0..).filter(|(_, id)| self.code.function(*id).is_random) {
            let (span, message, hint) = match unit {
                Some(Unit::Field(field)) if field.kind.is_none() => (
                    field.span,
                    format!("The derived field `{}` rolls dice.", field.name),
                    "Give it a type, so that it is rolled once and stored, or keep the dice unrolled with `dice(…)`.",
                ),
                Some(Unit::Definition(def)) if let DefBody::Constant(_) = self.book.def(*def).body => (
                    self.book.def(*def).span,
                    format!("The constant `{}` rolls dice.", self.book.def(*def).name),
                    "Make it a `rule`, or keep the dice unrolled with `dice(…)`.",
                ),
                _ => continue,
            };
            self.faults.push((function, Diagnostic::error(span, message).hint(hint)));
        }
    }

    fn may_guess(&self) -> bool {
        self.faults.len() < crate::limits::FAULTS_WITH_GUESSES
    }

    fn report(&mut self, fault: Diagnostic) {
        self.faults.push((self.scope.function, fault));
    }

    /// Reports a fault, and gives a value that lets the rest be checked.
    fn fault(&mut self, fault: Diagnostic) -> Known {
        self.report(fault);
        Known::new(self.register(), Type::Any)
    }
}
