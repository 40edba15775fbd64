//! The arguments of a primitive, each read as the kind of value that it must be.

use crate::code::Operand;
use crate::fault::Fault;
use crate::value::{SheetId, Value};

#[derive(Clone, Copy)]
pub(crate) struct Arguments<'a> {
    operands: &'a [Operand],
    constants: &'a [Value],
    registers: &'a [Value],
}

impl<'a> Arguments<'a> {
    pub fn new(operands: &'a [Operand], constants: &'a [Value], registers: &'a [Value]) -> Arguments<'a> {
        Arguments { operands, constants, registers }
    }

    #[inline]
    pub fn get(self, index: usize) -> &'a Value {
        let operand = self.operands[index];
        &(if operand.register().is_some() { self.registers } else { self.constants })[operand.index()]
    }

    pub fn iter(self) -> impl ExactSizeIterator<Item = &'a Value> {
        (0..self.operands.len()).map(move |index| self.get(index))
    }

    pub(super) fn list(self, index: usize) -> Result<&'a [Value], Fault> {
        self.get(index).as_list().ok_or_else(|| Fault::expected("a list", self.get(index)))
    }

    pub(super) fn text(self, index: usize) -> Result<&'a str, Fault> {
        self.get(index).as_text().ok_or_else(|| Fault::expected("text", self.get(index)))
    }

    pub(super) fn whole(self, index: usize) -> Result<i64, Fault> {
        match self.get(index) {
            Value::Int(number) => Ok(*number),
            Value::Big(number) if number.is_int() => Err(Fault::limit("A count of more than 2^63")),
            fraction @ Value::Big(_) => {
                Err(Fault::expected("a whole number", fraction).hint("Round it with `floor(…)` or `ceil(…)`."))
            }
            other => Err(Fault::expected("a whole number", other)),
        }
    }

    pub(super) fn count(self, index: usize) -> Result<usize, Fault> {
        let number = self.whole(index)?;
        usize::try_from(number).map_err(|_| Fault::new(format!("A count cannot be less than 0, but this is {number}.")))
    }

    pub(super) fn sheet(self, index: usize) -> Result<SheetId, Fault> {
        self.get(index).as_sheet().ok_or_else(|| Fault::expected("a sheet", self.get(index)))
    }
}
