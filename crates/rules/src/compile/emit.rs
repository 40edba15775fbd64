//! Emitting ops, and giving out registers and constants.

use super::Compiler;
use super::scope::{Known, Scope, Type, Variable};
use crate::code::{Op, Operand, Operands, Pc, Primitive, Reg};
use crate::machine::{Arguments, apply_pure};
use crate::source::Span;
use crate::value::{Text, Value, Work};

/// How much had been compiled, for taking back an attempt.
pub(super) struct Mark {
    pub ops: usize,
    pub faults: usize,
}

impl Compiler<'_> {
    pub(super) fn here(&self) -> Pc {
        self.code.ops.len() as Pc
    }

    pub(super) fn emit(&mut self, op: Op, span: Span) -> Pc {
        self.code.ops.push(op);
        self.code.origins.push((span, self.scope.function));
        self.here() - 1
    }

    pub(super) fn jump(&mut self, span: Span) -> Pc {
        self.emit(Op::Jump { target: 0 }, span)
    }

    /// Makes these ops jump to the next one to be emitted.
    pub(super) fn land(&mut self, jumps: impl IntoIterator<Item = Pc>) {
        let here = self.here();
        for jump in jumps {
            if let Some(target) = self.code.ops[jump as usize].target_mut() {
                *target = here;
            }
        }
    }

    pub(super) fn register(&mut self) -> Reg {
        self.scope.next_register += 1;
        self.scope.most_registers = self.scope.most_registers.max(self.scope.next_register);
        self.scope.next_register - 1
    }

    pub(super) fn target(&mut self, wanted: Option<Reg>) -> Reg {
        wanted.unwrap_or_else(|| self.register())
    }

    pub(super) fn declare(&mut self, name: &Text, value: Known, is_mutable: bool) {
        self.scope.variables.push(Variable { name: name.clone(), value, is_mutable });
    }

    /// The variables and registers that `inner` takes are free again afterwards.
    pub(super) fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let (variables, registers) = (self.scope.variables.len(), self.scope.next_register);
        let result = crate::with_stack(|| inner(self));
        self.scope.variables.truncate(variables);
        self.scope.next_register = registers;
        result
    }

    /// Nothing inside `inner` may jump out of it.
    pub(super) fn sealed<T>(&mut self, by: &'static str, inner: impl FnOnce(&mut Self) -> T) -> T {
        let (loops, sealed_by) = (std::mem::take(&mut self.scope.loops), self.scope.sealed_by.replace(by));
        let result = inner(self);
        (self.scope.loops, self.scope.sealed_by) = (loops, sealed_by);
        result
    }

    pub(super) fn constant(&mut self, value: impl Into<Value>) -> Known {
        let value = value.into();
        self.code.constant_fields.push(value.as_text().and_then(|name| self.layout.ids.get(name)).copied());
        self.code.constants.push(value);
        Known::new(Operand::of_constant(self.code.constants.len() - 1), Type::Any)
    }

    pub(super) fn constant_of(&self, operand: Operand) -> Option<&Value> {
        operand.constant().map(|index| &self.code.constants[index])
    }

    pub(super) fn operands(&mut self, operands: &[Operand]) -> Operands {
        let start = self.code.operands.len() as u32;
        self.code.operands.extend(operands);
        Operands { start, count: operands.len() as u32 }
    }

    pub(super) fn copy(&mut self, from: Operand, to: Reg, span: Span) -> Reg {
        if from != to.into() {
            self.emit(Op::Move { to, from }, span);
        }
        to
    }

    /// Works it out now if its arguments are constants.
    pub(super) fn apply(&mut self, primitive: Primitive, arguments: &[Operand], to: Option<Reg>, span: Span) -> Known {
        let is_constant = primitive.is_pure()
            && arguments.iter().all(|argument| self.constant_of(*argument).is_some_and(Value::is_slight));
        if is_constant
            && primitive != Primitive::Range
            && let Ok(value) = apply_pure(
                &self.code,
                primitive,
                Arguments::new(arguments, &self.code.constants, &[]),
                &mut Work::default(),
            )
            && value.require_all_known().is_ok()
        {
            return self.constant(value);
        }
        let (to, arguments) = (self.target(to), self.operands(arguments));
        self.emit(Op::Apply { primitive, to, arguments }, span);
        Known::new(to, Type::Any)
    }

    pub(super) fn mark(&self) -> Mark {
        Mark { ops: self.code.ops.len(), faults: self.faults.len() }
    }

    pub(super) fn take_back(&mut self, mark: &Mark) {
        self.code.ops.truncate(mark.ops);
        self.code.origins.truncate(mark.ops);
        self.code.sums.truncate(self.code.sums.partition_point(|sum| (sum.pc as usize) < mark.ops));
    }

    /// The value of an expression that needs no run.
    pub(super) fn folded(&mut self, scope: Scope, expr: &crate::syntax::Expr) -> Option<Known> {
        let (mark, outer) = (self.mark(), std::mem::replace(&mut self.scope, scope));
        let loose_fields = self.loose_fields.len();
        let value = self.nested(|compiler| compiler.value(expr, None));
        let is_constant = self.code.ops.len() == mark.ops && self.faults.len() == mark.faults;
        self.take_back(&mark);
        self.faults.truncate(mark.faults);
        self.loose_fields.truncate(loose_fields);
        self.scope = outer;
        (is_constant && value.operand.constant().is_some()).then_some(value)
    }
}
