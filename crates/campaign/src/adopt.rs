//! Changing the rules that a campaign runs on.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use houserule_rules::names::listed;
use houserule_rules::{Diagnostic, FileText, Goal, Rulebook, Text, World};

use crate::campaign::Campaign;
use crate::carry::{Carried, Carrying};
use crate::entry::{By, Entry, EntryId, Kind};
use crate::error::{Error, Result};
use crate::setup::{Arrangement, Edition};
use crate::state::State;
use crate::store;
use crate::writer::{Draft, Openness, Writer};

/// What adopting a rulebook would do.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Preview {
    /// The books' text and settings are those that the campaign runs already.
    pub is_unchanged: bool,
    /// Sentences: files and settings that differ, what befalls stored values, and scheduled calls that will fail.
    pub notes: Vec<String>,
    /// Fields that were secret and no longer are. With any here, adopting needs [`Unveil::Confirmed`].
    pub unveiled: Vec<Text>,
}

/// Whether the referee has agreed to show players the fields in [`Preview::unveiled`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unveil {
    Refuse,
    Confirmed,
}

/// Refuses a book with errors. Those in the tables of plain notes stop only their own rolls, so they are given back as sentences.
pub(crate) fn require_sound(book: &Rulebook) -> Result<Vec<String>> {
    if book.has_errors() {
        return Err(Error::rules(&book.faults, book, ""));
    }
    let is_in_notes =
        |fault: &Diagnostic| book.sources.file(fault.span.file).is_some_and(|file| !file.text.contains("```rule"));
    let (in_notes, in_rules): (Vec<_>, Vec<_>) =
        book.faults_without_running().into_iter().filter(Diagnostic::is_error).partition(is_in_notes);
    if !in_rules.is_empty() {
        return Err(Error::rules(&in_rules, book, ""));
    }
    let place =
        |fault: &Diagnostic| book.sources.locate(fault.span).map(|place| format!("{place}: ")).unwrap_or_default();
    Ok(in_notes.iter().take(10).map(|fault| format!("{}{}", place(fault), fault.message)).collect())
}

impl Campaign {
    /// Runs the campaign on another rulebook from now on, and carries the sheets over. Load it with the settings of
    /// [`State::book`] to keep the switches as they are. A book with errors changes nothing.
    pub fn adopt(&self, by: &By, book: impl Into<Arc<Rulebook>>, unveil: Unveil) -> Result<Entry> {
        let book = book.into();
        self.rule(by, |writer| writer.adopt(book, "Adopted new rules".to_owned(), unveil))
    }

    /// Sets switches and options of the stored books, as `--set NAME=VALUE` does.
    pub fn set_switches(&self, by: &By, settings: &[(String, String)], unveil: Unveil) -> Result<Entry> {
        self.rule(by, |writer| {
            let book = Arc::new(writer.state.book_with(settings));
            let title =
                format!("Set {}", listed(settings.iter().map(|(name, value)| format!("{name} = {value}")), "and"));
            writer.adopt(book, title, unveil)
        })
    }
}

impl State {
    /// The stored books under other settings.
    pub fn book_with(&self, settings: &[(String, String)]) -> Rulebook {
        self.book.with_settings(&self.book.settings_with(settings))
    }

    /// What [`Campaign::adopt`] would do, or the errors that would stop it.
    pub fn preview(&self, book: &Rulebook) -> Result<Preview> {
        let faults_in_notes = require_sound(book)?;
        let carried =
            Carrying::new(&self.book, book, World::clone(&self.world)).carry(self.world.sheets.keys().copied());
        let mut preview = self.preview_of(book, &carried);
        preview.notes.extend(faults_in_notes);
        Ok(preview)
    }

    fn preview_of(&self, book: &Rulebook, carried: &Carried) -> Preview {
        let mut notes = differences(&self.book, book);
        let is_unchanged = notes.is_empty();
        notes.extend(carried.notes());
        let world = self.world.after(&carried.changes);
        let mut tried = BTreeSet::new();
        for event in world.schedule.iter().filter(|event| tried.insert(&event.action)) {
            let goal = Goal::Call { name: &event.action, arguments: &event.arguments };
            if let Some(fault) = book.compile(goal, &world).err().and_then(|faults| faults.into_iter().next()) {
                let call = self.describe(event);
                notes.push(format!("The clock will stop at the scheduled {call}, to fix or skip. {}", fault.message));
            }
        }
        let is_in_play = |kind: &Text| world.sheets.values().any(|sheet| sheet.kind == *kind);
        let unveiled = self.unveiled(book).filter(|((kind, _), _)| is_in_play(kind)).map(|(_, field)| field);
        Preview { is_unchanged, notes, unveiled: unveiled.collect::<BTreeSet<_>>().into_iter().collect() }
    }

