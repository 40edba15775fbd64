//! `houserule list`

use houserule::rules::Rulebook;
use houserule::rules::book::{BookId, Def, DefBody, DefId, SectionId, Switch};
use houserule::rules::names::listed;
use houserule::rules::table::Draw;
use serde::Serialize;

use super::books::BooksOrCampaign;
use super::failure::Done;
use super::output::{BOLD, DIM, Output, PLAIN, counted, shortened};

/// A longer list says how to narrow it.
const SCREENFUL: usize = 40;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    books: BooksOrCampaign,
    #[command(flatten)]
    filter: Filter,
    /// List the sections, tags and options that --set can change
    #[arg(long)]
    switches: bool,
    /// Print one JSON object for each
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct Filter {
    /// Only names that hold this word, from any book in the stack
    word: Option<String>,
    /// Take in the books beneath those named
    #[arg(long)]
    all: bool,
    /// Only what can be done at the table: the actions in force, from any book in the stack
    #[arg(long)]
    actions: bool,
}

impl Filter {
    /// For a prompt: the names that hold a word or, with none, the usual list.
    pub fn typed(word: &str, actions: bool) -> Filter {
        Filter {
            word: Some(word.to_owned()).filter(|word| !word.is_empty()),
            all: false,
            actions: actions && word.is_empty(),
        }
    }

    pub fn takes(&self, book: &Rulebook, home: Option<BookId>, name: &str) -> bool {
        match &self.word {
            Some(word) => name.to_lowercase().contains(&houserule::rules::names::snake_case(word)),
            None => {
                self.all || self.actions || book.books.len() == 1 || home.is_none_or(|home| book.book(home).is_named)
            }
        }
    }
}

#[derive(Serialize)]
struct Listed<'a> {
    name: &'a str,
    kind: &'static str,
    die: Option<String>,
    line: Option<usize>,
    file: Option<String>,
    book: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reading: Option<&'a str>,
    #[serde(skip_serializing_if = "str::is_empty")]
    description: &'a str,
    on: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    why_off: Option<&'a str>,
}

pub fn run(args: Args, out: &mut Output) -> Done {
    let book = args.books.scene_for("")?.book;
    if args.switches {
        super::switches::print(&book, &args.filter, args.json, out)
    } else {
        definitions(&book, &args.filter, args.json, out)
    }
}

fn die_of(def: &Def) -> Option<String> {
    match &def.body {
        DefBody::Table(table) if let Draw::Die(die) = &table.draw => Some(die.to_string()),
        _ => None,
    }
}

pub fn definitions(book: &Rulebook, filter: &Filter, json: bool, out: &mut Output) -> Done {
    let is_offered = |id: DefId, def: &Def| {
        matches!(&def.body, DefBody::Routine { routine, is_helper: false, .. } if routine.is_action)
            && book.in_force(id) == Some(id)
    };
    let defs = book.each_def().filter(|(id, def)| !filter.actions || is_offered(*id, def));
    let mut defs = defs.map(|(_, def)| def).filter(|def| filter.takes(book, Some(def.book), &def.name));
    if json {
        return defs.try_for_each(|def| {
            let (file, line) = book.sources.locate(def.span).map(|place| (place.file, place.line)).unzip();
            out.json(&Listed {
                name: &def.name,
                kind: def.body.noun(),
                die: die_of(def),
                line,
                file,
                book: &book.book(def.book).name,
                reading: if let DefBody::Table(table) = &def.body { Some(&table.reading) } else { None },
                description: &def.description,
                on: def.off.is_none(),
                why_off: def.off.as_deref(),
            })
        });
    }
    let defs: Vec<&Def> = defs.collect();
    match &filter.word {
        Some(word) if defs.is_empty() => {
            out.line(format!("No name holds `{word}`. A book is named with -b, and `show` finds a row."))
        }
        None if defs.is_empty() => out.line("There are no tables or rules to list."),
        _ if filter.actions => by_chapter(book, defs, out),
        _ => by_file(book, &defs, out),
    }
}

fn by_file(book: &Rulebook, defs: &[&Def], out: &mut Output) -> Done {
    for (index, file) in defs.chunk_by(|a, b| a.span.file == b.span.file).enumerate() {
        let path = book.sources.file(file[0].span.file).map_or("", |file| &file.path);
        out.styled(BOLD, format!("{}{path}", if index == 0 { "" } else { "\n" }))?;
        let row = |def: &&Def| vec![format!("  {}", def.body.noun()), signature(def), summary(book, def)];
        out.columns(&[(DIM, false), (PLAIN, false), (DIM, false)], &file.iter().map(row).collect::<Vec<_>>())?;
    }
    if defs.len() > SCREENFUL {
        out.line("\n`list --actions` gives only what can be done at the table, and `show NAME` prints one of these.")?;
    }
    Ok(())
}

/// An action stands where it was first defined, so that a replaced `attack` is still with the rest of combat.
fn by_chapter(book: &Rulebook, mut actions: Vec<&Def>, out: &mut Output) -> Done {
    let home = |def: &Def| book.layers(def).last().map_or(def.section, |first| first.section);
    actions.sort_by_key(|def| home(def));
    for (index, group) in actions.chunk_by(|a, b| chapter(book, home(a)) == chapter(book, home(b))).enumerate() {
        let title = &book.written(chapter(book, home(group[0]))).title;
        out.styled(BOLD, format!("{}{title}", if index == 0 { "" } else { "\n" }))?;
        let row = |def: &&Def| vec![format!("  {}", signature(def)), meaning(book, def)];
        out.columns(&[(PLAIN, false), (DIM, false)], &group.iter().map(row).collect::<Vec<_>>())?;
    }
    Ok(())
}

/// The `##` heading that a section is or stands under, or else the nearest that is higher.
pub fn chapter(book: &Rulebook, section: SectionId) -> SectionId {
    book.enclosing(section).find(|id| book.written(*id).level <= 2).unwrap_or(section)
}

fn signature(def: &Def) -> String {
    match &def.body {
        DefBody::Routine { routine, .. } => {
            let names: Vec<&str> = routine.parameters.iter().map(|parameter| parameter.name.text.as_str()).collect();
            format!("{}({})", def.name, names.join(", "))
        }
        DefBody::Option { value, .. } => format!("{} = {}", def.name, Switch::spelt(value)),
        _ => def.name.to_string(),
    }
}

fn summary(book: &Rulebook, def: &Def) -> String {
    match def.beneath.map(|id| &book.book(book.def(id).book).name).filter(|_| def.off.is_none()) {
        Some(beneath) => format!("(over {beneath}) {}", meaning(book, def)).trim_end().into(),
        None => meaning(book, def),
    }
}

fn meaning(book: &Rulebook, def: &Def) -> String {
    match (&def.off, &def.body) {
        (Some(why), _) => format!("Off. {why}"),
        (_, DefBody::Table(table)) => {
            let reading = table.reading.trim_start_matches("rolled").trim_start_matches(", ");
            let fault = table.faults.iter().any(|fault| fault.is_error()).then_some("has an error: see `check`");
            let fault = fault.or_else(|| (!table.slips().is_empty()).then_some("has a slip: see `check`"));
            let parts = [
                &die_of(def).unwrap_or_default(),
                &counted(table.rows.len(), "row"),
                reading,
                fault.unwrap_or_default(),
            ];
            parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ")
        }
        (_, DefBody::Option { choices: Some(choices), .. }) => listed(choices.iter().map(Switch::spelt), "or"),
        _ => {
            let described = book.layers(def).find(|def| !def.description.is_empty());
            described.map(|def| shortened(&def.description, 70)).unwrap_or_default()
        }
    }
}
