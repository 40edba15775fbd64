//! Tables, which compile to rows and to rules that roll them.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::scope::{Known, Sink, Type};
use super::{Compiler, Unit};
use crate::book::{DefBody, DefId};
use crate::code::{GOAL, Op, Operand, Primitive, Reg, TableCode};
use crate::diagnostic::Diagnostic;
use crate::formula::Formula;
use crate::machine::not_random;
use crate::source::Span;
use crate::syntax::{Expr, ExprKind};
use crate::table::{Content, Draw, Piece, Table};
use crate::value::{Blank, Record, Shape, TableRef, Value};

/// A function that belongs to a table.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Part {
    /// Takes the modifier, and gives a row.
    Roll,
    /// The same for a table of one field, and gives that cell alone. "Roll again" is then a tail call.
    RollCell,
    /// One of the rolls of "roll twice", which passes over such rows.
    FurtherRoll,
    Row(usize),
    Cell(usize, usize),
}

/// How many columns come before the first field.
fn skipped(table: &Table) -> usize {
    usize::from(table.is_random() && table.columns.len() > 1)
}

/// What a cell holds before its text is rolled, and whether there is any to roll.
fn cell_value(table: &Table, row: usize, column: usize) -> (Value, bool) {
    let cell = &table.rows[row].cells[column];
    match cell.content() {
        Content::Value(value) => (value, false),
        Content::Template(_) => (Value::Text(cell.text.clone()), true),
        Content::Blank => {
            let (title, key) = (&table.title, &table.rows[row].cells[0].text);
            let (first, heading) = (&table.columns[0].heading, &table.columns[column].heading);
            let remedy = format!(
                "Fill it in a book of your own that extends this one:\n\n## Amend: {title}\n\n| {first} | {heading} |\n|---|---|\n| {key} | (your value) |"
            );
            let what = format!("{heading} for {key} in the table {title}");
            (Blank { span: Some(cell.span), remedy: Some(remedy), ..Blank::new(what) }.into(), false)
        }
    }
}

