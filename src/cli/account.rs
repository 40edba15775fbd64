//! A run's working and result, as a person reads them.

use houserule::rules::names::as_words;
use houserule::rules::{Formula, Line, Rulebook, Said, Value, World};

use super::failure::Done;
use super::output::{BOLD, DIM, Output, PLAIN, counted, shortened};

/// About a screenful.
const LINES_SHOWN: usize = 30;

/// Unless `is_whole`, the deepest steps of a long explanation are left out.
pub fn working(out: &mut Output, lines: &[Line], is_whole: bool) -> Done {
    let mut depths: Vec<u16> = lines.iter().map(|line| line.depth).collect();
    depths.sort_unstable();
    let too_deep = depths.get(LINES_SHOWN).filter(|_| !is_whole).map_or(u16::MAX, |depth| (*depth).max(depths[0] + 1));
    let most = if is_whole { usize::MAX } else { LINES_SHOWN };
    let mut shown = 0;
    for line in lines.iter().filter(|line| line.depth < too_deep).take(most) {
        let text = if is_whole { line.text.clone() } else { without_middle(&line.text) };
        out.piece(PLAIN, &format!("{}{text}", "  ".repeat(usize::from(line.depth) + 1)))?;
        out.styled(DIM, line.place.as_ref().map(|place| format!("  ({place})")).unwrap_or_default())?;
        shown += 1;
    }
    if shown < lines.len() {
        out.styled(DIM, format!("  … and {}, which --explain shows", counted(lines.len() - shown, "more step")))?;
    }
    Ok(())
}

/// The working's rolls alone, after the first `seen`, on one line. Gives how many there are in all.
pub fn rolls(out: &mut Output, lines: &[Line], seen: usize) -> Done<usize> {
    let is_roll = |line: &&Line| line.text.split_once(": ").is_some_and(|(dice, _)| Formula::parse(dice).is_ok());
    let rolls: Vec<&str> = lines.iter().filter(is_roll).map(|line| line.text.as_str()).collect();
    if rolls.len() > seen {
        out.styled(DIM, format!("  {}", shortened(&rolls[seen..].join("; "), 400)))?;
    }
    Ok(rolls.len())
}

/// A long line keeps its end, which holds the total.
fn without_middle(text: &str) -> String {
    const KEPT: usize = 100;
    if text.len() <= 3 * KEPT {
        return text.into();
    }
    format!("{} … {}", &text[..text.floor_char_boundary(KEPT)], &text[text.ceil_char_boundary(text.len() - KEPT)..])
}

pub fn said(out: &mut Output, said: &[Said]) -> Done {
    said.iter().try_for_each(|said| {
        out.line(if said.secret { format!("(secret) {}", said.text) } else { said.text.to_string() })
    })
}

/// A sheet, or a record of several fields, takes a line for each field.
pub fn result(out: &mut Output, book: &Rulebook, world: &World, value: &Value) -> Done {
    match value {
        Value::Sheet(id) if world.sheets.contains_key(id) => super::sheet::print(out, book, world, *id, false),
        Value::Record(record) if record.values().len() > 1 => {
            let row = |(name, value): (&houserule::rules::Text, _)| vec![as_words(name), world.show(value)];
            out.columns(&[(PLAIN, false), (BOLD, false)], &record.fields().map(row).collect::<Vec<_>>())
        }
        _ => out.styled(BOLD, world.show(value)),
    }
}
