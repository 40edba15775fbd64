//! Applying a primitive and counting its steps, and the primitives that look at the world or change it.

use std::sync::Arc;

use super::pure::{apply_pure, names_of};
use super::{Arguments, Machine};
use crate::code::{Operands, Primitive, Wanted};
use crate::fault::Fault;
use crate::value::{Comparison, SheetId, Value, Work};

impl Machine<'_> {
    pub(super) fn apply(&mut self, primitive: Primitive, operands: Operands) -> Result<Value, Fault> {
        self.charge(self.steps_to_read(primitive, self.arguments(operands)))?;
        let (arguments, mut work) = (self.arguments(operands), Work::default());
        let value = match primitive {
            _ if primitive.is_pure() => apply_pure(self.code, primitive, arguments, &mut work)?,
            Primitive::Make(kind) => Value::Sheet(self.sheets.make(kind)?),
            Primitive::Remove => self.sheets.remove(arguments.sheet(0)?).map(|()| Value::None)?,
            Primitive::Schedule | Primitive::Cancel => {
                let delay = (primitive == Primitive::Schedule).then(|| arguments.get(2));
                let time = delay.map(|delay| self.sheets.time_after(delay)).transpose()?;
                let (action, arguments) = (arguments.get(0).clone(), arguments.get(1).clone());
                self.sheets.reschedule(action, arguments, time).map(|()| Value::None)?
            }
            Primitive::Deadline => {
                let deadline = self.sheets.time_after(arguments.get(0))?;
                self.events = 0;
                deadline.into()
            }
            Primitive::Remember(function) => {
                let value = arguments.get(0).clone();
                self.constants.insert(function, value.clone());
                value
            }
            _ => self.look(primitive, arguments)?,
        };
        let is_shared = matches!(primitive, Primitive::Items | Primitive::Keys)
            && matches!(self.arguments(operands).get(0), Value::List(_) | Value::Table(_));
        self.charge(work.take() as usize + if is_shared { 0 } else { value.bulk().0 })?;
        Ok(value)
    }

    fn steps_to_read(&self, primitive: Primitive, arguments: Arguments<'_>) -> usize {
        let effort = |index: usize| arguments.get(index).effort();
        let all = || arguments.iter().map(Value::effort).sum::<usize>();
        match primitive {
            Primitive::Len if arguments.get(0).as_text().is_some() => effort(0),
            Primitive::Len | Primitive::Items | Primitive::Keys | Primitive::Known => 0,
            // These count their own work.
            Primitive::Sum => 0,
            Primitive::Lacks => effort(1) - 1,
            Primitive::Is(check) => self.code.checks[check as usize].0.steps_to_check(arguments.get(0)),
            Primitive::In => match arguments.get(1) {
                Value::List(list) => (effort(0) - 1) * list.len() + all(),
                Value::Text(_) => all(),
                _ => effort(0) - 1,
            },
            Primitive::All(_) => self.sheets.ids().count(),
            // Each name is spelt out to be compared.
            Primitive::SheetNamed => 16 * self.sheets.ids().count() + all(),
            Primitive::Schedule | Primitive::Cancel | Primitive::Remove => self.sheets.schedule().len() + all(),
            _ => all(),
        }
    }

    /// The primitives that look at the world and change nothing.
    fn look(&self, primitive: Primitive, arguments: Arguments<'_>) -> Result<Value, Fault> {
        let sheets = &self.sheets;
        let first = || arguments.get(0);
        Ok(match primitive {
            Primitive::Text => self.joined(arguments.iter(), "")?,
            Primitive::Join => self.joined(arguments.list(0)?.iter(), arguments.text(1)?)?,
            Primitive::In => self.contains(arguments.get(1), first())?.into(),
            Primitive::Keys => match first() {
                Value::Record(record) => names_of(record),
                Value::Table(table) => self.code.tables[table.index as usize].keys.clone(),
                Value::Sheet(id) if let Some(kind) = sheets.kind_of(*id) => {
                    let slots = &self.code.layout.kind(kind).slots;
                    Value::list(slots.iter().map(|slot| Value::Text(slot.field.name.clone())).collect())
                }
                other => return Err(Fault::expected("a record, a table or a sheet", other)),
            },
            Primitive::Lacks => (first().as_record().is_some() && !self.contains(first(), arguments.get(1))?).into(),
            Primitive::Is(check) => {
                let (wanted, ..) = &self.code.checks[check as usize];
                let is = match (wanted, first()) {
                    (_, Value::None | Value::Blank(_)) => false,
                    (Wanted::Formula, value) => matches!(value, Value::Formula(_)),
                    (_, value) => wanted.admits(value, &|id, kind| sheets.is_of_kind(id, kind) == Some(true)),
                };
                is.into()
            }
            Primitive::Exists => (*first() != Value::None && sheets.kind_of(arguments.sheet(0)?).is_some()).into(),
            Primitive::All(kind) => Value::list(
                sheets.ids().filter(|id| sheets.is_of_kind(*id, kind) == Some(true)).map(Value::Sheet).collect(),
            ),
            Primitive::Holds(field) => sheets.holds(arguments.sheet(0)?, field).into(),
            Primitive::SheetNamed => Value::Sheet(match first() {
                Value::Int(number) => (u32::try_from(*number).ok().map(SheetId))
                    .filter(|id| sheets.kind_of(*id).is_some())
                    .ok_or_else(|| Fault::new(format!("There is no sheet {number}.")))?,
                _ => sheets.named(arguments.text(0)?, None, None)?,
            }),
            _ => sheets.now().into(),
        })
    }

    fn joined<'v>(&self, pieces: impl Iterator<Item = &'v Value>, between: &str) -> Result<Value, Fault> {
        let mut text = String::with_capacity(64);
        for (index, piece) in pieces.enumerate() {
            text.push_str(if index == 0 { "" } else { between });
            match piece {
                Value::Text(words) => text.push_str(words),
                other => {
                    other.require_all_known()?;
                    other.append_to(&mut text, &|id| self.sheets.name_of(id));
                }
            }
            if text.len() > crate::limits::TEXT_BYTES {
                break;
            }
        }
        Value::checked_text(&text)
    }

    fn contains(&self, container: &Value, item: &Value) -> Result<bool, Fault> {
        if let Value::List(list) = container {
            for candidate in Arc::as_ref(list).iter() {
                if Comparison::Equal.apply(item, candidate)? {
                    return Ok(true);
                }
            }
            return Ok(false);
        }
        if let Value::Table(table) = container {
            return Ok(self.code.tables[table.index as usize].find(item)?.is_some());
        }
        item.require_known()?;
        match (container, item) {
            (Value::Record(record), key) => Ok(record.shape().find(key).is_some()),
            (Value::Text(text), Value::Text(part)) => Ok(text.contains(part.as_str())),
            (Value::Text(_), other) => Err(Fault::expected("text to look for", other)),
            (Value::None, _) => Ok(false),
            (Value::Sheet(id), key) => {
                let field = key.as_text().and_then(|name| self.code.layout.ids.get(name));
                let kind = self.sheets.kind_of(*id).map(|kind| self.code.layout.kind(kind));
                Ok(kind.zip(field).is_some_and(|(kind, field)| kind.place(*field).is_some()))
            }
            (other, _) => Err(Fault::expected("a list, text, a record or a table to look in", other)),
        }
    }
}
