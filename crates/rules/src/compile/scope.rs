//! The function being compiled: its variables, and what is known of its values.

use std::sync::Arc;

use super::words::Flow;
use crate::book::{BookId, DefId, Field, KindId};
use crate::code::{FunctionId, Operand, Pc, Reg, Rolled};
use crate::value::Text;

/// As much as is known of a value before the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Type {
    Any,
    Table(u32),
    Row(u32),
    Sheet(KindId),
    /// It is whatever flows here.
    Flow(Flow),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Known {
    pub operand: Operand,
    pub kind: Type,
    pub rolled: Rolled,
}

impl Known {
    pub const NONE: Known = Known { operand: Operand::NONE, kind: Type::Any, rolled: Rolled::No };

    pub fn new(operand: impl Into<Operand>, kind: Type) -> Known {
        Known { operand: operand.into(), kind, rolled: Rolled::No }
    }
}

/// Where the value of a block or expression goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sink {
    Nowhere,
    Into(Reg, Flow),
    Return,
    /// Returned, once it is rolled if it can be.
    Rolled,
}

pub(super) struct Variable {
    pub name: Text,
    pub value: Known,
    pub is_mutable: bool,
}

#[derive(Default)]
pub(super) struct Loop {
    pub breaks: Vec<Pc>,
    pub continues: Vec<Pc>,
}

pub(super) struct Scope {
    pub function: FunctionId,
    pub home: BookId,
    /// What `base` counts down from.
    pub def: Option<DefId>,
    pub field: Option<Arc<Field>>,
    /// The sheet whose fields go by their bare names.
    pub sheet: Option<(Operand, KindId)>,
    pub may_act: bool,
    pub names_sheets: bool,
    pub variables: Vec<Variable>,
    pub next_register: Reg,
    pub most_registers: Reg,
    pub loops: Vec<Loop>,
    /// What is being compiled that must run to its end, as in "`secret`".
    pub sealed_by: Option<&'static str>,
    /// Part of this statement assigns, so a variable that was read must not change under the rest.
    pub copies_variables: bool,
    pub has_open_loop: bool,
}

impl Scope {
    pub fn new(function: FunctionId, home: BookId) -> Scope {
        Scope {
            function,
            home,
            def: None,
            field: None,
            sheet: None,
            may_act: false,
            names_sheets: false,
            variables: Vec::new(),
            next_register: 0,
            most_registers: 0,
            loops: Vec::new(),
            sealed_by: None,
            copies_variables: false,
            has_open_loop: false,
        }
    }

    pub fn variable(&self, name: &str) -> Option<usize> {
        self.variables.iter().rposition(|variable| variable.name == name)
    }
}
