//! The books' actions and rules, as pages offer them.

use std::sync::Arc;

use houserule_campaign::Actor;
use houserule_pages::words::label;
use houserule_rules::Rulebook;
use houserule_rules::book::{BookId, DefBody, DefId, Meaning, SectionId};
use houserule_rules::syntax::{Parameter, Routine, TypeName};

#[derive(Clone, Debug)]
pub(crate) struct Action {
    pub routine: Arc<Routine>,
    /// The book that its defaults and choices are read in.
    pub home: BookId,
    /// Where it was first defined, which a replacement keeps.
    pub section: SectionId,
    pub description: String,
}

impl Action {
    /// The rule or action that is in force under a definition's name, if that is this definition and this person may run it.
    pub fn of(book: &Rulebook, id: DefId, viewer: Actor) -> Option<Action> {
        let def = book.def(id);
        let DefBody::Routine { routine, for_players, is_helper: false } = &def.body else { return None };
        if !(viewer.is_referee() || *for_players) || !is_in_force(book, id) {
            return None;
        }
        Some(Action {
            routine: routine.clone(),
            home: def.book,
            section: book.layers(def).last().map_or(def.section, |first| first.section),
            description: book
                .layers(def)
                .map(|def| &def.description)
                .find(|words| !words.is_empty())
                .cloned()
                .unwrap_or_default(),
        })
    }

    pub fn named(book: &Rulebook, name: &str, viewer: Actor) -> Option<Action> {
        let Meaning::Def(id) = book.resolve(name, book.top()) else { return None };
        Action::of(book, id, viewer)
    }

    pub fn name(&self) -> &str {
        &self.routine.name.text
    }

    pub fn label(&self) -> String {
        label(self.name())
    }

    pub fn parameters(&self) -> &[Parameter] {
        &self.routine.parameters
    }

    /// Its first parameter and that one's kind, if it cannot run without a sheet there.
    pub fn subject(&self) -> Option<(&Parameter, &str)> {
        let first = self.parameters().first().filter(|first| first.default.is_none())?;
        Some((first, sheet_kind(first)?))
    }
}

pub(crate) fn is_in_force(book: &Rulebook, id: DefId) -> bool {
    matches!(book.resolve(&book.def(id).name, book.top()), Meaning::Def(top) if top == id)
}

pub(crate) fn sheet_kind(parameter: &Parameter) -> Option<&str> {
    match &parameter.kind {
        Some(TypeName::Sheet(kind)) => Some(&kind.text),
        _ => None,
    }
}

pub(crate) fn offered(book: &Rulebook, viewer: Actor) -> Vec<Action> {
    let is_action = |id: &DefId| matches!(&book.def(*id).body, DefBody::Routine { routine, .. } if routine.is_action);
    let defs = (0..book.defs.len() as u32).map(DefId).filter(is_action);
    let mut actions: Vec<Action> = defs.filter_map(|id| Action::of(book, id, viewer)).collect();
    actions.sort_by_key(|action| action.section);
    actions
}
