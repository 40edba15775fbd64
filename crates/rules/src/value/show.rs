//! Values as words.

use std::fmt::{self, Write};

use super::{SheetId, Value};

/// As it reads in a sentence. A sheet shows as its number; [`Value::show`] can name it.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, &|id| format!("sheet {}", id.0), true)
    }
}

impl Value {
    /// As it reads in a sentence, with sheets under the names that `name_of` gives.
    pub fn show(&self, name_of: &dyn Fn(SheetId) -> String) -> String {
        let mut text = String::new();
        self.append_to(&mut text, name_of);
        text
    }

    /// The start of [`Value::show`], which stops at the first piece that passes so many bytes.
    pub(crate) fn show_start(&self, bytes: usize, name_of: &dyn Fn(SheetId) -> String) -> String {
        struct Start(String, usize);
        impl Write for Start {
            fn write_str(&mut self, piece: &str) -> fmt::Result {
                self.0.push_str(&piece[..piece.ceil_char_boundary(self.1 + 1)]);
                if self.0.len() > self.1 { Err(fmt::Error) } else { Ok(()) }
            }
        }
        let mut start = Start(String::new(), bytes);
        let _ = self.write(&mut start, name_of, true);
        start.0
    }

    pub(crate) fn append_to(&self, text: &mut String, name_of: &dyn Fn(SheetId) -> String) {
        // Writing to a string cannot fail.
        let _ = self.write(text, name_of, true);
    }

    fn write(&self, out: &mut impl Write, name_of: &dyn Fn(SheetId) -> String, outermost: bool) -> fmt::Result {
        match self {
            Value::None => out.write_str("none"),
            Value::Bool(yes) => out.write_str(if *yes { "yes" } else { "no" }),
            Value::Int(number) => write!(out, "{number}"),
            Value::Big(number) => write!(out, "{number}"),
            Value::Text(text) => out.write_str(text),
            Value::Sheet(id) => out.write_str(&name_of(*id)),
            Value::Formula(formula) => write!(out, "{formula}"),
            Value::Table(table) => out.write_str(&table.name),
            Value::Blank(_) | Value::Unsettled(_) => out.write_str("?"),
            Value::Record(row) if row.values().len() == 1 && row.shape().table_title().is_some() => {
                row.values()[0].write(out, name_of, outermost)
            }
            Value::List(_) | Value::Record(_) => {
                let names = self.as_record().map(|record| record.shape().names());
                let bracketed = !outermost || self.parts().is_empty();
                let (open, close) = if !bracketed {
                    ("", "")
                } else if names.is_some() {
                    ("{", "}")
                } else {
                    ("[", "]")
                };
                out.write_str(open)?;
                for (index, part) in self.parts().iter().enumerate() {
                    out.write_str(if index == 0 { "" } else { ", " })?;
                    if let Some(names) = names {
                        write!(out, "{}: ", names[index])?;
                    }
                    part.write(out, name_of, false)?;
                }
                out.write_str(close)
            }
        }
    }

    /// As it would be written in a rule: text in quotes, lists in brackets. Cut short when long.
    pub fn quoted(&self) -> String {
        const LONGEST: usize = 120;
        let joined = |parts: &mut dyn Iterator<Item = String>| parts.take(LONGEST).collect::<Vec<_>>().join(", ");
        let mut text = match self {
            Value::Text(text) => format!("\"{text}\""),
            Value::List(list) => format!("[{}]", joined(&mut list.iter().map(Value::quoted))),
            Value::Record(record) => format!(
                "{{{}}}",
                joined(&mut record.fields().map(|(name, value)| format!("{name}: {}", value.quoted())))
            ),
            other => other.to_string(),
        };
        if text.len() > LONGEST {
            text.truncate(text.floor_char_boundary(LONGEST));
            text.push('…');
        }
        text
    }

    /// For messages: `the number 3`, `a list`.
    pub fn describe(&self) -> String {
        match self {
            Value::None => "none".to_owned(),
            Value::Bool(_) => format!("the answer {self}"),
            Value::Int(_) | Value::Big(_) => format!("the number {}", self.quoted()),
            Value::Text(_) => format!("the text {}", self.quoted()),
            Value::List(_) => "a list".to_owned(),
            Value::Record(record) => {
                record.shape().table_title().map_or_else(|| "a record".to_owned(), |title| format!("a row of {title}"))
            }
            Value::Sheet(_) => "a sheet".to_owned(),
            Value::Formula(_) => format!("the unrolled formula {}", self.quoted()),
            Value::Table(table) => format!("the table `{}`", table.name),
            Value::Blank(_) | Value::Unsettled(_) => "a blank".to_owned(),
        }
    }
}
