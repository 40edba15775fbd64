//! Rules, actions and constants: their bodies, and calls to them.

use std::sync::Arc;

use super::scope::{Known, Sink, Type};
use super::{Compiler, Unit};
use crate::book::{DefBody, DefId, Meaning};
use crate::code::{FunctionId, Op, Operand, Primitive, Reg, Rolled, Wanted};
use crate::diagnostic::Diagnostic;
use crate::names::{did_you_mean, listed};
use crate::source::Span;
use crate::syntax::{Argument, Call, Expr, ExprKind, Name, Routine, TypeName};
use crate::value::{Shape, Text, Value};

/// One bit of a whole number says whether each was given.
const MOST_PARAMETERS: usize = 62;

impl<'a> Compiler<'a> {
    pub(super) fn definition(&mut self, id: DefId, checking: bool) {
        let def = self.book.def(id);
        (self.scope.home, self.scope.def) = (def.book, Some(id));
        match &def.body {
            DefBody::Routine { routine, .. } => self.routine(routine, checking),
            DefBody::Constant(expr) => {
                self.emit(Op::Recall, def.span);
                let value = self.value(expr, None);
                let value = self.apply(Primitive::Remember(self.scope.function), &[value.operand], None, def.span);
                self.send(value, Sink::Return, def.span);
            }
            _ => {}
        }
    }

    fn routine(&mut self, routine: &Routine, checking: bool) {
        if routine.parameters.len() > MOST_PARAMETERS {
            let message = format!("A rule with more than {MOST_PARAMETERS} parameters is past the limit.");
            self.fault(Diagnostic::error(routine.name.span, message));
            return;
        }
        let registers: Vec<Reg> = routine.parameters.iter().map(|_| self.register()).collect();
        let mask = self.register();
        for (parameter, register) in routine.parameters.iter().zip(registers) {
            if let Some(default) = &parameter.default {
                let given = self.emit(Op::Given { mask, parameter: register, target: 0 }, default.span);
                self.sealed("a default", |compiler| compiler.value_into(default, register));
                self.land([given]);
            }
            if let (Some(choices), true) = (&parameter.choices, checking) {
                self.only_check(choices);
            }
            let mut kind = Type::Any;
            if let Some(name) = parameter.kind.as_ref().filter(|name| **name != TypeName::Any) {
                let check = self.check(name, &parameter.name.text);
                self.emit(Op::Check { register, check }, parameter.name.span);
                kind = self.type_named(name);
            }
            self.declare(&parameter.name.text, Known::new(register, kind), false);
        }
        self.scope.may_act = routine.is_action;
        self.block(&routine.body, Sink::Return);
    }

    /// Reports the faults of an expression that no run will reach.
    pub(super) fn only_check(&mut self, expr: &Expr) {
        let mark = self.mark();
        self.nested(|compiler| compiler.value(expr, None));
        self.take_back(&mark);
    }

    /// A type's place in [`crate::code::Code::checks`].
    pub(super) fn check(&mut self, kind: &TypeName, name: &Text) -> u32 {
        self.check_type(kind);
        self.code.checks.push((Wanted::of(kind, self.book), name.clone(), self.scope.function));
        self.code.checks.len() as u32 - 1
    }

    pub(super) fn check_type(&mut self, kind: &TypeName) {
        match kind {
            TypeName::List(item) => self.check_type(item),
            TypeName::Sheet(name) => self.uses_sheets |= self.kind_called(name).is_some(),
            _ => {}
        }
    }

    pub(super) fn type_named(&self, name: &TypeName) -> Type {
        match name {
            TypeName::Sheet(name) => self.book.kind_named(&name.text).map_or(Type::Any, Type::Sheet),
            _ => Type::Any,
        }
    }

