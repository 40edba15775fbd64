//! The primitives that their arguments alone decide, which the compiler can also work out.

use dashu_ratio::RBig;

use super::Arguments;
use crate::code::{Code, Primitive};
use crate::dice::{Die, Term};
use crate::fault::Fault;
use crate::formula::Formula;
use crate::value::{Arithmetic, Comparison, Record, Value, Work};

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
                Formula::read(text).map_err(|why| Fault::new(why.to_string()))?.into_value()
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

pub(super) fn names_of(record: &Record) -> Value {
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
