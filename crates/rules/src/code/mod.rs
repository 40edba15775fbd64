//! Compiled rules: the register code that is rolled, simulated and solved alike.

mod layout;
mod memory;
mod op;
mod table;

use std::sync::Arc;

pub(crate) use layout::{FieldId, Layout, Slot, Wanted};
pub(crate) use op::{Op, Operand, Operands, Pc, Permits, Primitive, Reg};
pub(crate) use table::TableCode;

use crate::dice::Term;
use crate::fault::Fault;
use crate::source::Span;
use crate::value::{Shape, Text, Value};

pub(crate) type FunctionId = u32;

/// The function that a goal compiles to.
pub(crate) const GOAL: FunctionId = 0;

#[derive(Clone, Debug, Default)]
pub(crate) struct Code {
    pub ops: Vec<Op>,
    /// For each op, its place in a book and the function that holds it.
    pub origins: Vec<(Span, FunctionId)>,
    pub functions: Vec<Function>,
    pub constants: Vec<Value>,
    /// For each constant, the field that it names.
    pub constant_fields: Vec<Option<FieldId>>,
    pub operands: Vec<Operand>,
    pub shapes: Vec<Arc<Shape>>,
    /// Dice with computed parts, and the modifiers whose numbers are computed.
    pub terms: Vec<(Term, Vec<usize>)>,
    pub tables: Vec<TableCode>,
    /// What each typed parameter takes, and how to name it in a message.
    pub checks: Vec<(Wanted, Text, FunctionId)>,
    /// What stands in for code that did not compile.
    pub faults: Vec<Fault>,
    /// In the order of their ops.
    pub sums: Vec<Sum>,
    /// Empty if no sheet can come up.
    pub layout: Arc<Layout>,
    /// How each slot of each kind gets a value when the sheet holds none.
    pub fallbacks: Vec<Vec<Fallback>>,
    /// The actions that the clock may call.
    pub events: Vec<FunctionId>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Function {
    /// `None` for the compiler's own, which traces leave out.
    pub name: Option<Text>,
    pub ops: std::ops::Range<Pc>,
    pub registers: u32,
    /// With whether each has a default. If any has, one more argument holds a bit for each that was given.
    pub parameters: Vec<(Text, bool)>,
    pub is_action: bool,
    /// It is sure to reach dice. Others may still meet some through a table that is passed to them.
    pub is_random: bool,
    pub is_recursive: bool,
    pub has_open_loop: bool,
    pub memory: memory::Memory,
}

#[derive(Clone, Debug)]
pub(crate) enum Fallback {
    NotSet,
    Constant(Value),
    Computed(FunctionId),
}

/// An addition or subtraction whose sides a trace may show as modifiers.
#[derive(Clone, Debug)]
pub(crate) struct Sum {
    pub pc: Pc,
    pub sides: [Side; 2],
    /// It makes up the result of its rule.
    pub is_result: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Side {
    pub span: Span,
    pub rolled: Rolled,
    pub is_sum: bool,
}

/// Whether a value comes from dice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Rolled {
    #[default]
    No,
    Yes,
    IfRandom(FunctionId),
}

impl Function {
    pub fn has_defaults(&self) -> bool {
        self.parameters.iter().any(|(_, has_default)| *has_default)
    }
}

impl Code {
    #[inline]
    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id as usize]
    }

    #[inline]
    pub fn owner(&self, pc: Pc) -> FunctionId {
        self.origins[pc as usize].1
    }

    pub fn span(&self, pc: Pc) -> Span {
        self.origins[pc as usize].0
    }

    #[inline]
    pub fn operands(&self, operands: Operands) -> &[Operand] {
        &self.operands[operands.start as usize..][..operands.count as usize]
    }

    /// Whether this op could change the world.
    pub fn acts(&self, op: &Op) -> bool {
        match op {
            Op::Apply { primitive, .. } => primitive.acts(),
            Op::Store { permits, .. } => permits.sheet,
            Op::Call { function, .. } => self.function(*function).is_action,
            Op::RunEvent { .. } => true,
            _ => false,
        }
    }

    /// The ops of a function that a run can reach itself, which leaves out those inside `chance_of` and `mean_of`.
    pub fn running_ops(&self, function: FunctionId) -> impl Iterator<Item = (Pc, &Op)> {
        let ops = self.function(function).ops.clone();
        let next = |pc: &Pc| match self.ops.get(*pc as usize) {
            Some(Op::Estimate { resume, .. }) => Some(*resume),
            _ => Some(pc + 1),
        };
        std::iter::successors(Some(ops.start), next)
            .take_while(move |pc| *pc < ops.end)
            .map(|pc| (pc, &self.ops[pc as usize]))
    }

    /// A copy that shares no counted reference with this, so that threads do not wait on each other's.
    pub fn unshared(&self) -> Code {
        let mut code = self.clone();
        code.constants.iter_mut().for_each(|value| *value = value.unshared());
        code.shapes.iter_mut().for_each(|shape| *shape = Arc::new(Shape::clone(shape)));
        for table in &mut code.tables {
            (table.rows, table.keys) = (table.rows.unshared(), table.keys.unshared());
        }
        for fallback in code.fallbacks.iter_mut().flatten() {
            if let Fallback::Constant(value) = fallback {
                *value = value.unshared();
            }
        }
        code
    }
}
