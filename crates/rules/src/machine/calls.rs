//! Entering and leaving calls, and skipping those whose result is remembered.

use super::{Driver, Machine, Sight, too_deep};
use crate::code::{FunctionId, Pc, Reg};
use crate::fault::Fault;
use crate::limits;
use crate::value::Value;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Caller {
    pub resume: Pc,
    pub base: usize,
    pub result: Reg,
}

/// How to make a call whose arguments are on top of the stack.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub function: FunctionId,
    pub arguments: usize,
    pub result: Reg,
    pub resume: Pc,
    pub is_tail: bool,
}

/// A running call whose result will be remembered if nothing but its arguments bears on it.
pub(super) struct Watched {
    function: FunctionId,
    arguments: Vec<Value>,
    /// The callers, steps and contacts that there were once it had begun.
    depth: usize,
    steps: u64,
    contacts: u64,
}

impl Machine<'_> {
    #[inline]
    pub(super) fn entry(&self, function: FunctionId, arguments: usize, result: Reg) -> Entry {
        Entry { function, arguments, result, resume: self.pc + 1, is_tail: false }
    }

    /// Gives whether the call is done already, with its result in place.
    #[inline]
    pub(super) fn recall(&mut self, entry: Entry) -> bool {
        let function = self.code.function(entry.function);
        if !self.remembers || entry.is_tail || function.is_random || function.is_action {
            return false;
        }
        let start = self.stack.len() - entry.arguments;
        let known = match (&self.viewed, &self.stack[start..]) {
            (Some(viewed), [Value::Sheet(id)]) => {
                self.sheets.note_contact();
                viewed.get(&(entry.function, *id)).cloned()
            }
            (_, arguments) if function.memory.is_worthwhile() => function.memory.recall(arguments),
            _ => return false,
        };
        let Some((result, steps)) = known else {
            let (arguments, depth, contacts) =
                (self.stack[start..].to_vec(), self.callers.len() + 1, self.sheets.contacts.get());
            self.watched.push(Watched { function: entry.function, arguments, depth, steps: self.steps, contacts });
            return false;
        };
        // The steps still count, so that limits do not depend on what ran before.
        self.steps += steps;
        self.stack.truncate(start);
        self.set(entry.result, result);
        true
    }

    #[cold]
    fn remember(&mut self, result: &Value) {
        let Some(call) = self.watched.pop() else { return };
        if let (Some(viewed), [Value::Sheet(id)]) = (&mut self.viewed, &call.arguments[..]) {
            if !self.sheets.base.touched_secret.get() {
                viewed.insert((call.function, *id), (result.clone(), self.steps - call.steps));
            }
            return;
        }
        let steps = (self.sheets.contacts.get() == call.contacts).then(|| self.steps - call.steps);
        self.code.function(call.function).memory.keep(call.arguments, result, steps);
    }

    #[inline]
    pub(super) fn enter<D: Driver>(&mut self, driver: &mut D, entry: Entry) -> Result<(), Fault> {
        self.check_steps()?;
        let Entry { function, arguments, result, resume, is_tail } = entry;
        let start = self.stack.len() - arguments;
        if is_tail {
            self.stack.drain(self.base..start);
        } else {
            if self.callers.len() >= limits::CALL_DEPTH {
                return Err(too_deep());
            }
            self.callers.push(Caller { resume, base: self.base, result });
            self.base = start;
        }
        let callee = self.code.function(function);
        self.stack.resize_with(self.base + callee.registers as usize, || Value::Int(0));
        if D::IS_WATCHED {
            driver.observe(Sight::Call { function, from: self.pc, is_tail }, self);
        }
        self.pc = callee.ops.start;
        Ok(())
    }

    /// Gives the value back if there is no caller to take it.
    #[inline]
    pub(super) fn leave<D: Driver>(&mut self, driver: &mut D, value: Value) -> Option<Value> {
        if D::IS_WATCHED {
            driver.observe(Sight::Return(&value), self);
        }
        if self.watched.last().is_some_and(|call| call.depth == self.callers.len()) {
            self.remember(&value);
        }
        let Some(result) = self.abandon_call() else { return Some(value) };
        self.set(result, value);
        None
    }

    /// Goes back to the caller, and gives the register that awaits the result.
    #[inline]
    pub fn abandon_call(&mut self) -> Option<Reg> {
        let caller = self.callers.pop()?;
        self.stack.truncate(self.base);
        (self.pc, self.base) = (caller.resume, caller.base);
        Some(caller.result)
    }
}
