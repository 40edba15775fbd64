//! The instructions, and what each reads, writes and leads to.

use smallvec::SmallVec;

use super::{Code, FieldId, FunctionId};
use crate::book::KindId;
use crate::value::{Arithmetic, Comparison};

pub(crate) type Pc = u32;
/// Counts from the start of a call's frame.
pub(crate) type Reg = u32;

/// A register or a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Operand(u32);

impl Operand {
    const CONSTANT: u32 = 1 << 31;
    /// Every program's first constant.
    pub const NONE: Operand = Operand(Operand::CONSTANT);

    pub fn of_constant(index: usize) -> Operand {
        Operand(index as u32 | Operand::CONSTANT)
    }

    #[inline]
    pub fn register(self) -> Option<Reg> {
        (self.0 < Operand::CONSTANT).then_some(self.0)
    }

    #[inline]
    pub fn constant(self) -> Option<usize> {
        (self.0 >= Operand::CONSTANT).then_some(self.index())
    }

    #[inline]
    pub fn index(self) -> usize {
        (self.0 & !Operand::CONSTANT) as usize
    }
}

impl From<Reg> for Operand {
    fn from(register: Reg) -> Operand {
        Operand(register)
    }
}

/// A run of [`Code::operands`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Operands {
    pub start: u32,
    pub count: u32,
}

/// What a store may change.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Permits {
    pub sheet: bool,
    pub variable: bool,
}

/// An op that fails has changed nothing, so it can be tried again once a blank is filled.
#[derive(Clone, Copy, Debug)]
#[rustfmt::skip]
pub(crate) enum Op {
    Move { to: Reg, from: Operand },
    Arithmetic { operator: Arithmetic, to: Reg, left: Operand, right: Operand },
    Apply { primitive: Primitive, to: Reg, arguments: Operands },
    Push { list: Reg, item: Operand },
    Jump { target: Pc },
    Branch { condition: Operand, when: bool, target: Pc },
    BranchOn { comparison: Comparison, left: Operand, right: Operand, when: bool, target: Pc },
    /// The head of a `for`. The source is a list, or the last number of a range. The op before `target` jumps back here.
    Next { item: Reg, cursor: Reg, source: Operand, target: Pc },
    /// Jumps over a parameter's default if it was given.
    Given { mask: Reg, parameter: u32, target: Pc },
    /// Jumps over what only a person would read, if nobody is watching.
    Unwatched { target: Pc },
    Check { register: Reg, check: u32 },
    Call { function: FunctionId, to: Reg, arguments: Operands, is_tail: bool },
    Return { value: Operand },
    /// Returns this constant function's value, if it has been computed.
    Recall,
    Fail { message: Operand },
    Broken { fault: u32 },
    /// If lenient, what cannot be rolled is left as it is.
    Roll { to: Reg, subject: Operand, modifier: Operand, is_lenient: bool },
    Field { to: Reg, from: Operand, name: Operand },
    /// With a column, the target is a table and only that cell is read.
    Index { to: Reg, from: Operand, keys: Operands, column: Option<u16>, is_tail: bool },
    /// Changes a sheet and jumps, or changes the list or record in the register and goes on.
    Store { container: Reg, key: Operand, value: Operand, permits: Permits, target: Pc },
    /// The ops up to `resume` are solved, not run.
    Estimate { is_mean: bool, to: Reg, resume: Pc },
    /// Calls the next action that is due and comes back here, or else moves the clock to the deadline.
    RunEvent { deadline: Reg, to: Reg },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Primitive {
    List,
    /// Indexes [`Code::shapes`].
    Record(u32),
    /// Indexes [`Code::terms`]. Takes the count, the sides and the computed amounts.
    Term(u32),
    Formula,
    Range,
    InRange,
    /// What a `for` runs over.
    Items,
    Whole,
    /// The last number of `1..n` for `n#x`.
    Times,
    ChanceDie,
    Len,
    Sum,
    Min,
    Max,
    Sides,
    Sort,
    Highest,
    Lowest,
    Split,
    Lower,
    Number,
    Known,
    Quoted,

    // These may look at sheets.
    Text,
    Join,
    In,
    Keys,
    /// Whether the first is a record without the second as a key.
    Lacks,
    /// Indexes [`Code::checks`].
    Is(u32),
    Exists,
    All(KindId),
    Holds(FieldId),
    SheetNamed,
    Now,
    Deadline,
    Remember(FunctionId),

    // These change the world.
    Make(KindId),
    Remove,
    Schedule,
    Cancel,

    // These are for whoever is watching.
    Say {
        is_secret: bool,
    },
    Secrecy(bool),
    /// Takes the prompt as written and as filled in, the default, the choices and the sheet whose player answers.
    Ask {
        for_referee: bool,
    },
}

impl Primitive {
    pub fn acts(self) -> bool {
        matches!(self, Primitive::Make(_) | Primitive::Remove | Primitive::Schedule | Primitive::Cancel)
    }

