//! The rules that an expression is compared under.

use std::sync::Arc;

use houserule_rules::Rulebook;
use houserule_rules::book::Switch;
use houserule_rules::names::is_same_switch;

use super::Mistake;
use crate::book::title;

#[derive(Clone, Debug)]
pub struct RuleSet {
    pub label: String,
    pub book: Arc<Rulebook>,
}

impl RuleSet {
    /// Under its top book's title.
    pub fn of(book: Arc<Rulebook>) -> RuleSet {
        RuleSet { label: title(&book, book.top()), book }
    }

    /// The books with a switch each way: `heavy_loads` for all its choices, or `level_divisor=3,4` for those given.
    pub fn switched(book: &Rulebook, switch: &str) -> Result<Vec<RuleSet>, Mistake> {
        let (name, values) = switch.split_once('=').unwrap_or((switch, ""));
        let name = name.trim();
        let mut values: Vec<String> =
            values.split(',').map(str::trim).filter(|value| !value.is_empty()).map(str::to_owned).collect();
        if values.is_empty() {
            values = match book.switches().into_iter().find(|switch| is_same_switch(&switch.name, name)) {
                Some(Switch { choices, value, .. }) if !matches!(value, houserule_rules::Value::Bool(_)) => {
                    choices.iter().map(Switch::spelt).collect()
                }
                // Setting a name that is no switch gives the best message.
                _ => vec!["off".into(), "on".into()],
            };
        }
        if !(2..=super::query::MOST_SERIES).contains(&values.len()) {
            let most = super::query::MOST_SERIES;
            return Err(Mistake::new(format!("Give from 2 to {most} values to compare, as in `{name}=3,4`.")));
        }
        let set = |value: String| {
            let settings = book.settings_with(&[(name.to_owned(), value.clone())]);
            RuleSet { label: format!("{name} = {value}"), book: Arc::new(book.with_settings(&settings)) }.sound()
        };
        values.into_iter().map(set).collect()
    }

    pub(crate) fn sound(self) -> Result<RuleSet, Mistake> {
        if !self.book.has_errors() {
            return Ok(self);
        }
        Err(Mistake { faults: self.book.faults.clone(), typed: String::new(), book: Some(self.book) })
    }
}
