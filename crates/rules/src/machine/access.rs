//! Reading and changing the parts of sheets, tables, records and lists.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Driver, Entry, Machine, Reading, Sight};
use crate::code::{FieldId, Operand, Operands, Permits, Reg, Wanted};
use crate::fault::Fault;
use crate::names::{did_you_mean, listed};
use crate::table::Draw;
use crate::value::{Record, SheetId, Text, Value};

impl Machine<'_> {
    #[inline]
    fn field_id(&self, name: Operand) -> Option<FieldId> {
        match name.constant() {
            Some(index) => self.code.constant_fields[index],
            None => self.code.layout.ids.get(self.get(name).as_text()?).copied(),
        }
    }

    #[inline]
    pub(super) fn read_field(&mut self, to: Reg, from: Operand, name: Operand) -> Result<Option<Entry>, Fault> {
        let value = match self.get(from) {
            Value::Sheet(id) => return self.read_sheet(to, *id, name),
            Value::Record(record) => part_of_record(record, self.get(name))?.clone(),
            other => return Err(no_parts(other, self.get(name))),
        };
        self.set(to, value);
        Ok(None)
    }

    #[inline]
    fn read_sheet(&mut self, to: Reg, id: SheetId, name: Operand) -> Result<Option<Entry>, Fault> {
        match self.sheets.read(id, self.field_id(name), self.get(name))? {
            Reading::Value(value) => {
                self.set(to, value);
                Ok(None)
            }
            Reading::Computed(function) => {
                self.stack.push(Value::Sheet(id));
                Ok(Some(self.entry(function, 1, to)))
            }
        }
    }

    pub(super) fn index<D: Driver>(
        &mut self,
        driver: &mut D,
        to: Reg,
        from: Operand,
        keys: Operands,
        column: Option<u16>,
    ) -> Result<Option<Entry>, Fault> {
        let operands = self.code.operands(keys);
        self.charge(operands.iter().map(|key| self.get(*key).effort() - 1).sum())?;
        let value = match (self.get(from), operands) {
            (Value::Table(table), _) => {
                let keys: SmallVec<[&Value; 2]> = operands.iter().map(|key| self.get(*key)).collect();
                let index = table.index as usize;
                let table = &self.code.tables[index];
                let row = table.row_for(&keys)?;
                if D::IS_WATCHED {
                    driver.observe(Sight::Row { table: index, row, key: keys[0] }, self);
                }
                let written = &table.rows.parts()[row];
                let (rolled, written) = match column.map(usize::from) {
                    Some(column) => (table.cell_functions.get(&(row, column)), &written.parts()[column]),
                    None => (table.row_functions.get(&row), written),
                };
                match rolled {
                    Some(function) => return Ok(Some(self.entry(*function, 0, to))),
                    None => written.clone(),
                }
            }
            (Value::Sheet(id), [name]) => return self.read_sheet(to, *id, *name),
            (container, [key]) => part_of(container, self.get(*key))?.clone(),
            (other, _) => return Err(Fault::expected("a table, as it has several keys", other)),
        };
        self.set(to, value);
        Ok(None)
    }

    /// Gives whether it was a sheet that changed.
    pub(super) fn store(
        &mut self,
        container: Reg,
        key: Operand,
        value: Operand,
        permits: Permits,
    ) -> Result<bool, Fault> {
        let (name, value) = (self.get(key).clone(), self.get(value).clone());
        name.require_known()?;
        let is_on_sheet = self.get(container.into()).as_sheet().is_some();
        self.charge(name.effort() - 1 + if is_on_sheet { value.bulk().0 - 1 } else { 0 })?;
        let field = self.field_id(key);
        let container = &mut self.stack[self.base + container as usize];
        let mut copied = 0;
        match container {
            Value::Sheet(id) if permits.sheet => return self.sheets.write(*id, field, &name, value).map(|()| true),
            Value::Sheet(_) => return Err(Fault::new("A rule cannot change a sheet.").hint("Make it an `action`.")),
            Value::List(_) | Value::Record(_) if !permits.variable => {
                return Err(Fault::new("Only a `var` can be changed.").hint("Copy it first, with `var`."));
            }
            Value::List(list) => {
                let place = place_in(list, &name)?;
                copied = if Arc::strong_count(list) > 1 { list.len() } else { 0 };
                Arc::make_mut(list).set(place, value);
            }
            Value::Record(record) => {
                let known = record.shape().find(&name);
                if Arc::strong_count(record) > 1 {
                    copied = record.values().len();
                }
                match known {
                    Some(place) => Arc::make_mut(record).set(place, value),
                    None => Arc::make_mut(record).insert(key_text(&name)?, value),
                }
            }
            other => return Err(no_parts(other, &name)),
        }
        container.check_size()?;
        self.charge(copied).map(|()| false)
    }

    /// Rolls what is not a formula.
    pub(super) fn roll_other(
        &mut self,
        to: Reg,
        subject: Operand,
        modifier: Operand,
        is_lenient: bool,
    ) -> Result<Option<Entry>, Fault> {
        let value = self.get(subject);
        if let Value::Table(table) = value {
            let table = &self.code.tables[table.index as usize];
            let function = table.roll.ok_or_else(|| not_random(&table.table))?;
            self.stack.push(self.get(modifier).clone());
            return Ok(Some(self.entry(function, 1, to)));
        }
        match value {
            Value::Int(_) | Value::Big(_) | Value::Unsettled(_) => {}
            Value::Blank(_) => value.require_known()?,
            _ if is_lenient => {}
            Value::None => return Err(Fault::new("There is nothing to roll: this is `none`, or an empty cell.")),
            other => {
                let hint = other.as_text().map(|_| "`roll(dice(…))` reads dice from text.".to_owned());
                return Err(Fault::expected("dice or a random table", other).maybe_hint(hint));
            }
        }
        self.set(to, value.clone());
        Ok(None)
    }

    #[inline]
    pub(super) fn check_argument(&mut self, register: Reg, check: u32) -> Result<(), Fault> {
        let (wanted, ..) = &self.code.checks[check as usize];
        self.steps += wanted.steps_to_check(self.get(register.into())) as u64;
        if self.sheets.admits(wanted, self.get(register.into())) {
            Ok(())
        } else {
            self.convert_argument(register, check)
        }
    }

    /// A sheet may be given by its name.
    #[cold]
    fn convert_argument(&mut self, register: Reg, check: u32) -> Result<(), Fault> {
        self.charge(16 * self.sheets.ids().count())?;
        let (wanted, name, function) = &self.code.checks[check as usize];
        let call =
            self.callers.last().map_or(crate::Span::NOWHERE, |caller| self.code.span(caller.resume.saturating_sub(1)));
        let value = self.get(register.into());
        if let (Wanted::Sheet(kind, _), Value::Text(sheet)) = (wanted, value) {
            let id = self.sheets.named(sheet, *kind, self.registers()[0].as_sheet()).map_err(|fault| fault.at(call))?;
            self.set(register, Value::Sheet(id));
            return Ok(());
        }
        let routine = self.code.function(*function).name.clone().unwrap_or_default();
        let found = self.sheets.describe(value);
        Err(Fault::mismatch(&[value], || format!("`{name}` of `{routine}` must be {wanted}, but this is {found}."))
            .maybe_hint(matches!(value, Value::Formula(_)).then(|| "To roll it, put `roll(…)` round it.".into()))
            .at(call))
    }
}

