//! What each of a section's tables is called.

use super::heading::{self, Heading};
use super::section::Found;
use super::{Role, Source, lines};
use crate::names::{as_words, snake_case};
use crate::source::Span;
use crate::syntax::{self, ExprKind};
use crate::table::{die, without_dice};
use crate::value::Text;

/// A short line just above a table that is bold, starts `Table:` or names a die.
pub fn caption(source: Source<'_>, lead: &str) -> Option<Text> {
    const LONGEST: usize = 80;
    let line = lead.rsplit('\n').map(lines::content).find(|line| !line.is_empty() && !line.starts_with("```"))?;
    // MkDocs titles a tab `=== "Marsh"`.
    if let Some(tab) = line.strip_prefix("=== \"").and_then(|rest| rest.strip_suffix('"')) {
        return Some(tab.into());
    }
    let line = lines::without_bullet(line);
    // A paragraph that opens in bold is titled by those words.
    let opening = line.strip_prefix("**").and_then(|rest| rest.find("**")).map(|end| &line[..end + 4]);
    let line = opening.filter(|_| line.len() > LONGEST || !die::is_mentioned(line)).unwrap_or(line);
    let line = Some(line).filter(|line| line.len() <= LONGEST)?;
    let is_heading = line.starts_with('#');
    let line = line.trim_start_matches('#').trim_end_matches(':');
    let cell = source.cell(line);
    let words = cell.text.trim_end_matches(':');
    let is_title = die::first_in(words).is_some()
        && !words.starts_with('^')
        && !words.ends_with('.')
        && !words.to_lowercase().contains("roll ");
    let words = words.strip_prefix("Table:").or((cell.is_bold || is_title || is_heading).then_some(words))?.trim();
    without_dice(words).map(|_| words.into())
}

/// A lone table takes its section's title. Several go by their captions, or else by what they give.
pub fn entitle(tables: &mut [Found], title: &Text, heading: &Heading) {
    let gives = |found: &Found| match &found.table.columns[..] {
        [_, only] if found.table.is_random() && !only.heading.is_empty() && !only.name.starts_with("result") => {
            Some(only.heading.clone())
        }
        _ => None,
    };
    // What only runs on in the prose, or stands in a fence, never takes a name from a table that is set out as one.
    let has_main = tables.iter().any(|found| !found.is_aside);
    let asides: Vec<bool> = tables.iter().map(|found| found.is_aside && has_main).collect();
    let main: Vec<&Found> =
        tables.iter().zip(&asides).filter(|(_, is_aside)| !**is_aside).map(|(found, _)| found).collect();
    let is_alone = main.iter().all(|found| found.table.span == main[0].table.span && found.caption == main[0].caption);
    // The first keeps a real heading's title. A note of many tables and no heading has none to keep.
    let is_heap = heading.level == 0 && main.len() > 2;
    let first_gives =
        main.first().and_then(|first| gives(first)).filter(|first| !is_heap || gives(main[1]).as_ref() == Some(first));
    for (found, is_aside) in tables.iter_mut().zip(asides) {
        let own = found.caption.as_ref().map(|caption| heading::title(caption, true));
        // Obsidian's own block ids are six hexadecimal digits. Any other was chosen as a name.
        let chosen =
            found.block_id.as_ref().filter(|id| heading.level == 0 && !id.bytes().all(|byte| byte.is_ascii_hexdigit()));
        let own = own.or_else(|| chosen.map(|id| as_words(&id.replace('-', "_")).into()));
        let own = own.or_else(|| gives(found).filter(|gives| Some(gives) != first_gives.as_ref()));
        let own = match own {
            own if is_aside => own.filter(|own| own != title).unwrap_or_else(|| format!("{title} roll").into()),
            Some(own) if !is_alone && heading.role == Role::Define => own,
            _ => title.clone(),
        };
        found.table.title = found.label.as_ref().map_or(own.clone(), |label| format!("{own} {label}").into());
        if found.table.is_in_notes {
            found.table.title = fit_for_a_name(&found.table.title);
        }
    }
}

/// `d20`, `3` and `secret` mean something else when they are typed.
fn fit_for_a_name(title: &Text) -> Text {
    let is_name = |title: &Text| {
        let name = snake_case(title);
        let parsed = syntax::parse_expression(&name, Span::NOWHERE, &mut Vec::new());
        name.is_empty() || parsed.is_ok_and(|expr| matches!(expr.kind, ExprKind::Name(_)))
    };
    let longer = || Some(format!("{title} table").into()).filter(is_name);
    if is_name(title) { title.clone() } else { longer().unwrap_or_else(|| format!("Table {title}").into()) }
}
