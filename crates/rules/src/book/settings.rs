//! Applying `set` lines and typed settings to the switches.

use rustc_hash::FxHashMap;

use super::switches::Target;
use super::{BookId, DefBody, Rulebook, SectionId, Switch};
use crate::diagnostic::Diagnostic;
use crate::names::listed;
use crate::source::Span;
use crate::syntax::{self, Expr, Name, Setting};
use crate::value::Value;

/// A `set` in a section that is off does nothing, so settings are applied again until they settle.
const MOST_ROUNDS: usize = 64;

struct Accepted {
    target: Target,
    value: Value,
    /// The section that must be on for it to count.
    needs: Option<SectionId>,
    span: Span,
}

/// The choice that a value means, or the value itself if it is of the usual value's kind.
fn accept(value: &Value, usual: &Value, choices: Option<&[Value]>) -> Result<Value, String> {
    let is_like = |other: &Value| std::mem::discriminant(value) == std::mem::discriminant(other);
    match (choices, usual) {
        (Some(choices), _) => {
            let spelt = |value| Switch::spelt(value).to_lowercase();
            let chosen = choices
                .iter()
                .find(|choice| *choice == value)
                .or(choices.iter().find(|choice| spelt(choice) == spelt(value)));
            chosen.cloned().ok_or_else(|| format!("Choose {}.", listed(choices.iter().map(Value::quoted), "or")))
        }
        _ if is_like(usual) || *usual == Value::None => Ok(value.clone()),
        (_, Value::Int(_) | Value::Big(_) | Value::Formula(_)) if value.is_number() => Ok(value.clone()),
        (_, Value::Bool(_)) => Err("It is either `on` or `off`.".into()),
        _ => Err(format!("It takes a value like {}.", usual.quoted())),
    }
}

/// What may be meant by a value typed with no quotes, the likeliest first.
fn readings(typed: &str) -> impl Iterator<Item = Value> {
    let constant = |text: &str| syntax::parse_expression(text, Span::NOWHERE, &mut Vec::new()).ok()?.constant().ok();
    let formula = crate::Formula::parse(typed).ok().map(crate::Formula::into_value);
    constant(typed).or_else(|| constant(&typed.to_lowercase())).or(formula).into_iter().chain([Value::text(typed)])
}

impl Rulebook {
    pub(super) fn declare_option(&mut self, name: &Name, choices: Option<&[Expr]>, default: &Expr) -> DefBody {
        let read = || {
            let choices: Option<Vec<Value>> =
                choices.map(|choices| choices.iter().map(Expr::constant).collect()).transpose()?;
            let usual = default.constant()?;
            let value = accept(&usual, &usual, choices.as_deref()).map_err(|hint| {
                Diagnostic::error(default.span, format!("This is not one of the choices of `{}`.", name.text))
                    .hint(hint)
            })?;
            Ok(DefBody::Option { value, choices })
        };
        read().unwrap_or_else(|fault| {
            self.faults.push(fault);
            DefBody::Option { value: Value::None, choices: None }
        })
    }

    pub(super) fn apply_settings(
        &mut self,
        written: &[(&Setting, SectionId)],
        typed: &[(String, String)],
        overrides: &[(&Setting, BookId)],
    ) {
        let in_book = |setting: &Setting, book, within| {
            self.accepted(&setting.name.text, [setting.value.clone()], book, within, setting.name.span)
        };
        let written =
            written.iter().map(|(setting, section)| in_book(setting, self.section(*section).book, Some(*section)));
        let typed = typed
            .iter()
            .map(|(name, value)| self.accepted(name.trim(), readings(value.trim()), self.top(), None, Span::NOWHERE));
        let overrides = overrides.iter().map(|(setting, book)| in_book(setting, *book, None));
        let mut settings = Vec::new();
        for setting in written.chain(typed).chain(overrides).collect::<Vec<_>>() {
            self.faults.extend(setting.map(|setting| settings.push(setting)).err());
        }
        self.settle(&settings);
        for (target, value) in &self.switchboard.set {
            if let Target::Option(id) = target
                && let DefBody::Option { value: current, .. } = &mut self.defs[id.0 as usize].body
            {
                *current = value.clone();
            }
        }
    }

    fn accepted(
        &self,
        name: &str,
        readings: impl IntoIterator<Item = Value>,
        from: BookId,
        within: Option<SectionId>,
        span: Span,
    ) -> Result<Accepted, Diagnostic> {
        let target = self.find_switch(name, from, within, span)?;
        let (usual, choices) = match target {
            Target::Option(id) if let DefBody::Option { value, choices } = &self.def(id).body => {
                (value, choices.as_deref())
            }
            _ => (&Value::Bool(true), None),
        };
        let mut refusal = Diagnostic::error(span, format!("`{name}` needs a value."));
        for value in readings {
            match accept(&value, usual, choices) {
                Ok(value) => {
                    // A section may hold the `set` that turns it off, which must go on counting.
                    let is_own =
                        |section| target == Target::Section(section) || self.tags_of(section).any(|tag| tag == target);
                    let needs = within.filter(|within| !self.enclosing(*within).any(is_own));
                    return Ok(Accepted { target, value, needs, span });
                }
                Err(hint) => {
                    refusal =
                        Diagnostic::error(span, format!("`{name}` cannot be set to {}.", value.quoted())).hint(hint)
                }
            }
        }
        Err(refusal)
    }

    fn tags_of(&self, section: SectionId) -> impl Iterator<Item = Target> {
        self.written(section).tags.iter().filter_map(|tag| self.switchboard.tag(tag))
    }

    fn settle(&mut self, settings: &[Accepted]) {
        for round in 0.. {
            let counts = |setting: &&Accepted| setting.needs.is_none_or(|section| self.section(section).is_on);
            let set: FxHashMap<_, _> =
                settings.iter().filter(counts).map(|setting| (setting.target, setting.value.clone())).collect();
            let changed = |setting: &&Accepted| set.get(&setting.target) != self.switchboard.set.get(&setting.target);
            let Some(unsettled) = settings.iter().find(changed) else { return };
            if round == MOST_ROUNDS {
                let fault =
                    Diagnostic::error(unsettled.span, "This setting and another keep switching each other off.");
                return self.faults.push(fault.hint("Move them to a section that stays on."));
            }
            self.switchboard.set = set;
            for id in (0..self.sections.len() as u32).map(SectionId) {
                let is_parent_on = self.section(id).parent.is_none_or(|parent| self.section(parent).is_on);
                self.sections[id.0 as usize].is_on = is_parent_on && self.own_switch_off(id).is_none();
            }
        }
    }

    /// The section's own setting beats its tags'.
    fn own_switch_off(&self, id: SectionId) -> Option<Target> {
        let own = Target::Section(id);
        let is_off = |target: &Target| self.switchboard.is_set_off(*target);
        if self.switchboard.set.contains_key(&own) { Some(own).filter(is_off) } else { self.tags_of(id).find(is_off) }
    }

    /// Why a section is off, as a sentence.
    pub fn section_off(&self, id: SectionId) -> Option<String> {
        if self.section(id).is_on {
            return None;
        }
        let (section, switch) = self.enclosing(id).filter_map(|id| Some((id, self.own_switch_off(id)?))).last()?;
        let name = &self.section(section).name;
        Some(match switch {
            Target::Tag(tag) => {
                format!("The section `{name}` is switched off by its tag [{}].", self.switchboard.tags[tag])
            }
            _ => format!("The section `{name}` is switched off."),
        })
    }
}
