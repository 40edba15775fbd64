//! Character sheets, filled or blank. They are for players' hands, so they hold no secret.

use houserule_rules::book::SectionId;
use houserule_rules::names::with_commas;
use houserule_rules::syntax::TypeName;
use houserule_rules::{FieldView, Goal, Outcome, Rng, Rulebook, SheetId, Value, World};
use maud::{Markup, html};

use crate::Printable;
use crate::book::title;
use crate::words::label;

/// Core's fields that have a place of their own.
const HEADING: [&str; 3] = ["name", "class", "level"];
const VITALS: [&str; 5] = ["hp", "max_hp", "armour_class", "attack_bonus", "speed"];
const PURSE: [&str; 4] = ["gold", "silver", "copper", "load"];
const LEFT_OUT: [&str; 3] = ["status", "spells_spent", "notes"];
const GEAR_LINES: usize = 18;
/// An edit can put a sack inside itself.
const DEEPEST_SACK: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Room {
    Box,
    Line,
    Lines,
}

/// One field as it is printed.
struct Entry {
    name: String,
    /// `None` for core's own.
    section: Option<SectionId>,
    text: String,
    room: Room,
    is_empty: bool,
}

struct Sheet<'a> {
    book: &'a Rulebook,
    entries: Vec<Entry>,
    /// Each thing's depth in sacks, its name, and its notes.
    gear: Vec<(usize, String, String)>,
}

/// Every sheet that is a character, oldest first.
pub fn characters(book: &Rulebook, world: &World) -> Vec<SheetId> {
    world.sheets.iter().filter(|(_, sheet)| book.is_a(&sheet.kind, "character")).map(|(id, _)| *id).collect()
}

/// Each of these characters, on a page of their own, or four to a page at level 0.
pub fn filled(book: &Rulebook, characters: &[(&World, SheetId)]) -> Printable {
    let sheets: Vec<Sheet<'_>> = characters.iter().map(|(world, id)| Sheet::of(book, world, *id)).collect();
    let title = match &sheets[..] {
        [only] => only.text("name").to_owned(),
        _ => format!("{}: characters", title(book, book.top())),
    };
    let (small, whole): (Vec<_>, Vec<_>) = sheets.iter().partition(|sheet| sheet.text("level") == "0");
    let body = html! {
        @for sheet in whole { (sheet.page()) }
        @for four in small.chunks(4) { div.sheet-page.four { @for sheet in four { (sheet.card()) } } }
    };
    Printable { title, class: "sheets", body }
}

/// A page to fill in by hand, or four small sheets for level 0. `None` if these books have no characters.
pub fn blank(book: &Rulebook, is_level_zero: bool) -> Option<Printable> {
    let kind = book.kind(book.kind_named("character")?);
    // A derived field has no type, so a sample shows how much room each needs.
    let (world, arguments) = (World::default(), Vec::from_iter(is_level_zero.then(|| ("level".into(), Value::Int(0)))));
    let program = book.compile(Goal::Call { name: "new_character", arguments: &arguments }, &world);
    let sample = program.ok().map(|program| program.roll(&mut Rng::from_seed(0))).and_then(|run| match run.outcome {
        Outcome::Done(Value::Sheet(id)) => Some((world.after(&run.changes), id)),
        _ => None,
    });
    let mut sheet = match &sample {
        Some((world, id)) => Sheet::of(book, world, *id),
        None => {
            let view = |field: &std::sync::Arc<houserule_rules::book::Field>| FieldView {
                field: field.clone(),
                value: Ok(Value::None),
                is_secret: field.is_secret,
            };
            Sheet { book, entries: entries(book, &world, kind.fields.iter().map(view)), gear: Vec::new() }
        }
    };
    sheet.gear.clear();
    for entry in &mut sheet.entries {
        entry.text.clear();
        entry.is_empty &= is_level_zero;
    }
    let body = if is_level_zero {
        html! { div.sheet-page.four { @for _ in 0..4 { (sheet.card()) } } }
    } else {
        sheet.page()
    };
    Some(Printable { title: format!("{}: character sheet", title(book, book.top())), class: "sheets", body })
}

fn entries(book: &Rulebook, world: &World, views: impl Iterator<Item = FieldView>) -> Vec<Entry> {
    let entry = |view: FieldView| {
        let (field, value) = (&view.field, view.value.unwrap_or_default());
        let text = words(&value, world);
        let is_long = text.chars().count() > 44;
        let room = match (&field.kind, &value) {
            (_, Value::Record(_)) | (Some(TypeName::Record), _) => Room::Lines,
            _ if is_long => Room::Lines,
            (Some(TypeName::Number | TypeName::YesNo), _)
            | (_, Value::Int(_) | Value::Big(_) | Value::Formula(_) | Value::Bool(_)) => Room::Box,
            _ => Room::Line,
        };
        let section = Some(field.section).filter(|id| book.section(*id).book.0 > 0);
        Entry { name: field.name.to_string(), section, is_empty: text.is_empty(), text, room }
    };
    views.filter(|view| !view.is_secret && !view.field.is_helper).map(entry).collect()
}

fn words(value: &Value, world: &World) -> String {
    match value {
        Value::None | Value::Blank(_) => String::new(),
        Value::Int(number) => with_commas(number).replace('-', "−"),
        Value::Big(number) if !number.is_int() => crate::words::fraction(number),
        Value::List(items) => items.iter().map(|item| words(item, world)).collect::<Vec<_>>().join(", "),
        Value::Record(record) => {
            let fields =
                record.fields().map(|(name, value)| format!("{} {}", name.replace('_', " "), words(value, world)));
            fields.collect::<Vec<_>>().join(", ")
        }
        _ => world.show(value),
    }
}

