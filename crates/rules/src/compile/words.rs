//! Finding comparisons with text that a table never gives.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Compiler;
use super::scope::{Known, Type};
use crate::code::{FunctionId, GOAL};
use crate::diagnostic::{Diagnostic, Severity};
use crate::names::{did_you_mean, listed};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind};
use crate::value::{Text, Value};

/// A variable, a rule's result or the like, into which values flow from several places.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Flow(u32);

#[derive(Clone, Copy)]
enum Origin {
    Constant(usize),
    Column(u32, u16),
    Flow(Flow),
    Unknown,
}

#[derive(Default)]
pub(super) struct Words {
    flows: u32,
    origins: Vec<(Flow, Origin)>,
    results: FxHashMap<FunctionId, Flow>,
    comparisons: Vec<(FunctionId, Flow, Text, Span)>,
}

impl Words {
    pub fn flow(&mut self) -> Flow {
        self.flows += 1;
        Flow(self.flows)
    }

    pub fn result_of(&mut self, function: FunctionId) -> Flow {
        let fresh = self.flow();
        *self.results.entry(function).or_insert(fresh)
    }

    pub fn column(&mut self, table: u32, column: u16) -> Flow {
        let flow = self.flow();
        self.origins.push((flow, Origin::Column(table, column)));
        flow
    }
}

impl Compiler<'_> {
    pub(super) fn flow_into(&mut self, flow: Flow, value: Known) {
        let origin = match (value.operand.constant(), value.kind) {
            (Some(constant), _) => Origin::Constant(constant),
            (None, Type::Flow(source)) => Origin::Flow(source),
            (None, _) => Origin::Unknown,
        };
        self.words.origins.push((flow, origin));
    }

    pub(super) fn compared_with(&mut self, value: Known, other: &Expr) {
        let ExprKind::Literal(Value::Text(text)) = &other.kind else { return };
        match value.kind {
            Type::Flow(flow) => self.words.comparisons.push((self.scope.function, flow, text.clone(), other.span)),
            Type::Row(table) => {
                let column = self.code.tables[table as usize].shape.names().last().cloned().unwrap_or_default();
                let fault =
                    Diagnostic::error(other.span, "This compares a whole row with text, so they are never equal.");
                self.fault(fault.hint(format!("Name the column, as in `….{column}`.")));
            }
            _ => {}
        }
    }

    /// A run is only stopped for those in its own goal.
    pub(super) fn check_words(&mut self, checking: bool) {
        let mut comparisons = std::mem::take(&mut self.words.comparisons);
        comparisons.retain(|(function, ..)| checking || *function == GOAL);
        if !comparisons.is_empty() {
            self.words.origins.sort_by_key(|(flow, _)| flow.0);
        }
        for (function, flow, text, span) in comparisons {
            let Some((table, given)) = self.texts_of(flow).filter(|(_, given)| !given.contains(&text)) else {
                continue;
            };
            let table = &self.code.tables[table as usize];
            let def = self.book.def(table.def);
            let hint = did_you_mean(&text, given.iter().map(Text::as_str)).unwrap_or_else(|| {
                format!("It gives {}.", listed(given.iter().map(|text| format!("\"{text}\"")), "or"))
            });
            let fault =
                Diagnostic::error(span, format!("The table {} never gives \"{text}\".", table.table.title)).hint(hint);
            // Another layer or setting of the table may give it.
            let is_layered = self.book.defs.iter().filter(|other| other.name == def.name).count() > 1;
            self.faults
                .push((function, if is_layered { Diagnostic { severity: Severity::Warning, ..fault } } else { fault }));
        }
    }

    /// All the text that can flow here, if that is known and some comes from a table.
    fn texts_of(&self, flow: Flow) -> Option<(u32, Vec<Text>)> {
        let (mut source, mut texts) = (None, indexmap::IndexSet::new());
        let (mut pending, mut seen) = (vec![flow], FxHashSet::from_iter([flow]));
        let origins = &self.words.origins;
        while let Some(flow) = pending.pop() {
            let from_first = &origins[origins.partition_point(|(into, _)| into.0 < flow.0)..];
            for (_, origin) in from_first.iter().take_while(|(into, _)| *into == flow) {
                match *origin {
                    Origin::Unknown => return None,
                    Origin::Flow(inner) => pending.extend(seen.insert(inner).then_some(inner)),
                    Origin::Constant(index) => texts.extend(self.code.constants[index].as_text().map(Text::from)),
                    Origin::Column(index, column) => {
                        let table = &self.code.tables[index as usize];
                        for (row, record) in table.rows.parts().iter().enumerate() {
                            let cell = &record.parts()[usize::from(column)];
                            if cell.require_known().is_err() || table.cell_functions.contains_key(&(row, column.into()))
                            {
                                return None;
                            }
                            texts.extend(cell.as_text().map(Text::from));
                        }
                        source = Some(index);
                    }
                }
            }
        }
        Some((source?, texts.into_iter().collect()))
    }
}