pub(crate) fn not_random(table: &crate::table::Table) -> Fault {
    match &table.draw {
        Draw::Unclear(why) => Fault::from(why.clone()),
        _ => Fault::new(format!("The table {} has no die, so it cannot be rolled.", table.title)).hint(format!(
            "Look a row up, as in `{}[…]`, or head its first column with a die, such as `d6`.",
            crate::names::snake_case(&table.title)
        )),
    }
}

fn key_text(key: &Value) -> Result<Text, Fault> {
    match key {
        Value::Text(text) => Ok(text.clone()),
        other => key_text(&Value::checked_text(&other.to_string())?),
    }
}

#[inline]
fn part_of<'v>(container: &'v Value, key: &Value) -> Result<&'v Value, Fault> {
    match container {
        Value::List(list) => Ok(&list[place_in(list, key)?]),
        Value::Record(record) => part_of_record(record, key),
        other => Err(no_parts(other, key)),
    }
}

#[inline]
fn part_of_record<'v>(record: &'v Record, key: &Value) -> Result<&'v Value, Fault> {
    key.require_known()?;
    record.shape().find(key).map(|place| &record.values()[place]).ok_or_else(|| {
        let names = record.shape().names().iter().map(Text::as_str);
        let (owner, part) = match record.shape().table_title() {
            Some(title) => (format!("The table {title}"), "column"),
            None => ("This record".to_owned(), "field"),
        };
        let hint = did_you_mean(&key.to_string(), names.clone())
            .unwrap_or_else(|| format!("It has {}.", listed(names, "and")));
        Fault::new(format!("{owner} has no {part} `{key}`.")).hint(hint)
    })
}

#[inline]
fn place_in(list: &[Value], place: &Value) -> Result<usize, Fault> {
    match place {
        Value::Int(place) if (1..=list.len() as i64).contains(place) => Ok(*place as usize - 1),
        Value::Int(place) => Err(Fault::new(format!("A list of {} has no item {place}.", list.len()))
            .maybe_hint((*place == 0).then(|| "Lists count from 1.".to_owned()))),
        other => Err(Fault::expected("a whole number, as it is a place in a list", other)),
    }
}

#[cold]
fn no_parts(container: &Value, key: &Value) -> Fault {
    let hint = matches!(container, Value::Table(_)).then(|| "Pick a row first, with `roll(…)` or `[…]`.".to_owned());
    Fault::mismatch(&[container], || format!("There is no `{key}` in {}.", container.describe())).maybe_hint(hint)
}
