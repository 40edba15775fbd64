//! "What did my house rules change?"

mod rows;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use houserule_rules::book::{Def, DefBody, DefId, Field, Meaning, Switch, SwitchKind};
use houserule_rules::names::{as_words, counted};
use houserule_rules::table::Draw;
use houserule_rules::{Effort, Goal, Odds, OddsRequest, Progress, Rulebook, World};
use maud::{Markup, html};

use crate::compare::{Comparison, Mistake, RuleSet};

/// Odds are a sidelight here, so none may take long.
const STATES_TO_SOLVE: usize = 5_000;
/// A result with more fields is a whole sheet, whose odds say little.
const MOST_FIELDS: usize = 8;

#[derive(Debug, Default)]
pub struct Changes {
    pub changed: Vec<Change>,
    /// What only one side has: each noun, with the names.
    pub added: Vec<(&'static str, Vec<String>)>,
    pub removed: Vec<(&'static str, Vec<String>)>,
}

#[derive(Debug)]
pub struct Change {
    /// `switch`, `table`, `rule`, `action`, `constant` or `field`.
    pub noun: &'static str,
    pub name: String,
    /// Where the new version is written.
    pub place: Option<String>,
    /// Empty for a rule that reads the same, but uses something that changed.
    pub differences: Vec<Difference>,
    /// Before and after, where they differ.
    pub odds: Option<Comparison>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Difference {
    /// A row's key. Empty for code.
    pub part: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// The books without the top one, and without the settings given to them.
pub fn beneath(book: &Rulebook) -> Result<RuleSet, Mistake> {
    let lower = book.shelf.books.iter().take(book.top().0 as usize).skip(1);
    let ids: Vec<String> = lower.map(|text| text.id.clone()).collect();
    RuleSet::of(Arc::new(Rulebook::load(&book.shelf, &ids, &[]))).sound()
}

impl Changes {
    /// `goes_on` is asked now and then whether the odds are still wanted.
    pub fn between(before: &Rulebook, after: &Rulebook, goes_on: &(dyn Fn() -> bool + Sync)) -> Changes {
        let mut changes = Changes { changed: switches(before, after), ..Changes::default() };
        let (old, new) = (standing(before), standing(after));
        let counterpart = |book: &Rulebook, def: &Def| match book.resolve(&def.name, book.top()) {
            Meaning::Def(id) if book.def(id).body.noun() == def.body.noun() => Some(id),
            _ => None,
        };
        for def in old.iter().map(|id| before.def(*id)).filter(|def| counterpart(after, def).is_none()) {
            list(&mut changes.removed, def.body.noun(), name_of(def));
        }
        for id in new {
            let def = after.def(id);
            match counterpart(before, def) {
                Some(earlier) => changes.changed.extend(definition([(before, earlier), (after, id)], goes_on)),
                None => list(&mut changes.added, def.body.noun(), name_of(def)),
            }
        }
        changes.add_fields(before, after);
        changes
            .changed
            .sort_by_key(|change| (change.differences.is_empty(), !matches!(change.noun, "switch" | "table")));
        changes
    }

    pub fn is_empty(&self) -> bool {
        self.changed.is_empty() && self.added.is_empty() && self.removed.is_empty()
    }

    /// Each is told under the first kind of sheet that has it so.
    fn add_fields(&mut self, before: &Rulebook, after: &Rulebook) {
        let mut told = BTreeSet::new();
        for kind in &after.kinds {
            let Some(earlier) = before.kind_named(&kind.name).map(|id| before.kind(id)) else { continue };
            let name = |field: &Field| format!("{}.{}", kind.name, field.name);
            for field in earlier.fields.iter().filter(|old| kind.fields.iter().all(|new| new.name != old.name)) {
                if told.insert((Some(field.span), None)) {
                    list(&mut self.removed, "field", name(field));
                }
            }
            for field in &kind.fields {
                let old = earlier.fields.iter().find(|old| old.name == field.name);
                if !told.insert((old.map(|old| old.span), Some(field.span))) {
                    continue;
                }
                let Some(old) = old else {
                    list(&mut self.added, "field", name(field));
                    continue;
                };
                let differences = Vec::from_iter(code_difference(&field_code(before, old), &field_code(after, field)));
                if !differences.is_empty() {
                    let place = after.sources.locate(field.span).map(|place| place.to_string());
                    self.changed.push(Change { noun: "field", name: name(field), place, differences, odds: None });
                }
            }
        }
    }

    pub fn html(&self) -> Markup {
        let lists = [("New", &self.added), ("No longer in play", &self.removed)];
        html! {
            @if self.is_empty() { p.aside { "No table, rule or field differs." } }
            @for change in &self.changed { (change.html()) }
            @for (heading, groups) in lists.into_iter().filter(|(_, groups)| !groups.is_empty()) {
                section.change {
                    h3 { (heading) }
                    @for (noun, names) in groups { p { b { (counted(names.len(), noun)) ": " } (names.join(", ")) } }
                }
            }
        }
    }
}

impl Change {
    /// `Table Reactions`
    pub fn title(&self) -> String {
        format!("{} {}", as_words(self.noun), self.name)
    }

    pub fn is_code(&self) -> bool {
        !matches!(self.noun, "table" | "switch")
    }

    fn html(&self) -> Markup {
        html! {
            section.change {
                h3 { (self.title()) @if let Some(place) = &self.place { " " small { (place) } } }
                @if self.differences.is_empty() { p.aside { "It reads the same, but uses something that changed." } }
                @else if self.is_code() {
                    @for Difference { before, after, .. } in &self.differences {
                        @for (label, code) in [("Before", before), ("After", after)] { pre data-label=(label) { code { (code.as_deref().unwrap_or_default()) } } }
                    }
                } @else {
                    div.scrolls { table {
                        thead { tr { td {} th scope="col" { "Before" } th scope="col" { "After" } } }
                        tbody {
                            @for Difference { part, before, after } in &self.differences {
                                tr { th scope="row" { (part) } @for side in [before, after] { td { (side.as_deref().unwrap_or("(no such row)")) } } }
                            }
                        }
                    } }
                }
                @if let Some(odds) = &self.odds { (odds.html(false)) }
            }
        }
    }
}

fn list(groups: &mut Vec<(&'static str, Vec<String>)>, noun: &'static str, name: String) {
    match groups.iter_mut().find(|(known, _)| *known == noun) {
        Some((_, names)) => names.push(name),
        None => groups.push((noun, vec![name])),
    }
}

/// What the top book's names mean, in the order written.
fn standing(book: &Rulebook) -> BTreeSet<DefId> {
    let meanings = book.names(book.top()).into_iter().map(|name| book.resolve(name, book.top()));
    meanings.filter_map(|meaning| if let Meaning::Def(id) = meaning { Some(id) } else { None }).collect()
}

fn name_of(def: &Def) -> String {
    if let DefBody::Table(table) = &def.body { table.title.to_string() } else { def.name.to_string() }
}

/// A section that only follows the one above it is left out.
fn switches(before: &Rulebook, after: &Rulebook) -> Vec<Change> {
    let key = |book: &Rulebook, switch: &Switch| match switch.kind {
        SwitchKind::Section { id, .. } => (book.section(id).book.0, book.section(id).name.to_string()),
        _ => (u32::MAX, switch.name.clone()),
    };
    let old: HashMap<_, _> = before.switches().into_iter().map(|switch| (key(before, &switch), switch.value)).collect();
    let mut flipped = BTreeSet::new();
    let change = |switch: Switch| {
        let was = old.get(&key(after, &switch)).filter(|was| **was != switch.value)?;
        if let SwitchKind::Section { id, .. } = switch.kind {
            flipped.insert(id);
            after.section(id).parent.is_none_or(|parent| !flipped.contains(&parent)).then_some(())?;
        }
        let (before, after) = (Some(Switch::spelt(was)), Some(Switch::spelt(&switch.value)));
        let differences = vec![Difference { part: switch.title, before, after }];
        Some(Change { noun: "switch", name: switch.name, place: None, differences, odds: None })
    };
    after.switches().into_iter().filter_map(change).collect()
}

fn definition(sides: [(&Rulebook, DefId); 2], goes_on: &(dyn Fn() -> bool + Sync)) -> Option<Change> {
    let [old, new] = sides.map(|(book, id)| book.def(id));
    let differences = match (&old.body, &new.body) {
        (DefBody::Table(old), DefBody::Table(new)) => rows::between(old, new),
        (DefBody::Sheet(_) | DefBody::Option { .. }, _) => return None,
        _ => {
            let [old, new] = sides.map(|(book, id)| {
                book.layers(book.def(id)).map(|def| book.sources.excerpt(def.span, "")).collect::<Vec<_>>()
            });
            Vec::from_iter(code_difference(&old, &new))
        }
    };
    let name = name_of(new);
    let is_worth_solving = !differences.is_empty() || new.body.noun() == "rule";
    let odds = is_worth_solving.then(|| {
        let (old, new) = (quick_odds(sides[0], goes_on)?, quick_odds(sides[1], goes_on)?);
        let is_same = old.outcome_count() == new.outcome_count()
            && old
                .outcomes()
                .zip(new.outcomes())
                .all(|(a, b)| a.0 == b.0 && a.1 * new.denominator() == b.1 * old.denominator());
        // Two certain results say no more than the changed code does.
        let is_plain = old.outcome_count() == 1 && new.outcome_count() == 1 && !differences.is_empty();
        (!is_same && !is_plain).then(|| Comparison::of(&name, vec![("Before".into(), old), ("After".into(), new)]))
    });
    let odds = odds.flatten();
    let place = sides[1].0.sources.locate(new.span).map(|place| place.to_string());
    (!differences.is_empty() || odds.is_some()).then(|| Change {
        noun: new.body.noun(),
        name,
        place,
        differences,
        odds,
    })
}

/// Exact odds, if it needs no arguments and they come at once.
fn quick_odds((book, id): (&Rulebook, DefId), goes_on: &(dyn Fn() -> bool + Sync)) -> Option<Odds> {
    let def = book.def(id);
    let goal = match &def.body {
        DefBody::Table(table) if matches!(table.draw, Draw::Die(_)) => Goal::Table(id),
        DefBody::Routine { routine, .. } if routine.parameters.iter().all(|parameter| parameter.default.is_some()) => {
            Goal::Call { name: &def.name, arguments: &[] }
        }
        _ => return None,
    };
    let progress = |progress| matches!(progress, Progress::Solving { states: ..STATES_TO_SOLVE }) && goes_on();
    let request = OddsRequest { effort: Effort::Exact, seed: 0, for_player: true, progress: Some(&progress) };
    let odds = book.compile(goal, &World::default()).ok()?.odds(&request).ok()?;
    let is_plain = odds.outcomes().next().is_some_and(|(first, _)| first.parts().len() <= MOST_FIELDS);
    is_plain.then_some(odds)
}

/// A field's declarations, topmost first.
fn field_code<'a>(book: &'a Rulebook, field: &Field) -> Vec<&'a str> {
    let layers = std::iter::successors(Some(field), |field| field.beneath.as_deref());
    layers.map(|field| book.sources.excerpt(field.span, "")).collect()
}

/// The topmost layers that differ in more than spacing. Each side comes topmost first.
fn code_difference(old: &[&str], new: &[&str]) -> Option<Difference> {
    let (old, new) = old.iter().zip(new).find(|(old, new)| old.split_whitespace().ne(new.split_whitespace()))?;
    Some(Difference { part: String::new(), before: Some(old.to_string()), after: Some(new.to_string()) })
}
