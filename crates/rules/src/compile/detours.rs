//! Rolling a table in which some rolls lead to further rolls.

use super::scope::{Known, Sink, Type};
use super::tables::Part;
use super::{Compiler, Unit};
use crate::code::{Op, Operand, Pc, Primitive, Reg};
use crate::formula::Formula;
use crate::source::Span;
use crate::table::{Detour, Table, die};
use crate::value::{Comparison, Value};

impl Compiler<'_> {
    /// Gives a row. `part` is [`Part::Roll`] or [`Part::FurtherRoll`].
    pub(super) fn roll_with_detours(
        &mut self,
        index: u32,
        part: Part,
        formula: &Formula,
        detours: Vec<(die::Run, Detour)>,
    ) -> Known {
        let code = &self.code.tables[index as usize];
        let (def, table) = (code.def, code.table.clone());
        let (modifier, total) = self.roll_total(formula, table.span);
        for (run, detour) in detours {
            self.nested(|compiler| {
                let outside = compiler.jump_unless_in(total, run);
                let row = match detour {
                    Detour::OneOf(rows) => compiler.one_of(index, &rows, table.span),
                    Detour::Several { row, count } if part == Part::Roll => {
                        compiler.several(index, &table, row, count, modifier)
                    }
                    Detour::Again | Detour::Several { .. } => {
                        let itself = compiler.function(Unit::Table(index, part));
                        compiler.invoke(itself, &[modifier.into()], None, table.span)
                    }
                };
                compiler.send(row, Sink::Return, Span::NOWHERE);
                compiler.land(outside);
            });
        }
        let whole = self.table_value(def, table.span);
        self.index_by(whole, &[total.into()], None, None, Span::NOWHERE)
    }

    fn jump_unless_in(&mut self, number: Reg, (low, high): die::Run) -> [Pc; 2] {
        [(Comparison::Less, low), (Comparison::Greater, high)].map(|(comparison, end)| {
            let (left, right) = (number.into(), self.constant(Value::Int(end)).operand);
            self.emit(Op::BranchOn { comparison, left, right, when: true, target: 0 }, Span::NOWHERE)
        })
    }

    fn one_of(&mut self, index: u32, rows: &[usize], span: Span) -> Known {
        let (Some(formula), Some((&last, others))) = (die::plain(rows.len() as i64), rows.split_last()) else {
            return Known::NONE;
        };
        let (face, formula) = (self.register(), self.constant(formula));
        self.roll(formula, None, false, Some(face), span);
        for (number, &row) in (1..).zip(others) {
            let outside = self.jump_unless_in(face, (number, number));
            let row = self.row(index, row);
            self.send(row, Sink::Return, Span::NOWHERE);
            self.land(outside);
        }
        self.row(index, last)
    }

    /// Each field holds the row's own words, then that field of each further roll.
    fn several(&mut self, index: u32, table: &Table, row: usize, count: usize, modifier: Reg) -> Known {
        let (shape, row) = (self.code.tables[index as usize].shape.clone(), &table.rows[row]);
        let further = self.function(Unit::Table(index, Part::FurtherRoll));
        let rolled: Vec<Known> = (0..count).map(|_| self.invoke(further, &[modifier.into()], None, row.span)).collect();
        let mut fields: Vec<Operand> = Vec::new();
        for (field, own) in row.cells[1..].iter().enumerate() {
            let opening =
                if own.is_none() { String::new() } else { format!("{}: ", own.text.trim_end_matches(['.', '!', ':'])) };
            let mut pieces = Vec::new();
            for (place, &one) in rolled.iter().enumerate() {
                pieces.push(self.constant(if place == 0 { opening.as_str() } else { "; " }).operand);
                pieces.push(self.field_of_row(index, one, field).operand);
            }
            fields.push(self.apply(Primitive::Text, &pieces, None, row.span).operand);
        }
        self.record_of(shape, &fields, None, row.span)
    }

    pub(super) fn field_of_row(&mut self, index: u32, row: Known, field: usize) -> Known {
        let name = self.code.tables[index as usize].shape.names()[field].clone();
        let name = self.constant(Value::Text(name)).operand;
        self.index_by(Known::new(row.operand, Type::Any), &[name], None, None, Span::NOWHERE)
    }
}
