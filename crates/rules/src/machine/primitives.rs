//! What the primitives do.

use std::sync::Arc;

use dashu_ratio::RBig;

use super::Machine;
use crate::code::{Code, Operand, Operands, Primitive, Wanted};
use crate::dice::{Die, Term};
use crate::fault::Fault;
use crate::formula::Formula;
use crate::value::{Arithmetic, Comparison, Record, SheetId, Value, Work};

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

    fn list(self, index: usize) -> Result<&'a [Value], Fault> {
        self.get(index).as_list().ok_or_else(|| Fault::expected("a list", self.get(index)))
    }

    fn text(self, index: usize) -> Result<&'a str, Fault> {
        self.get(index).as_text().ok_or_else(|| Fault::expected("text", self.get(index)))
    }

    fn whole(self, index: usize) -> Result<i64, Fault> {
        match self.get(index) {
            Value::Int(number) => Ok(*number),
            Value::Big(number) if number.is_int() => Err(Fault::limit("A count of more than 2^63")),
            fraction @ Value::Big(_) => {
                Err(Fault::expected("a whole number", fraction).hint("Round it with `floor(…)` or `ceil(…)`."))
            }
            other => Err(Fault::expected("a whole number", other)),
        }
    }

    fn count(self, index: usize) -> Result<usize, Fault> {
        let number = self.whole(index)?;
        usize::try_from(number).map_err(|_| Fault::new(format!("A count cannot be less than 0, but this is {number}.")))
    }

    fn sheet(self, index: usize) -> Result<SheetId, Fault> {
        self.get(index).as_sheet().ok_or_else(|| Fault::expected("a sheet", self.get(index)))
    }
}

/// For a primitive that [`Primitive::is_pure`].
pub(crate) fn apply_pure(
    code: &Code,
    primitive: Primitive,
    arguments: Arguments<'_>,
    work: &mut Work,
) -> Result<Value, Fault> {
    let first = || arguments.get(0);
    let all = || arguments.iter().cloned().collect();
    let table = |table: &crate::value::TableRef| &code.tables[table.index as usize];
    Ok(match primitive {
        Primitive::List => Value::list(all()).checked()?,
        Primitive::Record(shape) => Value::from(Record::new(code.shapes[shape as usize].clone(), all())).checked()?,
        Primitive::Term(term) => Formula::Dice(computed_term(&code.terms[term as usize], arguments)?).into(),
        Primitive::Formula => match first() {
            Value::Text(text) => {
                work.add(text.len())?;
                let formula = crate::table::range_as_dice(text).map_or_else(|| Formula::parse(text), Ok);
                formula.map_err(|why| Fault::new(why.to_string()))?.into_value()
            }
            formula @ (Value::Formula(_) | Value::Int(_) | Value::Big(_)) => formula.clone(),
            other => return Err(Fault::expected("dice or a number", other)),
        },
        Primitive::Range => Value::range(arguments.whole(0)?, arguments.whole(1)?)?,
        Primitive::InRange => {
            let can_be_in = first().is_number() || first().require_known().is_err();
            let holds = |comparison: Comparison, end: usize| comparison.apply(first(), arguments.get(end));
            (can_be_in && holds(Comparison::AtLeast, 1)? && holds(Comparison::AtMost, 2)?).into()
        }
        Primitive::Items => match first() {
            Value::List(_) => first().clone(),
            Value::Table(source) => table(source).rows.clone(),
            Value::Record(record) => names_of(record),
            other => {
                let hint = other.is_number().then(|| format!("To count, write `1..{other}`."));
                return Err(Fault::expected("a list, a table or a record to go through", other).maybe_hint(hint));
            }
        },
        Primitive::Whole => match arguments.whole(0)? {
            // A loop must be able to count one past its end.
            i64::MAX => return Err(Fault::limit("A count of 2^63 - 1 or more")),
            whole => whole.into(),
        },
        Primitive::Times => {
            crate::value::check_length(arguments.count(0)?)?;
            first().clone()
        }
        Primitive::ChanceDie => chance_die(first())?,
        Primitive::Len => Value::Int(match first() {
            Value::List(_) | Value::Record(_) => first().parts().len(),
            Value::Text(text) => text.chars().count(),
            Value::Table(source) => table(source).table.rows.len(),
            other => return Err(Fault::expected("a list, text, a record or a table", other)),
        } as i64),
        Primitive::Sum => {
            let mut total = Value::None;
            arguments.list(0)?.iter().try_for_each(|item| work.assign(Arithmetic::Add, &mut total, item))?;
            if total == Value::None { Value::Int(0) } else { total }
        }
        Primitive::Min => extreme(Arithmetic::Min, first(), work)?,
        Primitive::Max => extreme(Arithmetic::Max, first(), work)?,
        Primitive::Sides => match first() {
            Value::Formula(formula) if let Some(term) = formula.first_term() => Value::Int(match term.die {
                Die::Sides(sides) => sides.into(),
                Die::Fudge => 3,
                Die::Digits(_) => 6,
            }),
            other => return Err(Fault::expected("unrolled dice, as in `dice(d6)`", other)),
        },
        Primitive::Sort => Value::list(sorted(arguments.list(0)?)?),
        Primitive::Highest => {
            Value::list(sorted(arguments.list(0)?)?.into_iter().rev().take(arguments.count(1)?).collect())
        }
        Primitive::Lowest => Value::list(sorted(arguments.list(0)?)?.into_iter().take(arguments.count(1)?).collect()),
        Primitive::Split => split(first(), arguments.text(1)?)?,
        Primitive::Lower => Value::checked_text(&arguments.text(0)?.to_lowercase())?,
        Primitive::Number => match first() {
            Value::Text(text) => {
                work.add(text.len())?;
                crate::table::read_number(text.trim()).unwrap_or_default()
            }
            other => other.require_known().map(|()| if other.is_number() { other.clone() } else { Value::None })?,
        },
        Primitive::Known => (!matches!(first(), Value::Blank(_))).into(),
        _ => first().require_all_known().map(|()| Value::text(first().quoted()))?,
    })
}

