//! The clock and what is scheduled on it.

use super::overlay::Key;
use super::sheets::Sheets;
use super::{Driver, Entry, Machine, Sight};
use crate::code::Reg;
use crate::fault::Fault;
use crate::limits;
use crate::value::{SheetId, Value};
use crate::world::Event;

fn value_of(event: &Event) -> Value {
    let arguments: crate::value::Record = event.arguments.iter().cloned().collect();
    Value::list(vec![event.at.into(), Value::Text(event.action.clone()), arguments.into()])
}

/// An item of the schedule as a campaign keeps it.
pub(crate) fn event_of(value: &Value) -> Option<Event> {
    let [Value::Int(at), Value::Text(action), Value::Record(arguments)] = value.parts() else { return None };
    let arguments = arguments.fields().map(|(name, value)| (name.clone(), value.clone())).collect();
    Some(Event { at: *at, action: action.clone(), arguments })
}

fn time_of(event: &Value) -> i64 {
    event.parts()[0].as_int().unwrap_or_default()
}

fn sheets_in(event: &Value) -> impl Iterator<Item = SheetId> {
    event.parts()[2].parts().iter().filter_map(Value::as_sheet)
}

impl Sheets<'_> {
    pub fn now(&self) -> i64 {
        self.changed(Key::NOW).and_then(Value::as_int).unwrap_or(self.base.world.now)
    }

    fn move_clock(&mut self, time: i64) {
        if time > self.now() {
            self.change(Key::NOW, Some(time.into()));
        }
    }

    pub(super) fn schedule(&self) -> &[Value] {
        let before = || Value::list(self.base.world.schedule.iter().map(value_of).collect());
        self.changed(Key::SCHEDULE).unwrap_or_else(|| self.base.schedule.get_or_init(before)).parts()
    }

    pub(super) fn time_after(&self, delay: &Value) -> Result<i64, Fault> {
        match delay {
            Value::Int(seconds @ 0..) => {
                self.now().checked_add(*seconds).ok_or_else(|| Fault::limit("A time of more than 2^63 seconds"))
            }
            Value::Int(_) => Err(Fault::new("The clock cannot run backwards.")),
            other => Err(Fault::expected("a whole number of seconds", other)),
        }
    }

    /// Drops any pending call with this action and arguments, and schedules it afresh if there is a time.
    pub(super) fn reschedule(&mut self, action: Value, arguments: Value, time: Option<i64>) -> Result<(), Fault> {
        if arguments.holds_table() {
            return Err(Fault::new("A table cannot be passed to a scheduled action."));
        }
        let call = [action, arguments];
        let mut events: Vec<Value> =
            self.schedule().iter().filter(|event| event.parts()[1..] != call).cloned().collect();
        if let Some(time) = time {
            let place = events.partition_point(|event| time_of(event) <= time);
            events.insert(place, Value::list(std::iter::once(time.into()).chain(call).collect()));
        }
        self.change(Key::SCHEDULE, Some(Value::list(events).checked()?));
        Ok(())
    }

    pub(super) fn drop_events_on(&mut self, id: SheetId) {
        let is_spared = |event: &&Value| sheets_in(event).all(|sheet| sheet != id);
        if !self.schedule().iter().all(|event| is_spared(&event)) {
            let events = self.schedule().iter().filter(is_spared).cloned().collect();
            self.change(Key::SCHEDULE, Some(Value::list(events)));
        }
    }
}

impl Machine<'_> {
    pub(super) fn run_event<D: Driver>(
        &mut self,
        driver: &mut D,
        deadline: Reg,
        to: Reg,
    ) -> Result<Option<Entry>, Fault> {
        let deadline = self.get(deadline.into()).as_int().unwrap_or_default();
        while let Some((event, later)) = self.sheets.schedule().split_first()
            && time_of(event) <= deadline
        {
            let (event, later) = (event.clone(), later.to_vec());
            self.events += 1;
            if self.events > limits::EVENTS_IN_ADVANCE {
                return Err(Fault::limit("Running more than 100,000 scheduled events in one advance"));
            }
            self.charge(later.len())?;
            self.sheets.change(Key::SCHEDULE, Some(Value::list(later)));
            if sheets_in(&event).any(|id| self.sheets.kind_of(id).is_none()) {
                continue;
            }
            self.sheets.move_clock(time_of(&event));
            if D::IS_WATCHED {
                driver.observe(Sight::Event(&event), self);
            }
            return self.call_event(&event, to).map(Some);
        }
        self.sheets.move_clock(deadline);
        Ok(None)
    }

    /// The book may have changed since the call was scheduled, so its arguments go by name.
    fn call_event(&mut self, event: &Value, to: Reg) -> Result<Entry, Fault> {
        let (action, arguments) = (&event.parts()[1], event.parts()[2].as_record());
        let code = self.code;
        let id = code.events.iter().find(|id| code.function(**id).name.as_deref() == action.as_text());
        let id = *id.ok_or_else(|| Fault::new(format!("The scheduled action `{action}` is not in these rules.")))?;
        let (function, start) = (code.function(id), self.stack.len());
        let mut given = 0;
        for (index, (name, has_default)) in function.parameters.iter().enumerate() {
            let value = arguments.and_then(|arguments| arguments.get(name));
            if value.is_none() && !has_default {
                return Err(Fault::new(format!("`{action}` now needs `{name}`, which it was not scheduled with.")));
            }
            given |= i64::from(value.is_some()) << index;
            self.stack.push(value.cloned().unwrap_or_default());
        }
        self.stack.extend(function.has_defaults().then_some(Value::Int(given)));
        Ok(Entry { resume: self.pc, ..self.entry(id, self.stack.len() - start, to) })
    }
}