    /// Whether it gives the same for a list in any order. A sum of texts would not, but the solver only reorders numbers.
    pub fn ignores_order(self) -> bool {
        use Primitive::*;
        matches!(self, Len | Sum | Min | Max | Sort | Highest | Lowest)
    }

    /// Whether its arguments alone decide its value.
    pub fn is_pure(self) -> bool {
        use Primitive::*;
        let builds = matches!(self, List | Record(_) | Term(_) | Formula | Range | Items | Whole | Times | ChanceDie);
        let measures = matches!(self, InRange | Len | Sum | Min | Max | Sides | Known);
        builds || measures || matches!(self, Sort | Highest | Lowest | Split | Lower | Number | Quoted)
    }
}

impl Op {
    /// The registers that it reads, once for each reading.
    pub fn inputs(&self, code: &Code) -> SmallVec<[Reg; 4]> {
        let (single, run): (&[Operand], _) = match *self {
            Op::Move { from, .. } | Op::Field { from, .. } => (&[from], None),
            Op::Arithmetic { left, right, .. } | Op::BranchOn { left, right, .. } => (&[left, right], None),
            Op::Apply { arguments, .. } | Op::Call { arguments, .. } => (&[], Some(arguments)),
            Op::Push { list, item } => (&[list.into(), item], None),
            Op::Branch { condition: value, .. } | Op::Return { value } | Op::Fail { message: value } => {
                (&[value], None)
            }
            Op::Next { cursor, source, .. } => (&[cursor.into(), source], None),
            Op::Given { mask: register, .. } | Op::Check { register, .. } | Op::RunEvent { deadline: register, .. } => {
                (&[register.into()], None)
            }
            Op::Roll { subject, modifier, .. } => (&[subject, modifier], None),
            Op::Index { from, keys, .. } => (&[from], Some(keys)),
            Op::Store { container, key, value, .. } => (&[container.into(), key, value], None),
            Op::Jump { .. } | Op::Unwatched { .. } | Op::Recall | Op::Broken { .. } | Op::Estimate { .. } => {
                (&[], None)
            }
        };
        let run = run.map_or(&[][..], |run| code.operands(run));
        single.iter().chain(run).filter_map(|operand| operand.register()).collect()
    }

    /// The registers that it may write.
    pub fn outputs(&self) -> SmallVec<[Reg; 2]> {
        match *self {
            Op::Move { to, .. }
            | Op::Arithmetic { to, .. }
            | Op::Apply { to, .. }
            | Op::Call { to, .. }
            | Op::Roll { to, .. }
            | Op::Field { to, .. }
            | Op::Index { to, .. }
            | Op::Estimate { to, .. }
            | Op::RunEvent { to, .. }
            | Op::Push { list: to, .. } => SmallVec::from_slice(&[to]),
            Op::Store { container, permits, .. } if permits.variable => SmallVec::from_slice(&[container]),
            Op::Next { item, cursor, .. } => SmallVec::from_slice(&[item, cursor]),
            _ => SmallVec::new(),
        }
    }

    /// Where a run that nobody watches can go from here.
    pub fn successors(mut self, pc: Pc) -> impl Iterator<Item = Pc> {
        let ends = matches!(self, Op::Return { .. } | Op::Fail { .. } | Op::Broken { .. });
        let falls_through = !ends && !matches!(self, Op::Jump { .. } | Op::Unwatched { .. });
        falls_through.then_some(pc + 1).into_iter().chain(self.target_mut().copied())
    }

    pub fn target_mut(&mut self) -> Option<&mut Pc> {
        match self {
            Op::Jump { target }
            | Op::Branch { target, .. }
            | Op::BranchOn { target, .. }
            | Op::Next { target, .. }
            | Op::Given { target, .. }
            | Op::Unwatched { target }
            | Op::Store { target, .. }
            | Op::Estimate { resume: target, .. } => Some(target),
            _ => None,
        }
    }
}