fn names_of(record: &Record) -> Value {
    Value::list(record.shape().names().iter().cloned().map(Value::Text).collect())
}

fn computed_term((pattern, computed): &(Term, Vec<usize>), arguments: Arguments<'_>) -> Result<Term, Fault> {
    // Past any limit, so that the term's own check names it.
    let clamped = |index: usize| Ok::<u32, Fault>(u32::try_from(arguments.count(index)?).unwrap_or(u32::MAX));
    let mut term = Term { count: clamped(0)?, ..pattern.clone() };
    if matches!(term.die, Die::Sides(_)) {
        term.die = Die::Sides(clamped(1)?);
    }
    for (modifier, index) in computed.iter().zip(2..) {
        use crate::dice::Modifier::*;
        match &mut term.modifiers[*modifier] {
            KeepHighest(amount) | KeepLowest(amount) | DropHighest(amount) | DropLowest(amount) => {
                *amount = clamped(index)?
            }
            RerollOnce(test) | Reroll(test) | Count(test) | Explode(_, Some(test)) => {
                test.face = arguments.whole(index)?
            }
            Explode(_, None) => {}
        }
    }
    term.validate().map(|()| term)
}

/// The sides of the die on which a chance is rolled.
fn chance_die(chance: &Value) -> Result<Value, Fault> {
    if let Value::Int(whole @ 2..) = chance {
        return Err(Fault::new(format!("A chance runs from 0 to 1, but this is {whole}."))
            .hint(format!("For a percentage, write `{whole}%`.")));
    }
    let ratio = chance.as_ratio().ok_or_else(|| Fault::expected("a chance, such as `25%` or `1/6`", chance))?;
    let is_percentage = (&ratio * RBig::from(100)).is_int();
    Ok(if is_percentage { Value::Int(100) } else { RBig::from(ratio.denominator().clone()).into() })
}

fn extreme(operator: Arithmetic, of: &Value, work: &mut Work) -> Result<Value, Fault> {
    let word = if operator == Arithmetic::Min { "lowest" } else { "highest" };
    match of {
        Value::List(list) => {
            let (first, rest) =
                list.split_first().ok_or_else(|| Fault::new(format!("An empty list has no {word} item.")))?;
            rest.iter().try_fold(first.clone(), |best, item| work.calculate(operator, &best, item))
        }
        Value::Formula(formula) => {
            let (low, high) = formula.bounds();
            (if operator == Arithmetic::Min { low } else { high })
                .ok_or_else(|| Fault::new(format!("`{formula}` has no {word} total.")))
        }
        number if number.is_number() => Ok(number.clone()),
        other => Err(Fault::expected("a list or a formula", other)),
    }
}

fn sorted(list: &[Value]) -> Result<Vec<Value>, Fault> {
    let mut items = list.to_vec();
    // The total order never fails, so the items are then checked for being comparable.
    items.sort();
    items.windows(2).try_for_each(|pair| pair[0].order(&pair[1]).map(drop))?;
    Ok(items)
}

fn split(whole: &Value, by: &str) -> Result<Value, Fault> {
    let text = match whole {
        Value::None => String::new(),
        Value::Text(_) | Value::Int(_) | Value::Big(_) | Value::Formula(_) => whole.to_string(),
        other => return Err(Fault::expected("text", other)),
    };
    Value::list(text.split(by).map(str::trim).filter(|piece| !piece.is_empty()).map(Value::from).collect()).checked()
}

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