    fn routine_of(&self, def: DefId) -> Option<&'a Arc<Routine>> {
        match &self.book.def(def).body {
            DefBody::Routine { routine, .. } => Some(routine),
            _ => None,
        }
    }

    /// Whether no rule of the books has taken this name.
    pub(super) fn is_primitive(&self, name: &str) -> bool {
        !matches!(self.book.resolve(name, self.scope.home), Meaning::Def(def) if self.routine_of(def).is_some())
    }

    /// The call that a rule's name stands for when it is left as a result.
    pub(super) fn bare_call(&self, name: &Text, span: Span) -> Option<Call> {
        let is_field = self
            .scope
            .sheet
            .is_some_and(|(_, kind)| self.book.kind(kind).fields.iter().any(|field| field.name == *name));
        let is_rule = self.scope.variable(name).is_none() && !is_field && !self.is_primitive(name);
        is_rule.then(|| Call { name: Name { text: name.clone(), span }, base: false, arguments: Vec::new() })
    }

    pub(super) fn call(&mut self, call: &Call, to: Option<Reg>, span: Span) -> Known {
        let name = &call.name;
        let meaning = match call.base.then(|| self.beneath(name)) {
            Some(Ok(def)) => Meaning::Def(def),
            Some(Err(fault)) => return self.fault(fault),
            None => self.book.resolve(&name.text, self.scope.home),
        };
        if let Meaning::Def(def) = meaning
            && let Some(routine) = self.routine_of(def)
        {
            if routine.is_action {
                self.require_action(&format!("run the action `{}`", name.text), name.span);
            }
            let given = self.arguments(routine, call, span);
            let mask = given
                .iter()
                .take(MOST_PARAMETERS)
                .zip(0..)
                .map(|(operand, bit)| i64::from(operand.is_some()) << bit)
                .sum::<i64>();
            let mut operands: Vec<Operand> =
                given.into_iter().map(|operand| operand.unwrap_or(Operand::NONE)).collect();
            let function = self.function(Unit::Definition(def));
            if self.code.function(function).has_defaults() {
                operands.push(self.constant(mask).operand);
            }
            return self.invoke(function, &operands, to, span);
        }
        if let Some(result) = self.primitive(call, to, span) {
            return result;
        }
        if let Some(kind) = self.book.kind_named(&name.text) {
            return self.make(kind, call, span);
        }
        let fault = match meaning {
            Meaning::Def(def) if let DefBody::Table(_) = self.book.def(def).body => {
                Diagnostic::error(name.span, format!("`{}` is a table, not a rule.", name.text))
                    .hint(format!("Roll it with `roll({0})`, or look a row up with `{0}[…]`.", name.text))
            }
            Meaning::Def(_) => {
                Diagnostic::error(name.span, format!("`{}` is not a rule, so it takes no brackets.", name.text))
            }
            other => self.missing(&name.text, name.span, other),
        };
        self.values(call.arguments.iter().map(|argument| &argument.value));
        self.fault(fault)
    }

    pub(super) fn invoke(&mut self, function: FunctionId, arguments: &[Operand], to: Option<Reg>, span: Span) -> Known {
        let (to, arguments) = (self.target(to), self.operands(arguments));
        self.emit(Op::Call { function, to, arguments, is_tail: false }, span);
        Known {
            operand: to.into(),
            kind: Type::Flow(self.words.result_of(function)),
            rolled: Rolled::IfRandom(function),
        }
    }

    /// The arguments in the order of the parameters. They are worked out in the order written.
    fn arguments(&mut self, routine: &Routine, call: &Call, span: Span) -> Vec<Option<Operand>> {
        let names = || routine.parameters.iter().map(|parameter| parameter.name.text.as_str());
        let takes = || format!("It is written `{}({})`.", routine.name.text, names().collect::<Vec<_>>().join(", "));
        let mut given = vec![None; routine.parameters.len()];
        let faults = self.faults.len();
        let takes_sheet = |position: usize| {
            routine.parameters.get(position).is_some_and(|each| matches!(each.kind, Some(TypeName::Sheet(_))))
        };
        let takes_choice = |place: Option<usize>| {
            let parameter = place.and_then(|place| routine.parameters.get(place));
            parameter.is_some_and(|each| each.kind == Some(TypeName::Text) && each.choices.is_some())
        };
        for (position, Argument { name, value }) in call.arguments.iter().enumerate() {
            let place = name.as_ref().map_or(Some(position), |name| names().position(|known| known == name.text));
            let operand = match &value.kind {
                // Several things may bear a name, and the call can tell whose is meant.
                ExprKind::Name(thing)
                    if name.is_none() && takes_sheet(position) && self.names_several_sheets(thing) =>
                {
                    self.constant(Value::Text(thing.clone()))
                }
                ExprKind::Name(word) if takes_choice(place) && self.is_bare_word(word, value.span) => {
                    self.constant(Value::Text(word.clone()))
                }
                _ => self.value(value, None),
            }
            .operand;
            let fault = match (place.and_then(|place| given.get_mut(place).zip(routine.parameters.get(place))), name) {
                (Some((slot @ None, parameter)), _) => {
                    *slot = Some(operand);
                    let wanted = parameter.kind.as_ref().map(|kind| Wanted::of(kind, self.book));
                    let Some((wanted, constant)) = wanted.zip(self.constant_of(operand)) else { continue };
                    if wanted.admits(constant, &|_, _| true)
                        || matches!((&wanted, constant), (Wanted::Sheet(..), Value::Text(_)))
                    {
                        continue;
                    }
                    let (name, found) = (&parameter.name.text, constant.describe());
                    Diagnostic::error(
                        value.span,
                        format!("`{name}` of `{}` must be {wanted}, but this is {found}.", call.name.text),
                    )
                }
                (Some((_, parameter)), _) => {
                    Diagnostic::error(value.span, format!("`{}` is given twice.", parameter.name.text))
                }
                (None, Some(name)) => {
                    Diagnostic::error(name.span, format!("`{}` has no parameter `{}`.", call.name.text, name.text))
                        .hint(did_you_mean(&name.text, names()).unwrap_or_else(takes))
                }
                (None, None) => {
                    Diagnostic::error(value.span, format!("This is one argument too many for `{}`.", call.name.text))
                        .hint(takes())
                }
            };
            self.fault(fault);
        }
        let lacking = routine
            .parameters
            .iter()
            .zip(&given)
            .filter(|(parameter, given)| given.is_none() && parameter.default.is_none());
        let lacking: Vec<String> = lacking.map(|(parameter, _)| format!("`{}`", parameter.name.text)).collect();
        if !lacking.is_empty() && self.faults.len() == faults {
            self.fault(
                Diagnostic::error(span, format!("`{}` needs {}.", call.name.text, listed(lacking, "and")))
                    .hint(takes()),
            );
        }
        given
    }

    /// The goal's own bindings are the arguments.
    pub(super) fn call_by_name(&mut self, name: &str, bindings: &[(Text, Value)]) {
        let named = |text: &str| Name { text: text.into(), span: Span::NOWHERE };
        let argument = |(name, _): &(Text, Value)| Argument {
            name: Some(named(name)),
            value: Expr { kind: ExprKind::Name(name.clone()), span: Span::NOWHERE },
        };
        let call = Call { name: named(name), base: false, arguments: bindings.iter().map(argument).collect() };
        let result = self.call(&call, None, Span::NOWHERE);
        self.send(result, Sink::Return, Span::NOWHERE);
    }

    /// `after delay do call`, or `cancel call` with no delay.
    pub(super) fn schedule(&mut self, call: &Call, delay: Option<&Expr>, span: Span) {
        self.require_action("schedule or cancel an action", span);
        self.uses_sheets = true;
        let delay = delay.map(|delay| self.value(delay, None).operand);
        let name = &call.name;
        let (def, routine) = match self.book.resolve(&name.text, self.scope.home) {
            Meaning::Def(def)
                if let Some(routine) = self.routine_of(def).filter(|routine| routine.is_action && !call.base) =>
            {
                (def, routine)
            }
            Meaning::Def(_) => {
                return self.report(Diagnostic::error(name.span, "Only an action, by its own name, can be scheduled."));
            }
            other => {
                let fault = self.missing(&name.text, name.span, other);
                return self.report(fault);
            }
        };
        let given = routine.parameters.iter().zip(self.arguments(routine, call, span));
        let (names, values): (Vec<Text>, Vec<Operand>) =
            given.filter_map(|(parameter, operand)| Some((parameter.name.text.clone(), operand?))).unzip();
        let arguments = self.record_of(Arc::new(Shape::new(names)), &values, None, span).operand;
        let action = self.constant(Value::Text(name.text.clone())).operand;
        match delay {
            Some(delay) => {
                self.event(def);
                self.apply(Primitive::Schedule, &[action, arguments, delay], None, span)
            }
            None => self.apply(Primitive::Cancel, &[action, arguments], None, span),
        };
    }

    fn event(&mut self, def: DefId) {
        let function = self.function(Unit::Definition(def));
        if !self.code.events.contains(&function) {
            self.code.events.push(function);
        }
    }

    /// The actions that the world already waits on.
    pub(super) fn pending_events(&mut self) {
        for event in &self.world.schedule {
            if let Meaning::Def(def) = self.book.resolve(&event.action, self.book.top())
                && self.routine_of(def).is_some()
            {
                self.event(def);
            }
        }
    }
}
