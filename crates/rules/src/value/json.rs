//! Values as JSON: a plain form for scripts, and a lossless one for storage.

use dashu_ratio::RBig;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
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
#[derive(Serialize)]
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
        deserializer.deserialize_any(ValueReader)
    }
}

/// Reads [`Stored`] directly: trying its untagged forms in turn makes a long campaign slow to open.
struct ValueReader;

impl<'de> Visitor<'de> for ValueReader {
    type Value = Value;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a value of the rule language")
    }

    fn visit_unit<E: Error>(self) -> Result<Value, E> {
        Ok(Value::None)
    }

    fn visit_bool<E: Error>(self, yes: bool) -> Result<Value, E> {
        Ok(Value::Bool(yes))
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Int(number))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Value, E> {
        number.try_into().map(Value::Int).map_err(E::custom)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
        Ok(Value::text(text))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Value, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items)).map(Value::list)
    }

    fn visit_map<A: MapAccess<'de>>(self, tagged: A) -> Result<Value, A::Error> {
        Ok(match Tagged::deserialize(MapAccessDeserializer::new(tagged))? {
            Tagged::Number(digits) => {
                let (above, below) = digits.split_once('/').unwrap_or((&digits, "1"));
                let below: dashu_int::UBig = below.parse().map_err(A::Error::custom)?;
                if below.is_zero() {
                    return Err(A::Error::custom("a fraction over zero"));
                }
                RBig::from_parts(above.parse().map_err(A::Error::custom)?, below).into()
            }
            Tagged::Sheet(id) => Value::Sheet(id),
            Tagged::Record(fields) => Record::from_iter(fields).into(),
            Tagged::Formula(text) => Formula::parse(&text).map_err(A::Error::custom)?.into_value(),
            Tagged::Blank(what) => Blank::new(what).into(),
        })
    }
}