fn add_gear(book: &Rulebook, world: &World, holder: SheetId, depth: usize, gear: &mut Vec<(usize, String, String)>) {
    let field = |id: SheetId, name: &str| {
        book.view_field(world, id, name)
            .filter(|view| !view.is_secret)
            .and_then(|view| view.value.ok())
            .unwrap_or_default()
    };
    for id in field(holder, "items").parts().iter().filter_map(Value::as_sheet) {
        let quantity = Some(field(id, "quantity")).filter(|quantity| *quantity > Value::Int(1));
        let name =
            words(&field(id, "name"), world) + &quantity.map(|quantity| format!(" ×{quantity}")).unwrap_or_default();
        let states =
            ["equipped", "lit"].into_iter().filter(|state| field(id, state) == Value::Bool(true)).map(str::to_owned);
        let notes: Vec<String> =
            [words(&field(id, "damage"), world)].into_iter().chain(states).filter(|note| !note.is_empty()).collect();
        gear.push((depth, name, notes.join(", ")));
        if depth < DEEPEST_SACK {
            add_gear(book, world, id, depth + 1, gear);
        }
    }
}

impl<'a> Sheet<'a> {
    fn of(book: &'a Rulebook, world: &World, id: SheetId) -> Sheet<'a> {
        let mut gear = Vec::new();
        add_gear(book, world, id, 0, &mut gear);
        Sheet { book, entries: entries(book, world, book.view(world, id).into_iter()), gear }
    }

    fn text(&self, name: &str) -> &str {
        self.entries.iter().find(|entry| entry.name == name).map_or("", |entry| &entry.text)
    }

    fn named(&self, names: &[&str]) -> Markup {
        fields(names.iter().filter_map(|name| self.entries.iter().find(|entry| entry.name == *name)))
    }

    /// The fields with no place of their own, under their sections: the fullest of the books' first, and core's last.
    fn groups(&self, is_wanted: impl Fn(&Entry) -> bool) -> Vec<(&str, Vec<&Entry>)> {
        let placed = [&HEADING[..], &VITALS, &PURSE, &LEFT_OUT].concat();
        let mut groups: Vec<(&str, Vec<&Entry>)> = Vec::new();
        for entry in self.entries.iter().filter(|entry| !placed.contains(&&*entry.name) && is_wanted(entry)) {
            let heading = entry.section.map_or("Experience and Lore", |id| &self.book.written(id).title);
            match groups.iter_mut().find(|(known, _)| *known == heading) {
                Some((_, entries)) => entries.push(entry),
                None => groups.push((heading, vec![entry])),
            }
        }
        let boxes = |entries: &[&Entry]| {
            entries.iter().filter(|entry| entry.room == Room::Box && entry.section.is_some()).count()
        };
        groups.sort_by_key(|(_, entries)| boxes(entries) < 5);
        groups
    }

    fn page(&self) -> Markup {
        html! {
            article.sheet-page {
                header { p { (title(self.book, self.book.top())) } div.naming { (self.named(&HEADING)) } }
                div.vital { (self.named(&VITALS)) }
                div.groups {
                    @for (heading, entries) in self.groups(|_| true) { section { h2 { (heading) } (fields(entries.into_iter())) } }
                }
                div.lower {
                    section {
                        h2 { "Belongings" }
                        (self.named(&PURSE))
                        ul.gear {
                            @for (depth, name, notes) in &self.gear { li { span { ("· ".repeat(*depth)) (name) } small { (notes) } } }
                            @for _ in self.gear.len()..GEAR_LINES.max(self.gear.len().next_multiple_of(2)) { li {} }
                        }
                    }
                    section.notes { h2 { "Notes" } p { (self.text("notes")) } }
                }
            }
        }
    }

    /// A quarter of a page has no room for headings, nor for what a beginner lacks.
    fn card(&self) -> Markup {
        let groups = self.groups(|entry| !entry.is_empty && !["share", "next_level_xp"].contains(&&*entry.name));
        let gear: Vec<String> = self
            .gear
            .iter()
            .map(|(_, name, notes)| if notes.is_empty() { name.clone() } else { format!("{name} ({notes})") })
            .collect();
        let gear = Entry {
            name: "belongings".into(),
            section: None,
            text: gear.join(", "),
            room: Room::Lines,
            is_empty: false,
        };
        let purse = self.entries.iter().filter(|entry| PURSE[..3].contains(&&*entry.name));
        html! {
            article.sheet-card {
                header { div.naming { (self.named(&HEADING[..1])) } }
                div.vital { (self.named(&VITALS)) }
                (fields(groups.into_iter().flat_map(|(_, entries)| entries).chain(purse).chain([&gear])))
            }
        }
    }
}

fn fields<'a>(entries: impl Iterator<Item = &'a Entry>) -> Markup {
    let mut entries: Vec<&Entry> = entries.collect();
    let is_heading = entries.first().is_some_and(|first| first.name == "name");
    entries.sort_by_key(|entry| if is_heading { Room::Box } else { entry.room });
    html! {
        dl {
            @for entry in entries {
                @let class = match entry.room { Room::Box => "box", Room::Line => "line", Room::Lines => "lines" };
                div class=(class) { dt { (label(&entry.name)) } dd { (entry.text) } }
            }
        }
    }
}