    /// Each secret that `book` makes public, with the field's name there. Secrets are remembered while their field
    /// is away, so removing one and bringing it back is no way round the question.
    fn unveiled<'a>(&'a self, book: &'a Rulebook) -> impl Iterator<Item = (&'a (Text, Text), Text)> {
        self.setup.edition.secrets.iter().filter_map(|secret @ (kind, name)| {
            let mut public = book.fields_of(kind).iter().filter(|field| !field.is_secret);
            Some((secret, public.find(|field| field.name == *name || field.was.contains(name))?.name.clone()))
        })
    }
}

fn differences(old: &Rulebook, new: &Rulebook) -> Vec<String> {
    fn files(book: &Rulebook) -> BTreeMap<(&str, &str), &FileText> {
        let files = book.shelf.books.iter().flat_map(|book| book.files.iter().map(move |file| (book, file)));
        // The same file may be reached by another path.
        files.map(|(book, file)| ((book.name.as_str(), tail(&file.path, &book.name)), file)).collect()
    }
    let (before, after) = (files(old), files(new));
    let mut notes = Vec::new();
    for (key, file) in &after {
        match before.get(key) {
            None => notes.push(format!("{} is new.", file.path)),
            Some(was) if was.text != file.text => notes.push(format!("{} has changed.", file.path)),
            Some(_) => {}
        }
    }
    notes.extend(
        before.iter().filter(|(key, _)| !after.contains_key(key)).map(|(_, file)| format!("{} is gone.", file.path)),
    );
    let texts = |book: &Rulebook| -> Vec<Arc<str>> {
        book.shelf.books.iter().flat_map(|book| &book.files).map(|file| file.text.clone()).collect()
    };
    if notes.is_empty() && texts(old) != texts(new) {
        notes.push(format!("The books are now {}.", listed(new.books.iter().map(|book| &book.name), "and")));
    }
    let set = new.settings.iter().filter(|setting| !old.settings.contains(setting));
    notes.extend(set.map(|(name, value)| format!("`{name}` is set to {value}.")));
    let dropped = old.settings.iter().filter(|(name, _)| new.settings.iter().all(|(other, _)| other != name));
    notes.extend(dropped.map(|(name, _)| format!("`{name}` is left to the books.")));
    notes
}

/// A file's path within its book's folder, or its bare name.
fn tail<'a>(path: &'a str, book: &str) -> &'a str {
    let within = path.rsplit_once(&format!("{book}/")).map(|(_, within)| within);
    within.or_else(|| path.rsplit(['/', '\\']).next()).unwrap_or(path)
}

impl Writer<'_> {
    /// The first entry of a campaign.
    pub fn begin(&mut self) -> Result<EntryId> {
        let book = self.state.book.clone();
        let names = book.books.iter().filter(|book| book.is_named).map(|book| &book.name);
        let carried = self.carried_over(&book)?;
        let notes = names.map(|name| format!("It is played by {name}.")).collect();
        self.record_edition(book, "The campaign began".to_owned(), carried, notes)
    }

    fn adopt(&mut self, book: Arc<Rulebook>, title: String, unveil: Unveil) -> Result<EntryId> {
        require_sound(&book)?;
        let carried = self.carried_over(&book)?;
        let Preview { is_unchanged, mut notes, unveiled } = self.state.preview_of(&book, &carried);
        if is_unchanged && book.shelf == self.state.book.shelf {
            return Err(Error::refused("The campaign is already played by these rules."));
        }
        if !unveiled.is_empty() {
            let fields = listed(unveiled.iter().map(|field| format!("`{field}`")), "and");
            if unveil == Unveil::Refuse {
                return Err(Error::refused(format!(
                    "These rules would show players {fields}, which they could not see before. Confirm that, or mark it `secret` again."
                )));
            }
            notes.push(format!("Players now see {fields}."));
        }
        self.record_edition(book, title, carried, notes)
    }

    fn carried_over(&self, book: &Rulebook) -> Result<Carried> {
        let State { book: old, world, .. } = &*self.state;
        Ok(Carrying::new(old, book, World::clone(world)).rolling()?.carry(world.sheets.keys().copied()))
    }

    fn record_edition(
        &mut self,
        book: Arc<Rulebook>,
        title: String,
        carried: Carried,
        notes: Vec<String>,
    ) -> Result<EntryId> {
        let mut secrets = self.state.setup.edition.secrets.clone();
        for (secret, _) in self.state.unveiled(&book) {
            secrets.remove(secret);
        }
        for kind in &book.kinds {
            let secret = kind.fields.iter().filter(|field| field.is_secret);
            secrets.extend(secret.map(|field| (kind.name.clone(), field.name.clone())));
        }
        let edition =
            Edition { shelf: store::save_shelf(self.sql, &book.shelf)?, settings: book.settings.clone(), secrets };
        // A switch's name can give away what is in a book.
        let shown = if self.state.head == 0 { title.clone() } else { "The rules changed".to_owned() };
        let mut draft = Draft::new(Kind::Rules, title, Openness::Title(shown));
        (draft.account.dice, draft.workings.effects) = (carried.dice, notes);
        Arc::make_mut(&mut self.state).book = book;
        self.append(draft.changing(carried.changes).arranging(Arrangement::Adopted(edition)))
    }
}
