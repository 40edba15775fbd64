//! Finding the table or sheet that a name on the command line means.

use houserule::rules::book::{DefBody, DefId, Meaning};
use houserule::rules::names::{counted, did_you_mean, listed, snake_case};
use houserule::rules::{Rulebook, SheetId, Text, World};
use houserule_pages::sheet::characters;

use super::failure::{Done, Failure};

/// A table's heading, or any definition's name.
pub fn meaning(book: &Rulebook, typed: &str) -> Meaning {
    match book.table_by_heading(typed) {
        Meaning::Unknown => book.resolve(&snake_case(typed), book.top()),
        known => known,
    }
}

pub fn several_tables(typed: &str, names: &[Text]) -> Failure {
    Failure::new(format!("Several tables are called `{typed}`. Name one: {}.", listed(names, "or")))
}

pub fn table_named(book: &Rulebook, name: &str) -> Done<DefId> {
    Err(Failure::new(match meaning(book, name) {
        Meaning::Def(id) if matches!(book.def(id).body, DefBody::Table(_)) => return Ok(id),
        Meaning::Off(why) => format!("`{name}` is switched off. {why}"),
        Meaning::Ambiguous(names) => return Err(several_tables(name, &names)),
        _ => {
            let hint = did_you_mean(&snake_case(name), book.names(book.top()));
            format!(
                "There is no table called `{name}`. {}",
                hint.as_deref().unwrap_or("`houserule list` shows them all.")
            )
        }
    }))
}

pub fn find_sheet(world: &World, typed: &str) -> Done<SheetId> {
    let numbered =
        typed.trim().trim_start_matches('#').parse().ok().map(SheetId).filter(|id| world.sheets.contains_key(id));
    match &world.named(typed)[..] {
        _ if let Some(id) = numbered => Ok(id),
        [id] => Ok(*id),
        [] if typed.eq_ignore_ascii_case("world") => Ok(SheetId::WORLD),
        [] => {
            let names: Vec<String> = world.sheets.keys().map(|id| world.name_of(*id)).collect();
            let hint = did_you_mean(typed, names.iter().map(String::as_str));
            let hint = hint.unwrap_or_else(|| "`houserule campaign show` lists them.".to_owned());
            Err(Failure::new(format!("No sheet is called {typed}. {hint}")))
        }
        several => {
            let described = several.iter().map(|id| {
                let holder = world.sheets[id].fields.get("holder").and_then(|holder| holder.as_sheet());
                holder.map_or(id.0.to_string(), |holder| format!("{} ({}'s)", id.0, world.name_of(holder)))
            });
            let count = counted(several.len(), "sheet");
            Err(Failure::new(format!("{count} are called {typed}. Give its number: {}.", listed(described, "or"))))
        }
    }
}

/// Those named, or else every character.
pub fn chosen_sheets(book: &Rulebook, world: &World, names: &[String]) -> Done<Vec<SheetId>> {
    if !names.is_empty() {
        return names.iter().map(|name| find_sheet(world, name)).collect();
    }
    let all = characters(book, world);
    if all.is_empty() { Err(Failure::new("This campaign has no characters yet.")) } else { Ok(all) }
}