impl Compiler<'_> {
    /// The table's place in [`crate::code::Code::tables`].
    pub(super) fn table(&mut self, def: DefId) -> Option<u32> {
        let DefBody::Table(table) = &self.book.def(def).body else { return None };
        if let Some(index) = self.tables.get(&def) {
            return Some(*index);
        }
        let (index, first) = (self.code.tables.len() as u32, skipped(table));
        self.tables.insert(def, index);
        let names = table.columns[first..].iter().map(|column| column.name.clone()).collect();
        let shape = Arc::new(Shape::of_table(names, table.title.clone(), table.column_keys().split_off(first)));
        let (mut cell_functions, mut row_functions) = (FxHashMap::default(), FxHashMap::default());
        let mut rows = Vec::with_capacity(table.rows.len());
        for row in 0..table.rows.len() {
            let cells = (0..table.columns.len() - first).map(|field| {
                let (value, is_rolled) = cell_value(table, row, first + field);
                if is_rolled {
                    cell_functions.insert((row, field), self.function(Unit::Table(index, Part::Cell(row, field))));
                    row_functions.insert(row, self.function(Unit::Table(index, Part::Row(row))));
                }
                value
            });
            rows.push(Record::new(shape.clone(), cells.collect()).into());
        }
        let keys = Value::list((0..table.rows.len()).map(|row| cell_value(table, row, 0).0).collect());
        let roll =
            matches!(table.draw, Draw::Die(_) | Draw::EachLine).then(|| self.function(Unit::Table(index, Part::Roll)));
        let (table, rows, finder) = (table.clone(), Value::list(rows), OnceLock::new());
        self.code.tables.push(TableCode { def, table, shape, rows, keys, cell_functions, row_functions, roll, finder });
        Some(index)
    }

    pub(super) fn table_value(&mut self, def: DefId, span: Span) -> Known {
        let name = self.book.def(def).name.clone();
        let Some(index) = self.table(def) else {
            return self.fault(Diagnostic::error(span, format!("`{name}` is not a table.")));
        };
        let errors = self.code.tables[index as usize].table.faults.iter().filter(|fault| fault.is_error());
        self.faults.extend(errors.map(|error| (self.scope.function, error.clone())));
        if self.scope.function == GOAL {
            // One is enough to send the referee to `check`.
            let slip = self.code.tables[index as usize].table.slips().into_iter().next();
            self.faults.extend(slip.map(|slip| (GOAL, slip)));
        }
        Known { kind: Type::Table(index), ..self.constant(Value::Table(Arc::new(TableRef { name, index }))) }
    }

    pub(super) fn column(&self, table: u32, name: &str) -> Option<u16> {
        u16::try_from(self.code.tables[table as usize].shape.position(name)?).ok()
    }

    pub(super) fn index(
        &mut self,
        from: Known,
        keys: &[Expr],
        column: Option<u16>,
        to: Option<Reg>,
        span: Span,
    ) -> Known {
        let keys = self.values(keys);
        self.index_by(from, &keys, column, to, span)
    }

    pub(super) fn index_by(
        &mut self,
        from: Known,
        keys: &[Operand],
        column: Option<u16>,
        to: Option<Reg>,
        span: Span,
    ) -> Known {
        let (to, keys) = (self.target(to), self.operands(keys));
        self.emit(Op::Index { to, from: from.operand, keys, column, is_tail: false }, span);
        let kind = match (from.kind, column) {
            (Type::Table(table), Some(column)) => Type::Flow(self.words.column(table, column)),
            (Type::Table(table), None) => Type::Row(table),
            _ => Type::Any,
        };
        Known::new(to, kind)
    }

    pub(super) fn roll_table(&mut self, table: u32, modifier: Operand, to: Option<Reg>, span: Span) -> Known {
        let code = &self.code.tables[table as usize];
        let kind = if matches!(code.table.draw, Draw::Die(_)) { Type::Row(table) } else { Type::Any };
        match code.roll {
            Some(function) => Known::new(self.invoke(function, &[modifier], to, span).operand, kind),
            None => self.fault(not_random(&code.table).into_diagnostic(span)),
        }
    }

    pub(super) fn table_part(&mut self, index: u32, part: Part) {
        let code = &self.code.tables[index as usize];
        let (def, table, shape) = (code.def, code.table.clone(), code.shape.clone());
        let is_one_rolled_field = shape.names().len() == 1 && !code.row_functions.is_empty();
        self.scope.home = self.book.def(def).book;
        let is_roll = matches!(part, Part::Roll | Part::RollCell | Part::FurtherRoll);
        let is_in_notes = self.book.books[self.scope.home.0 as usize].is_plain_notes;
        let detours = if is_roll { table.detours(is_in_notes) } else { Vec::new() };
        let result = match (part, &table.draw) {
            (Part::RollCell, Draw::Die(_)) if !detours.is_empty() => {
                let (modifier, function) = (self.register(), self.function(Unit::Table(index, Part::Roll)));
                let row = self.invoke(function, &[modifier.into()], None, Span::NOWHERE);
                self.field_of_row(index, row, 0)
            }
            (_, Draw::Die(die)) if !detours.is_empty() => self.roll_with_detours(index, part, die, detours),
            (Part::Roll, Draw::Die(_)) if is_one_rolled_field => {
                let (modifier, function) = (self.register(), self.function(Unit::Table(index, Part::RollCell)));
                let cell = self.invoke(function, &[modifier.into()], None, Span::NOWHERE);
                self.record_of(shape, &[cell.operand], None, table.span)
            }
            (Part::Roll | Part::RollCell, Draw::Die(die)) => {
                let (_, total) = self.roll_total(die, table.span);
                let whole = self.table_value(def, table.span);
                self.index_by(whole, &[total.into()], (part == Part::RollCell).then_some(0), None, Span::NOWHERE)
            }
            (Part::Roll | Part::RollCell | Part::FurtherRoll, _) => {
                self.register();
                self.gather(table.span, |compiler, list| {
                    (0..table.rows.len()).for_each(|row| compiler.try_line(index, row, list))
                })
            }
            (Part::Row(row), _) => self.row(index, row),
            (Part::Cell(row, field), _) => {
                let cell = &table.rows[row].cells[skipped(&table) + field];
                let Content::Template(pieces) = cell.content() else { return };
                let operands: Vec<Operand> = pieces.iter().map(|piece| self.piece(piece, cell.span)).collect();
                match operands[..] {
                    [only] => Known::new(only, Type::Any),
                    _ => self.apply(Primitive::Text, &operands, None, cell.span),
                }
            }
        };
        self.send(result, Sink::Return, Span::NOWHERE);
    }

    /// Opens a function that rolls a table. Gives its parameter, which is the modifier, and the die with that added.
    pub(super) fn roll_total(&mut self, die: &Formula, span: Span) -> (Reg, Reg) {
        let (modifier, total, die) = (self.register(), self.register(), self.constant(die.clone()));
        self.roll(die, None, false, Some(total), span);
        self.add_modifier(total, Known::new(modifier, Type::Any), Span::NOWHERE);
        (modifier, total)
    }

    /// The row with its text rolled.
    pub(super) fn row(&mut self, index: u32, row: usize) -> Known {
        let code = &self.code.tables[index as usize];
        let (shape, span, written) = (code.shape.clone(), code.table.rows[row].span, code.rows.parts()[row].clone());
        let cells = written.parts().iter().enumerate().map(|(field, value)| {
            match self.code.tables[index as usize].cell_functions.get(&(row, field)) {
                Some(function) => self.invoke(*function, &[], None, span).operand,
                None => self.constant(value.clone()).operand,
            }
        });
        let cells: Vec<Operand> = cells.collect();
        self.record_of(shape, &cells, None, span)
    }

    /// One line of a table that gives each its own chance.
    fn try_line(&mut self, index: u32, row: usize, list: Reg) {
        let line = &self.code.tables[index as usize].table.rows[row];
        let (span, chance) = (line.span, line.chance().cloned().unwrap_or(Value::Int(1)));
        self.nested(|compiler| {
            let chance = compiler.constant(chance);
            let comes_up = compiler.chance(chance.operand, None, span);
            let skip = compiler.emit(Op::Branch { condition: comes_up.operand, when: false, target: 0 }, span);
            let item = compiler.row(index, row).operand;
            compiler.emit(Op::Push { list, item }, span);
            compiler.land([skip]);
        });
    }

    fn piece(&mut self, piece: &Piece, span: Span) -> Operand {
        match piece {
            Piece::Words(words) => self.constant(Value::Text(words.clone())).operand,
            Piece::Link { label, target } => {
                let linked = self.book.linked_table(target, self.scope.home, span);
                match linked
                    .filter(|def| matches!(&self.book.def(*def).body, DefBody::Table(table) if table.is_random()))
                {
                    Some(def) => {
                        let table = self.table_value(def, span);
                        self.roll_within_cell(table, span)
                    }
                    None => self.constant(Value::Text(label.clone())).operand,
                }
            }
            Piece::Code { expr, written } => {
                let mark = self.mark();
                let is_rule = matches!(&expr.kind, ExprKind::Name(name) if self.bare_call(name, span).is_some());
                let value = if is_rule { self.rolled(expr, None) } else { self.value(expr, None) };
                let result = self.roll_within_cell(value, expr.span);
                if self.faults.len() == mark.faults || !self.book.books[self.scope.home.0 as usize].is_plain_notes {
                    return result;
                }
                // Notes use braces for all sorts of things.
                self.take_back(&mark);
                for (_, fault) in &mut self.faults[mark.faults..] {
                    let kept = format!("`{written}` stays as it is written.");
                    *fault = Diagnostic { severity: crate::Severity::Warning, ..fault.clone() }.hint(kept);
                }
                self.constant(Value::Text(written.clone())).operand
            }
        }
    }

    /// A table of one field stands for that cell alone.
    fn roll_within_cell(&mut self, value: Known, span: Span) -> Operand {
        if let Type::Table(index) = value.kind
            && let table = &self.code.tables[index as usize]
            && matches!((&table.table.draw, table.shape.names()), (Draw::Die(_), [_]))
        {
            let function = self.function(Unit::Table(index, Part::RollCell));
            return self.invoke(function, &[Operand::NONE], None, span).operand;
        }
        if value.rolled == crate::code::Rolled::Yes {
            value.operand
        } else {
            self.roll(value, None, true, None, span).operand
        }
    }
}
