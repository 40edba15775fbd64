//! What people type into forms and at prompts, as values.

use super::Question;
use crate::book::Rulebook;
use crate::code::Wanted;
use crate::formula::Formula;
use crate::machine::only_sheet;
use crate::names::{listed, snake_case};
use crate::source::{FileId, Span};
use crate::syntax::{self, Expr, ExprKind, TypeName};
use crate::value::{Record, SheetId, Value};
use crate::world::World;

impl TypeName {
    /// What to read typed text as, when it is to stand in for this value.
    pub fn like(value: &Value) -> TypeName {
        match value {
            Value::Int(_) | Value::Big(_) => TypeName::Number,
            Value::Text(_) => TypeName::Text,
            Value::Bool(_) => TypeName::YesNo,
            Value::Formula(_) => TypeName::Formula,
            Value::Record(_) => TypeName::Record,
            Value::List(_) => TypeName::List(Box::new(TypeName::Any)),
            _ => TypeName::Any,
        }
    }
}

impl Rulebook {
    /// Whether a value may be kept in a field or passed to a parameter of this type.
    pub fn fits(&self, value: &Value, kind: &TypeName, world: &World) -> bool {
        Wanted::of(kind, self).admits(value, &|id, wanted| {
            world
                .sheets
                .get(&id)
                .and_then(|sheet| self.kind_named(&sheet.kind))
                .is_none_or(|kind| self.extends(kind, wanted))
        })
    }

    /// What a person typed into a form or at a prompt, as a value of this type (`Any` for a blank's answer). Text stays text, and nothing is run.
    /// A sheet goes by its name, or by its number as in `12`, `#12` or `sheet(12)`.
    pub fn read_input(&self, typed: &str, kind: &TypeName, world: &World) -> Result<Value, String> {
        let trimmed = typed.trim();
        let value = match kind {
            TypeName::Text => return Value::checked_text(trimmed).map_err(|fault| fault.to_string()),
            TypeName::List(item) => return self.read_list(trimmed, item, world),
            TypeName::Record if trimmed.is_empty() => Some(Record::default().into()),
            _ if trimmed.is_empty() || trimmed.eq_ignore_ascii_case("none") => Some(Value::None),
            TypeName::Number => read_number(trimmed),
            TypeName::YesNo => read_yes_or_no(trimmed),
            TypeName::Formula => read_formula(trimmed),
            TypeName::Record => read_literal(trimmed)
                .or_else(|| read_literal(&format!("{{{trimmed}}}")))
                .filter(|value| value.as_record().is_some()),
            TypeName::Sheet(_) => return self.read_sheet(trimmed, kind, world),
            TypeName::Any => read_number(trimmed)
                .or_else(|| read_literal(trimmed))
                .or_else(|| read_formula(trimmed))
                .or_else(|| Value::checked_text(trimmed).ok()),
        };
        value.ok_or_else(|| {
            format!("This must be {}, but it is {}.", Wanted::of(kind, self), Value::from(trimmed).quoted())
        })
    }

    fn read_list(&self, typed: &str, item: &TypeName, world: &World) -> Result<Value, String> {
        if let Some(list) = read_literal(typed)
            .filter(|list| list.as_list().is_some_and(|items| items.iter().all(|each| self.fits(each, item, world))))
        {
            return Ok(list);
        }
        let bare = typed.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(typed);
        let pieces = bare.split([',', '\n']).filter(|piece| !piece.trim().is_empty());
        let items = pieces.map(|piece| self.read_input(piece, item, world)).collect::<Result<_, _>>()?;
        Value::list(items).checked().map_err(|fault| fault.to_string())
    }

    fn read_sheet(&self, typed: &str, kind: &TypeName, world: &World) -> Result<Value, String> {
        let mut bearers = numbered(typed)
            .filter(|id| world.sheets.contains_key(id))
            .map_or_else(|| world.named(typed), |id| vec![id]);
        let is_known = !bearers.is_empty();
        bearers.retain(|id| self.fits(&Value::Sheet(*id), kind, world));
        if is_known && bearers.is_empty() {
            return Err(format!("{typed} is not {}.", Wanted::of(kind, self)));
        }
        only_sheet(typed, &bearers).map(Value::Sheet).map_err(|fault| fault.to_string())
    }

    /// A person's answer to a question: one of its choices (by its words), or a value of the default's kind.
    pub fn read_answer(&self, typed: &str, question: &Question, world: &World) -> Result<Value, String> {
        let typed = typed.trim();
        if let (Some(default), "") = (&question.default, typed) {
            return Ok(default.clone());
        }
        if question.choices.is_empty() {
            let kind = match &question.default {
                Some(Value::Sheet(_)) => {
                    return numbered(typed)
                        .map_or_else(|| only_sheet(typed, &world.named(typed)), Ok)
                        .map(Value::Sheet)
                        .map_err(|why| why.to_string());
                }
                None if typed.is_empty() => return Err("This needs an answer. Write `none` for nothing.".to_owned()),
                default => default.as_ref().map_or(TypeName::Any, TypeName::like),
            };
            return self.read_input(typed, &kind, world);
        }
        let words = |choice: &Value| world.show(choice);
        let tests: [&dyn Fn(&Value) -> bool; 3] = [
            &|choice| words(choice) == typed,
            &|choice| {
                read_number(typed).or_else(|| read_yes_or_no(typed)).as_ref() == Some(choice)
                    || numbered(typed).map(Value::Sheet).as_ref() == Some(choice)
            },
            &|choice| !choice.is_number() && snake_case(&words(choice)) == snake_case(typed),
        ];
        let offered = || question.choices.iter().chain(&question.default);
        let chosen = tests.iter().find_map(|test| offered().find(|choice| test(choice)));
        chosen
            .cloned()
            .ok_or_else(|| format!("The answer must be {}.", listed(question.choices.iter().map(words), "or")))
    }
}

fn numbered(typed: &str) -> Option<SheetId> {
    let digits = typed.strip_prefix("sheet(").and_then(|rest| rest.strip_suffix(')')).unwrap_or(typed);
    digits.trim_start_matches('#').parse().ok().map(SheetId)
}

fn read_number(typed: &str) -> Option<Value> {
    crate::table::read_number(typed).or_else(|| read_literal(typed).filter(Value::is_number))
}

fn read_yes_or_no(typed: &str) -> Option<Value> {
    match typed.to_lowercase().as_str() {
        "y" | "yes" | "true" | "on" => Some(true.into()),
        "n" | "no" | "false" | "off" => Some(false.into()),
        _ => None,
    }
}

fn read_formula(typed: &str) -> Option<Value> {
    Formula::read(typed).ok().map(Formula::into_value)
}

/// A value as the language writes it, with nothing to run.
fn read_literal(typed: &str) -> Option<Value> {
    fn literal(expr: &Expr) -> Option<Value> {
        match &expr.kind {
            ExprKind::Literal(value) => Some(value.clone()),
            ExprKind::List(items) => items.iter().map(literal).collect::<Option<_>>().map(Value::list),
            ExprKind::Record(fields) => fields
                .iter()
                .map(|(name, value)| Some((name.text.clone(), literal(value)?)))
                .collect::<Option<Record>>()
                .map(Value::from),
            _ => None,
        }
    }
    literal(&syntax::parse_expression(typed, Span::new(FileId::TYPED, 0..typed.len()), &mut Vec::new()).ok()?)
}
