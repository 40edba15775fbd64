//! Values as JSON: a plain form for scripts, and a lossless one for storage.

use dashu_ratio::RBig;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value as Json;

use super::{Blank, Record, SheetId, Text, Value};
use crate::formula::Formula;

impl Value {
    /// Whole numbers up to 2^53 are numbers; other numbers and formulas are strings; a blank is `"?"`; `sheet` writes the sheets.
    pub fn to_json(&self, sheet: &dyn Fn(SheetId) -> Json) -> Json {
        match self {
            Value::None => Json::Null,
            Value::Bool(yes) => Json::Bool(*yes),
            Value::Int(number) if number.unsigned_abs() <= 1 << 53 => Json::from(*number),
            Value::Sheet(id) => sheet(*id),
            Value::List(list) => list.iter().map(|item| item.to_json(sheet)).collect(),
            Value::Record(record) => {
                record.fields().map(|(name, value)| (name.as_str(), value.to_json(sheet))).collect()
            }
            other => Json::String(other.to_string()),
        }
    }
}

/// Campaign files hold this form, so it can only grow.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Stored {
    None,
    Bool(bool),
    Int(i64),
    Text(Text),
    List(Vec<Value>),
    Tagged(Tagged),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Tagged {
    Number(String),
    Sheet(SheetId),
    Record(Vec<(Text, Value)>),
    Formula(String),
    Blank(String),
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = match self {
            Value::None => Stored::None,
            Value::Bool(yes) => Stored::Bool(*yes),
            Value::Int(number) if number.unsigned_abs() <= 1 << 53 => Stored::Int(*number),
            Value::Int(_) | Value::Big(_) => Stored::Tagged(Tagged::Number(self.to_string())),
            Value::Text(text) => Stored::Text(text.clone()),
            Value::List(list) => Stored::List(list.to_vec()),
            Value::Sheet(id) => Stored::Tagged(Tagged::Sheet(*id)),
            Value::Record(record) => Stored::Tagged(Tagged::Record(
                record.fields().map(|(name, value)| (name.clone(), value.clone())).collect(),
            )),
            Value::Formula(formula) => Stored::Tagged(Tagged::Formula(formula.to_string())),
            Value::Blank(blank) => Stored::Tagged(Tagged::Blank(blank.what.clone())),
            // Neither can be kept on a sheet; a journal shows them as words.
            Value::Table(_) | Value::Unsettled(_) => Stored::Text(self.to_string().into()),
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Value, D::Error> {
        Ok(match Stored::deserialize(deserializer)? {
            Stored::None => Value::None,
            Stored::Bool(yes) => Value::Bool(yes),
            Stored::Int(number) => Value::Int(number),
            Stored::Text(text) => Value::Text(text),
            Stored::List(items) => Value::list(items),
            Stored::Tagged(Tagged::Number(digits)) => {
                let (above, below) = digits.split_once('/').unwrap_or((&digits, "1"));
                let below: dashu_int::UBig = below.parse().map_err(D::Error::custom)?;
                if below.is_zero() {
                    return Err(D::Error::custom("a fraction over zero"));
                }
                RBig::from_parts(above.parse().map_err(D::Error::custom)?, below).into()
            }
            Stored::Tagged(Tagged::Sheet(id)) => Value::Sheet(id),
            Stored::Tagged(Tagged::Record(fields)) => Record::from_iter(fields).into(),
            Stored::Tagged(Tagged::Formula(text)) => Formula::parse(&text).map_err(D::Error::custom)?.into_value(),
            Stored::Tagged(Tagged::Blank(what)) => Blank::new(what).into(),
        })
    }
}
